"""Whose fault a failing row is, from what its context has of the expected answer and of the response."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sector_cli.judge.recall import Recalled
from sector_cli.text.display import quoted

RETRIEVAL, GENERATION, BANK = "retrieval", "generation", "bank"
#: Between these two chances of support, it cannot be told whether the context has a fact.
_ABSENT, _PRESENT = 0.4, 0.6
#: The model takes any other figure for a contradiction. A sentence with less of a fact's words has another subject.
_ON_ITS_SUBJECT = 0.5


@dataclass(frozen=True)
class Cause:
    #: A word by which failures are counted, such as "retrieval".
    name: str
    reason: str


@dataclass(frozen=True)
class Known:
    """What the row's verdicts have found already."""

    #: Each fact that the response was tried on, and the response's sentence that bears on it most.
    answers_to: Mapping[str, str]
    #: Those that it leaves out or gets wrong.
    missed: Sequence[str]
    #: It gives the expected answer.
    is_correct: bool
    #: Each claim that the context supports, and the context's sentence that does.
    supported: Mapping[str, str]
    #: The claims for which the response is unfaithful.
    invented: Sequence[str]


def cause_of(known: Known, answers: Sequence[Sequence[Recalled]]) -> Cause | None:
    """`answers` has the facts of each acceptable answer. None where it cannot be told."""
    wanted = ([one for one in facts if one.is_key or one.fact.text in known.missed] for facts in answers)
    facts = max(wanted, key=_least_support, default=[])
    absent = sorted((one for one in facts if one.supported < _ABSENT), key=lambda one: round(one.supported, 3))
    for one in absent:
        if one.contradicted >= 0.5 and (said := _supported_answer_to(one, known)):
            reason = f"the context says {quoted(one.match.text)}, against the expected {quoted(one.fact.text)}"
            return Cause(BANK, f"{reason}, and supports {quoted(said)}")
    for one in absent:
        if one.contradicted < 0.5 or one.words_in_match < _ON_ITS_SUBJECT:
            return Cause(RETRIEVAL, f"the context does not have {quoted(one.fact.text)}")
    if facts and _least_support(facts) > _PRESENT and not (known.is_correct and known.invented):
        shown = next((one for one in facts if one.fact.text in known.missed), facts[0])
        return Cause(GENERATION, f"the context has the answer: {quoted(shown.match.text)}")
    if known.invented:
        return Cause(GENERATION, f"the response departs from the context in {quoted(known.invented[0])}")
    if known.is_correct and (
        sources := [known.supported[s] for s in known.answers_to.values() if s in known.supported]
    ):
        return Cause(GENERATION, f"the context has the answer: {quoted(sources[0])}")
    return None


def _least_support(facts: Sequence[Recalled]) -> float:
    return round(min(one.supported for one in facts), 3)


def _supported_answer_to(one: Recalled, known: Known) -> str | None:
    """What the response says in the fact's place, if the context supports that."""
    if known.is_correct:
        return None
    said = known.answers_to.get(one.fact.text)
    if said in known.supported:
        return said
    return None if known.invented else next(iter(known.supported), None)
