"""Say of each failing row whose fault it is. The rows that do not fail cost nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sector_cli.bank.bank import Row
from sector_cli.engine.scoring.rows import excess_in, is_empty
from sector_cli.engine.verdicts.outcome import RESPONSE, Outcome
from sector_cli.metrics.base import Score

if TYPE_CHECKING:  # A run that gives no verdicts is spared importing the judge.
    from sector_cli.judge.cause import Cause

#: Given failing rows, each with its scores by metric. It gives None where the cause cannot be told.
CauseFinder = Callable[[Sequence[tuple[Row, Mapping[str, Score]]]], Sequence["Cause | None"]]


def with_causes(
    find: CauseFinder, rows: Sequence[Row], scored: Sequence[Mapping[str, Score]], outcomes: Sequence[Outcome]
) -> list[Outcome]:
    places = [place for place, row in enumerate(rows) if _may_have_a_cause(row, outcomes[place])]
    causes = find([(rows[place], scored[place]) for place in places]) if places else []
    explained = list(outcomes)
    for place, cause in zip(places, causes, strict=True):
        if cause:
            reason = f"{outcomes[place].reason} Cause: {cause.name}, since {cause.reason}"
            explained[place] = replace(outcomes[place], reason=reason, cause=cause.name)
    return explained


def _may_have_a_cause(row: Row, outcome: Outcome) -> bool:
    """An empty response, a call alone or an error page says nothing of retrieval or generation."""
    if outcome.verdict != "fail" or is_empty(row.context) or row.is_only_a_call:
        return False
    if any(fault.check == RESPONSE for fault in outcome.faults):
        return False
    return not any(map(excess_in, (row.question, row.expected, row.response, row.context)))
