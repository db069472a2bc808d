"""Open a bank, or files of reviews, as the settings say."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex

from sector_cli.bank.bank import Bank
from sector_cli.bank.hints import Hints
from sector_cli.bank.join import join_responses
from sector_cli.bank.reading import frame_to_table, read_table
from sector_cli.bank.reviews import Key, Review, reviews_in
from sector_cli.bank.roles import Role, assign, find_column, own_header
from sector_cli.bank.table import Table
from sector_cli.bank.unread import other_responses, unchecked_assertions, unconfirmed_answers
from sector_cli.engine.columns import NOTES
from sector_cli.engine.storage.old_formats import are_review_headers
from sector_cli.engine.storage.reading import read_record
from sector_cli.engine.storage.record import drop_our_columns, recorded_roles
from sector_cli.errors import UsageError
from sector_cli.sources.chat_log import as_bank
from sector_cli.workflows.common.old_answers import old_answers_in
from sector_cli.workflows.common.settings.schema import Settings

log = logging.getLogger(__name__)


def path_of(source: Any) -> Path | None:
    """The file that a source names; None for standard input and for a DataFrame."""
    return Path(source) if isinstance(source, str | os.PathLike) and str(source) != "-" else None


def load_bank(source: Any, settings: Settings, answer_is: Role | None = None, warn: bool = True) -> Bank:
    """Where the source is an earlier result, the columns that we wrote are left out."""
    hints = Hints(settings.encoding, settings.delimiter, settings.sheet, list(settings.columns.values()))
    table = read_table(os.fspath(source), hints) if isinstance(source, str | os.PathLike) else frame_to_table(source)
    record = read_record(path, table) if (path := path_of(source)) else None
    if record:
        drop_our_columns(table, record)
    elif not named_columns_in(table, settings).keys() & {"question", "response"}:
        table = as_bank(table, unanswered=answer_is is not None) or table
    if settings.responses:
        bank = Bank(table, assign(table, named_columns_in(table, settings), "expected"))
        theirs = read_table(settings.responses, Hints(named=hints.named, is_bank=False))
        answered = Bank(theirs, assign(theirs, named_columns_in(theirs, settings), "response"))
        join_responses(bank, answered)
        for role in settings.columns.keys() - bank.roles.keys():
            assign(table, {role: settings.columns[role]})  # It is in neither file: this raises the error that says so.
    else:
        bank = answered = Bank(
            table, assign(table, {**(recorded_roles(table, record) if record else {}), **settings.columns}, answer_is)
        )
        if record is None and "response" not in settings.columns and answer_is is None:
            refuse_stale_responses(bank)
    alerts: list[str] = []
    if answer_is is None:  # Otherwise its responses are yet to be made, and nothing is scored.
        is_an_unedited_result = record is not None and record.output.sha256 == table.sha256 and not settings.responses
        if "response" not in settings.columns and not is_an_unedited_result:
            alerts += other_responses(answered)
        alerts += old_answers_in(answered.table, settings.responses or path)
        table.remarks += [*unchecked_assertions(bank, settings.judge is not None), *unconfirmed_answers(bank), *alerts]
    for remark in table.remarks if warn else ():
        log.warning("%s", remark, extra={"is_alert": remark in alerts})
    return bank


def load_reviews(paths: Sequence[Path], settings: Settings) -> dict[Key, Review]:
    return reviews_in(_reviewed_bank(path, settings) for path in paths)


def _reviewed_bank(path: Path, settings: Settings) -> Bank:
    if not path.exists():
        raise UsageError(f"There is no file of reviews at {path}. 'sector-eval review' and the HTML report make one.")
    table = read_table(path, Hints(named=list(settings.columns.values()), is_bank=False))
    for remark in table.remarks:
        log.warning("%s", remark)
    if record := read_record(path, table):
        drop_our_columns(table, record)
        return Bank(table, assign(table, recorded_roles(table, record)))
    # The user's names for columns are for their bank, and a file that we wrote has ours.
    return Bank(table, assign(table, {} if are_review_headers(table.headers) else named_columns_in(table, settings)))


def joined_column(table: Table) -> int | None:
    """Where --responses would have put the responses of a result: in the last column under our own header."""
    if NOTES not in table.headers:
        return None
    ours = regex.compile(rf"{own_header('response')}(?: \(\d+\))?")
    return max((index for index, header in enumerate(table.headers) if ours.fullmatch(header)), default=None)


def refuse_stale_responses(bank: Bank) -> None:
    """Only its run record says which of a result's two columns of responses was scored."""
    joined, taken = joined_column(bank.table), bank.roles.get("response")
    if joined is not None and taken is not None and joined != taken:
        old, new = bank.table.headers[taken], bank.table.headers[joined]
        raise UsageError(
            f"{bank.table.name} is a result without its run record, and has responses in both '{old}' and '{new}'.\n"
            f"Put its run record back beside it, or choose one: --response-column '{new}'"
        )


def named_columns_in(table: Table, settings: Settings) -> dict[Role, str]:
    """The user's column names that this table has."""
    present = {}
    for role, name in settings.columns.items():
        try:
            if name:
                find_column(table, name, "")
            present[role] = name
        except UsageError:
            continue
    return present
