"""What the trained model is shown of a case: each statement, with as much of the source as bears on it."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import regex

from sector_cli.judge.exact.literals import literals_in
from sector_cli.judge.parse.question import gist_of
from sector_cli.judge.support.cases import Case, Check, SourceRole
from sector_cli.judge.support.passages import Statement, length_of
from sector_cli.models.entailment import Pair
from sector_cli.text.wording import closed

#: In words: the most that is shown of the source, where a statement's own passage is not longer.
_SOURCE: dict[SourceRole, int] = {"context": 100, "response": 140}
#: A passage that holds this share of a claim's words needs fewer beside it, and short pairs are read sooner.
_FOUND, _BESIDE_A_FIND = 0.6, 55
#: The sentences of one expected answer share this many, since the model also reads their whole against the response.
_FOR_ALL_DETAILS = 280
_LONGEST_ANTECEDENT = 20
OPENS_WITH_A_PRONOUN = regex.compile(r"(?:It|Its|They|Their|He|She|His|Her)\b")


def pairs_of(case: Case) -> list[Pair]:
    return list(zip((_shown_source(case, check) for check in case.checks), _shown_statements(case), strict=True))


def _shown_statements(case: Case) -> list[str]:
    """A claim such as "It has 3 seats" comes after the start of the sentence that says what "it" is."""
    texts = ["Detail: " * check.may_be_background + closed(check.marked) for check in case.checks]
    for place, (earlier, check) in enumerate(zip(case.checks, case.checks[1:], strict=False), 1):
        if case.role == "context" and OPENS_WITH_A_PRONOUN.match(check.marked):
            texts[place] = f"[{' '.join(earlier.words.text.split()[:_LONGEST_ANTECEDENT])}] {texts[place]}"
    return texts


def _shown_source(case: Case, check: Check) -> str:
    source, room = case.source, _room_for(case, check)
    shown = set(source.statements)
    if _length(shown) > room:
        shown = set(check.passage.statements)
        has_full_room = room == _SOURCE[case.role]
        if case.role == "response" and has_full_room:  # A long response gives its answer first, or last.
            shown |= {source.statements[0], source.statements[-1]}
        rankings = check.passage.candidates, case.on_the_question.candidates
        for candidate in (one for rank in zip_longest(*rankings) for one in rank if one):
            if _length(more := {*shown, candidate, *source.antecedents(candidate)}) <= room:
                shown = more
    text = " ".join(_sentences([one for one in source.statements if one in shown], check))
    question = gist_of(case.question).text
    return f"Question: {question} Answer: {text}" if case.role == "response" else f"{text} User: {question}"


def _room_for(case: Case, check: Check) -> int:
    if check.may_be_background:
        share = _FOR_ALL_DETAILS // sum(one.may_be_background for one in case.checks)
        return min(max(share, _BESIDE_A_FIND), _SOURCE[case.role])
    is_found = case.role == "context" and check.sought.share_in(check.passage.words) >= _FOUND
    return _BESIDE_A_FIND if is_found else _SOURCE[case.role]


def _sentences(parts: Sequence[Statement], check: Check) -> Iterator[str]:
    """A list's lead-in is shown once. A link's address is shown only where the statement gives that address."""
    shown_before, literals = "", literals_in(check.words.text)
    for part in parts:
        lead_in, text = part.sentence.lead_in, part.text
        if lead_in and shown_before.startswith(lead_in):
            text = text.removeprefix(f"{lead_in}: ")
        links = [one.text for one in literals if one.is_in(" ".join(part.sentence.links)) and not one.is_in(text)]
        yield closed(" ".join([text, *links]))
        shown_before = part.text


def _length(statements: set[Statement]) -> int:
    return sum(length_of(one.text) for one in statements)
