"""A file, standard input or a DataFrame, to a table."""

import codecs
import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex

from sector_cli.bank import limits
from sector_cli.bank.decoding import choose_encoding
from sector_cli.bank.formats.delimited import read_delimited
from sector_cli.bank.formats.json import read_json
from sector_cli.bank.header import tidy
from sector_cli.bank.hints import Hints
from sector_cli.bank.progress import Watcher
from sector_cli.bank.table import Table
from sector_cli.errors import UsageError
from sector_cli.text.surrogates import encodable

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old XLS or a password-protected workbook",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
}
# Many programs export a web page or XML under the name ".xls".
_MARKUP = regex.compile(r"(?i)\s*<(?:\?xml|!doctype|html|table)\b")
_NO_HINTS = Hints()


def file_name(path: str | Path) -> str:
    """A path as text that any file can hold. Bytes that are not UTF-8 are spelled out, as in "caf\\xe9.csv"."""
    return os.fsencode(path).decode(errors="backslashreplace")


def read_table(source: str | Path, hints: Hints = _NO_HINTS, watcher: Watcher | None = None) -> Table:
    """`source` "-" is standard input."""
    path = Path(source)
    name = "standard input" if str(source) == "-" else file_name(source)
    try:
        if str(source) != "-" and path.is_file():
            return _read(path, name, hints, watcher)
        # A pipe can be read only once, and guessing the format takes several passes.
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "bank")
            with (
                copy.open("wb") as target,
                open(sys.stdin.fileno() if str(source) == "-" else path, "rb", closefd=str(source) != "-") as pipe,
            ):
                shutil.copyfileobj(pipe, target)
            return _read(copy, name, hints, watcher)
    except FileNotFoundError as error:
        raise UsageError(f"There is no file at {name}.") from error
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror or error}.") from error


def _read(path: Path, name: str, hints: Hints, watcher: Watcher | None) -> Table:
    with path.open("rb") as stream:
        start = stream.read(4096)
        stream.seek(0)
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise UsageError(f"{name} is {kind}. Open it and save it as .xlsx or .csv.")
    if start.startswith(b"PK\x03\x04"):
        from sector_cli.bank.formats.workbook import read_workbook  # openpyxl is slow to import.

        table = read_workbook(path, name, hints)
    else:
        encoding, remarks = choose_encoding(path, name, hints)
        opening = start.decode(encoding, "ignore")
        if _MARKUP.match(opening):
            raise UsageError(f"{name} is an HTML or XML file. Open it and save it as .xlsx or .csv.")
        looks_like_json = regex.match(r'\s*(?:\[\s*)?\{\s*"', opening)
        if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or looks_like_json:
            table = read_json(path, name, encoding, hints.named, watcher)
        else:
            table = read_delimited(path, name, encoding, hints, watcher)
            is_utf_8 = codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig")
            table.saved_by_excel |= start.startswith(codecs.BOM_UTF8) or not is_utf_8
        table.remarks[:0] = remarks
    _check_cells(table)
    table.sha256 = sha256
    return table


def _check_cells(table: Table) -> None:
    for number, row in enumerate(table.rows, 1):
        if max(map(len, row), default=0) >= limits.CELL_CHARACTERS:
            raise UsageError(
                f"A cell in row {number} of {table.name} is over the limit of {limits.CELL_CHARACTERS:,} characters."
            )


def frame_to_table(frame: Any) -> Table:
    """Every row is kept, blank or not, so that the result lines up with the DataFrame."""
    import pandas as pd

    def text(value: Any) -> str:
        if pd.api.types.is_list_like(value):
            return json.dumps(value if isinstance(value, dict) else list(value), ensure_ascii=False, default=str)
        if isinstance(value, float) and value.is_integer():
            return str(int(value))  # pandas turns whole numbers into floats in any column with a gap.
        return "" if pd.isna(value) else encodable(str(value))

    frame = pd.DataFrame(frame, dtype=object)
    rows: list[Sequence[str]] = [tuple(map(text, row)) for row in frame.itertuples(index=False, name=None)]
    table = tidy(Table([str(column) for column in frame.columns], rows, "the DataFrame"))
    table.sha256 = hashlib.sha256(json.dumps([table.headers, table.rows]).encode()).hexdigest()
    return table
