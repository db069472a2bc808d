"""Compare a response with each sentence (fact) of an expected answer, and describe the outcome as features."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import regex

from sector_cli.checks.speech import Speech, is_bare_answer, is_question, without_answer
from sector_cli.checks.statements import Claim, Content, Passage, Statement
from sector_cli.models.entailment import Inference, Pair
from sector_cli.models.transformer import Encoded
from sector_cli.text.language import ENGLISH
from sector_cli.text.split import words
from sector_cli.text.terms import CONTENT

#: A response of up to this many words is shown to the NLI model whole; of a longer one, only the closest sentences.
_SHORT_RESPONSE = 30
_CANDIDATES = 6
_LONGEST_PHRASE = 7
_CLAUSE_WORDS = frozenset(
    "is are was were can cannot must will do does has have not you we it they he she there".split()
)
_LIST = regex.compile(r"\w, .* and \w")
_PART_BREAK = regex.compile(r"[,;] | (?:and|or|plus|और|y|et|und|e|en|i) ")
_TURNED = {"i": "you", "me": "you", "my": "your", "you": "we", "your": "our"}
_INVERTED = regex.compile(
    r"(?i)^(is|are|was|were|can|could|will|would|should|must|may|do|does|did|has|have) "
    r"((?:(?:the|my|your|our|a|an|this|that) )?\S+) (.*?)\W*$"
)


@dataclass
class Fact(Claim):
    """`support` holds the response's sentences that come closest, best first."""

    #: The fact is only a yes or a no.
    is_bare: bool = False
    #: Its clauses or list items, where it has several that each say something.
    parts: list[Content] = field(default_factory=list)
    #: It says something without its question, as a phrase or a bare answer does not.
    stands_alone: bool = True
    #: The NLI model's first look at it had other sentences in view.
    is_crowded: bool = True

    def second_pair(self) -> Pair | None:
        pair = super().second_pair() if self.stands_alone else None
        is_respelled = pair is not None and not pair[1].startswith(self.statement.text)
        return pair if self.is_crowded or is_respelled else None


