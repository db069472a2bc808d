"""Compare a response with each sentence (fact) of an expected answer, and describe the outcome as features."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from sector_cli.checks.speech import Speech, is_bare_answer, is_question
from sector_cli.checks.statements import Content, Passage, Statement, number_conflict
from sector_cli.models.entailment import Inference, Pair
from sector_cli.models.transformer import Encoded
from sector_cli.text.quantities import Quantity
from sector_cli.text.split import words
from sector_cli.text.terms import CONTENT

#: A response up to this many words is shown to the NLI model whole; of a longer one, only the closest sentences.
_SHORT_RESPONSE = 30
_CANDIDATES = 6
_LONGEST_PHRASE = 7
_CLAUSE_WORDS = frozenset(
    "is are was were can cannot must will do does has have not you we it they he she there".split()
)


@dataclass
class Fact:
    statement: Statement
    #: What the fact adds to the question; all of it, where it adds nothing.
    content: Content
    absent: Content
    features: dict[str, float] = field(default_factory=dict)
    #: The response's sentences that come closest, best first.
    closest: list[Statement] = field(default_factory=list)
    conflict: tuple[Quantity, Quantity] | None = None
    inference: Inference | None = None


class Comparison:
    """One acceptable answer against the response. Evidence is gathered in steps, from the cheapest to the dearest."""

    def __init__(
        self, question: Passage, expected: Speech, response: Passage, answer: bool | None, language: str
    ) -> None:
        self.question = question
        self.response = response
        texts = [text for text in expected.claims if not is_question(text) and not is_bare_answer(text)]
        self.expected = Passage.of(list(dict.fromkeys(texts or expected.claims)), language)
        self.answers = (expected.answer, answer)
        self.facts = [self._read(statement) for statement in self.expected.sentences]

    @property
    def is_phrase(self) -> bool:
        """A name, a date or a list, for which the words matter most; as opposed to a sentence, for which the sense does."""
        tokens = words(self.expected.text)
        echoes = self.facts[0].content.weight < 0.7 * Content.of(self.facts[0].statement).weight and len(tokens) > 3
        return (
            len(self.facts) == 1 and len(tokens) <= _LONGEST_PHRASE and not (echoes or _CLAUSE_WORDS & set(tokens[:-1]))
        )

    @property
    def opposite_answers(self) -> bool:
        return set(self.answers) == {True, False}

    def _read(self, statement: Statement) -> Fact:
        whole, new = Content.of(statement), Content.of(statement, self.question)
        content = new if new.weight >= CONTENT else whole
        fact = Fact(statement, content, content.absent_from(self.response))
        self._rank(fact, lambda sentence: content.share_in(sentence) + 0.3 * whole.share_in(sentence), _CANDIDATES)
        return fact

    def _rank(self, fact: Fact, closeness: Callable[[Statement], float], keep: int) -> None:
        fact.closest = sorted(fact.closest or self.response.sentences, key=closeness, reverse=True)[:keep]
        best, content, absent = fact.closest[0], fact.content, fact.absent
        fact.conflict = number_conflict(absent.numbers, fact.closest[:2], self.question, self.expected)
        said = Content.of(best, self.question)
        recall = content.share_in(self.response)
        fact.features.update(
            words_found=recall,
            words_together=content.share_in(Passage(fact.closest[:2])),
            all_words_found=float(not absent.numbers and all(term.weight < CONTENT for term in absent.terms)),
            no_word_found=float(recall < 0.1),
            name_missing=float(bool(absent.names)),
            number_missing=len(absent.numbers) / max(len(content.numbers), 1),
            number_replaced=float(fact.conflict is not None),
            nothing_else_said=said.share_in(self.expected) if said.weight >= CONTENT else 0.0,
            name_replaced=float(bool(absent.names and said.absent_from(self.expected).names)),
            negation_differs=float(fact.statement.negated != best.negated),
            same_yes_or_no=float(self.answers in ((True, True), (False, False))),
            opposite_yes_or_no=float(self.opposite_answers),
            response_length=float(np.log1p(len(self.response.wording.terms)) / 4),
        )

    def texts_to_embed(self) -> list[str]:
        return [sentence.text for fact in self.facts for sentence in (fact.statement, *fact.closest)]

    def add_similarity(self, vectors: Mapping[str, Encoded]) -> None:
        for fact in self.facts:
            mine = vectors[fact.statement.text].values
            cosines = {sentence: float(vectors[sentence.text].values @ mine) for sentence in fact.closest}
            # Rounding keeps float noise, which varies with the batch, from choosing between near-equal sentences.
            closeness = {s: round(cosine + fact.content.share_in(s), 2) for s, cosine in cosines.items()}
            self._rank(fact, closeness.__getitem__, 3)
            fact.features["similarity"] = max(cosines.values())

    def pair(self, fact: Fact) -> Pair:
        """The premise and hypothesis for the NLI model. The question gives a terse answer its subject."""
        shown = list(self.response.sentences)
        if len(self.response.wording.terms) > _SHORT_RESPONSE:
            chosen = fact.closest[:1]
            for sentence in fact.closest[1:]:
                gain = fact.content.share_in(Passage([*chosen, sentence])) - fact.content.share_in(Passage(chosen))
                if gain > 0.1 or (len(chosen) == 1 and sentence is fact.closest[1] and not self.is_phrase):
                    chosen.append(sentence)
            shown = [sentence for sentence in shown if sentence in chosen]
        asked = " ".join(sentence.text for sentence in self.question.sentences[-2:])
        asked += "? " if asked[-1:].isalnum() else " "
        hypothesis = (asked if len(self.facts) == 1 else "") + Passage([fact.statement]).text
        return (asked + Passage(shown).text).strip(), hypothesis.strip()

    def add_inference(self, inferences: Mapping[Pair, Inference]) -> None:
        for fact in self.facts:
            fact.inference = inferences[self.pair(fact)]
            fact.features.update(
                entailment=float(np.clip(fact.inference.entailment / 5, -1.5, 1.5)),
                contradiction=float(np.clip(fact.inference.contradiction / 5, -1, 1.5)),
            )
