"""Precision and recall over items: two items match when the cosine of their vectors is above a threshold."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.metrics.base import Evidence, Metric, ModelIdentities, Options, Output, Score, f_score
from sector_cli.metrics.notes import TRUNCATED, UNREADABLE, notes_on, supplied_by
from sector_cli.models.backends.network import Floats
from sector_cli.models.defaults import BERT, BGE_LARGE, MULTILINGUAL_ENCODER, Pooling
from sector_cli.models.encoder import Encoder, unit
from sector_cli.models.lexical.word_vectors import DEFAULT_FILE
from sector_cli.models.tokens import Reading, worst
from sector_cli.models.transformer import Encoded
from sector_cli.text import split

_MODEL = "A Hugging Face model, or a local folder."
_THRESHOLD = "Items match when their cosine is above this."
_SPLIT = "Where a text is cut into items."
_MOST_WORDS_IN_AN_ITEM = 6


class ItemOptions(Options):
    model: str = Field(BERT, description=_MODEL)
    threshold: float = Field(0.95, ge=0, le=1, description=_THRESHOLD)
    split: Literal["comma", "sentence"] = Field("comma", description=_SPLIT)
    scale: float = Field(1, gt=0, le=100, description="The top score: 1, or 100 for percentages.")
    original: bool = Field(False, description="Cut items and words exactly as the SwiftChat script does.")


class ItemMatch(Metric):
    Options = ItemOptions
    options: ItemOptions
    #: Where set, it takes the place of the model's own pooling.
    pooling: Pooling | None = None
    #: For a model that does not say how it pools.
    usual_pooling: Pooling = "mean"
    similarity_is_extra = True

    @cached_property
    def outputs(self) -> Sequence[Output]:  # type: ignore[override]
        title = self.name.capitalize()
        shares = [
            Output(name, f"{name.capitalize()} scores {title}", high=self.options.scale)
            for name in ("precision", "recall", "f1")
        ]
        return [*shares, Output("similarity", f"{title} Similarity", low=-1, is_extra=self.similarity_is_extra)]

    @property
    def _encoder(self) -> Encoder:
        return self.models.encoder(self.options.model, self.pooling, self.usual_pooling)

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        with supplied_by(self.name, "model"):
            encoder = self._encoder
        if not self.pooling and encoder.pooling != "mean":
            # The plain version stands for pooling by the mean, and another pooling gives other scores.
            self.version = f"{type(self).version}+{encoder.pooling or 'modules'}"
        return {"model": encoder.identity}

    def embed(self, texts: Iterable[str]) -> Mapping[str, Encoded]:
        return self._encoder.embed(texts)

    def items(self, text: str) -> list[str]:
        """An empty item matches nothing, but counts."""
        if self.options.split == "sentence":
            return split.sentences(text)
        if self.options.original:
            return ["" if "â€" in item else item.replace("-", " ").strip() for item in text.split(",")]
        return split.items(text) or [""]

    def score(self, rows: Sequence[Row]) -> list[Score]:
        sides = [(self.items(row.expected), self.items(row.response)) for row in rows]
        vectors = self.embed(item for pair in sides for side in pair for item in side)
        scores = [self.compare(expected, response, vectors) for expected, response in sides]
        texts = [(self.as_one_item(row.expected), self.as_one_item(row.response)) for row in rows]
        wholes = {**self.embed(text for pair in texts for text in pair if text not in vectors), **vectors}
        for score, (expected, response) in zip(scores, texts, strict=True):
            if score.values:
                _add_similarity(score, wholes[expected], wholes[response], expected == response)
        return scores

    def as_one_item(self, text: str) -> str:
        return text

    def compare(self, expected: list[str], response: list[str], vectors: Mapping[str, Encoded]) -> Score:
        def vector_of(item: str) -> Floats:
            """An empty item matches nothing."""
            return vectors[item].values if item else np.zeros_like(vectors[item].values)

        left, right = (np.stack(list(map(vector_of, side))) for side in (expected, response))
        cosines = np.minimum(left @ right.T, 1.0)
        if not self.options.original:
            for place, item in enumerate(expected):
                if item and item in response:
                    cosines[place, [other == item for other in response]] = 1.0
        recalled = self._best("expected", expected, "response", response, cosines)
        precise = self._best("response", response, "expected", expected, cosines.T)
        precision, recall = (sum(bool(piece.found) for piece in side) / len(side) for side in (precise, recalled))
        values = {"precision": precision, "recall": recall, "f1": f_score(precision, recall)}
        reading = worst([Reading.total(vectors[item].reading for item in side) for side in (expected, response)])
        return Score(
            {name: value * self.options.scale for name, value in values.items()},
            notes_on(reading),
            evidence=[*recalled, *precise],
            unreadable=reading.unreadable,
        )

    def _best(
        self, role: Role, items: list[str], other_role: Role, others: list[str], cosines: np.ndarray
    ) -> list[Evidence]:
        return [
            Evidence(role, item, bool(row[best] > self.options.threshold), other_role, others[best], float(row[best]))
            for item, row, best in zip(items, cosines, cosines.argmax(axis=1), strict=True)
        ]

    def caution_about_bank(self, rows: Iterable[Row], bank_name: str) -> str | None:
        if self.options.split != "comma":
            return None
        prose = [_is_prose(row.response) for row in rows if row.response.strip()]
        if sum(prose) <= len(prose) / 2:
            return None
        return (
            f"{sum(prose):,} of {len(prose):,} responses are prose, not comma-separated lists. Precision, recall and "
            "F1 match whole items, so they say little here, and a right answer in other words can get 0. The output "
            f"'similarity' is graded. To learn which answers are right: sector-eval run {bank_name} -m correctness"
        )

    def advice(self, note: str) -> str | None:
        if note == UNREADABLE and self.options.model != MULTILINGUAL_ENCODER:
            return "Its scores there mean little. Use a multilingual model: sector-eval run {bank} -m embedding"
        if note == TRUNCATED and self.options.split == "comma":
            return f"Shorter items fit: sector-eval run {{bank}} -m {self.name} --set {self.name}.split=sentence"
        return None


def _add_similarity(score: Score, expected: Encoded, response: Encoded, is_same_text: bool) -> None:
    if expected.values.any() and response.values.any():
        score.values = {**score.values, "similarity": float(np.clip(expected.values @ response.values, -1, 1))}
    elif is_same_text:
        score.values = {**score.values, "similarity": 1.0}
    elif UNREADABLE not in score.notes:
        score.notes = [*score.notes, f"for similarity only, {UNREADABLE}"]
    if (expected.reading.truncated or response.reading.truncated) and TRUNCATED not in score.notes:
        score.notes = [*score.notes, f"for similarity only, {TRUNCATED}"]


def _is_prose(text: str) -> bool:
    return any(len(item.split()) > _MOST_WORDS_IN_AN_ITEM for item in split.items(text))


class Bert(ItemMatch):
    """Precision and recall of comma-separated items, and similarity, by BERT's [CLS] vectors. English only."""

    name = "bert"
    pooling = "cls"


