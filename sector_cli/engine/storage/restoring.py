"""Read a result back from its file, its run record and its evidence."""

import datetime
import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import assign
from sector_cli.bank.table import Table
from sector_cli.engine.columns import CAUSE, NOTES, REASON, VERDICT
from sector_cli.engine.evidence import EvidenceFile
from sector_cli.engine.result import MetricResult, Result
from sector_cli.engine.storage import old_formats
from sector_cli.engine.storage.record import (
    MetricRecord,
    Record,
    drop_our_columns,
    evidence_path,
    recorded_roles,
    row_hashes,
)
from sector_cli.engine.storage.stored import Stored
from sector_cli.engine.verdicts.outcome import Outcome
from sector_cli.errors import UsageError


def restore(path: Path, table: Table, record: Record) -> Stored:
    def column(key: str) -> list[str]:
        if record.columns[key] not in table.headers:
            raise UsageError(
                f"{path} lacks the column '{record.columns[key]}' that its run record lists. Score it again."
            )
        return table.column(table.headers.index(record.columns[key]))

    keys = [f"{label}.{output.name}" for label, metric in record.metrics.items() for output in metric.outputs]
    scores = {key: np.array([_number(cell, path, record.columns[key]) for cell in column(key)]) for key in keys}
    verdicts = reasons = [""] * len(table.rows)
    if record.pass_rule:
        verdicts, reasons = [_verdict(cell, path) for cell in column(VERDICT)], column(REASON)
    notes = column(NOTES)
    drop_our_columns(table, record)
    bank = Bank(table, assign(table, recorded_roles(table, record)))

    is_edited = table.sha256 != record.output.sha256
    places = _places(bank, record) if is_edited else range(len(bank))
    outcomes, edited_rows = _outcomes(record, places, verdicts, reasons)
    beside = EvidenceFile(evidence_path(path)) if evidence_path(path).is_file() else None
    evidence = beside if beside and beside.sha256 == record.evidence_sha256 else None  # Else another run left it.
    if evidence:
        evidence.reorder(places)
    result = Result(
        bank=bank,
        metrics=[_metric(label, metric, scores, is_edited) for label, metric in record.metrics.items()],
        scores=scores,
        notes=notes,
        pass_rule=record.pass_rule,
        outcomes=outcomes,
        created=_time(record.created),
        has_causes=CAUSE in record.columns,
        evidence=evidence,
        private=frozenset(record.private),
    )
    return old_formats.upgraded(Stored(result, record, is_edited, edited_rows), beside)


def _metric(label: str, stored: MetricRecord, scores: dict[str, NDArray[np.float64]], is_edited: bool) -> MetricResult:
    summary = stored.summary
    if is_edited:
        columns = {output.name: scores[f"{label}.{output.name}"] for output in stored.outputs}
        summary = {name: None if np.isnan(v).all() else float(np.nanmean(v)) for name, v in columns.items()}
    return MetricResult(label, stored.signature, stored.outputs, summary, stored.judges_facts)


def _time(text: str) -> datetime.datetime | None:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        return None


def _verdict(cell: str, path: Path) -> str:
    verdict = cell.strip().lower()
    if verdict not in ("pass", "fail", "unscored"):
        raise UsageError(f"{path} has the verdict '{cell}', which is not pass, fail or unscored. Score it again.")
    return verdict


def _number(cell: str, path: Path, header: str) -> float:
    try:
        value = float(cell.replace(",", ".")) if cell.strip() else math.nan
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise UsageError(f"In {path}, the column '{header}' has '{cell[:40]}', which is not a score. Score it again.")
    return value


def _places(bank: Bank, record: Record) -> list[int | None]:
    """Where each row stood when the file was written."""
    written: dict[str, deque[int]] = defaultdict(deque)
    for place, row_hash in enumerate(record.row_hashes):
        written[row_hash].append(place)
    return [written[row_hash].popleft() if written[row_hash] else None for row_hash in row_hashes(bank, record.roles)]


def _outcomes(
    record: Record, places: Sequence[int | None], verdicts: Sequence[str], reasons: Sequence[str]
) -> tuple[list[Outcome], list[int]]:
    """Each row's; and the rows that were edited, of whose faults nothing is known."""
    written: dict[int | None, Outcome] = {}
    for group in record.outcomes:
        written.update(dict.fromkeys((number - 1 for number in group.rows), group.outcome()))
    outcomes, edited = [], []
    for index, place in enumerate(places):
        outcome = written.get(place, Outcome())
        if place is None or outcome.verdict != verdicts[index]:
            edited.append(index)
            outcome = Outcome(verdicts[index], unreadable=outcome.unreadable)
        outcomes.append(replace(outcome, reason=reasons[index]))
    return outcomes, edited
