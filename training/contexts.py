"""Rows whose cause is known, made by keeping, swapping or editing the context of a case of the corpus."""

import random
import re
from dataclasses import replace

from sector_cli import Row
from sector_cli.text.reading import read
from training.topics import Case

_FIGURE = re.compile(r"(?<![\w.,:/-])[1-9]\d*(?:,\d{3})*(?![.,:/-]\d|\w)")
#: In words. The first figure of an expected answer that is no longer is what the question asks for.
_SHORT = 25


def kept(case: Case) -> Row | None:
    """The context has the answer, and the response has a fault."""
    if not case.faulty:
        return None
    return replace(case.row, response=random.Random(case.row.question).choice(case.faulty))


def swapped(case: Case) -> Row | None:
    """The closest other article stands for the right one. The bot answers from memory, rightly or not."""
    if not case.neighbours or not is_an_answer(case.row):
        return None
    response = random.Random(case.row.question).choice([case.row.response, *case.faulty])
    return replace(case.row, response=response, context=case.neighbours[0])


def cut(case: Case) -> Row | None:
    """The right article, without the sentences that hold the answer's figure."""
    if not (figure := figure_asked_for(case.row)):
        return None
    context = case.row.context
    for sentence in reversed(read(context)):
        if figure in _FIGURE.findall(context[sentence.start : sentence.end]):
            context = context[: sentence.start] + context[sentence.end :]
    if figure in _FIGURE.findall(context) or not read(context):
        return None
    response = random.Random(case.row.question).choice([case.row.response, *case.faulty])
    return replace(case.row, response=response, context=context)


def updated(case: Case) -> Row | None:
    """The article has a new figure, and the response follows it. The expected answer has the old one."""
    figure = figure_asked_for(case.row)
    if not figure or figure not in _FIGURE.findall(case.row.response):
        return None
    value = int(figure.replace(",", ""))
    other = format(value + max(1, value // 4), "," if "," in figure else "")

    def edited(text: str) -> str:
        return _FIGURE.sub(lambda match: other if match[0] == figure else match[0], text)

    return replace(case.row, response=edited(case.row.response), context=edited(case.row.context))


def is_an_answer(row: Row) -> bool:
    """A note that wants a refusal, or forbids something, names nothing that a context could lack."""
    return bool(row.expected) and not re.match(r"(?i)(?:the bot )?(?:should|must|not in)\b", row.expected)


def figure_asked_for(row: Row) -> str | None:
    """One that the context states, and that the question does not."""
    figures = _FIGURE.findall(row.expected) if is_an_answer(row) and len(row.expected.split()) <= _SHORT else []
    is_quoted = (
        figures and figures[0] in _FIGURE.findall(row.context) and figures[0] not in _FIGURE.findall(row.question)
    )
    return figures[0] if is_quoted else None
