"""The ragas library's metrics, with our cached client as their LLM and a local model for their embeddings."""

import asyncio
import math
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal

from pydantic import Field, field_validator

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.errors import require_extra
from sector_cli.metrics.base import ModelIdentities, Output, Score
from sector_cli.metrics.llm import LlmMetric, LlmOptions
from sector_cli.metrics.notes import supplied_by
from sector_cli.models.defaults import MULTILINGUAL_ENCODER
from sector_cli.remote.calls import CallError

Name = Literal[
    "faithfulness",
    "factual_correctness",
    "context_precision",
    "context_recall",
    "response_relevancy",
    "semantic_similarity",
]
_NEEDS: dict[Name, tuple[Role, ...]] = {
    "faithfulness": ("question", "response", "context"),
    "factual_correctness": ("expected", "response"),
    "context_precision": ("question", "expected", "context"),
    "context_recall": ("question", "expected", "context"),
    "response_relevancy": ("question", "response"),
    "semantic_similarity": ("expected", "response"),
}
_EMBEDDED = ("response_relevancy", "semantic_similarity")


class RagasOptions(LlmOptions):
    metrics: tuple[Name, ...] = Field(("faithfulness",), min_length=1, description=f"Any of: {', '.join(_NEEDS)}.")
    embedding_model: str = Field(MULTILINGUAL_ENCODER, description="The local model for relevancy and similarity.")

    @field_validator("metrics", mode="before")
    @classmethod
    def _spellings(cls, names: Any) -> Any:
        names = names.split(",") if isinstance(names, str) else names
        if not isinstance(names, list | tuple):
            return names
        return [
            *dict.fromkeys(
                "_".join(str(name).lower().split()).replace("answer_relevancy", "response_relevancy") for name in names
            )
        ]


class Ragas(LlmMetric):
    """The ragas library's metrics, scored by your LLM. It needs the 'ragas' extra."""

    name = "ragas"
    Options = RagasOptions
    options: RagasOptions
    outputs = tuple(Output(name, low=-1 if name in _EMBEDDED else 0) for name in _NEEDS)

    def adapt(self, roles: Iterable[Role]) -> None:
        self.outputs = tuple(output for output in Ragas.outputs if output.name in self.options.metrics)
        self.needs = list(dict.fromkeys(role for name in self.options.metrics for role in _NEEDS[name]))

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        require_extra("ragas", "ragas")
        found = {**super().prepare(rows), "library": {"name": "ragas", "revision": version("ragas")}}
        if set(self.options.metrics) & set(_EMBEDDED):
            with supplied_by(self.name, "embedding_model"):
                found["embedding_model"] = self.models.encoder(self.options.embedding_model).identity
        _ = self._scorers  # Built here, before the threads that use them start.
        return found

    @cached_property
    def _scorers(self) -> Any:
        from sector_cli.remote.ragas_adapters import scorers

        return scorers(self.llm, lambda: self.models.encoder(self.options.embedding_model))

    def score_row(self, row: Row) -> Score:
        from ragas import SingleTurnSample
        from ragas.exceptions import RagasOutputParserException

        # Context precision is about the ranks of the retrieved chunks, which `row.context` has joined.
        chunks = list(map(str, row.passages))
        contexts = chunks if chunks and "\n\n".join(chunks) == row.context else row.context.split(" || ")
        sample = SingleTurnSample(
            user_input=row.question, response=row.response, reference=row.expected, retrieved_contexts=contexts
        )
        values, notes = {}, []
        for name in self.options.metrics:
            try:
                with self.llm.provisionally():
                    values[str(name)] = float(asyncio.run(self._scorers[name].single_turn_ascore(sample)))
                if math.isnan(values[name]):
                    notes.append(f"the LLM found nothing to score for {name}")
            except CallError as error:
                notes.append(f"the LLM failed for {name}: {error}")
            except (RagasOutputParserException, ValueError):
                notes.append(f"the LLM's reply for {name} could not be parsed")
        return Score(values, notes)
