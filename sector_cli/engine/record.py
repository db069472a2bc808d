"""The run record that lies beside a result file, and reading the two back as a result."""

import json
import logging
import math
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import Role, assign
from sector_cli.bank.table import Table
from sector_cli.engine.evidence import EvidenceFile
from sector_cli.engine.result import NOTES, REASON, VERDICT, MetricResult, Result
from sector_cli.errors import UsageError
from sector_cli.metrics.base import Output

log = logging.getLogger(__name__)

#: Every later release must open each earlier format: see tests/fixtures and docs/results.md.
FORMAT_VERSION = 1


class FileRecord(BaseModel):
    name: str
    sha256: str


class MetricRecord(BaseModel):
    signature: dict[str, Any]
    outputs: list[Output]
    summary: dict[str, float | None]


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    sector_eval_version: str
    created: str
    input: FileRecord
    output: FileRecord
    #: Each role's header; or its position, as "#3", where the header is not unique.
    roles: dict[Role, str]
    #: The header of each column that we wrote, by "metric.output", "Verdict", "Reason" or "Eval Notes".
    columns: dict[str, str]
    decimals: int
    counts: dict[str, int]
    pass_rule: dict[str, Any]
    pass_rate: float | None
    metrics: dict[str, MetricRecord]
    #: 95% intervals, by "metric.output" or "pass_rate".
    intervals: dict[str, tuple[float, float] | None] = {}
    gates: list[dict[str, Any]] = []
    changes: dict[str, Any] | None = None
    groups: list[dict[str, Any]] = []
    warnings: list[str] = []


def record_path(result_path: Path) -> Path:
    return result_path.with_suffix(".run.json")


def evidence_path(result_path: Path) -> Path:
    return result_path.with_suffix(".evidence.jsonl")


def read_record(result_path: Path, table: Table) -> Record | None:
    """The record of the run that wrote `table`, if there is one."""
    path = record_path(result_path)
    if not path.is_file():
        return None
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise UsageError(
                f"{path} has format {content['format_version']}, from a later sector-eval. Upgrade to read it."
            )
        record = Record.model_validate(content)
    except (OSError, ValueError, KeyError, TypeError, RecursionError, ValidationError):
        log.warning("%s is damaged, and was not used.", path)
        return None
    # data.csv and its result data.xlsx share a record's name, but only the result has our columns.
    return record if record.columns.get(NOTES) in table.headers else None


def drop_our_columns(table: Table, record: Record) -> None:
    ours = set(record.columns.values())
    table.keep_columns([index for index, header in enumerate(table.headers) if header not in ours])


def role_names(bank: Bank) -> dict[Role, str]:
    headers = bank.table.headers
    return {
        role: headers[i] if headers[i] and headers.count(headers[i]) == 1 else f"#{i + 1}"
        for role, i in bank.roles.items()
    }


def recorded_roles(table: Table, record: Record) -> dict[Role, str]:
    return {role: name for role, name in record.roles.items() if name in table.headers or name.startswith("#")}


def restore(path: Path, table: Table, record: Record) -> Result:
    """An earlier result, from its file and its record."""

    def column(key: str) -> list[str]:
        if record.columns[key] not in table.headers:
            raise UsageError(
                f"{path} lacks the column '{record.columns[key]}' that its run record lists. Score it again."
            )
        return table.column(table.headers.index(record.columns[key]))

    metrics = [MetricResult(label, m.signature, m.outputs, m.summary) for label, m in record.metrics.items()]
    keys = [f"{metric.label}.{output.name}" for metric in metrics for output in metric.outputs]
    scores = {key: np.array([_number(cell, path, record.columns[key]) for cell in column(key)]) for key in keys}
    verdicts, reasons = (column(VERDICT), column(REASON)) if record.pass_rule else ([], [])
    if odd := set(verdicts) - {"pass", "fail", "unscored"}:
        raise UsageError(f"{path} has the verdict '{min(odd)}', which is not pass, fail or unscored. Score it again.")
    notes = column(NOTES)
    evidence = None
    if table.sha256 != record.output.sha256:
        # The file was sorted or edited since, so the evidence no longer lines up and the summary may not hold.
        for metric in metrics:
            columns = {output.name: scores[f"{metric.label}.{output.name}"] for output in metric.outputs}
            metric.summary = {name: None if np.isnan(v).all() else float(np.nanmean(v)) for name, v in columns.items()}
    elif evidence_path(path).is_file():
        evidence = EvidenceFile(evidence_path(path))
    drop_our_columns(table, record)
    bank = Bank(table, assign(table, recorded_roles(table, record)))
    return Result(bank, metrics, scores, notes, record.pass_rule, verdicts, reasons, evidence=evidence)


def _number(cell: str, path: Path, header: str) -> float:
    try:
        value = float(cell.replace(",", ".")) if cell.strip() else math.nan
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise UsageError(f"In {path}, the column '{header}' has '{cell[:40]}', which is not a score. Score it again.")
    return value