@dataclass
class Comparison:
    """One acceptable answer against the response. Evidence is gathered in steps, from the cheapest to the dearest."""

    question: Passage
    expected: Passage
    response: Passage
    #: The yes or no with which the expected answer opens, and the response's.
    answers: tuple[bool | None, bool | None]
    claims: list[Fact] = field(default_factory=list)

    @classmethod
    def of(cls, question: Passage, expected: Speech, response: Passage, answer: bool | None) -> "Comparison":
        texts = [text for text in expected.claims if not is_question(text) and not is_bare_answer(text)]
        facts = Passage.of(list(dict.fromkeys(texts or expected.claims)), response.sentences[0].language)
        comparison = cls(question, facts, response, (expected.answer, answer))
        comparison.claims = [comparison._read(statement) for statement in facts.sentences]
        comparison.claims[0].stands_alone = not (comparison.is_phrase or comparison.claims[0].is_bare)
        comparison.claims[0].is_crowded = len(comparison.claims) > 1 or len(response.sentences) > 1
        return comparison

    @cached_property
    def is_phrase(self) -> bool:
        """A name, a date or a title, for which the words matter most; unlike a sentence, for which the sense does."""
        fact, tokens = self.claims[0], words(self.expected.text)
        if len(self.claims) > 1 or len(tokens) > _LONGEST_PHRASE or self.answers[0] is not None:
            return False
        echoes_question = fact.content.weight < 0.7 * Content.of(fact.statement).weight and len(tokens) > 3
        is_closed = len(tokens) > 2 and regex.search(r"(?<=\s\p{Ll}+)[.!]$|।$", fact.statement.text)
        return not (
            echoes_question or is_closed or _CLAUSE_WORDS & set(tokens[:-1]) or _LIST.search(self.expected.text)
        )

    @property
    def form(self) -> str:
        return "phrase" if self.is_phrase else "sentence" if len(self.claims) == 1 else "paragraph"

    def rejects(self, fact: Fact) -> bool:
        """Faults that fail a fact, however much else agrees."""
        return fact.is_refuted or (self.opposite_answer and fact is self.claims[0])

    @property
    def same_answer(self) -> bool:
        return self.answers in ((True, True), (False, False))

    @property
    def opposite_answer(self) -> bool:
        return self.answers in ((True, False), (False, True))

    def _read(self, statement: Statement) -> Fact:
        # An opening yes or no is compared as an answer, not as a word.
        rest = without_answer(statement.text) if self.answers[0] is not None else statement.text
        worded = statement if rest == statement.text else Statement(rest, statement.language)
        whole, new = Content.of(worded), Content.of(worded, self.question)
        content = new if new.weight >= CONTENT or self.same_answer else whole
        fact = Fact(statement, content, content.absent_from(self.response), is_bare=is_bare_answer(statement.text))
        parts = [Content.of(Statement(text, statement.language), self.question) for text in _PART_BREAK.split(rest)]
        parts = [part for part in parts if part.weight >= 2 * CONTENT]
        fact.parts = parts if len(parts) > 1 else []
        fact.support = list(self.response.sentences)
        self._rank(fact, lambda sentence: content.share_in(sentence) + 0.3 * whole.share_in(sentence), _CANDIDATES)
        return fact

    def _rank(self, fact: Fact, closeness: Callable[[Statement], float], keep: int) -> None:
        fact.support = sorted(fact.support, key=closeness, reverse=True)[:keep]
        best, content, absent = fact.support[0], fact.content, fact.absent
        fact.weigh(fact.support[:2], self.question, self.expected)
        said = Content.of(best, self.question)
        last = content.terms[-1:] if not content.numbers else []
        fact.features.update(
            words_found=content.share_in(self.response),
            words_together=content.share_in(Passage(fact.support[:2])),
            all_words_found=float(not absent.numbers and all(term.weight < CONTENT for term in absent.terms)),
            last_word_missing=float(any(term in absent.terms for term in last)),
            nothing_else_said=said.share_in(self.expected) if said.weight >= CONTENT else float(self.same_answer),
            same_yes_or_no=float(self.same_answer and fact.statement is self.expected.sentences[0]),
            part_missing=max((1 - part.share_in(self.response) for part in fact.parts), default=0.0),
            subject_replaced=float(
                fact.has_replaced(best, Content.of(fact.statement).absent_from(self.response), said)
            ),
        )
        if fact.is_bare or (self.same_answer and is_bare_answer(best.text)):
            fact.features.update(negation_differs=0.0, only_negation_differs=0.0, is_denied=0.0)

    def texts_to_embed(self) -> list[str]:
        texts = [sentence.text for fact in self.claims for sentence in (fact.statement, *fact.support)]
        return [*texts, *filter(None, [self._question_to_embed])]

    @property
    def _question_to_embed(self) -> str:
        """Without the English NLI model, it helps to know whether a response is merely on the question's topic."""
        return self.question.text if self.expected.sentences[0].language != ENGLISH else ""

    def add_similarity(self, vectors: Mapping[str, Encoded]) -> None:
        question = self._question_to_embed
        for fact in self.claims:
            mine = vectors[fact.statement.text]
            cosines = {sentence: float(vectors[sentence.text].values @ mine.values) for sentence in fact.support}
            # Rounding keeps float noise, which varies with the batch, from choosing between near-equal sentences.
            closeness = {s: round(cosine + fact.content.share_in(s), 2) for s, cosine in cosines.items()}
            self._rank(fact, closeness.__getitem__, 3)
            fact.features["similarity"] = max(cosines.values())
            if question:
                fact.features["echoes_question"] = max(
                    float(vectors[s.text].values @ vectors[question].values) for s in cosines
                )
            fact.readings += [mine.reading, vectors[fact.support[0].text].reading]

    def pair(self, fact: Fact) -> Pair:
        """The premise and hypothesis for the NLI model. The question gives a terse answer its subject."""
        shown = list(self.response.sentences)
        if len(self.response.wording.terms) > _SHORT_RESPONSE:
            chosen = fact.support[:1]
            for sentence in fact.support[1:]:
                gain = fact.content.share_in(Passage([*chosen, sentence])) - fact.content.share_in(Passage(chosen))
                if gain > 0.1 or (sentence is fact.support[1] and not self.is_phrase):
                    chosen.append(sentence)
            shown = [sentence for sentence in shown if sentence in chosen]
        if asserted := self.proposition(fact):
            return Passage(shown).text, asserted
        asked = " ".join(sentence.text for sentence in self.question.sentences[-2:])
        asked += "? " if asked[-1:].isalnum() else " "
        hypothesis = (asked if len(self.claims) == 1 else "") + Passage([fact.statement]).text
        return (asked + Passage(shown).text).strip(), hypothesis.strip()

    def proposition(self, fact: Fact) -> str | None:
        """What a bare "Yes" asserts: "Can I bring a dog?" becomes "you can bring a dog"."""
        if not (fact.is_bare and self.question.sentences and fact.statement.language == ENGLISH):
            return None
        inverted = _INVERTED.match(self.question.sentences[-1].text)
        if inverted is None:
            return None
        stated = f"{inverted[2]} {inverted[1].lower()} {inverted[3]}."
        return regex.sub(r"\w+", lambda word: _TURNED.get(word[0].lower(), word[0]), stated)

    def add_inference(self, inferences: Mapping[Pair, Inference]) -> None:
        for fact in self.claims:
            found = inferences[self.pair(fact)]
            if self.answers[0] is False and self.proposition(fact):
                found = Inference(found.contradiction, found.entailment, found.reading)
            fact.add_inference(found)
