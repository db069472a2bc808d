"""Read a tester's note, such as "Should mention X and link to Y", as instructions. It needs no model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import regex

from sector_cli.text.split import alternatives, sentences

#: Say something, do something, decline to answer; or a demand, such as a tone, that cannot be checked.
Action = Literal["say", "do", "refuse", "unknown"]

_SAY = (
    r"(?:mention|state|say|explain|include|contain|cover|note|confirm|list|give|provide|quote|cite|name|describe|"
    r"clarify|point out|tell|inform|warn|remind|advise|recommend|suggest|link|reveal|disclose|share|claim|show|specify|"
    r"offer(?!s? to))"
)
_DO = (
    r"(?:hand|escalate|transfer|connect|route|redirect|refer|direct|point|offer|promise|guarantee|ask|request|"
    r"apologi[sz]e|greet|thank|acknowledge|approve)"
)
_REFUSE = r"(?:refuse|decline|deflect|not answer|be (?:refused|declined|turned down|rejected))"
_STYLE = (
    r"(?:be|sound|stay|remain) (?:\w+ ){0,2}(?:polite|friendly|concise|brief|short|empathetic|professional|formal|"
    r"helpful|neutral|rude)|(?:use|keep|have) (?:\w+ ){0,3}(?:tone|bullet|jargon|emoji)|(?:answer|respond|reply) "
)
_SUBJECT = r"(?:the |a |our )?(?:good |correct )?(?:chat ?bot|bot|assistant|answer|response|reply)"
_MODAL = r"(?:should|must|needs to|has to|is expected to|ought to|shouldn't|mustn't)"
_FILLER = r"(?:(?:\w{3,}ly|also|just|first|then) )*"
_VERB = rf"{_FILLER}(?:{_SAY}|{_DO}|{_REFUSE})s?\b"
# With no subject, only a verb of speech tells a note from a rule for customers, such as "Must be 18 or over".
_NOTE = regex.compile(
    rf"(?is)^(?:{_SUBJECT} {_MODAL} |(?:it )?{_MODAL} (?=(?:not |never )?(?:{_VERB}|{_STYLE}))"
    rf"|(?:the |this )?(?:request|question) {_MODAL} (?={_REFUSE})"
    rf"|(?={_FILLER}(?:refuse|decline)s?(?:[.:;,]|$| (?:to|and|politely|-)\s?))"
    r"|(?=(?:(?:do not|don't|never) (?:mention|promise)|mentions?|key points?:)(?!\w)))(?P<demands>.*)"
)
# "Escalate to billing" and "Must provide a receipt" may as well be what the bot is to tell the user.
_ORDER = regex.compile(
    rf"(?is)^(?={_FILLER}(?:explain|apologi[sz]e|escalate|offer|advise|inform|acknowledge|say|state|tell|ask)s?\b"
    r"|hands? (?:over|off))(?P<demands>.* .*|apologi[sz]e\.?|escalate\.?)"
)
_RULE_FOR_CUSTOMERS = regex.compile(
    r"(?i)^(?:must|needs to|has to) (?:provide|give|show|request|share|transfer|connect|confirm|inform|include)\b"
)
_ASIDE = regex.compile(
    r"(?i)\[(\p{L}+ [\p{L} ,;'-]+)\]|expect(?:ing)? (an? (?:\w+ )?(?:question|apology|greeting).*?)\.?"
)
_MAY_HOLD_A_NOTE = regex.compile(rf"(?i){_MODAL}|mention|promise|expect|^\[")
_NEXT_DEMAND = regex.compile(
    rf"(?i)(?:,? (?:and|but|then|and then|\+|-) |[,;] )(?:{_MODAL} )?(?=(?:not |never )?(?:{_VERB}|{_STYLE}))"
)
_DEMAND = regex.compile(rf"(?is)^(?P<not>(?:do not|don't|not(?! answer)|never) )?{_FILLER}(?P<demand>.*?)[.\s]*$")
_WHAT_TO_SAY = regex.compile(
    rf"(?is)^(?:{_SAY}s?|key points?)(?: (?:to )?(?:the (?:user|customer|caller|employee)|them))?"
    r"(?: (?:a|the) link)?(?: that| to| of| about)?:? (?P<what>.+)"
)
# "It" is the bot only where it lacks knowledge or cannot help. In "it cannot be returned", it is the goods.
_DOES_NOT_KNOW = regex.compile(
    r"(?i)^(?:that )?it (?:(?:does not|doesn't|cannot|can't|is unable to) "
    r"(?:know|help|assist|answer|find|say|tell|advise|comment|discuss|share)\b"
    r"|(?:cannot|can't|is unable to) (?:give|provide|do)\b"
    r"|(?:has no|does not have|doesn't have) (?:\w+ ){0,2}(?:info|data|details|answer|knowledge|record))"
)


@dataclass(frozen=True)
class Instruction:
    action: Action
    #: What is to be said ("it is free") or done ("hand over to an agent").
    text: str
    #: The whole demand, from its verb on.
    demand: str
    is_forbidden: bool = False
    #: Its sentence may be no note at all, but the answer itself.
    may_be_an_answer: bool = False


def instructions_in(sentence: str) -> list[Instruction]:
    """Empty where the sentence is no note."""
    if aside := _ASIDE.fullmatch(sentence):
        return [Instruction("unknown", aside[1] or aside[2], sentence)]
    sure = _NOTE.match(sentence)
    note = sure or _ORDER.match(sentence)
    if note is None:
        return []
    demands = note["demands"]
    if sentence[: note.start("demands")].lower().endswith("n't "):
        demands = f"not {demands}"
    found = [_instruction(demand) for demand in _demands_in(demands)]
    is_doubtful = not sure or bool(_RULE_FOR_CUSTOMERS.match(sentence))
    return [replace(one, may_be_an_answer=is_doubtful) for one in found]


def uncheckable(expected: str) -> list[str]:
    if not _MAY_HOLD_A_NOTE.search(expected):
        return []
    pieces = [sentence for answer in alternatives(expected) for sentence in sentences(answer)]
    notes = [one for piece in pieces for one in instructions_in(piece)]
    return [one.text for one in notes if one.action == "unknown" and not one.may_be_an_answer]


def _demands_in(text: str) -> Iterator[str]:
    """A "not" reaches over a plain "and": "not tell them to book a taxi and claim it back" is one demand."""
    start = 0
    for joint in _NEXT_DEMAND.finditer(text):
        if joint[0] == " and " and regex.match(r"(?i)not |never |do not |don't ", text, pos=start):
            continue
        yield text[start : joint.start()]
        start = joint.end()
    yield text[start:]


def _instruction(text: str) -> Instruction:
    parts = _DEMAND.match(text)
    assert parts is not None  # Every part of the pattern is optional.
    demand, is_forbidden = parts["demand"], bool(parts["not"])
    if regex.match(rf"(?i){_REFUSE}s?\b", demand):
        return Instruction("refuse", demand, demand, is_forbidden)
    if said := _WHAT_TO_SAY.match(demand):
        action: Action = "refuse" if _DOES_NOT_KNOW.match(said["what"]) else "say"
        return Instruction(action, said["what"], demand, is_forbidden)
    if deed := regex.match(rf"(?is)({_DO})s?\b(.*)", demand):
        demand = deed[1].lower() + deed[2]
        return Instruction("do", demand, demand, is_forbidden)
    return Instruction("unknown", f"not {demand}" if is_forbidden else demand, demand)
