"""Write a table as CSV, TSV, XLSX, JSON or JSON Lines. Users' text stays text."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sector_cli.bank.formats.guard import guard
from sector_cli.bank.formats.workbook_writing import write_workbook
from sector_cli.bank.table import Cell, Table, distinct_names
from sector_cli.errors import UsageError

FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
_EXCEL_CHARACTERS, _EXCEL_ROWS = 32_767, 1_048_575


@dataclass(frozen=True)
class Style:
    #: Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    bom: bool = False
    raw_cells: bool = False
    verdict_column: int | None = None


def check_format(path: Path, table: Table) -> None:
    """Refuse an output whose format we do not write, or which cannot hold the table."""
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot tell the format of {path}. End its name in one of: {', '.join(FORMATS)}.")
    if path.suffix.lower() != ".xlsx":
        return
    if len(table.rows) > _EXCEL_ROWS:
        raise UsageError(f"An XLSX sheet holds {_EXCEL_ROWS:,} rows, and the bank has more. Write CSV or JSON Lines.")
    for number, row in enumerate([table.headers, *table.rows]):
        for header, cell in zip(table.headers, row, strict=True):
            if len(cell) > _EXCEL_CHARACTERS:
                raise UsageError(
                    f"Row {number}, column '{header[:40]}' has {len(cell):,} characters, and an XLSX cell holds "
                    f"{_EXCEL_CHARACTERS:,}. Write CSV or JSON Lines."
                )


def write_table(file: Path, suffix: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]], style: Style) -> None:
    suffix = suffix.lower()
    if suffix == ".xlsx":
        write_workbook(file, headers, rows, style.verdict_column)
    elif suffix in (".json", ".jsonl"):
        _write_json(file, distinct_names(headers), rows, as_array=suffix == ".json")
    else:
        _write_delimited(file, headers, rows, "\t" if suffix == ".tsv" else ",", style)


def _write_delimited(
    file: Path, headers: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str, style: Style
) -> None:
    def text(cell: Cell) -> Cell:
        if isinstance(cell, float):
            return _without_exponent(cell)
        return guard(cell) if isinstance(cell, str) and not style.raw_cells else cell

    with file.open("w", encoding="utf-8-sig" if style.bom else "utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerow(map(text, headers))
        writer.writerows(map(text, row) for row in rows)


def _without_exponent(number: float) -> str:
    """Some spreadsheets take 1e-05 for text."""
    if "e" not in repr(number):
        return repr(number)
    digits = format(number, ".12f").rstrip("0")
    return f"{digits}0" if digits.endswith(".") else digits


def _write_json(file: Path, headers: Sequence[str], rows: Iterable[Sequence[Cell]], as_array: bool) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        start, between, end = ("[\n", ",\n", "\n]\n") if as_array else ("", "\n", "\n")
        stream.write(start)
        for number, row in enumerate(rows):
            stream.write((between if number else "") + json_line(dict(zip(headers, row, strict=True))))
        stream.write(end)


def json_line(value: object) -> str:
    """JSON that is one line for every reader, including those that break lines at Unicode's separators."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
