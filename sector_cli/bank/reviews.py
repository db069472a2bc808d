"""People's verdicts. Each holds for exactly one question, expected answer, response and context."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from sector_cli.bank.bank import Bank, Row
from sector_cli.bank.names import key
from sector_cli.bank.roles import Role, own_header
from sector_cli.bank.table import Table
from sector_cli.errors import UsageError
from sector_cli.text.display import shorten

REVIEW, REVIEW_NOTE = "Review", "Review Note"
REVIEWED_ROLES: tuple[Role, ...] = ("question", "expected", "response", "context")
#: The columns of a file of reviews that we write.
HEADERS = [*map(own_header, REVIEWED_ROLES), REVIEW, REVIEW_NOTE]
_NOTE_KEYS = ("reviewnote", "reviewnotes", "reviewcomment", "note", "notes", "comment", "comments")
_RIGHT = "1 1.0 true yes y pass passed correct right good ok".split()
_WRONG = "0 0.0 false no n fail failed incorrect wrong bad".split()

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Review:
    passes: bool
    note: str = ""

    @property
    def verdict(self) -> str:
        return "pass" if self.passes else "fail"


Reviews = Mapping[Texts, Review]


def texts_of(row: Row) -> Texts:
    """Saving a file may change its line ends, its Unicode form and the space around a cell, and nothing else."""
    texts = (getattr(row, role).replace("\r\n", "\n").replace("\r", "\n").strip() for role in REVIEWED_ROLES)
    return tuple(unicodedata.normalize("NFC", text) for text in texts)


def read_label(cell: str) -> bool | None:
    """None for a word that is neither a pass nor a fail."""
    word = cell.strip().casefold()
    return word in _RIGHT if word in _RIGHT + _WRONG else None


def has_reviews(bank: Bank) -> bool:
    """A column of that name may hold something else, such as a customer's review."""
    cells = bank.table.column(bank.table.headers.index(REVIEW)) if REVIEW in bank.table.headers else []
    labels = {read_label(cell) for cell in cells if cell.strip()}
    return labels == {True, False}


def count_reviewed(table: Table) -> int:
    column = _column(table, ("review",))
    return 0 if column is None else sum(read_label(cell) is not None for cell in table.column(column))


def reviews_in(banks: Iterable[Bank]) -> dict[Texts, Review]:
    reviews: dict[Texts, Review] = {}
    places: dict[Texts, str] = {}
    for bank in banks:
        for row, review in _reviewed_rows(bank):
            texts, place = texts_of(row), f"row {row.number} of {bank.table.name}"
            earlier = reviews.get(texts)
            if earlier and earlier.passes != review.passes:
                raise UsageError(
                    f"Two reviews conflict: {places[texts]} says {earlier.verdict}, and {place} says {review.verdict} "
                    f"of the same response to '{shorten(row.question or row.expected, 60)}'. Remove one."
                )
            if earlier is None or not earlier.note:
                reviews[texts], places[texts] = review, place
    return reviews


def as_rows(reviews: Reviews) -> list[list[str]]:
    """Under `HEADERS`."""
    return [[*texts, review.verdict, review.note] for texts, review in reviews.items()]


def _reviewed_rows(bank: Bank) -> Iterator[tuple[Row, Review]]:
    table = bank.table
    column, note_column = _column(table, ("review",)), _column(table, _NOTE_KEYS)
    if column is None:
        raise UsageError(
            f"{table.name} has no column '{REVIEW}'. Add one, with pass or fail in the rows that you judged."
        )
    bank.require("response", "A file of reviews")
    for index, cells in enumerate(table.rows):
        if not cells[column].strip():
            continue
        passes = read_label(cells[column])
        if passes is None:
            raise UsageError(
                f"Row {index + 1} of {table.name} has the review '{shorten(cells[column], 40)}'. Use pass or fail, or "
                f"leave it empty. A remark goes under '{REVIEW_NOTE}'."
            )
        yield bank.row(index), Review(passes, "" if note_column is None else cells[note_column].strip())


def _column(table: Table, keys: Iterable[str]) -> int | None:
    for wanted in keys:
        places = [index for index, header in enumerate(table.headers) if key(header) == wanted]
        if len(places) > 1 and wanted == "review":
            raise UsageError(f"{table.name} has {len(places)} columns named '{REVIEW}'. Keep one.")
        if places:
            return places[0]
    return None
