"""What changed between two results."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sector_cli.analysis.figures.statistics import Interval
from sector_cli.engine.result import Result
from sector_cli.engine.tries import Confirmation


@dataclass(frozen=True)
class Regression:
    what: Literal["fact", "claim", "call", "check", "background"]
    #: The kind of fault.
    kind: str
    #: The metric, the `--pass-if` condition or the rule on text that found it.
    check: str = ""
    #: The fact, the claim or the tool call; or the text that is forbidden or required.
    text: str = ""
    #: What the response said of it.
    before: str = ""
    after: str = ""

    @property
    def fails(self) -> bool:
        return self.what != "background"


def worse_rows(regressions: dict[int, list[Regression]]) -> list[int]:
    return [index for index, found in regressions.items() if any(regression.fails for regression in found)]


@dataclass(frozen=True)
class ScoreChange:
    """Over the questions that both results scored."""

    old: float
    new: float
    interval: Interval | None
    differences: NDArray[np.float64]

    @property
    def change(self) -> float:
        return float(self.differences.mean())


@dataclass(frozen=True)
class Changes:
    """Rows are indexes into the new result, except `removed`, which are into the old."""

    old: Result
    #: For each new row that has one, its old row.
    partners: dict[int, int]
    broken: list[int]
    fixed: list[int]
    newly_refusing: list[int]
    added: list[int]
    removed: list[int]
    scores: dict[str, ScoreChange]
    #: None without verdicts.
    pass_rate: ScoreChange | None
    #: Of the rows that passed in both results or in neither.
    regressions: dict[int, list[Regression]]
    #: Broken or worse, where nothing changed but the expected answer.
    expected_edited: list[int]
    #: Rows that fail in both results and whose response changed, but whose evidence one of the two lacks.
    not_compared: list[int]
    #: Of the rows that were asked again.
    confirmations: dict[int, Confirmation] = field(default_factory=dict)

    def with_confirmations(self, confirmations: dict[int, Confirmation]) -> "Changes":
        """A flaky row is neither broken nor worse."""
        flaky = {index for index, confirmation in confirmations.items() if confirmation.is_flaky}
        return replace(
            self,
            broken=[index for index in self.broken if index not in flaky],
            newly_refusing=[index for index in self.newly_refusing if index not in flaky],
            expected_edited=[index for index in self.expected_edited if index not in flaky],
            regressions={index: found for index, found in self.regressions.items() if index not in flaky},
            confirmations=confirmations,
        )

    @property
    def flaky(self) -> list[int]:
        return [index for index, confirmation in self.confirmations.items() if confirmation.is_flaky]

    @property
    def worse(self) -> list[int]:
        return worse_rows(self.regressions)

    @property
    def lost_background(self) -> list[int]:
        return [index for index, found in self.regressions.items() if not all(regression.fails for regression in found)]

    @property
    def new_failures(self) -> list[int]:
        return sorted([*self.broken, *self.worse])

    @property
    def passed_before(self) -> int:
        """Of the questions that were paired."""
        rows = self.partners.values() if self.old.verdicts else ()
        return len({self.old.bank.question_of(index) for index in rows if self.old.verdicts[index] == "pass"})

    @property
    def row_groups(self) -> dict[str, list[int]]:
        groups = {
            "broken": self.broken,
            "worse": self.worse,
            **({"flaky": self.flaky} if self.confirmations else {}),
            "expected edited": self.expected_edited,
            "fixed": self.fixed,
            "newly refusing": self.newly_refusing,
            "lost background": self.lost_background,
        }
        return {**(groups if self.old.verdicts else {}), "added": self.added, "removed": self.removed}
