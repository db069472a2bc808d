"""Read an XLSX workbook as its user sees it."""

import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl import load_workbook
from openpyxl.reader.excel import ExcelReader

from sector_cli.bank import limits
from sector_cli.bank.formats.sheet import Sheet, check_size
from sector_cli.bank.header import ROWS_SEARCHED, drop_repeated_headers, find_header, tidy, title_remarks
from sector_cli.bank.hints import Hints
from sector_cli.bank.names import count_known
from sector_cli.bank.table import Table, name_rows
from sector_cli.errors import UsageError, first_line, unknown

_RowsByNumber = dict[int, list[str]]
_CELLS_SHOWN = 8


def read_workbook(path: Path, name: str, hints: Hints) -> Table:
    with _opened(path, name) as stream:
        return _read(stream, name, hints)


def count_sheets(path: Path, name: str) -> int:
    """Hidden ones and those of charts included."""
    with _opened(path, name) as stream, closing(load_workbook(stream, read_only=True, keep_links=False)) as book:
        return len(book.sheetnames)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            _check_archive(zipfile.ZipFile(stream), name)
            yield stream
    except UsageError:
        raise
    except Exception as error:  # openpyxl has no one error for a damaged file.
        raise UsageError(
            f"{name} is not a readable XLSX workbook ({first_line(error)}).\nSave it as .xlsx or .csv."
        ) from error


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > limits.WORKBOOK_UNPACKED_BYTES:
        raise UsageError(
            f"{name} unpacks to {size / 1e6:,.0f} MB; the limit is {limits.WORKBOOK_UNPACKED_BYTES / 1e6:.0f} MB. "
            "Save the sheet as CSV."
        )
    members = archive.namelist()
    if not any(member.startswith("xl/") and member.endswith(".xml") and "workbook" in member for member in members):
        kind = "an OpenDocument file" if {"mimetype", "content.xml"} & set(members) else "not an XLSX workbook"
        raise UsageError(f"{name} is {kind}. Open it and save it as .xlsx or .csv.")


def _read(stream: BinaryIO, name: str, hints: Hints) -> Table:
    wanted, named = hints.sheet, hints.named
    reader = ExcelReader(stream, read_only=True, keep_links=False, rich_text=True)
    reader.read()
    with closing(reader.wb) as book:
        worksheet = _choose_sheet(reader, name, hints)
        remarks = [f"Read the sheet '{worksheet.title}' of {name}."] if len(book.worksheets) > 1 and not wanted else []
        sheet = Sheet(reader, worksheet, name)
        grid = dict(sheet.rows())
    if not grid:
        raise UsageError(f"The sheet '{worksheet.title}' of {name} is empty.")
    numbers = sorted(grid)
    start = find_header([grid[number] for number in numbers[:ROWS_SEARCHED]], named)
    _fill_merged(grid, numbers[start], sheet.merged)
    width = max(map(len, grid.values()))
    check_size(width * len(grid), name)
    rows = [grid[number] + [""] * (width - len(grid[number])) for number in numbers]
    remarks += _remarks(sheet, numbers[start + 1 :])
    remarks += title_remarks(rows[:start])
    table = Table(rows[start], list(rows[start + 1 :]), name, remarks, saved_by_excel=True)
    table.hidden = sheet.hidden_columns.intersection(range(width))
    return tidy(drop_repeated_headers(table))


def _remarks(sheet: Sheet, data_rows: Sequence[int]) -> Iterator[str]:
    if sheet.uncomputed:
        yield (
            f"A formula with no saved value was read as its text in {_name_cells(sheet.uncomputed)}. "
            "To use its value, open and save the workbook in a spreadsheet program."
        )
    if sheet.partly_struck:
        yield f"Text that is struck through was left out of {_name_cells(sheet.partly_struck)}."
    if sheet.wholly_struck:
        yield (
            f"All the text is struck through in {_name_cells(sheet.wholly_struck)}, and was read all the same. "
            "Delete what should not be scored."
        )
    if hidden := [number for number in data_rows if number in sheet.hidden_rows]:
        yield f"The sheet hides its {name_rows(hidden)}. Hidden rows are read like any other."


def _name_cells(places: Sequence[str]) -> str:
    shown = ", ".join(places[:_CELLS_SHOWN])
    return f"{shown} and {len(places) - _CELLS_SHOWN:,} more" if len(places) > _CELLS_SHOWN else shown


def _choose_sheet(reader: ExcelReader, name: str, hints: Hints) -> Any:
    sheets, wanted, named = reader.wb.worksheets, hints.sheet, hints.named
    titles = [sheet.title for sheet in sheets]
    if wanted is not None:
        if found := [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]:
            return found[0]
        if wanted in map(str, range(1, len(sheets) + 1)):
            return sheets[int(wanted) - 1]
        raise unknown("sheet", wanted, titles)
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if len(visible) == 1:
        return visible[0]
    tops = [[cells for _, cells in islice(Sheet(reader, sheet, name).rows(), ROWS_SEARCHED)] for sheet in visible]
    banks = [
        sheet for sheet, top in zip(visible, tops, strict=True) if any(count_known(row, named) >= 2 for row in top)
    ]
    banks = banks or [sheet for sheet, top in zip(visible, tops, strict=True) if top] or [sheets[0]]
    if len(banks) > 1:
        listed = ", ".join(f"'{sheet.title}'" for sheet in banks)
        advice = "Choose one with --sheet NAME." if hints.is_bank else "Save the right one as a file of its own."
        raise UsageError(f"{name} has more than one sheet that could be the bank: {listed}. {advice}")
    return banks[0]


def _fill_merged(grid: _RowsByNumber, header: int, ranges: Iterable[Any]) -> None:
    """A cell merged down several rows belongs to each of them."""
    end = max(grid)
    for merged in ranges:
        column, top, _, bottom = merged.bounds
        if top != header and (text := "".join(grid.get(top, [])[column - 1 : column])):
            for row in range(top + 1, min(bottom, end) + 1):
                if row in grid:
                    grid[row].extend([""] * (column - len(grid[row])))
                    grid[row][column - 1] = text
