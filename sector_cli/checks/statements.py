"""Does a passage state a claim? The evidence that words, numbers and negations give, before any model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sector_cli.checks.speech import is_negated
from sector_cli.text.quantities import Quantity, quantities
from sector_cli.text.terms import Term, Wording, terms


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

    def states(self, number: Quantity) -> bool:
        return any(map(number.equals, self.quantities))


class Passage:
    def __init__(self, sentences: Sequence[Statement]) -> None:
        self.sentences = sentences
        self.text = " ".join(_closed(sentence.text) for sentence in sentences)

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> "Passage":
        return cls([Statement(text, language) for text in texts])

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


def number_conflict(
    absent: Sequence[Quantity], sentences: Sequence[Statement], *accounted_for: Passage
) -> tuple[Quantity, Quantity] | None:
    """A number that is absent, and the one in `sentences` that stands in its place."""
    spare = [
        number
        for sentence in sentences
        for number in sentence.numbers
        if not any(passage.states(number) for passage in accounted_for)
    ]
    pairs = [
        (wanted, number) for wanted in absent for number in spare if wanted.rivals(number) and not number.equals(wanted)
    ]
    return min(pairs, key=lambda pair: pair[0].kind != pair[1].kind, default=None)
