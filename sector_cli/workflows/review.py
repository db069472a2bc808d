"""Go through a result's changed and doubtful rows, and keep each review as it is made."""

from dataclasses import dataclass
from pathlib import Path

from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import read_table
from sector_cli.bank.reviews import HEADERS, Review, Texts, as_rows, texts_of
from sector_cli.bank.table import Table
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.engine.outcome import REVIEW
from sector_cli.engine.record import record_path
from sector_cli.engine.result import Result
from sector_cli.errors import UsageError
from sector_cli.workflows.common.loading import load_reviews
from sector_cli.workflows.common.results import load_result
from sector_cli.workflows.common.saving import result_files
from sector_cli.workflows.common.settings import Settings

DEFAULT_FILE = Path("reviews.csv")
_CHANGES = ("broken", "worse", "fixed")


@dataclass
class Sitting:
    result: Result
    #: The rows to go through, in order, and why each is among them.
    queue: dict[int, str]
    file: Path
    #: All that the file holds, lapsed ones included.
    reviews: dict[Texts, Review]

    def review_of(self, index: int) -> Review | None:
        return self.reviews.get(texts_of(self.result.bank.row(index)))

    def record(self, index: int, review: Review) -> None:
        self.reviews[texts_of(self.result.bank.row(index))] = review
        rows = as_rows(self.reviews)
        check_format(self.file, Table(HEADERS, list(rows)))
        with drafts() as draft_for:
            write_table(draft_for(self.file), self.file.suffix, HEADERS, rows, Style(bom=True))


def start_sitting(path: Path, settings: Settings, with_failed: bool, with_all: bool) -> Sitting:
    _, stored = load_result(path, settings)
    if stored is None:
        raise UsageError(f"{path} has no run record ({record_path(path)}). Give a result that 'run' wrote.")
    result = stored.result
    if not result.verdicts:
        raise UsageError(f"{path} has no verdicts to review. Score it with -m correctness, or with --pass-if.")
    file = settings.reviews[-1] if settings.reviews else DEFAULT_FILE
    _check_file(file, path)
    own = load_reviews([file], settings) if file.exists() else {}
    elsewhere = load_reviews(settings.reviews[:-1], settings)
    queue: dict[int, str] = {}
    seen = {*own, *elsewhere}
    changes = {} if stored.is_edited else stored.record.changes or {}  # Sorting moves the rows that these name.
    for why, rows in _candidates(result, changes, with_failed, with_all).items():
        for index in rows:
            texts = texts_of(result.bank.row(index))
            if texts not in seen and result.outcomes[index].decided_by != REVIEW:
                seen.add(texts)
                queue[index] = why
    return Sitting(result, queue, file, own)


def _candidates(
    result: Result, changes: dict[str, list[int]], with_failed: bool, with_all: bool
) -> dict[str, list[int]]:
    groups = {name: [number - 1 for number in changes.get(name, [])] for name in _CHANGES}
    groups["doubtful"] = [index for index, outcome in enumerate(result.outcomes) if outcome.doubtful]
    if with_failed or with_all:
        groups["not passed"] = [index for index, verdict in enumerate(result.verdicts) if verdict != "pass"]
    if with_all:
        groups["passed"] = list(range(len(result)))
    return groups


def _check_file(file: Path, result: Path) -> None:
    check_format(file, Table(HEADERS, []))
    check_writable([file], result_files(result))
    if not file.exists():
        return
    table = read_table(file, Hints(is_bank=False))
    if table.headers != HEADERS or not all(row[-2].strip() for row in table.rows):
        raise UsageError(
            f"{file} holds more than reviews, and would lose the rest if it were rewritten. Name a new file after it, "
            f"as in --reviews {file} --reviews more_reviews.csv"
        )
