"""Whole-process times, side by side with plain scripts: python -m benchmarks.speed [PART]...

Run it on an idle Linux machine. It prints the table of docs/speed.md.
"""

import compileall
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # So that it also runs as a plain script.

import sector_cli
from benchmarks import data, slow_bot
from sector_cli.analysis.evaluation import Evaluation
from sector_cli.engine.evidence import EvidenceFile
from sector_cli.engine.result import Result
from sector_cli.models import defaults
from sector_cli.models.backends.network import exports_folder
from sector_cli.models.lexical.linguistics import DEFAULT_PIPELINE
from sector_cli.models.store import Models
from sector_cli.reports.page import render
from sector_cli.text.split import sentences

OURS = str(Path(sys.executable).with_name("sector-eval"))
PEER = [sys.executable, str(Path(__file__).with_name("peers.py"))]
BERT = "google-bert/bert-base-uncased"


def timed(*command: str) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    with open("stdout.txt", "w") as out, open("stderr.txt", "w") as err:
        environment = {**os.environ, "SECTOR_EVAL_CACHE": "cache", "HF_HUB_OFFLINE": "1"}
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=err, env=environment).pid, 0)
    if status:
        sys.exit(Path("stderr.txt").read_text())
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def cold(*arguments: str) -> tuple[float, float]:
    shutil.rmtree("cache", ignore_errors=True)
    return timed(OURS, "run", *arguments)


def prepare(*arguments: str) -> None:
    subprocess.run([OURS, "download", *arguments], check=True, stdout=subprocess.DEVNULL)


def folder_of(model: str) -> str:
    """For a peer, which cannot find our pinned revision by name."""
    return str(Models().encoder(model, "cls").checkpoint.folder)


def bank(rows: Iterable[dict[str, str]], name: str = "bank.csv") -> str:
    with open(name, "w", encoding="utf-8", newline="") as stream:
        writer = None
        for row in rows:
            if writer is None:
                (writer := csv.DictWriter(stream, list(row))).writeheader()
            writer.writerow(row)
    return name


def evouna(rows: int) -> list[dict[str, str]]:
    return data.read(data.SHARED / "labelled" / "evouna_nq.csv")[:rows]


def report(what: str, ours: float, theirs: float, peer: str) -> None:
    print(f"| {what} | {ours:.2f} s | {peer}: {theirs:.2f} s | {theirs / ours:.2f} |", flush=True)


def bert() -> None:
    prepare("bert")
    rows = evouna(200)
    peer = timed(*PEER, "batched", bank(rows), folder_of(BERT))[0]
    theirs = list(map(float, Path("stdout.txt").read_text().split()))
    first = cold("bank.csv", "-m", "bert")[0]
    ours = [float(row["F1 scores Bert"]) for row in data.read(Path("response.csv"))]
    assert max(abs(one - other) for one, other in zip(ours, theirs, strict=True)) < 1e-4, "the scores differ"
    report("`bert`, 200 rows, empty cache", first, peer, "batched")
    report("The same bank again", timed(OURS, "run", "bank.csv", "-m", "bert")[0], peer, "batched")
    others = [row["Chatbot Response"] for row in evouna(400)[200:]]
    edited = [{**row, "Chatbot Response": others[n]} if n % 10 == 0 else row for n, row in enumerate(rows)]
    report(
        "A tenth of the responses changed",
        timed(OURS, "run", bank(edited, "new.csv"), "-m", "bert")[0],
        peer,
        "batched",
    )
    report(
        "`bert`, 200 rows, empty cache", first, timed(*PEER, "pairs", "bank.csv", folder_of(BERT))[0], "loop over pairs"
    )


