"""Open an earlier result."""

from pathlib import Path

from sector_cli.bank.bank import Bank
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import read_table
from sector_cli.bank.roles import assign
from sector_cli.engine.storage.reading import read_record
from sector_cli.engine.storage.restoring import restore
from sector_cli.engine.storage.stored import Stored
from sector_cli.workflows.common.loading import joined_column, named_columns_in, refuse_stale_responses
from sector_cli.workflows.common.settings.schema import Settings


def load_result(path: Path, settings: Settings) -> tuple[Bank, Stored | None]:
    """An earlier result's texts; and, where its run record is beside it, its scores."""
    table = read_table(path, Hints(named=list(settings.columns.values()), is_bank=False))
    if record := read_record(path, table):
        stored = restore(path, table, record)
        return stored.result.bank, stored
    chosen = named_columns_in(table, settings)
    if settings.responses and (joined := joined_column(table)) is not None:
        chosen["response"] = f"#{joined + 1}"
    bank = Bank(table, assign(table, chosen))
    if "response" not in chosen:
        refuse_stale_responses(bank)
    return bank, None
