"""Go through a result's changed and doubtful rows, and keep each review as it is made."""

from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import read_table
from sector_cli.bank.reviews import HEADERS, REVIEW, Key, Review, as_rows, key_of
from sector_cli.bank.table import Table
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.reviewing import applied_reviews, deciding_reviews, new_review
from sector_cli.engine.storage.old_formats import are_review_headers
from sector_cli.engine.storage.record import record_path
from sector_cli.errors import ScoringError, UsageError
from sector_cli.workflows.common.loading import load_reviews
from sector_cli.workflows.common.results import load_result
from sector_cli.workflows.common.saving import result_files
from sector_cli.workflows.common.settings.schema import Settings

DEFAULT_FILE = Path("reviews.csv")
_CHANGES = ("broken", "worse", "fixed")
_SECONDS_TO_WAIT = 30


@dataclass
class Sitting:
    result: Result
    #: The rows to go through, in order, and why each is among them.
    queue: dict[int, str]
    file: Path
    settings: Settings
    #: All that the file held when it was last read, lapsed ones included.
    reviews: dict[Key, Review]
    #: The rows that were reviewed in this sitting.
    done: set[int]

    def review_of(self, index: int) -> Review | None:
        return self.reviews.get(key_of(self.result.bank.row(index)))

    def record(self, index: int, passes: bool, note: str) -> Review | None:
        """Add it to the file as that is now. Returns the opposite review, if it replaces one from another sitting."""
        key, target = key_of(self.result.bank.row(index)), self.file.resolve()
        try:
            with FileLock(target.with_name(f".{target.name}.lock"), timeout=_SECONDS_TO_WAIT):
                self.reviews = _read(self.file, self.settings)
                earlier = self.reviews.get(key)
                note = note or (earlier.note if earlier and earlier.passes == passes else "")
                self.reviews[key] = new_review(self.result, index, passes, note).after(earlier)
                self._write()
        except Timeout as error:
            raise ScoringError(f"Another sitting keeps {self.file} locked, so this review was not saved.") from error
        except OSError as error:
            raise ScoringError(f"Cannot lock {self.file}: {error.strerror}. This review was not saved.") from error
        is_own = index in self.done
        self.done.add(index)
        return earlier if earlier and earlier.passes != passes and not is_own else None

    def _write(self) -> None:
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
    check_format(file, Table(HEADERS, []))
    check_writable([file], result_files(path))
    own = _read(file, settings)
    elsewhere = load_reviews(settings.reviews[:-1], settings)
    on_file = {**elsewhere, **{key: review.after(elsewhere.get(key)) for key, review in own.items()}}
    deciding = deciding_reviews(result, on_file)
    in_result = deciding_reviews(result, applied_reviews(result, on_file))
    queue: dict[Key, tuple[int, str]] = {}
    changes = {} if stored.is_edited else stored.record.changes or {}  # Sorting moves the rows that these name.
    for why, rows in _candidates(result, changes, with_failed, with_all).items():
        for index in rows:
            key, decider = key_of(result.bank.row(index)), deciding.get(index) or in_result.get(index)
            # A review of an earlier wording can be overruled by one of this wording.
            if decider is None or (decider != key and why in ("not passed", "passed")):
                queue.setdefault(key, (index, why))
    return Sitting(result, dict(queue.values()), file, settings, own, set())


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


def _read(file: Path, settings: Settings) -> dict[Key, Review]:
    if not file.exists():
        return {}
    table = read_table(file, Hints(is_bank=False))
    if not are_review_headers(table.headers) or not all(cell.strip() for cell in table.column(HEADERS.index(REVIEW))):
        raise UsageError(
            f"{file} holds more than reviews, and would lose the rest if it were rewritten. Name a new file after it, "
            f"as in --reviews {file} --reviews more_reviews.csv"
        )
    return load_reviews([file], settings)
