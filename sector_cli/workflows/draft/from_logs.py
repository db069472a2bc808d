"""Rows from what users asked. What the bot replied is never read."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from sector_cli.bank.bank import Bank
from sector_cli.bank.hints import Hints
from sector_cli.bank.progress import Watcher
from sector_cli.bank.reading import read_table
from sector_cli.bank.roles import assign
from sector_cli.metrics.personal_data import PersonalDataOptions
from sector_cli.sources.asked import Question, asked_in, most_asked_first
from sector_cli.sources.chat_log import as_bank
from sector_cli.sources.passages import ANSWER_CHARACTERS, Index
from sector_cli.sources.sections import Section
from sector_cli.text.display import counted
from sector_cli.validation import validate
from sector_cli.workflows.common.bars import Bars
from sector_cli.workflows.common.loading import named_columns_in
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.setup import make_models
from sector_cli.workflows.draft.merging import leaders_of
from sector_cli.workflows.draft.rows import DEFAULT_ROWS, Draft, Drafted, InBank

#: Only so many wordings, the most used, are compared by meaning, so that a log's time grows with its length alone.
COMPARED_BY_MEANING = 10_000
#: A passage with less of a question's words is not proposed.
_LEAST_SHARE = 0.5
_PASSAGES_WEIGHED = 3


def draft_from_logs(sections: Sequence[Section], known: InBank, settings: Settings, bars: Bars) -> Draft:
    masking = validate(PersonalDataOptions, settings.options.get("personal_data", {}), "personal_data.")
    with bars("Reading logs", "percent") as progress:
        steps = _steps(2 * len(settings.draft.log), progress)
        logs = [_load(path, settings, next(steps), next(steps)) for path in settings.draft.log]
    with bars("Sorting", "messages") as progress:
        asked = asked_in(logs, settings.language, tuple(masking.regions), progress)
    draft = Draft(left_out=asked.left_out.copy())
    new = _merged(asked.questions, asked.language, known, settings)
    most = settings.draft.rows or DEFAULT_ROWS
    turns = sum(question.count for question in asked.questions)
    draft.left_out["drafted before"] = turns - sum(question.count for question in new)
    draft.left_out["over --rows"] = sum(question.count for question in new[most:])
    index = Index(sections, settings.language, ANSWER_CHARACTERS) if sections else None
    draft.rows = [_row(question, index) for question in new[:most]]
    share = sum(question.count for question in new[:most])
    draft.remarks.append(f"They stand for {share:,} of the {counted(turns + asked.left_out.total(), 'turn')} of users.")
    if proposed := sum(row.to_confirm for row in draft.rows):
        draft.remarks.append(
            f"In {counted(proposed, 'row')}, a passage is proposed as the expected answer: confirm it."
        )
    if empty := len(draft.rows) - proposed:
        draft.remarks.append(f"In {counted(empty, 'row')}, the expected answer is yours to write.")
    return draft


def _steps(count: int, progress: Callable[[int, int], None] | None) -> Iterator[Watcher | None]:
    """Each moves the bar through an equal part of its way."""
    for step in range(count):
        yield partial(_move, progress, step, count) if progress else None


def _move(progress: Callable[[int, int], None], step: int, count: int, share: float) -> None:
    progress(int(100 * (step + share) / count), 100)


def _load(path: Path, settings: Settings, of_file: Watcher | None, of_messages: Watcher | None) -> Bank:
    """The names of columns that a configuration has for the bank need not be in the log."""
    hints = Hints(settings.encoding, settings.delimiter, None, list(settings.columns.values()))
    table = read_table(path, hints, of_file)
    if name := named_columns_in(table, settings).get("question"):
        log = Bank(table, assign(table, {"question": name, "expected": "", "response": ""}))
    else:
        table = as_bank(table, unanswered=True, watcher=of_messages) or table
        log = Bank(table, assign(table, {"expected": "", "response": ""}))
    for remark in table.remarks:
        logging.getLogger(__name__).warning("%s", remark)
    log.require("question", "A log with no messages from 'user' and 'assistant'")
    return log


def _merged(questions: Sequence[Question], language: str, known: InBank, settings: Settings) -> list[Question]:
    """Without those that the bank has, in any of their wordings."""
    compared = questions[:COMPARED_BY_MEANING]
    texts = [*known.questions, *(question.text for question in compared)]
    leaders = leaders_of(texts, language, settings, make_models(settings))[len(known.questions) :]
    merged: dict[int, Question] = {}
    for question, leader in zip(compared, leaders, strict=True):
        if leader >= len(known.questions):
            merged.setdefault(leader, Question()).wordings.update(question.wordings)
    candidates = [*merged.values(), *questions[COMPARED_BY_MEANING:]]
    return most_asked_first(one for one in candidates if not (known.ids and any(map(known.has, one.wordings))))


def _row(question: Question, index: Index | None) -> Drafted:
    hits = index.search(question.text, _PASSAGES_WEIGHED) if index else []
    passage = next((hit.passage for hit in hits if hit.share >= _LEAST_SHARE), None)
    if passage is None:
        return Drafted(question.text, times_asked=question.count)
    return Drafted(question.text, passage.text, passage.section, times_asked=question.count, to_confirm=True)
