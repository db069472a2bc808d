"""What changed between two results."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sector_cli.analysis.pairing import pair_rows
from sector_cli.analysis.statistics import Interval, mean_interval
from sector_cli.engine.plan import signature_differences
from sector_cli.engine.result import Result
from sector_cli.engine.rules import kind_of


@dataclass(frozen=True)
class ScoreChange:
    """Over the rows that both results scored."""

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

    @property
    def row_groups(self) -> dict[str, list[int]]:
        groups = {"broken": self.broken, "fixed": self.fixed, "newly refusing": self.newly_refusing}
        return {**(groups if self.old.verdicts else {}), "added": self.added, "removed": self.removed}


def why_unlike(old: Result, new: Result) -> list[str]:
    """The differences that make two results' scores or verdicts incomparable."""
    before, after = ({metric.label: metric.signature for metric in result.metrics} for result in (old, new))
    found = [f"the metrics were {sorted(before)} and are {sorted(after)}"] if before.keys() != after.keys() else []
    for label in sorted(before.keys() & after.keys()):
        found += [f"for {label}, {difference}" for difference in signature_differences(before[label], after[label])]
    if old.pass_rule != new.pass_rule:
        found.append(f"the pass rule was {old.pass_rule or 'none'} and is {new.pass_rule or 'none'}")
    return found


def find_changes(old: Result, new: Result, decimals: int) -> Changes:
    """`decimals` is the precision of the coarser result: a stored score is rounded, and rounding is no change."""
    pairs = pair_rows(old.bank, new.bank, old.verdicts, new.verdicts)
    judged = pairs if old.verdicts and new.verdicts else []
    partners = {after: before for before, after in pairs}
    scores = {}
    for key in new.scores:
        before, after = old.scores[key][list(partners.values())], new.scores[key][list(partners)]
        both = ~np.isnan(before) & ~np.isnan(after)
        if both.any():
            differences = after[both] - before[both]
            differences[np.abs(differences) <= 0.5 * 10.0**-decimals + 1e-5] = 0.0
            scores[key] = ScoreChange(before[both].mean(), after[both].mean(), mean_interval(differences), differences)
    return Changes(
        old,
        partners,
        broken=[b for a, b in judged if old.verdicts[a] == "pass" and new.verdicts[b] != "pass"],
        fixed=[b for a, b in judged if old.verdicts[a] != "pass" and new.verdicts[b] == "pass"],
        newly_refusing=[b for a, b in judged if kind_of(old.reasons[a]) != "refusal" == kind_of(new.reasons[b])],
        added=[index for index in range(len(new)) if index not in partners],
        removed=sorted(set(range(len(old))) - set(partners.values())),
        scores=scores,
    )
