from collections.abc import Sequence

from pydantic import Field

import sector_cli
from sector_cli import Output, Row, Score, Verdict


class Brevity(sector_cli.Metric):
    """Whether the response keeps to a word limit."""

    name = "brevity"
    needs = ("response",)
    outputs = (Output("score"), Output("words", high=None, higher_is_better=False))
    gives_verdicts = True

    class Options(sector_cli.Options):
        limit: int = Field(50, ge=1, description="The most words allowed.")

    def score(self, rows: Sequence[Row]) -> list[Score]:
        limit, scores = self.options.limit, []
        for row in rows:
            words = len(row.response.split())
            verdict = Verdict("pass") if words <= limit else Verdict("fail", "too long", f"it has {words} words.")
            scores.append(Score({"score": min(1, limit / words), "words": words}, verdict=verdict))
        return scores