class BgeOptions(ItemOptions):
    model: str = Field(BGE_LARGE, description=_MODEL)
    threshold: float = Field(0.87, ge=0, le=1, description=_THRESHOLD)


class BgeLarge(ItemMatch):
    """Precision and recall of comma-separated items, and similarity, by BGE large. English only."""

    name = "bge_large"
    Options = BgeOptions
    usual_pooling = "cls"


class EmbeddingOptions(ItemOptions):
    model: str = Field(MULTILINGUAL_ENCODER, description="A sentence-transformers model, or a local folder.")
    threshold: float = Field(0.8, ge=0, le=1, description=_THRESHOLD)
    split: Literal["comma", "sentence"] = Field("sentence", description=_SPLIT)


class Embedding(ItemMatch):
    """Precision and recall of sentences, and whole-text similarity, by any sentence-transformers model."""

    name = "embedding"
    Options = EmbeddingOptions
    similarity_is_extra = False


class GloveOptions(ItemOptions):
    model: str = Field(DEFAULT_FILE, description="A GloVe or word2vec text file.")
    threshold: float = Field(0.87, ge=0, le=1, description=_THRESHOLD)


class Glove(ItemMatch):
    """Precision and recall of comma-separated items, and similarity, by mean GloVe word vectors. English only."""

    name = "glove"
    Options = GloveOptions

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        with supplied_by(
            self.name, "model", f"\nOr unzip glove.6B.zip from nlp.stanford.edu so that {DEFAULT_FILE} exists."
        ):
            return {"model": self.models.word_vectors(self.options.model).identity}

    def as_one_item(self, text: str) -> str:
        """The original cuts words at spaces alone, and would keep a comma as part of one."""
        return " ".join(self.items(text)) if self.options.original else text

    def embed(self, texts: Iterable[str]) -> Mapping[str, Encoded]:
        vectors = self.models.word_vectors(self.options.model)
        encoded = {}
        for text in set(texts):
            words = text.split() if self.options.original else [p for word in split.words(text) for p in _clitics(word)]
            reading = Reading(sum(map(len, words)), sum(len(word) for word in words if word not in vectors))
            encoded[text] = Encoded(unit(vectors.mean(words)), reading)
        return encoded

    def compare(self, expected: list[str], response: list[str], vectors: Mapping[str, Encoded]) -> Score:
        score = super().compare(expected, response, vectors)
        if self.options.original:
            return score
        if all(piece.found and piece.text == piece.match for piece in score.evidence):
            return Score(score.values, evidence=score.evidence)  # Identical items need no vectors.
        blind = any(not any(vectors[item].values.any() for item in side) for side in (expected, response))
        return Score(notes=[UNREADABLE], unreadable=True) if blind and not set(expected) & set(response) else score


def _clitics(word: str) -> list[str]:
    """GloVe has "do" and "n't", not "don't"."""
    cut = len(word) - 3 if word.endswith("n't") else word.rfind("'")
    return [word[:cut], word[cut:]] if cut > 0 else [word]
