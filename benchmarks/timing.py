"""Time whole processes in the current folder, and print rows of the table in docs/speed.md."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

OURS = str(Path(sys.executable).with_name("sector-eval"))
#: A checkout of 0.1.0, to time beside ours.
BEFORE = os.environ.get("SECTOR_EVAL_BEFORE") and Path(os.environ["SECTOR_EVAL_BEFORE"]).resolve()
OLD = ["env", f"PYTHONPATH={BEFORE}", "SECTOR_EVAL_CACHE=old_cache", sys.executable, "-m", "sector_cli"]
HEADER = "| Job | sector-eval | 0.1.0 | Peer | Times as fast as the peer |\n| --- | --- | --- | --- | --- |"


@dataclass(frozen=True)
class Times:
    seconds: float
    #: The peak, in GB.
    memory: float = 0.0
    #: The seconds that 0.1.0 took.
    before: float | None = None


def timed(*command: str) -> Times:
    start = time.perf_counter()
    with open("stdout.txt", "w") as out, open("stderr.txt", "w") as err:
        environment = {**os.environ, "SECTOR_EVAL_CACHE": "cache", "HF_HUB_OFFLINE": "1"}
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=err, env=environment).pid, 0)
    if status:
        sys.exit(Path("stderr.txt").read_text())
    return Times(time.perf_counter() - start, usage.ru_maxrss / 1e6)


def prepare(*arguments: str) -> None:
    for program in [[OURS], OLD] if BEFORE else [[OURS]]:
        subprocess.run([*program, "download", *arguments], check=True, stdout=subprocess.DEVNULL)


def run(*arguments: str, keep_cache: bool = False, repeats: int = 1) -> Times:
    """The medians of `sector-eval run`. The two versions take turns, since a shared machine's speed drifts."""
    ours, before = [], []
    for _ in range(repeats):
        if not keep_cache:
            shutil.rmtree("cache", ignore_errors=True)
            shutil.rmtree("old_cache", ignore_errors=True)
        if BEFORE:
            before.append(timed(*OLD, "run", *arguments, "-o", "before.csv").seconds)
        ours.append(timed(OURS, "run", *arguments))
    seconds, memory = median(one.seconds for one in ours), max(one.memory for one in ours)
    return Times(seconds, memory, median(before) if before else None)


def report(job: str, ours: Times, peer: str = "", theirs: Times | None = None) -> None:
    cells = [job, f"{ours.seconds:.2f} s", f"{ours.before:.2f} s" if ours.before else ""]
    cells += [f"{peer}: {theirs.seconds:.2f} s", f"{theirs.seconds / ours.seconds:.2f}"] if theirs else ["", ""]
    print(f"| {' | '.join(cells)} |", flush=True)
