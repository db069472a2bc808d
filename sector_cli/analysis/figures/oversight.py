"""How far a result rests on doubtful verdicts, and what reviews made of it."""

from dataclasses import dataclass

from sector_cli.engine.result import Result
from sector_cli.engine.verdicts.outcome import REVIEW


@dataclass(frozen=True)
class Doubt:
    rows: int
    settled_by_llm: int
    settled_by_review: int

    @property
    def open(self) -> int:
        return self.rows - self.settled_by_llm - self.settled_by_review


@dataclass(frozen=True)
class ReviewCounts:
    applied: int
    #: They hold for no row.
    lapsed: int
    #: Of those that applied to a row that had a verdict of its own.
    compared: int
    agreeing: int


def doubt_in(result: Result) -> Doubt:
    deciders = [outcome.decided_by for outcome in result.outcomes if outcome.doubtful]
    return Doubt(len(deciders), deciders.count("llm"), deciders.count(REVIEW))


def count_reviews(result: Result) -> ReviewCounts | None:
    if result.reviews is None:
        return None
    judged = {
        key: (result.outcomes[index].before_review, result.verdicts[index]) for index, key in result.reviewed.items()
    }
    agreements = [judge == review for judge, review in judged.values() if judge != "unscored"]
    return ReviewCounts(len(judged), len(result.reviews.keys() - judged.keys()), len(agreements), sum(agreements))
