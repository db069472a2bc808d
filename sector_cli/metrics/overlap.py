"""Word and character overlap with the expected answer, each computed by its reference library."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import regex

from sector_cli.bank.bank import Row
from sector_cli.metrics.base import Metric, ModelIdentities, Output, Score
from sector_cli.metrics.pooling import PRF, micro_average, pooled
from sector_cli.text import split


class BleuScore(Metric):
    """sacreBLEU's sentence score (4-gram), from 0 to 1."""

    name = "bleu_score"
    scores_empty_response = True  # It gets 0 all the same, and its expected words count in the corpus score.

    def score(self, rows: Sequence[Row]) -> list[Score]:
        from sacrebleu.metrics.bleu import BLEU

        scorer, scores = BLEU(effective_order=True), []
        for row in rows:
            found = scorer.sentence_score(row.response, [row.expected])
            counts = {"response": found.sys_len, "expected": found.ref_len}
            counts.update(
                {f"matched{n}": found.counts[n] for n in range(4)} | {f"total{n}": found.totals[n] for n in range(4)}
            )
            scores.append(Score({"score": found.score / 100}, counts=counts))
        return scores

    def summarize(self, scores: Iterable[Score]) -> Mapping[str, float | None]:
        from sacrebleu.metrics.bleu import BLEU

        total = {name: int(count) for name, count in pooled(scores).items()}
        matched, possible = ([total[f"{name}{n}"] for n in range(4)] for name in ("matched", "total"))
        corpus = BLEU.compute_bleu(matched, possible, total["response"], total["expected"], smooth_method="exp")
        return {"micro_score": corpus.score / 100}


class Chrf(Metric):
    """chrF: the F-score of character n-grams, from 0 to 1. It suits any language."""

    name = "chrf"

    def score(self, rows: Sequence[Row]) -> list[Score]:
        from sacrebleu.metrics.chrf import CHRF

        scorer = CHRF()
        return [Score({"score": scorer.sentence_score(row.response, [row.expected]).score / 100}) for row in rows]


class Gleu(Metric):
    """Google's GLEU over whitespace-separated tokens."""

    name = "gleu"

    def score(self, rows: Sequence[Row]) -> list[Score]:
        from nltk.translate.gleu_score import sentence_gleu

        return [Score({"score": sentence_gleu([row.expected.split()], row.response.split())}) for row in rows]


class Meteor(Metric):
    """METEOR: matches of words, English stems and WordNet synonyms, with a penalty for their order."""

    name = "meteor"

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        return {"wordnet": self.models.wordnet().identity}

    def score(self, rows: Sequence[Row]) -> list[Score]:
        from nltk.tokenize import NLTKWordTokenizer
        from nltk.translate.meteor_score import single_meteor_score

        tokenizer, wordnet = NLTKWordTokenizer(), self.models.wordnet().reader

        def tokens(text: str) -> list[str]:
            return [token for sentence in split.sentences(text) for token in tokenizer.tokenize(sentence)]

        return [
            Score({"score": single_meteor_score(tokens(row.expected), tokens(row.response), wordnet=wordnet)})
            for row in rows
        ]


class _RougeTokenizer:
    """The rouge_score package's own tokens for ASCII text; but other letters are kept, where it drops them."""

    def __init__(self) -> None:
        from nltk.stem.porter import PorterStemmer

        self._stem = lru_cache(100_000)(PorterStemmer().stem)

    def tokenize(self, text: str) -> list[str]:
        pieces = (piece for word in split.words(text) for piece in regex.split(r"[-.,']", word) if piece)
        return [self._stem(piece) if len(piece) > 3 and piece.isascii() else piece for piece in pieces]


class RougeScore(Metric):
    """ROUGE-1, ROUGE-2 and ROUGE-L precision, recall and F1, stemmed."""

    name = "rouge_score"
    _KINDS = ("rouge1", "rouge2", "rougeL")
    outputs = tuple(Output(f"{kind}_{part}") for kind in _KINDS for part in PRF)
    scores_empty_response = True

    @cached_property
    def _tools(self) -> tuple[Any, _RougeTokenizer]:
        from rouge_score.rouge_scorer import RougeScorer

        tokenizer = _RougeTokenizer()
        return RougeScorer(list(self._KINDS), tokenizer=tokenizer), tokenizer

    def score(self, rows: Sequence[Row]) -> list[Score]:
        scorer, tokenizer = self._tools
        scores = []
        for row in rows:
            lengths = Counter(
                expected=len(tokenizer.tokenize(row.expected)), response=len(tokenizer.tokenize(row.response))
            )
            if not lengths["expected"] or lengths["expected"] * lengths["response"] > 25_000_000:
                # ROUGE-L fills a table of that many cells.
                scores.append(
                    Score(notes=["the texts are too long for ROUGE-L" if lengths["expected"] else "no expected word"])
                )
                continue
            values, counts = {}, {}
            for kind, found in scorer.score(row.expected, row.response).items():
                values.update({f"{kind}_{part}": value for part, value in zip(PRF, found, strict=True)})
                wanted, given = (max(lengths[side] - (kind == "rouge2"), 0) for side in ("expected", "response"))
                shared = round(found.recall * wanted)
                counts.update(
                    {f"{kind}_right": shared, f"{kind}_given": given, f"{kind}_found": shared, f"{kind}_wanted": wanted}
                )
            scores.append(Score(values, counts=counts))
        return scores

    def summarize(self, scores: Iterable[Score]) -> Mapping[str, float | None]:
        total = pooled(scores)
        return {name: value for kind in self._KINDS for name, value in micro_average(total, f"{kind}_").items()}
