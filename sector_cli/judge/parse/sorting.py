"""Each sentence's kind, from a regression on its embedding and its words.

It words the reasons, finds what a response takes back, is evidence on which sentences are claims, and stands in for
what a plain NLI model has not learned.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
import regex

from sector_cli.judge.heads import shipped
from sector_cli.judge.toolkit import Toolkit
from sector_cli.models.backends.network import Floats
from sector_cli.text.negation import is_negated
from sector_cli.text.reading import Sentence
from sector_cli.text.split import words

Kind = Literal["claim", "advice", "small_talk", "heading", "citation", "refusal", "retraction"]
KINDS: tuple[Kind, ...] = get_args(Kind)
WORD_SLOTS = 8192
# What follows one of these may be an answer after all: "I'm not sure, but it opens at nine."
_TURN = regex.compile(
    r"(?i),? (?:but|however|although|लेकिन|परंतु|किंतु|हालांकि|pero|mais|aber|maar|però|но)[, ] ?|; |，但是?"
)
_FIGURE = regex.compile(r"\d[\d.,]*")
#: Taking a sentence back undoes an answer, so it needs more than the balance of probability.
_SURE_RETRACTION = 0.7
_TERSE_REFUSAL = 0.9


@dataclass(frozen=True)
class Sorted:
    sentence: Sentence
    kind: Kind
    #: The probability that it is a claim.
    claim: float = 1.0

    @property
    def asserts(self) -> bool:
        return self.kind in ("claim", "advice")


def word_slots(text: str) -> list[int]:
    """The slots of its words, its pairs of words and its shape. An embedding blurs "I can't" and "we can't"."""
    tokens = ["^", *(_FIGURE.sub("0", word) for word in words(text)[:80]), f"${text[-1:]}"]
    marks = [*tokens[1:], *map(" ".join, pairwise(tokens)), f"length {len(tokens).bit_length()}"]
    return sorted({zlib.crc32(mark.encode(errors="replace")) % WORD_SLOTS for mark in marks})


def sort(sentences: Sequence[Sentence], toolkit: Toolkit) -> list[Sorted]:
    clauses = {sentence: _clauses(sentence) for sentence in sentences}
    texts = [one.text for sentence in sentences for one in (sentence, *clauses[sentence])]
    chances = _chances(texts, toolkit)

    def sort_one(sentence: Sentence) -> Sorted:
        if toolkit.has_refusal_phrase(sentence.text):
            return Sorted(sentence, "refusal", 0.0)
        return _by_meaning(sentence, chances[sentence.text])

    found: list[Sorted] = []
    for sentence in sentences:
        whole, parts = sort_one(sentence), [sort_one(clause) for clause in clauses[sentence]]
        part_refuses = any(part.kind == "refusal" for part in parts)
        found += parts if part_refuses and any(one.asserts for one in (whole, *parts)) else [whole]
    return list(_by_place(found))


def _clauses(sentence: Sentence) -> list[Sentence]:
    """The two sides of a "but", each with the place of the whole; none where there is no such turn."""
    sides = _TURN.split(sentence.text, maxsplit=1)
    if len(sides) == 1 or sentence.form in ("code", "row") or not all(map(words, sides)):
        return []
    return [replace(sentence, text=side) for side in sides]


def _chances(texts: Sequence[str], toolkit: Toolkit) -> dict[str, dict[Kind, float]]:
    weights = shipped().vectors[f"sorter/{toolkit.family}"]
    on_words, on_meaning, bias = weights[:WORD_SLOTS], weights[WORD_SLOTS:-1], weights[-1]
    logits = {}
    for text, vector in toolkit.fitted_encoder.embed(texts).items():
        slots = word_slots(text)
        logits[text] = on_words[slots].sum(axis=0) / len(slots) ** 0.5 + vector.values @ on_meaning + bias
    return {text: _softmax(own) for text, own in logits.items()}


def _softmax(logits: Floats) -> dict[Kind, float]:
    """Rounded, since float noise varies with the batch and must not decide."""
    return dict(zip(KINDS, np.exp(logits - np.logaddexp.reduce(logits)).round(3).tolist(), strict=True))


def _by_meaning(sentence: Sentence, chances: dict[Kind, float]) -> Sorted:
    """A sentence is an assertion unless it is more likely than not to be something else."""
    if sentence.form in ("code", "row"):
        return Sorted(sentence, "claim")
    kinds: Sequence[Kind] = ("claim", "advice")
    if chances["retraction"] > _SURE_RETRACTION:
        kinds = ("retraction",)
    elif chances["refusal"] > _bar_for_refusal(sentence):
        kinds = ("refusal",)
    elif chances["small_talk"] + chances["heading"] + chances["citation"] > 0.5:
        kinds = ("small_talk", "heading", "citation")
    return Sorted(sentence, max(kinds, key=chances.__getitem__), chances["claim"])


def _bar_for_refusal(sentence: Sentence) -> float:
    """A name, a title or a command is unlike all the sorter's examples, and may land anywhere."""
    return _TERSE_REFUSAL if len(words(sentence.text)) <= 4 and not is_negated(sentence.text, "") else 0.5


def _by_place(found: Sequence[Sorted]) -> Iterator[Sorted]:
    """What Markdown tells better than words can: a title, and the items under "Sources"."""
    source_lists = {one.sentence.text.rstrip(": ") for one in found if one.kind == "citation" and _is_short(one)}
    for one in found:
        sentence = one.sentence
        is_title = sentence.form == "heading" and one is not found[-1] and not sentence.text.endswith((".", "!"))
        if sentence.form == "item" and sentence.lead_in in source_lists:
            yield Sorted(sentence, "citation", 0.0)
        elif is_title and one.kind != "citation":
            yield Sorted(sentence, "heading", 0.0)
        else:
            yield one


def _is_short(one: Sorted) -> bool:
    return len(one.sentence.text.split()) <= 3
