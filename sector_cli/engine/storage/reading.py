"""The one reader of run records. What it returns means what today's do."""

import json
import logging
from pathlib import Path
from typing import TypeVar

from sector_cli.bank.table import Table
from sector_cli.engine.columns import NOTES
from sector_cli.engine.storage import old_formats
from sector_cli.engine.storage.record import FORMAT_VERSION, Head, Record, record_path
from sector_cli.errors import UsageError

log = logging.getLogger(__name__)

Part = TypeVar("Part", bound=Head)


def read_record(result_path: Path, table: Table) -> Record | None:
    """The record of the run that wrote `table`, if there is one."""
    path = record_path(result_path)
    if not path.is_file():
        return None
    try:
        content = path.read_bytes()
    except OSError as error:
        log.warning("%s cannot be read (%s), and was not used.", path, error.strerror)
        return None
    record = _parsed(content, Record)
    head = record or _parsed(content, Head)
    if head and head.format_version > FORMAT_VERSION:
        raise UsageError(f"{path} has format {head.format_version}, from a later sector-eval. Upgrade to read it.")
    if not record or not (record.lists_each_row or old_formats.lists_no_rows(record)):
        log.warning("%s is damaged, and was not used.", path)
        return None
    # data.csv and its result data.xlsx share a record's name, but only the result has our columns.
    return record if record.columns.get(NOTES) in table.headers else None


def read_head(result_path: Path) -> Head | None:
    """Of a result that is about to be replaced, whichever release wrote it. None where it cannot be had."""
    try:
        return _parsed(record_path(result_path).read_bytes(), Head)
    except OSError:
        return None


def _parsed(content: bytes, part: type[Part]) -> Part | None:
    try:
        found = part.model_validate(json.loads(content))
    except (ValueError, RecursionError):
        return None
    return old_formats.upgraded_record(found)
