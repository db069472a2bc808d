"""Collect a chatbot's responses to a bank's questions. A conversation's turns go one after another."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.bank import Bank, Row
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.models.cache import digest
from sector_cli.remote.answer import Answer
from sector_cli.remote.bots import Bot, Turn
from sector_cli.remote.calls import CallError, in_parallel
from sector_cli.workflows.ask.answered import answered_table, with_repeats
from sector_cli.workflows.ask.bots import make_bot
from sector_cli.workflows.ask.journal import add_to_journal, read_journal
from sector_cli.workflows.common.loading import load_bank, path_of
from sector_cli.workflows.common.settings import Settings

log = logging.getLogger(__name__)

#: The rows that share a session: the turns of a conversation, or a lone row.
Conversation = Sequence[Row]
#: Called with the rows done and the rows in all.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Asked:
    """By row number in the file that was written."""

    answers: dict[int, Answer]
    errors: dict[int, str]


def ask(source: str, settings: Settings, progress: Progress | None = None) -> Asked:
    own = settings.ask
    bank = with_repeats(load_bank(source, settings, answer_is="expected"), own.repeat)
    bank.require("question", "ask")
    bot = make_bot(own, _values(bank.row(0)), any(len(turns) > 1 for turns in bank.conversations))
    journal = own.output.with_name(own.output.name + ".partial")
    check_format(own.output, bank.table)
    check_writable([own.output, journal], filter(None, [path_of(source)]))
    try:
        asked = _collect(bot, _conversations(bank), journal, settings, progress or (lambda done, total: None))
    finally:
        bot.stop()
    table = answered_table(bank, asked.answers, asked.errors, bool(own.context_path))
    check_format(own.output, table)
    with drafts() as draft_for:
        style = Style(table.saved_by_excel, settings.raw_cells or own.raw_cells)
        write_table(draft_for(own.output), own.output.suffix, table.headers, table.rows, style)
    if not asked.errors or not asked.answers:
        journal.unlink()
    return asked


def _conversations(bank: Bank) -> list[Conversation]:
    in_one = {index for turns in bank.conversations for index in turns}
    groups = sorted([*bank.conversations, *([index] for index in range(len(bank)) if index not in in_one)])
    with_questions = ([row for row in map(bank.row, turns) if row.question.strip()] for turns in groups)
    return [rows for rows in with_questions if rows]


def _collect(
    bot: Bot, conversations: list[Conversation], journal: Path, settings: Settings, progress: Progress
) -> Asked:
    def key_of(rows: Conversation) -> str:
        return digest(bot.identity, [(row.number, _values(row)) for row in rows]).hex()

    earlier = {} if settings.ask.fresh else read_journal(journal)
    answers: dict[int, Answer] = {}
    errors: dict[int, str] = {}
    for rows in conversations if earlier else ():
        answers.update(zip((row.number for row in rows), earlier.get(key_of(rows), ()), strict=False))
    if answers:
        log.warning(
            "Resuming: %d answers of an unfinished run are reused. Give --fresh to ask them again.", len(answers)
        )
    waiting = [rows for rows in conversations if rows[0].number not in answers]
    total = sum(map(len, conversations))
    with journal.open("a" if answers else "w", encoding="utf-8") as stream:
        for place, held in in_parallel(lambda rows: _hold(bot, rows), waiting, settings.ask.concurrency):
            assert not isinstance(held, CallError)
            answers.update(held.answers)
            errors.update(held.errors)
            if not held.errors:  # The bot's side of a broken conversation is lost, so that one starts again.
                add_to_journal(stream, key_of(waiting[place]), list(held.answers.values()))
            progress(len(answers) + len(errors), total)
    return Asked(dict(sorted(answers.items())), dict(sorted(errors.items())))


def _hold(bot: Bot, rows: Conversation) -> Asked:
    """One conversation. A failed turn ends it."""
    answers: dict[int, Answer] = {}
    history: list[dict[str, str]] = []
    try:
        session = bot.open_session(_values(rows[0]))
        for row in rows:
            answers[row.number] = answer = bot.ask(Turn(_values(row), session, history))
            history = [
                *history,
                {"role": "user", "content": row.question},
                {"role": "assistant", "content": answer.text},
            ]
    except CallError as error:
        failed, *unasked = rows[len(answers) :]
        cause = f"not asked, since an earlier turn failed (row {failed.number})"
        return Asked(answers, {failed.number: str(error), **{row.number: cause for row in unasked}})
    return Asked(answers, {})


def _values(row: Row) -> dict[str, str]:
    return {**row.cells, "question": row.question, "id": row.id, "context": row.context}
