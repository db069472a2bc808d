"""What an expected answer says of the world, where it is a tester's note."""

import regex

from sector_cli.judge.parse.instructions import Instruction, instructions_in
from sector_cli.text.split import sentences

#: The judge reads no instruction in these, but no document could support them.
_STATES_NOTHING = regex.compile(
    r"(?i)(?:do not|don't|never) (?:(?:\w{3,}ly|also|just) )*(?:say|state|explain|note|confirm|clarify|point out|warn"
    r"|tell (?:the \w+|them)|refuse|decline|hand|escalate|apologi[sz]e|link|reveal|offer|ask|sound|answer)\b"
    r"|refusal(?:\W*$|[:,;]| to\b)|\[[^\]]*\]$"
    r"|(?:not (?:\w+ )?in the (?:documents?|docs|context|knowledge base)|out of scope|unanswerable)\b"
)


def stated_in(expected: str) -> tuple[str, bool]:
    """Its statements, and whether it is all notes. "Should say that it is free" states "it is free"."""
    whole = sentences(expected)
    stated = []
    for sentence in whole:
        if notes := [one for one in instructions_in(sentence) if not one.may_be_an_answer]:
            stated += [one.text for one in notes if _can_go_stale(one)]
        elif not _STATES_NOTHING.match(sentence):
            stated.append(sentence)
    if stated == whole:
        return expected, False
    return "\n\n".join(stated), not any(sentence in whole for sentence in stated)


def _can_go_stale(note: Instruction) -> bool:
    """What is to be said can, and so can a deed with a figure, as in "Should transfer within 3 days"."""
    has_a_figure = any(map(str.isdecimal, note.text))
    return not note.is_forbidden and (note.action == "say" or (note.action == "do" and has_a_figure))
