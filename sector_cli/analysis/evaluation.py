"""A result, with all that was concluded from it."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sector_cli.analysis.baseline.changes import Changes
from sector_cli.analysis.figures.history import Entry
from sector_cli.analysis.figures.latency import Latency, latencies
from sector_cli.analysis.figures.repeats import RepeatedQuestion, mean_by_question, pass_interval, questions_in
from sector_cli.analysis.figures.statistics import Interval, mean_interval
from sector_cli.analysis.gating.gates import LLM_JUDGE, Gate
from sector_cli.engine.evidence import as_record
from sector_cli.engine.result import Result
from sector_cli.metrics.base import main_output
from sector_cli.remote.llm import Usage

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    pass_rate: float | None
    interval: Interval | None
    #: The mean of each metric's main output.
    means: dict[str, float | None]
    #: The header of the column that the rows were grouped by, and the indexes of this group's rows.
    header: str
    members: Sequence[int] = field(repr=False)

    def as_record(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", "rows", "pass_rate", "interval", "means")}


@dataclass(frozen=True)
class DecidingScore:
    key: str
    value: float | None
    #: Lower is worse, whichever way the output runs.
    goodness: float


def main_keys(result: Result) -> list[str]:
    return [f"{metric.label}.{main_output(metric.outputs).name}" for metric in result.metrics]


def group_rows(result: Result, column: int) -> list[Group]:
    members = defaultdict(list)
    for index, cell in enumerate(result.bank.table.column(column)):
        members[cell.strip() or "(empty)"].append(index)
    groups = []
    for name, rows in sorted(members.items()):
        columns = {key: result.scores[key][rows] for key in main_keys(result)}
        means = {key: None if np.isnan(values).all() else float(np.nanmean(values)) for key, values in columns.items()}
        passes = sum(result.verdicts[index] == "pass" for index in rows) if result.verdicts else None
        rate, interval = (None, None) if passes is None else (passes / len(rows), pass_interval(result, rows))
        groups.append(Group(name, len(rows), rate, interval, means, result.bank.table.headers[column], rows))
    return groups


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` and `compare` return. docs/python.md lists the attributes that are public."""

    result: Result
    gates: Sequence[Gate] = ()
    changes: Changes | None = None
    groups: Sequence[Group] = ()
    #: The files that were written, the result first.
    files: list[Path] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    #: The user took this run as the new baseline, whatever the gates say.
    accepted: bool = False
    llm_usage: Sequence[Usage] = ()
    #: The runs of the history file, this one last.
    history: Sequence[Entry] = ()

    @property
    def exit_code(self) -> int:
        if any(gate.name == LLM_JUDGE for gate in self.gates):
            return 3
        return 0 if self.ok else 1

    @property
    def ok(self) -> bool:
        """Whether every gate holds, or the run was accepted."""
        return self.accepted or all(gate.passed for gate in self.gates)

    @property
    def pass_rate(self) -> float | None:
        return self.result.pass_rate

    @property
    def summary(self) -> dict[str, float | None]:
        return self.result.summary

    @property
    def scores(self) -> dict[str, list[float | None]]:
        return {
            key: [None if math.isnan(v) else v for v in values.tolist()] for key, values in self.result.scores.items()
        }

    @property
    def verdicts(self) -> list[str]:
        return self.result.verdicts

    @property
    def reasons(self) -> list[str]:
        return self.result.reasons

    @property
    def kinds(self) -> list[str]:
        """The kind of each row's first fault; empty for a pass."""
        return [outcome.kind for outcome in self.result.outcomes] if self.verdicts else []

    @property
    def faults(self) -> list[list[str]]:
        """The kinds of all of each row's faults."""
        return [outcome.kinds for outcome in self.result.outcomes] if self.verdicts else []

    @property
    def causes(self) -> list[str]:
        """Whose fault each row is; empty where it does not fail, or that cannot be told."""
        return [self.result.cause_of(index) for index in range(len(self.verdicts))]

    @property
    def doubtful(self) -> list[bool]:
        return [outcome.doubtful for outcome in self.result.outcomes] if self.verdicts else []

    @property
    def decided_by(self) -> list[str]:
        return [outcome.decided_by for outcome in self.result.outcomes] if self.verdicts else []

    @property
    def notes(self) -> list[str]:
        return self.result.notes

    @property
    def columns(self) -> dict[str, str]:
        """The header of the column that plays each role."""
        return {str(role): header for role, header in self.result.bank.mapping.items()}

    def to_dataframe(self) -> "pd.DataFrame":
        """The columns of the result file, with scores unrounded."""
        import pandas as pd

        return pd.DataFrame(list(self.result.rows(None)), columns=self.result.headers())

    @property
    def intervals(self) -> dict[str, Interval | None]:
        result = self.result
        rows = range(len(result))
        found = {
            key: mean_interval(mean_by_question(result, rows, result.scores[key]), output.low, output.high)
            for key, output in result.outputs.items()
        }
        return {"pass_rate": pass_interval(result, rows), **found} if self.verdicts else found

    @cached_property
    def questions(self) -> list[RepeatedQuestion]:
        return questions_in(self.result)

    @property
    def unstable(self) -> list[RepeatedQuestion]:
        """The questions that pass in some tries and not in others, the worst first."""
        mixed = (question for question in self.questions if 0 < question.pass_rate < 1)
        return sorted(mixed, key=lambda question: question.pass_rate)

    @property
    def conversations(self) -> list[bool]:
        """For each, whether every turn passes."""
        turns = self.result.bank.conversations if self.verdicts else []
        return [all(self.verdicts[index] == "pass" for index in rows) for rows in turns]

    @cached_property
    def latency(self) -> dict[str, Latency]:
        return latencies(self.result.bank)

    def evidence(self, index: int) -> dict[str, list[dict[str, Any]]]:
        """A row's pieces of evidence, by metric, as the evidence file has them."""
        return {label: list(map(as_record, pieces)) for label, pieces in self.result.evidence_of(index).items()}

    @property
    def failures_by_kind(self) -> dict[str, int]:
        kinds = (kind for verdict, kind in zip(self.verdicts, self.kinds, strict=True) if verdict == "fail" and kind)
        return dict(Counter(kinds).most_common())

    @property
    def failures_by_cause(self) -> dict[str, int]:
        return dict(Counter(filter(None, self.causes)).most_common())

    @cached_property
    def _main_keys(self) -> dict[str, str]:
        return {metric.label: key for metric, key in zip(self.result.metrics, main_keys(self.result), strict=True)}

    @cached_property
    def _signs(self) -> dict[str, int]:
        return {key: 1 if output.higher_is_better else -1 for key, output in self.result.outputs.items()}

    def _key_behind(self, check: str) -> str:
        condition = self.result.pass_rule.condition_named(check)
        return condition.key if condition else self._main_keys.get(check, "")

    def deciding_score(self, index: int) -> DecidingScore:
        """The worst among those of the checks that gave the row its verdict; with no pass rule, the first metric's."""
        result, outcome = self.result, self.result.outcomes[index]
        if not result.verdicts:
            keys = list(self._main_keys.values())[:1]
        elif outcome.decided_by != "model":
            keys = []
        else:
            checks = [check for check, status in outcome.verdicts if status == result.verdicts[index]]
            keys = [self._key_behind(check) for check in checks]
        values = {key: float(result.scores[key][index]) for key in keys if key in result.scores}
        scores = [DecidingScore(key, v, self._signs[key] * v) for key, v in values.items() if not math.isnan(v)]
        # A failure that no score accounts for is as sure as one can be.
        unscored = DecidingScore("", None, -math.inf if self.verdicts[index : index + 1] == ["fail"] else math.nan)
        return min(scores, key=lambda score: score.goodness, default=unscored)

    def worst_rows(self, most: int) -> list[int]:
        """Rows that broke or got worse, then rows that fail, each by the score that it failed on."""
        first = [*self.changes.broken, *self.changes.worse] if self.changes else []
        if self.verdicts:
            candidates = [index for index, verdict in enumerate(self.verdicts) if verdict == "fail"]
        else:
            candidates = np.flatnonzero(~np.isnan(self.result.scores[main_keys(self.result)[0]])).tolist()
        ranked = heapq.nsmallest(most + len(first), candidates, key=lambda index: self.deciding_score(index).goodness)
        return list(dict.fromkeys([*first, *ranked]))[:most]

    def __repr__(self) -> str:
        return f"Evaluation(rows={len(self.result)}, ok={self.ok}, pass_rate={self.pass_rate}, summary={self.summary})"
