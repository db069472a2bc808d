"""How often `check --sources` flags a true row, and a row whose figure was changed in its article.

    python -m benchmarks.sources [--rows N] [--part held_out]

Each context of training/corpus/sealed is an article, and each of its cases a row. The rows are model-labelled.
"""

import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.arguments import corpus_parser
from benchmarks.tables import heading, line
from training.data import CORPUS, ROOT

FIGURE = re.compile(r"(?<![\w.,:/-])[0-9]+(?![\w:/-]|[.,][0-9])")


@dataclass(frozen=True)
class Case:
    file: str
    article: str
    question: str
    expected: str


def cases_in(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.toml")):
        for number, topic in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["topic"]):
            for case in topic["case"]:
                if topic.get("context") and case.get("expected"):
                    yield Case(f"{path.stem}-{number}.md", topic["context"], case["question"], case["expected"])


def with_another_figure(case: Case) -> Case | None:
    """A figure of the answer that the article has once, and that the user did not give."""
    for figure in FIGURE.findall(case.expected):
        places = [match for match in FIGURE.finditer(case.article) if match[0] == figure]
        if len(places) == 1 and figure not in FIGURE.findall(case.question):
            other = int(figure) + max(1, int(figure) // 4)
            return replace(case, article=f"{case.article[: places[0].start()]}{other}{case.article[places[0].end() :]}")
    return None


def statuses(cases: Sequence[Case], others: Sequence[Case], by_source: bool) -> Counter[str]:
    """Two rows may change one article in two ways, so they are checked in turns, beside all the other articles."""
    turns: list[dict[str, list[Case]]] = []
    for case in cases:
        turn = next((one for one in turns if one.get(case.file, [case])[0].article == case.article), None)
        if turn is None:
            turns.append(turn := {})
        turn.setdefault(case.file, []).append(case)
    rows = ([case for own in turn.values() for case in own] for turn in turns)
    return Counter(status for own in rows for status in checked(own, others, by_source))


def checked(cases: Sequence[Case], others: Sequence[Case], by_source: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "articles").mkdir()
        for case in (*others, *cases):
            Path(scratch, "articles", case.file).write_text(case.article, encoding="utf-8")
        with Path(scratch, "bank.csv").open("w", encoding="utf-8", newline="") as stream:
            rows = ((case.question, case.expected, case.file if by_source else "") for case in cases)
            csv.writer(stream).writerows([("Question", "Expected Answer", "Source"), *rows])
        command = [sys.executable, "-m", "sector_cli", "check", "bank.csv", "--sources", "articles", "-o", "out.csv"]
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        subprocess.run(command, cwd=scratch, env=environment, check=True, stdout=subprocess.DEVNULL)
        with Path(scratch, "out.csv").open(encoding="utf-8", newline="") as stream:
            return [row["Source Check"] for row in csv.DictReader(stream)]


def main() -> None:
    arguments = corpus_parser(__doc__).parse_args()
    every, most = list(cases_in(CORPUS / arguments.part)), arguments.rows
    random.Random(0).shuffle(every)
    kinds = {"True": every[:most], "Figure changed": list(filter(None, map(with_another_figure, every)))[:most]}
    heading("Stale rows", "Rows", "Found by", "Count", "Flagged", "As contradicted")
    for kind, cases in kinds.items():
        for by_source in (True, False):
            found = statuses(cases, every, by_source)
            shares = (1 - found["ok"] / len(cases), found["contradicted"] / len(cases))
            line(kind, "Source" if by_source else "Search", len(cases), *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main()
