"""The bank that is drafted or added to, and the list beside it of all that was ever drafted for it."""

import filecmp
import logging
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.bank import Bank
from sector_cli.bank.drafted_columns import SOURCE, cells_under, column_named
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import file_name, read_table
from sector_cli.bank.roles import assign, own_header
from sector_cli.bank.table import Table
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.errors import UsageError
from sector_cli.sources.documents import Documents
from sector_cli.sources.places import Places
from sector_cli.workflows.common.loading import named_columns_in
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.draft.rows import Drafted, InBank, id_of

log = logging.getLogger(__name__)


class _Ledger(BaseModel):
    """So that a row which a person deleted does not come back."""

    #: For the ID of each row that was drafted, the section that it was written from.
    drafted: dict[str, str] = {}


class BankFile:
    def __init__(self, settings: Settings) -> None:
        self.path, self._settings = settings.draft.output, settings
        self._ledger_path = self.path.with_name(f"{self.path.name}.drafted.json")
        check_format(self.path, Table([], []))
        check_writable([self.path, self._ledger_path], settings.draft.log)
        if self.path.exists() and not settings.draft.update:
            raise UsageError(f"{self.path} exists, and is never replaced. Add to it with --update, or give another -o.")
        self._content = self.path.read_bytes() if self.path.exists() else None
        self._bank = self._read() if self.path.exists() else None
        self._ledger = self._read_ledger() if self._bank and self._ledger_path.exists() else _Ledger()

    def __len__(self) -> int:
        return len(self._bank or ())

    def _read(self) -> Bank:
        if zipfile.is_zipfile(self.path):
            from sector_cli.bank.formats.workbook import count_sheets  # openpyxl is slow to import.

            if count_sheets(self.path, file_name(self.path)) > 1:
                raise UsageError(
                    f"{self.path} has several sheets, and --update writes one. Save the bank's on its own."
                )
        settings = self._settings
        table = read_table(
            self.path, Hints(settings.encoding, settings.delimiter, None, list(settings.columns.values()))
        )
        for remark in table.remarks:
            log.warning("%s", remark)
        bank = Bank(table, assign(table, named_columns_in(table, settings), "expected"))
        bank.require("question", "--update")
        return bank

    def _read_ledger(self) -> _Ledger:
        try:
            return _Ledger.model_validate_json(self._ledger_path.read_bytes())
        except ValidationError as error:
            raise UsageError(
                f"{self._ledger_path} is damaged. Restore it; or delete it, and rows that you deleted will come back."
            ) from error

    def known(self, documents: Documents | None) -> InBank:
        if self._bank is None:
            return InBank()
        questions = [question for question in self._bank.cells_of("question") if question.strip()]
        known = InBank(questions, {*self._ledger.drafted, *self._bank.cells_of("id"), *map(id_of, questions)})
        if documents:
            places = Places(documents)
            for cell in {*self._ledger.drafted.values(), *cells_under(self._bank.table, SOURCE)}:
                # A row that names only a file says nothing of what is new in that file.
                named = (one for one in places.named_by(cell) if one.part or len(one.sections) == 1)
                known.sections.update(section for place in named for section in place.sections)
        return known

    def add(self, rows: Sequence[Drafted]) -> Path | None:
        """Returns the copy of the bank as it was, where more than its cells would be lost."""
        if (self.path.read_bytes() if self.path.exists() else None) != self._content:
            raise UsageError(f"{self.path} was changed while the rows were drafted, and is left alone. Run again.")
        table = self._with(rows)
        check_format(self.path, table)
        style, copy = Style(table.saved_by_excel, self._settings.raw_cells), None
        self._ledger.drafted |= {id_of(row.question): row.section.source if row.section else "" for row in rows}
        with drafts() as draft_for:
            draft = draft_for(self.path)
            if self._bank:
                write_table(draft, self.path.suffix, self._bank.table.headers, self._bank.table.rows, style)
                if not filecmp.cmp(draft, self.path, shallow=False):
                    copies = (self.path.with_stem(f"{self.path.stem}.before-{number}") for number in count(1))
                    shutil.copy2(self.path, copy := next(path for path in copies if not path.exists()))
            write_table(draft, self.path.suffix, table.headers, table.rows, style)
            draft_for(self._ledger_path).write_text(self._ledger.model_dump_json(indent=1) + "\n", encoding="utf-8")
        return copy

    def _with(self, rows: Sequence[Drafted]) -> Table:
        """A bank with no IDs gets none, since its old rows would lack them."""
        bank = self._bank or Bank(Table([], []), {})
        table = replace(bank.table, headers=list(bank.table.headers))
        columns = {own_header(role): index for role, index in bank.roles.items()}
        for header in dict.fromkeys(header for row in rows for header in row.cells):
            if header not in columns and not (self._bank and header == own_header("id")):
                index = column_named(table, header)
                columns[header] = table.put_column(None, header, [""] * len(bank)) if index is None else index
        placed = ({columns[header]: cell for header, cell in row.cells.items() if header in columns} for row in rows)
        added = [[cells.get(index, "") for index in range(len(table.headers))] for cells in placed]
        return replace(table, rows=[*table.rows, *added])
