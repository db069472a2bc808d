"""The run record that lies beside a result file."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import ROLES, Role
from sector_cli.bank.table import Table
from sector_cli.engine.scoring.signature import Signature
from sector_cli.engine.tries import Try
from sector_cli.engine.verdicts.outcome import Decider, Fault, Outcome
from sector_cli.engine.verdicts.pass_rule import PassRule
from sector_cli.metrics.base import Output, Status

#: Every later release must open each earlier format: see tests/fixtures and docs/results.md.
FORMAT_VERSION = 2


class FileRecord(BaseModel):
    name: str
    sha256: str


class MetricRecord(BaseModel):
    signature: Signature
    outputs: list[Output]
    summary: dict[str, float | None]
    judges_facts: bool = False


class OutcomeRecord(BaseModel):
    """An outcome without its reason, and all the rows that have it."""

    #: Empty where there is no pass rule.
    verdict: str
    faults: list[Fault]
    verdicts: dict[str, Status]
    unreadable: list[str]
    doubtful: bool = False
    decided_by: Decider = "model"
    before_review: str = ""
    llm_failed: bool = False
    overruled: list[Fault] = []
    cause: str = ""
    rows: list[int]

    def outcome(self) -> Outcome:
        return Outcome(
            verdict=self.verdict,
            faults=tuple(self.faults),
            verdicts=tuple(self.verdicts.items()),
            unreadable=tuple(self.unreadable),
            doubtful=self.doubtful,
            decided_by=self.decided_by,
            before_review=self.before_review,
            llm_failed=self.llm_failed,
            overruled=tuple(self.overruled),
            cause=self.cause,
        )


class ConfirmationRecord(BaseModel):
    row: int
    tries: list[Try] = Field(min_length=1)


class Head(BaseModel):
    """What the records of all formats have, later ones included."""

    format_version: int
    output: FileRecord
    #: A later format may give it another shape.
    changes: dict[str, Any] | None = None
    #: The file was written by a run whose baseline is its output, so the next such run will compare with it.
    is_baseline: bool = False


class Record(Head):
    #: The numbers of the rows, by how they changed since the baseline.
    changes: dict[str, list[int]] | None = None
    sector_eval_version: str
    created: str
    input: FileRecord
    #: Each role's header; or its position, as "#3", where the header is not unique.
    roles: dict[Role, str]
    #: The header of each column that we wrote, by "metric.output" or by its usual header.
    columns: dict[str, str]
    decimals: int
    counts: dict[str, int]
    pass_rule: PassRule
    pass_rate: float | None
    metrics: dict[str, MetricRecord]
    #: 95% intervals, by "metric.output" or "pass_rate".
    intervals: dict[str, tuple[float, float] | None] = {}
    gates: list[dict[str, Any]] = []
    groups: list[dict[str, Any]] = []
    warnings: list[str] = []
    #: Why each row of `changes` is worse, or what background it lost.
    regressions: list[dict[str, Any]] = []
    evidence_sha256: str = ""
    reviews: dict[str, int] | None = None
    #: The failing rows that have each cause.
    causes: dict[str, int] = {}
    latency: dict[str, dict[str, float]] = {}
    conversations: dict[str, int] | None = None
    unstable: list[dict[str, Any]] = []
    llm_usage: list[dict[str, Any]] = []
    confirmations: list[ConfirmationRecord] = []
    #: What reports mask. It is kept here, so that they do so even where the evidence is lost.
    private: list[str] = []
    outcomes: list[OutcomeRecord] = []
    row_hashes: list[str] = []

    @property
    def lists_each_row(self) -> bool:
        numbers = sorted(number for outcome in self.outcomes for number in outcome.rows)
        is_whole = len(numbers) == len(self.row_hashes) == self.counts.get("rows")
        return is_whole and numbers == list(range(1, len(numbers) + 1))


def record_path(result_path: Path) -> Path:
    return result_path.with_suffix(".run.json")


def evidence_path(result_path: Path) -> Path:
    return result_path.with_suffix(".evidence.jsonl")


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


def row_hashes(bank: Bank, roles: Collection[Role] = ROLES) -> list[str]:
    """They find a row's stored fields again after its file was sorted, or saved with other line ends.

    For a stored result, `roles` are those of its record: the release that wrote it may have known fewer.
    """
    columns = [column for role, column in sorted(bank.roles.items()) if role in roles]
    texts = ("\0".join(" ".join(row[column].split()) for column in columns) for row in bank.table.rows)
    return [hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest() for text in texts]


def outcome_records(outcomes: Sequence[Outcome]) -> list[OutcomeRecord]:
    members = defaultdict(list)
    for index, outcome in enumerate(outcomes):
        members[replace(outcome, reason="")].append(index + 1)
    return [
        OutcomeRecord(
            verdict=outcome.verdict,
            faults=list(outcome.faults),
            verdicts=dict(outcome.verdicts),
            unreadable=list(outcome.unreadable),
            doubtful=outcome.doubtful,
            decided_by=outcome.decided_by,
            before_review=outcome.before_review,
            llm_failed=outcome.llm_failed,
            overruled=list(outcome.overruled),
            cause=outcome.cause,
            rows=rows,
        )
        for outcome, rows in members.items()
    ]