def large() -> None:
    """BGE large's shape, with random weights."""
    script = (
        "from transformers import AutoTokenizer, BertConfig, BertModel;"
        "BertModel(BertConfig(hidden_size=1024, num_hidden_layers=24, num_attention_heads=16, intermediate_size=4096))"
        f".save_pretrained('large'); AutoTokenizer.from_pretrained({folder_of(BERT)!r}).save_pretrained('large')"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    before, options = set(exports_folder().glob("*")), ["-m", "bert", "--set", "bert.model=large"]
    try:
        prepare(*options)
        report(
            "BGE large's shape, 200 rows",
            cold(bank(evouna(200)), *options)[0],
            timed(*PEER, "batched", "bank.csv", "large")[0],
            "batched",
        )
    finally:
        for folder in set(exports_folder().glob("*")) - before:
            shutil.rmtree(folder)


def correctness() -> None:
    prepare("correctness")
    ours = cold(bank(evouna(1000)))[0]
    report(
        "`correctness`, 1,000 rows",
        ours,
        timed(*PEER, "nli", "bank.csv", folder_of(defaults.ENGLISH_NLI))[0],
        "NLI once a row",
    )


def long() -> None:
    """The default run on full-length answers. SECTOR_EVAL_BEFORE may name a checkout of 0.1.0 to time beside it."""
    prepare()
    rows = bank(data.read(data.SHARED / "labelled" / "mtrag.csv")[:30])
    before = os.environ.get("SECTOR_EVAL_BEFORE")
    old = ["env", f"PYTHONPATH={before}", sys.executable, "-m", "sector_cli"]
    if before:
        subprocess.run([*old, "run", bank(evouna(5), "warm.csv"), "--no-cache"], check=True, capture_output=True)
    ours, theirs = [], []
    for _ in range(3):
        ours.append(cold(rows))
        if before:
            shutil.rmtree("cache")
            theirs.append(timed(*old, "run", rows, "-o", "before.csv")[0])
    seconds, memory = sorted(ours)[1]
    what = f"The default run, 30 rows of mtrag, median of 3 ({30 / seconds:.2f} rows a second, {memory:.2f} GB)"
    if before:
        report(what, seconds, sorted(theirs)[1], "0.1.0")
        ratios = [f"{other / own:.2f}" for (own, _), other in zip(ours, theirs, strict=True)]
        print(f"| Each of those pairs | | | {', '.join(ratios)} |", flush=True)
    else:
        print(f"| {what} | {seconds:.2f} s | | |", flush=True)


def ask() -> None:
    """The ideal is that of a client that takes no time: 32 rounds of 100 ms."""
    questions = bank({"Question": f"Question {number}?"} for number in range(1000))
    command = [OURS, "ask", questions, "--url", slow_bot.start(), "--concurrency", "32"]
    seconds = min(timed(*command)[0] for _ in range(10))
    report("`ask`, 1,000 questions, 32 at once, a bot that takes 100 ms, best of 10", seconds, 3.2, "the ideal")


def page() -> None:
    """From opening the file to the first rows being shown. The chatty rows are copies, with their evidence."""
    from playwright.sync_api import sync_playwright

    prepare()
    banks = {"evouna_nq, `bleu`": evouna(1000), "telecom_support": data.read(data.SHARED / "telecom_support.csv")}
    for name, rows in banks.items():
        one_copy = sector_cli.evaluate(rows, ["bleu"] if "bleu" in name else None).result
        Path("report.html").write_text(render(Evaluation(_copies(one_copy, 10_000 // len(rows)))), encoding="utf-8")
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            start = time.perf_counter()
            tab.goto(Path("report.html").resolve().as_uri())
            tab.locator(".row").first.wait_for()
            seconds, size = time.perf_counter() - start, Path("report.html").stat().st_size / 1e6
        print(f"| The HTML report of 10,000 rows of {name} ({size:.0f} MB) opens | {seconds:.2f} s | | |", flush=True)


def _copies(result: Result, times: int) -> Result:
    evidence = EvidenceFile()
    for line in [json.dumps({"evidence": pieces}) for pieces in result.evidence] * times:
        evidence.append(line)
    lists = {name: getattr(result, name) * times for name in ("notes", "verdicts", "reasons", "outcomes")}
    scores = {key: np.tile(values, times) for key, values in result.scores.items()}
    rows = result.bank.with_rows(list(range(len(result))) * times)
    return replace(result, bank=rows, scores=scores, evidence=evidence, **lists)


def start() -> None:
    ours, bare = (
        min(timed(*command)[0] for _ in range(10))
        for command in ([OURS, "--help"], [sys.executable, "-c", "import typer"])
    )
    report("`--help`, best of 10", ours, bare, "`import typer`")


def sector() -> None:
    prepare("sector")
    file, folder = data.SHARED / "labelled" / "begin.csv", Models().linguistics(DEFAULT_PIPELINE).folder
    report(
        "`sector`, 1,980 rows of begin",
        cold(str(file), "-m", "sector")[0],
        timed(*PEER, "spacy", str(file), str(folder))[0],
        "one spaCy pass",
    )
    rows = data.read(file)
    pool = sorted({sentence for row in rows for sentence in sentences(row["Context"]) if sentence.endswith(".")})
    long = {
        "Chatbot Response": " ".join(row["Chatbot Response"] for row in rows[:3]),
        "Context": "\n\n".join(random.Random(0).sample(pool, 200)),
    }
    options = [
        "--set",
        "sector.search=ordered",
        "--set",
        "sector.max_window_size=3",
        "--set",
        "sector.combine_threshold=1",
    ]
    print(
        f"| `sector`, 200 sentences, `ordered`, window 3 | {cold(bank([long]), '-m', 'sector', *options)[0]:.2f} "
        "s | | |",
        flush=True,
    )


def scale() -> None:
    """With `embedding`, every response is distinct, so that the cache saves little. They are short, to save time."""
    prepare("embedding")
    short = [row for row in data.read(data.SHARED / "labelled" / "nq301.csv") if len(row["Chatbot Response"]) < 12]
    for count in (10_000, 100_000):
        rows = (
            {**row, "Chatbot Response": f"{row['Chatbot Response'].strip('.')} {n}"}
            for n, row in enumerate(islice(cycle(short), count))
        )
        seconds, memory = cold(bank(rows), "-m", "embedding")
        print(f"| `embedding`, {count:,} rows | {seconds:.1f} s, {memory:.2f} GB | | |", flush=True)


def million() -> None:
    seconds, memory = cold(bank(islice(cycle(evouna(10_000)), 1_000_000)), "-m", "bleu")
    print(f"| `bleu`, a million rows of evouna_nq | {seconds:.1f} s, {memory:.2f} GB | | |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, bert, large, correctness, long, ask, page, sector, scale, million)}
    for checkout in filter(None, [Path(__file__).parent.parent, os.environ.get("SECTOR_EVAL_BEFORE")]):
        compileall.compile_dir(Path(checkout) / "sector_cli", quiet=1)  # As pip does for what it installs.
    print("| Job | sector-eval | Peer | Times as fast |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[1:] or parts:
            parts[name]()
