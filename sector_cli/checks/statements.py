"""Does a passage state a claim? The evidence of words, names, numbers, negations and inference."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import regex

from sector_cli.checks.speech import is_negated
from sector_cli.models.entailment import Inference, Pair
from sector_cli.models.tokens import Reading
from sector_cli.text.quantities import Quantity, quantities
from sector_cli.text.terms import CONTENT, Term, Wording, terms

_NOT = regex.compile(r"(?i)not|never|\w+n't|cannot")
# Log-odds of about 95%.
_SURE = 3.0
_ALMOST_THE_SAME, _RELATED = 0.7, 0.25


class Statement:
    """A sentence, taken apart."""

    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.language = language
        self.quantities = quantities(text, language)
        self.numbers = [quantity for quantity in self.quantities if not quantity.weak]

    @cached_property
    def wording(self) -> Wording:
        return Wording(terms(self.text, self.language))

    @cached_property
    def terms(self) -> list[Term]:
        """Its distinct words, without those that spell a number, since numbers are compared by value."""
        text = self.text
        for number in self.numbers:
            text = text[: number.start] + "_" * (number.end - number.start) + text[number.end :]
        found = terms(text, self.language) if self.numbers else self.wording.terms
        return list({term.key: term for term in found}.values())

    @cached_property
    def negated(self) -> bool:
        return is_negated(self.text, self.language)

    def denies(self, term: Term) -> bool:
        """Whether a telling word stands only after "not", as in "PDF, not CSV" or "It isn't in Paris"."""
        if not self.negated or term.weight < CONTENT:
            return False
        telling = [one for one in self.wording.terms if one.weight >= CONTENT or _NOT.fullmatch(one.text)]
        before = [one.text for one, two in pairwise([term, *telling]) if two.key == term.key]
        return bool(before) and all(map(_NOT.fullmatch, before)) and "not only" not in self.text.lower()

    def states(self, number: Quantity) -> bool:
        return any(map(number.equals, self.quantities))


# Rows often share a question or a context.
_statement = lru_cache(maxsize=5_000)(Statement)


class Passage:
    def __init__(self, sentences: Sequence[Statement]) -> None:
        self.sentences = sentences
        self.text = " ".join(_closed(sentence.text) for sentence in sentences)

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> "Passage":
        return cls([_statement(text, language) for text in texts])

    @cached_property
    def wording(self) -> Wording:
        return Wording([term for sentence in self.sentences for term in sentence.wording.terms])

    def states(self, number: Quantity) -> bool:
        return any(sentence.states(number) for sentence in self.sentences)


def _closed(text: str) -> str:
    """List items have no full stop, and would run together."""
    return text + "." if text[-1].isalnum() else text


@dataclass(frozen=True)
class Content:
    """The words and numbers to be looked for."""

    terms: list[Term]
    numbers: list[Quantity]

    @classmethod
    def of(cls, claim: Statement, *given: Passage) -> "Content":
        """What a claim adds to the passages that are already given."""
        return cls(
            [term for term in claim.terms if not any(passage.wording.has(term) for passage in given)],
            [number for number in claim.numbers if not any(passage.states(number) for passage in given)],
        )

    @property
    def weight(self) -> float:
        return sum(term.weight for term in self.terms) + len(self.numbers)

    def share_in(self, text: Passage | Statement) -> float:
        """The share, by rarity, that `text` holds; 1 where there is nothing to look for."""
        found = sum(term.weight * text.wording.has(term) for term in self.terms) + sum(map(text.states, self.numbers))
        return found / self.weight if self.weight else 1.0

    def absent_from(self, text: Passage | Statement) -> "Content":
        return Content(text.wording.lacks(self.terms), [number for number in self.numbers if not text.states(number)])

    @property
    def names(self) -> list[Term]:
        return [term for term in self.terms if term.is_name]


@dataclass
class Claim:
    """A statement that a passage should hold, and the evidence so far on whether it does."""

    statement: Statement
    #: What is looked for, and the part of that which the passage lacks.
    content: Content
    absent: Content
    #: The passage's sentences that bear on it.
    support: list[Statement] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)
    #: One of its numbers, and the one that the passage has in its place.
    conflict: tuple[Quantity, Quantity] | None = None
    inference: Inference | None = None
    readings: list[Reading] = field(default_factory=list)

    def weigh(self, closest: Sequence[Statement], *accounted_for: Passage) -> None:
        """Compare numbers, names and negations with the closest sentences, best first.

        What the passages `accounted_for` hold, such as the question's own numbers, replaces nothing.
        """
        spare = [Content.of(sentence, *accounted_for) for sentence in closest]
        rivals = [
            (wanted, number)
            for wanted in self.absent.numbers
            for number in chain.from_iterable(content.numbers for content in spare)
            if wanted.rivals(number) and not number.equals(wanted)
        ]
        self.conflict = min(rivals, key=lambda pair: not pair[0].replaced_by(pair[1]), default=None)
        best, differs = closest[0], self.statement.negated != closest[0].negated
        mine, theirs = Content.of(self.statement), Content.of(best)
        self.features.update(
            name_missing=float(bool(self.absent.names)),
            name_replaced=float(bool(self.absent.names and spare[0].names)),
            word_replaced=float(self.has_replaced(best, self.absent, spare[0])),
            number_missing=len(self.absent.numbers) / max(len(self.content.numbers), 1),
            number_replaced=float(self.conflict is not None),
            number_elsewhere=float(any(_is_displaced(number, best, self.statement) for number in self.content.numbers)),
            negation_differs=float(differs),
            is_denied=float(not self.statement.negated and any(map(best.denies, self.content.terms))),
            only_negation_differs=differs * mine.share_in(best) * theirs.share_in(self.statement),
        )

    def has_replaced(self, other: Statement, absent: Content, spare: Content) -> bool:
        """An absent word gave way to a spare one beside the same neighbour: "Atlanta Braves", "Atlanta Falcons"."""

        def places(statement: Statement, chosen: Content) -> set[tuple[int, str]]:
            keys = {term.key for term in chosen.terms if term.weight >= CONTENT}
            telling = [term for term in statement.wording.terms if term.weight >= CONTENT]
            pairs = list(pairwise(["^", *(term.key for term in telling), "$"]))
            return {(-1, one) for one, two in pairs if two in keys} | {(1, two) for one, two in pairs if one in keys}

        return bool(places(self.statement, absent) & places(other, spare) - {(-1, "^"), (1, "$")})

    def second_pair(self) -> Pair | None:
        """A simpler question for the NLI model, where it has not found the claim entailed.

        It often misses an entailment that stands among other sentences, and it cannot convert units. So it is shown
        the closest sentence alone, and the claim with its numbers spelled as they are there.
        """
        best, text = self.support[0], self.statement.text
        if self.inference is None or self.inference.entailment > _SURE or self.content.share_in(best) < _RELATED:
            return None
        for number in reversed(self.statement.numbers):
            twin = next((other for other in best.numbers if number.kind == other.kind and number.equals(other)), None)
            if twin and text[number.start : number.end] == number.text:
                text = text[: number.start] + twin.text + text[number.end :]
        return _closed(best.text), _closed(text)

    def reconsider(self, inference: Inference) -> None:
        if self.inference is None or inference.entailment > self.inference.entailment:
            self.add_inference(inference)

    def add_inference(self, inference: Inference) -> None:
        """Log-odds are scaled, and capped where more certainty says nothing more."""
        self.inference = inference
        self.readings.append(inference.reading)
        self.features.update(
            entailment=min(max(inference.entailment / 5, -1.5), 1.5),
            contradiction=min(max(inference.contradiction / 5, -1.0), 1.5),
        )

    @property
    def has_wrong_number(self) -> bool:
        return self.conflict is not None and self.conflict[0].replaced_by(self.conflict[1])

    @property
    def is_refuted(self) -> bool:
        """It has a fault that fails it, however much else agrees."""
        is_swapped = (
            self.features["word_replaced"] > 0 and self.inference is not None and self.inference.contradiction > _SURE
        )
        return self.has_wrong_number or self.is_negated or is_swapped

    @property
    def is_contradicted(self) -> bool:
        return self.inference is not None and self.inference.contradiction > 0

    @property
    def is_negated(self) -> bool:
        """One side has a negation that the other lacks; and the NLI model objects, or little else differs."""
        if self.features["is_denied"]:
            return self.inference is None or self.inference.entailment < _SURE
        if self.inference is None:
            return self.features["only_negation_differs"] > _ALMOST_THE_SAME
        return self.features["only_negation_differs"] > _RELATED and self.inference.contradiction > _SURE


def _is_displaced(number: Quantity, best: Statement, claim: Statement) -> bool:
    """The closest sentence has another number of the kind, whether or not this one is somewhere else."""
    return not best.states(number) and any(
        number.replaced_by(other) and not claim.states(other) for other in best.numbers
    )
