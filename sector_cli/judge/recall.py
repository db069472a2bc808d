"""Each fact of the expected answer against the context: whether the bot was given what it needed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sector_cli.judge.exact import choice
from sector_cli.judge.faithfulness import source_of
from sector_cli.judge.parse.expectation import expectations_of
from sector_cli.judge.parse.key_facts import key_chances
from sector_cli.judge.parse.sorting import sort
from sector_cli.judge.support.cases import Case, case_of
from sector_cli.judge.support.passages import Statement, statement
from sector_cli.judge.support.reasons import fault_of_claim
from sector_cli.judge.toolkit import Toolkit
from sector_cli.models.tokens import Reading
from sector_cli.models.verifier import Chances
from sector_cli.text.reading import Sentence, plain
from sector_cli.text.split import alternatives
from sector_cli.text.wording import Text, take_apart


@dataclass(frozen=True)
class AcceptableAnswer:
    """Those facts of an acceptable answer that a context could hold."""

    facts: Sequence[Statement]
    #: For each, whether the question asks for it.
    are_key: Sequence[bool]


@dataclass(frozen=True, eq=False)
class Search:
    answers: Sequence[AcceptableAnswer]
    #: A check for each fact of each answer.
    case: Case


@dataclass(frozen=True)
class Recalled:
    """What the context has of one fact."""

    fact: Sentence
    is_key: bool
    supported: float
    contradicted: float
    #: The sentence of the context that bears on it most.
    match: Sentence
    #: The share of the fact's words, figures aside, that this sentence has.
    words_in_match: float
    reading: Reading


def search_of(question: str, expected: str, context: str, language: str, toolkit: Toolkit) -> Search | None:
    """None where the expected answer has no fact, as "Should refuse" has none."""
    source, asked = source_of(context, language), take_apart(plain(question), language)
    answers = []
    for text in alternatives(expected):
        if facts := [statement(one, language) for one in _facts_in(text, question, toolkit)]:
            answers.append(AcceptableAnswer(facts, _are_key(asked, facts, toolkit)))
    if not answers:
        return None
    return Search(answers, case_of("context", asked, source, [fact for one in answers for fact in one.facts], toolkit))


def _facts_in(answer: str, question: str, toolkit: Toolkit) -> list[Sentence]:
    if (wanted := choice.wanted_text(plain(answer), choice.options_in(question))) is not None:
        answer = wanted
    facts = [
        fact.sentence
        for fact in expectations_of(answer)[-1].facts
        if fact.instruction is None or (fact.instruction.action == "say" and not fact.is_forbidden)
    ]
    return [one.sentence for one in sort(facts, toolkit) if one.kind != "refusal"]


def _are_key(question: Text, facts: Sequence[Statement], toolkit: Toolkit) -> list[bool]:
    """One of them, at least, was asked for."""
    chances = key_chances(question, [fact.words for fact in facts], toolkit)
    return [chance >= min(0.5, max(chances)) for chance in chances]


def recalled(search: Search, chances: Sequence[Chances]) -> list[list[Recalled]]:
    """For each acceptable answer, each of its facts."""
    checked = zip(search.case.checks, chances, strict=True)
    found: list[list[Recalled]] = []
    for answer in search.answers:
        found.append([])
        for is_key, (check, own) in zip(answer.are_key, checked, strict=False):
            # The model may take an instruction for a tip, and then says nothing of its support. The words do.
            supported = own.supported + own.excused * check.words_found
            _, match = fault_of_claim(search.case, check, own)
            words = replace(check.words.content, numbers=()).share_in(take_apart(match.text, check.words.language))
            fact = check.statement.sentence
            found[-1].append(Recalled(fact, is_key, supported, own.contradicted, match, words, own.reading))
    return found
