"""A file's content: headers and rows of text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

#: What an output holds. An input holds only text.
Cell = str | float | None


@dataclass
class Table:
    headers: list[str]
    rows: list[Sequence[str]]
    name: str = "the table"
    #: Guesses and oddities that the user should hear of.
    remarks: list[str] = field(default_factory=list)
    saved_by_excel: bool = False
    sha256: str = ""
    #: The indexes of the columns that a workbook hides.
    hidden: set[int] = field(default_factory=set)
    #: Its rows are the turns of a chat log, so its headers are not the file's.
    is_chat_log: bool = False

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def find(self, header: str) -> int | None:
        return self.headers.index(header) if header in self.headers else None

    def put_column(self, index: int | None, header: str, cells: Sequence[str]) -> int:
        """Replace a column's cells; or, with no index, add a column under `header`. Returns its index."""
        if index is None:
            index = len(self.headers)
            self.headers.append(free_name(header, self.headers))
        self.rows = [(*row[:index], cell, *row[index + 1 :]) for row, cell in zip(self.rows, cells, strict=True)]
        return index

    def keep_columns(self, indexes: Sequence[int]) -> None:
        if list(indexes) != list(range(len(self.headers))):
            self.headers = [self.headers[index] for index in indexes]
            self.hidden = {new for new, old in enumerate(indexes) if old in self.hidden}
            for number, row in enumerate(self.rows):
                self.rows[number] = tuple(row[index] for index in indexes)


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or "name (2)" and so on where it is taken."""
    folded = {other.strip().casefold() for other in taken}
    candidate, number = name, 1
    while candidate.strip().casefold() in folded:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def distinct_names(headers: Sequence[str]) -> list[str]:
    """Headers for formats that cannot repeat one."""
    names: list[str] = []
    for header in headers:
        names.append(free_name(header, [*headers, *names]) if header in names else header)
    return names


def name_rows(numbers: Sequence[int], most: int = 8) -> str:
    """Row numbers as a phrase: "row 3", "rows 7 and 58", "rows 1, 2, 3 and 40 more"."""
    shown = [str(number) for number in numbers[:most]]
    if len(numbers) > most:
        shown.append(f"{len(numbers) - most:,} more")
    return f"row {shown[0]}" if len(shown) == 1 else f"rows {', '.join(shown[:-1])} and {shown[-1]}"
