"""Compare two results, row by row and score by score."""

from collections.abc import Sequence

import numpy as np

from sector_cli.analysis.baseline.changes import Changes, Regression, ScoreChange, worse_rows
from sector_cli.analysis.baseline.pairing import pair_rows
from sector_cli.analysis.baseline.regressions import RowComparison, Version
from sector_cli.analysis.figures.repeats import mean_by_question, question_means
from sector_cli.analysis.figures.statistics import mean_interval
from sector_cli.bank.bank import Row
from sector_cli.bank.names import BOOKKEEPING
from sector_cli.bank.roles import ROLES
from sector_cli.engine.result import Result
from sector_cli.engine.scoring.signature import scoring_differences
from sector_cli.engine.verdicts.outcome import REVIEW
from sector_cli.text.split import comparable


def why_unlike(old: Result, new: Result) -> list[str]:
    """The differences that make two results' scores or verdicts incomparable."""
    found = scoring_differences(old.signatures, new.signatures)
    if old.pass_rule != new.pass_rule:
        before, after = (result.pass_rule.as_record() or "none" for result in (old, new))
        found.append(f"the pass rule was {before} and is {after}")
    return found


def find_changes(old: Result, new: Result, decimals: int) -> Changes:
    """`decimals` is the precision of the coarser result: a stored score is rounded, and rounding is no change."""
    pairs = pair_rows(old.bank, new.bank, old.verdicts, new.verdicts)
    judged = pairs if old.verdicts and new.verdicts else []
    partners = {after: before for before, after in pairs}
    drift = {b: new.question_pass_rate(b) - old.question_pass_rate(a) for a, b in judged}
    broken = _broken(old, new, judged)
    scores = {key: _score_change(old, new, key, partners, decimals) for key in new.scores if key in old.scores}
    regressions, not_compared = _regressions(old, new, judged)
    failures = sorted([*broken, *worse_rows(regressions)])
    still_asked = set(map(old.bank.question_of, partners.values()))
    return Changes(
        old,
        partners,
        broken=broken,
        fixed=[b for a, b in judged if old.verdicts[a] != "pass" and new.verdicts[b] == "pass"],
        newly_refusing=[b for a, b in judged if _refuses(new, b) and not _refuses(old, a)],
        added=[index for index in range(len(new)) if index not in partners],
        removed=[index for index in range(len(old)) if old.bank.question_of(index) not in still_asked],
        scores={key: change for key, change in scores.items() if change},
        pass_rate=_pass_rate_change(new, drift),
        regressions=regressions,
        expected_edited=[b for b in failures if _changed(old.bank.row(partners[b]), new.bank.row(b)) == ["expected"]],
        not_compared=not_compared,
    )


def new_failures_among(old: Result, new: Result, pairs: Sequence[tuple[int, int]]) -> list[int]:
    """The rows of `new` that broke or got worse, where it is known which old row each one is."""
    return sorted([*_broken(old, new, pairs), *worse_rows(_regressions(old, new, pairs)[0])])


def _broken(old: Result, new: Result, pairs: Sequence[tuple[int, int]]) -> list[int]:
    return [b for a, b in pairs if old.verdicts[a] == "pass" and new.verdicts[b] != "pass"]


def _score_change(old: Result, new: Result, key: str, partners: dict[int, int], decimals: int) -> ScoreChange | None:
    before = question_means(old, old.scores[key])[list(partners.values())]
    after = question_means(new, new.scores[key])[list(partners)]
    unscored = np.isnan(before) | np.isnan(after)
    if unscored.all():
        return None
    before, after = (mean_by_question(new, partners, np.where(unscored, np.nan, side)) for side in (before, after))
    before, after = before[~np.isnan(before)], after[~np.isnan(after)]
    differences = after - before
    differences[np.abs(differences) <= 0.5 * 10.0**-decimals + 1e-5] = 0.0
    return ScoreChange(before.mean(), after.mean(), mean_interval(differences), differences)


def _pass_rate_change(new: Result, drift: dict[int, float]) -> ScoreChange | None:
    if not drift:
        return None
    differences = mean_by_question(new, drift, np.array(list(drift.values())))
    after = mean_by_question(new, drift, np.array([new.question_pass_rate(index) for index in drift])).mean()
    return ScoreChange(after - differences.mean(), after, mean_interval(differences, -1, 1), differences)


def better_rows(changes: Changes, new: Result) -> list[int]:
    """The rows that would be worse, had the two results come in the other order."""
    old, pairs = changes.old, changes.partners.items()
    return [index for index, partner in pairs if worse_rows(_regressions(new, old, [(index, partner)])[0])]


def can_get_worse(changes: Changes) -> bool:
    """Whether a row that failed in the baseline has facts or a check that it could still lose."""
    old = changes.old
    if old.judges_of_facts:
        return True
    return any("pass" in dict(old.outcomes[index].verdicts).values() for index in changes.partners.values())


def _regressions(
    old: Result, new: Result, pairs: Sequence[tuple[int, int]]
) -> tuple[dict[int, list[Regression]], list[int]]:
    regressions, not_compared = {}, []
    judges_facts = bool(new.judges_of_facts)
    for a, b in pairs:
        passes = new.verdicts[b] == "pass"
        if passes != (old.verdicts[a] == "pass") or (passes and not judges_facts):
            continue
        if passes and new.outcomes[b].decided_by == REVIEW:
            continue
        changed = _changed(old.bank.row(a), new.bank.row(b))
        if not changed:
            continue
        before, after = Version.of(old, a), Version.of(new, b)
        if not passes and "response" in changed and (before.statements is None or after.statements is None):
            not_compared.append(b)
        if found := RowComparison(before, after).regressions():
            regressions[b] = found
    return regressions, not_compared


def _changed(old: Row, new: Row) -> list[str]:
    """The roles whose text differs."""
    roles = (role for role in ROLES if role not in BOOKKEEPING)
    return [role for role in roles if comparable(getattr(old, role)) != comparable(getattr(new, role))]


def _refuses(result: Result, index: int) -> bool:
    return "refusal" in result.outcomes[index].kinds
