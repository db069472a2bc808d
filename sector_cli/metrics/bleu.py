"""BLEU-2, as NLTK computes it."""

import warnings
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, field_validator

from sector_cli.bank.bank import Row
from sector_cli.metrics.base import Metric, Options, Output, Score


class BleuOptions(Options):
    weights: tuple[Annotated[float, Field(ge=0, le=1)], ...] | None = Field(
        None,
        description="The weight of each n-gram length. Unset: 0.5 and 0.5, or unigrams alone for a one-word response.",
    )

    @field_validator("weights")
    @classmethod
    def _some_weight(cls, weights: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if weights is not None and not any(weights):
            raise ValueError("at least one weight must be above 0")
        return weights


class Bleu(Metric):
    """BLEU-2 over whitespace-separated tokens. It needs no model."""

    name = "bleu"
    Options = BleuOptions
    options: BleuOptions
    outputs = (Output("score", "Bleu Score"),)

    def score(self, rows: Sequence[Row]) -> list[Score]:
        from nltk.translate.bleu_score import sentence_bleu

        scores = []
        with warnings.catch_warnings(action="ignore"):  # NLTK warns of every row that has no bigram in common.
            for row in rows:
                response = row.response.split()
                weights = self.options.weights or ((0.5, 0.5) if len(response) > 1 else (1.0,))
                value = sentence_bleu([row.expected.split()], response, weights)
                scores.append(Score({"score": value if value > 1e-50 else 0.0}))  # NLTK's stand-in for 0 is 1e-154.
        return scores
