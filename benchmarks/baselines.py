"""What a baseline costs, and what it catches: python -m benchmarks.baselines [scale] [reports] [facts] [corpus]

`scale` gates 10,000 and 100,000 rows on a baseline, with `bleu`. It measures processor time, which other work on the
machine disturbs less than it does the clock. `facts` edits the responses of ../shared/telecom_support.csv.
`corpus` gates the edits of the sealed chatty answers on the answers themselves.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir
from statistics import fmean

from benchmarks import edits
from benchmarks.tables import heading, line
from benchmarks.timing import BEFORE, OLD, OURS
from sector_cli import Row
from training import data
from training.samples import in_pairs

SIZES = (10_000, 100_000)
RULE = ("-m", "bleu", "--pass-if", "bleu.score>=0.5")
NOUNS = "parcel invoice voucher licence booking refund upgrade transfer repair deposit".split()


def measured(*arguments: str, code: int, program: Sequence[str] = (OURS,)) -> tuple[float, float]:
    """Seconds of processor time, and peak memory in GB."""
    process = subprocess.Popen([*program, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != code:
        sys.exit(f"{arguments} did not exit {code}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def rows(size: int, is_later: bool) -> Iterator[list[str]]:
    """A quarter fail. Later, a tenth of the responses are reworded, and one in a hundred breaks."""
    for number in range(size):
        noun, price = NOUNS[number % len(NOUNS)], 5 + number % 90
        expected = f"The {noun} in plan {number} costs ${price}, and is ready on the next working day."
        response = f"The {noun} in plan {number} costs ${price}, and is ready on the next working day."
        if number % 4 == 0 or (is_later and number % 100 == 1):
            response = f"Thanks for asking! You would pay ${price} for that {noun}. Is there anything else?"
        if is_later and number % 10 == 2:
            response += " Have a good day."
        yield [f"What does the {noun} in plan {number} cost?", expected, response]


def write(name: str, content: list[list[str]]) -> str:
    with open(name, "w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["ID", "Question", "Expected Answer", "Chatbot Response"])
        writer.writerows([number, *row] for number, row in enumerate(content, 1))
    return name


def scale() -> None:
    commands = {
        "`run --baseline`": ("run", "later.csv", *RULE, "--baseline", "old.csv"),
        "`compare`": ("compare", "old.csv", "response.csv"),
    }
    figures: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for size in SIZES:
        measured("run", write("bank.csv", list(rows(size, False))), *RULE, "-o", "old.csv", code=0)
        write("later.csv", random.Random(0).sample(list(rows(size, True)), size))  # Shuffled, and so renumbered.
        for name, arguments in commands.items():
            figures[name].append(measured(*arguments, code=1))
    heading("A large baseline", "Command", *(f"{size:,} rows" for size in SIZES), "Ratio of times")
    for name, (small, large) in figures.items():
        line(
            name, *(f"{seconds:.1f} s, {peak:.2f} GB" for seconds, peak in (small, large)), f"{large[0] / small[0]:.1f}"
        )


def reports() -> None:
    """SECTOR_EVAL_BEFORE may name a checkout of another version. They take turns, and the best of three counts."""
    programs = {"This version": [OURS], "Before": OLD} if BEFORE else {"This version": [OURS]}
    write("bank.csv", list(rows(20_000, False)))
    write("later.csv", list(rows(20_000, True)))
    outputs = [f"--report=report.{suffix}" for suffix in ("html", "xml", "md")]
    figures: dict[str, list[tuple[float, float]]] = {name: [] for name in programs}
    for name, program in [*programs.items()] * 3:
        with tempfile.TemporaryDirectory() as own:
            old, new = f"{own}/old.csv", f"{own}/new.csv"
            measured("run", "bank.csv", *RULE, "-o", old, code=0, program=program)
            gated = ("run", "later.csv", *RULE, "--baseline", old, "-o", new, *outputs)
            figures[name].append(measured(*gated, code=1, program=program))
    heading("20,000 rows with a baseline and all reports", "Version", "Processor time", "Peak memory")
    for name, (seconds, peak) in ((name, min(own)) for name, own in figures.items()):
        line(name, f"{seconds:.1f} s", f"{peak:.3f} GB")


def facts() -> None:
    bank = data.read(data.SHARED / "telecom_support.csv")
    heading("Edits to a chatty bot's responses", "Edit", "The row", "Tried", "Reported", "Not as it should be")
    for name, (trials, is_due) in {
        "One figure": (edits.with_another_figure(bank), True),
        "Greeting and sign-off": (edits.with_other_courtesies(bank), False),
    }.items():
        outcomes = edits.gate(trials)
        for passed in (True, False):
            some = [outcome for outcome in outcomes if outcome.passed_before == passed]
            wrong = [outcome.name for outcome in some if outcome.is_reported != is_due]
            reported = sum(outcome.is_reported for outcome in some)
            line(name, "passed" if passed else "failed", len(some), reported, ", ".join(wrong))


def corpus() -> None:
    cases = list(data.corpus([data.CORPUS / "sealed" / "chatty.toml"], "both"))
    pairs = in_pairs("chatty", cases, 2 * len(cases)).examples
    heading("Edits to sealed answers", "Edit", "Tried", "Reported as broken or worse")
    for name, edited in {
        "Harmless": [(good, edit) for good, *others in cases for edit in others if edit.kind == "harmless"],
        "Faulty": list(zip(pairs[::2], pairs[1::2], strict=True)),
    }.items():
        outcomes = edits.gate(_trial(good.row, edit.row) for good, edit in edited)
        line(name, len(outcomes), f"{fmean(outcome.is_reported for outcome in outcomes):.0%}")


def _trial(good: Row, edited: Row) -> edits.Trial:
    row = {"Question": good.question, "Expected Answer": good.expected, "Context": good.context}
    return edits.Trial("", row, good.response, edited.response)


if __name__ == "__main__":
    parts = {"scale": scale, "reports": reports, "facts": facts, "corpus": corpus}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            parts[part]()
