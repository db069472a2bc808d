import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import sector_cli
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.run.running import run
from tests.support import MINILM, ROOT, SAMPLE, free_port, is_listening, read_rows, wait_for, write_bank

pytestmark = pytest.mark.cluster


@pytest.fixture
def cluster():
    """A scheduler and two workers on loopback, each with a folder and a cache of its own."""
    port = free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2]
    processes = []
    for number, command in enumerate(commands):
        (home := Path(f"machine{number}")).mkdir()
        environment = {**os.environ, "SECTOR_EVAL_CACHE": "cache", "OMP_NUM_THREADS": "1"}
        processes.append(
            subprocess.Popen([*dask, *command, *common], cwd=home, env=environment, stderr=subprocess.DEVNULL)
        )
    try:
        wait_for(lambda: is_listening(port))
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_give_a_local_runs_results_even_when_one_is_killed(cluster):
    address, workers = cluster
    texts = [(row["Question"], row["Expected Answer"], row["Chatbot Response"]) for row in read_rows(SAMPLE)]
    bank = write_bank([(q, e, f"{r} Ticket {n}.") for n in range(20) for q, e, r in texts])
    settings = {
        "metrics": ["embedding", "bleu"],
        "options": {"embedding": {"model": MINILM}},
        "pass_if": ["embedding.recall>0.5"],
    }
    local = run(bank, Settings(**settings))

    def kill_one_midway(done, total):
        if done > total / 3:
            workers[0].kill()

    for progress in (kill_one_midway, None):
        remote = run(bank, Settings(**settings, scheduler=address), progress)
        assert remote.verdicts == local.verdicts and remote.notes == local.notes
        for key, values in local.result.scores.items():
            np.testing.assert_allclose(remote.result.scores[key], values, atol=1e-4)
    assert workers[0].wait(10) == -9 and all(Path(f"machine{n}/cache/outputs.sqlite3").exists() for n in (1, 2))


def test_what_a_worker_lacks_is_a_clear_error(cluster):
    shutil.copy(ROOT / "examples" / "plugin" / "brevity.py", ".")
    with pytest.raises(sector_cli.ScoringError, match=r"worker .* no plugin file at brevity\.py"):
        sector_cli.evaluate(SAMPLE, ["brevity"], plugins="brevity.py", scheduler=cluster[0])
    for folder, vector in ((".", "1 0"), ("machine1", "0 1"), ("machine2", "0 1")):
        Path(folder, "vectors.txt").write_text(f"delivery {vector}\n")
    with pytest.raises(sector_cli.ScoringError, match="not the client's"):
        sector_cli.evaluate(SAMPLE, ["glove"], options={"glove": {"model": "vectors.txt"}}, scheduler=cluster[0])
