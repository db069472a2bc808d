"""Find each claim's evidence in a context, with Sector's search, and describe it as features."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import regex

from sector_cli.checks.speech import Speech, is_bare_answer, is_question
from sector_cli.checks.statements import Claim, Content, Passage, Statement
from sector_cli.models.entailment import Inference, Pair
from sector_cli.models.transformer import Encoded
from sector_cli.sector.matchers import Coverage
from sector_cli.sector.search import Scores, Windows, find_match
from sector_cli.text.markup import plain
from sector_cli.text.split import comparable, sentences
from sector_cli.text.terms import CONTENT

_LARGEST_WINDOW, _CANDIDATES = 3, 12
#: The share of a claim that a further sentence must bring, to join its window.
_WORTH_A_SENTENCE = 0.1
#: A longer sentence is cut into overlapping pieces, so that any window fits the NLI model.
_LONGEST_PIECE, _OVERLAP = 90, 20
#: A context of up to this many words is shown to the NLI model whole.
_SHORT_CONTEXT = 60
_FIRST_PERSON = frozenset("i i'm i've i'd i'll me my mine".split())
_REFERS_BACK = regex.compile(r"(?i)(?:it|its|they|their|this|these|that|those|he|she|his|her)\b")
# How a response points at its source says nothing about the world.
_ATTRIBUTION = regex.compile(
    r"(?i)^(?:(?:according to|based on|as per|from) (?:the |this |my )?(?:\w+ ){0,2}?"
    r"(?:context|documents?|documentation|passages?|text|information|sources?|article)(?: provided| given| above|"
    r" i have)?,\s*"
    r"|the (?:\w+ )?(?:context|documents?|passages?|text|article) (?:\w+ )?(?:states?|says?|mentions?|notes?|"
    r"indicates?) that\s+)"
)


def claims_in(speech: Speech) -> list[str]:
    """Questions, a bare yes or no, and the short line that leads into a list claim nothing."""
    stated = [text for text in speech.claims if not is_question(text) and not is_bare_answer(text)]
    kept = [text for text in stated if not regex.fullmatch(r"\D{,80}:", text)]
    return list(dict.fromkeys(_ATTRIBUTION.sub("", text) or text for text in kept))


def _pieces(sentence: str) -> Iterator[str]:
    # Scripts without spaces count four characters to a word.
    spans = [
        match.span() for match in regex.finditer(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,4}|\S{1,40}", sentence)
    ]
    for start in range(0, max(len(spans) - _OVERLAP, 1), _LONGEST_PIECE - _OVERLAP):
        piece = spans[start : start + _LONGEST_PIECE]
        yield sentence[piece[0][0] : piece[-1][1]]


class _FewestSentences(Coverage):
    def __call__(self, windows: Windows) -> Scores:
        return super().__call__(windows) - _WORTH_A_SENTENCE * (int(windows.shape[1]) - 1)


@dataclass
class Grounding:
    question: Passage
    context: Passage
    claims: list[Claim]

    @classmethod
    def of(cls, question: Passage, context: str, claims: list[str], language: str) -> "Grounding":
        pieces = [piece for sentence in sentences(plain(context) or context) for piece in _pieces(sentence)]
        grounding = cls(question, Passage.of(list(dict.fromkeys(pieces)), language), [])
        for statement in Passage.of(claims, language).sentences:
            grounding._extract(statement)
        return grounding

    def _extract(self, statement: Statement) -> None:
        content = Content.of(statement)
        ranked = sorted(self.context.sentences, key=content.share_in, reverse=True)[:_CANDIDATES]
        window = ranked[:1]
        if content.weight:
            held = [[*map(one.wording.has, content.terms), *map(one.states, content.numbers)] for one in ranked]
            matcher = _FewestSentences(held, [term.weight for term in content.terms] + [1.0] * len(content.numbers))
            match = find_match(matcher, len(ranked), _LARGEST_WINDOW, "ordered", 1 - _WORTH_A_SENTENCE)
            window = [ranked[index] for index in match.window] or window
        self.claims.append(Claim(statement, content, content.absent_from(self.context), window))

    def texts_to_embed(self) -> list[str]:
        """Words cannot find a paraphrase, so a claim that they leave in doubt is compared with every sentence."""
        return [
            one.text
            for claim, some in zip(self.claims, self._compared(), strict=True)
            for one in (claim.statement, *some)
        ]

    def _compared(self) -> list[list[Statement]]:
        found = (claim.content.share_in(Passage(claim.support)) > 0.7 for claim in self.claims)
        return [
            list(claim.support if easy else self.context.sentences)
            for claim, easy in zip(self.claims, found, strict=True)
        ]

    def add_similarity(self, vectors: Mapping[str, Encoded]) -> None:
        for claim, compared in zip(self.claims, self._compared(), strict=True):
            mine = vectors[claim.statement.text]
            cosines = np.stack([vectors[one.text].values for one in compared]) @ mine.values
            nearest = compared[int(np.round(cosines, 2).argmax())]  # Rounded, so that float noise does not choose.
            claim.support += [nearest] * (nearest not in claim.support)
            claim.features["similarity"] = float(cosines.max())
            claim.readings += [mine.reading, vectors[claim.support[0].text].reading]
            self._weigh(claim)

    def _weigh(self, claim: Claim) -> None:
        content, shown = claim.content, self._premise(claim)
        # A number that is only in some other part of the context does not support this claim.
        claim.absent = Content(claim.absent.terms, content.absent_from(shown).numbers)
        claim.weigh(claim.support[:2], Passage([claim.statement]))
        keys = [term.key for term in claim.statement.wording.terms]
        shown_keys = {term.key for term in shown.wording.terms}
        invented = claim.absent.absent_from(self.question)
        claim.features.update(
            words_found=content.share_in(self.context),
            words_together=(together := content.share_in(shown)),
            nearly_all_together=max(0.0, together - 0.7) / 0.3,
            rarest_word_added=max((term.weight for term in invented.terms if term.weight >= CONTENT), default=0.0),
            name_missing=float(bool(invented.names)),
            wording_kept=sum(key in shown_keys for key in keys) / max(len(keys), 1),
            speaks_of_itself=float(
                any(term.text.lower() in _FIRST_PERSON for term in shown.wording.lacks(content.terms))
            ),
        )

    def _premise(self, claim: Claim) -> Passage:
        everything = self.context.sentences
        if len(self.context.wording.terms) <= _SHORT_CONTEXT:
            return self.context
        places = {everything.index(sentence) for sentence in claim.support}
        first = everything.index(claim.support[0])
        if first and _REFERS_BACK.match(everything[first].text):
            places.add(first - 1)
        return Passage([everything[place] for place in sorted(places)])

    def quotes(self, claim: Claim) -> bool:
        """Whether the claim is, word for word, a sentence of the context."""
        return any(comparable(claim.statement.text) == comparable(one.text) for one in claim.support)

    def pair(self, claim: Claim) -> Pair:
        return self._premise(claim).text, Passage([claim.statement]).text

    def add_inference(self, inferences: Mapping[Pair, Inference]) -> None:
        for claim in self.claims:
            claim.add_inference(inferences[self.pair(claim)])
