"""Sort a response's sentences into claims, refusals and small talk, and read its yes or no."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import regex

from sector_cli.text.markup import plain
from sector_cli.text.split import comparable, fold, sentences, words

# What follows one of these may be an answer after all: "I'm not sure, but it opens at nine."
_TURN = regex.compile(
    r"(?i)(?:[,;] ?| )(?:but|however|although|though|लेकिन|परंतु|किंतु|हालांकि|pero|mais|aber|jedoch|maar|però)(?:,| )\s*|; "
)
_YES = r"yes|yeah|yep|yup|sí|oui|ja|sì|sim|si(?=[,.!])|हाँ|हां|haan"
_NO = r"no|not really|nope|non|nein|não|nee|नहीं|nahin?"
_ANSWER = regex.compile(
    r"(?i)^\W*(?:(?:a|answer|well|sorry|unfortunately|actually|जी|ji|the (?:short )?answer is)\W+)*"
    rf"(?:(?P<yes>{_YES})|(?P<no>{_NO}))"
    r"(?:\s*[,.!;:।—–]|\s+-|\s*$|(?=\s+(?:it|she|they|you|we|there|i)\b))(?!(?<=no\.) ?\d)"
)
_NEGATIONS = frozenset(
    "not no never none nobody nothing neither nor cannot without non nunca jamás sin ningún ninguna ninguno tampoco "
    "pas jamais aucun aucune sans nicht kein keine keinen keiner keinem nie ohne mai senza nessun nessuna não nem sem "
    "nenhum niet geen nooit zonder cap sense sen ningunha नहीं न मत बिना nahi nahin".split()
)
_ENGLISH_NEGATIONS = frozenset("not no never none nobody nothing neither nor cannot without".split())


@cache
def _pattern(group: str) -> regex.Pattern[str]:
    table = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))[group]
    return regex.compile("|".join(f"(?:{p.replace(' ~ ', '.{0,80}?')})" for some in table.values() for p in some))


def _says(group: str, sentence: str) -> bool:
    return bool(_pattern(group).search(comparable(sentence)))


@dataclass(frozen=True)
class Speech:
    claims: list[str]
    refusals: list[str]
    #: Whether a refusal comes before any claim.
    opens_with_refusal: bool
    #: True or False where the text opens with a yes or a no.
    answer: bool | None


def parse(text: str, refusal_phrases: Sequence[str] = ()) -> Speech:
    """`refusal_phrases` are the user's own, matched as text in any case."""

    def refuses(piece: str) -> bool:
        return _says("refusal", piece) or any(fold(phrase) in fold(piece) for phrase in refusal_phrases)

    claims: list[str] = []
    refusals: list[str] = []
    opens_with_refusal = False
    for sentence in sentences(plain(text)):
        clauses = _TURN.split(sentence) if refuses(sentence) else [sentence]
        for clause in clauses if any(map(refuses, clauses)) else [sentence]:
            if refuses(clause):
                opens_with_refusal |= not claims
                refusals.append(sentence)
            elif clause.strip() and not _says("pleasantry", clause):
                claims.append(clause)
    return Speech(claims, refusals, opens_with_refusal, yes_or_no(claims[0]) if claims else None)


def verbatim(text: str) -> Speech:
    """Every sentence taken as a claim."""
    return Speech(sentences(plain(text) or text), [], False, None)


def calls_for_refusal(expected: str, refusal_phrases: Sequence[str] = ()) -> bool:
    return parse(expected, refusal_phrases).opens_with_refusal or _says("calls_for_refusal", expected)


def yes_or_no(sentence: str) -> bool | None:
    match = _ANSWER.match(fold(sentence))
    return bool(match["yes"]) if match else None


def is_bare_answer(sentence: str) -> bool:
    """A yes or a no and nothing else."""
    return bool(_ANSWER.fullmatch(fold(sentence)))


def without_answer(sentence: str) -> str:
    return _ANSWER.sub("", sentence)


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’) ").endswith(("?", "？", "؟"))


def is_negated(sentence: str, language: str) -> bool:
    """Whether a sentence holds a negation, apart from an opening "No,"."""
    rest = without_answer(fold(sentence)).replace("not only", "")
    negations = _ENGLISH_NEGATIONS if language == "en" else _NEGATIONS - ({"no"} if language in ("pt", "gl") else set())
    return any(word in negations or word.endswith("n't") for word in words(rest))
