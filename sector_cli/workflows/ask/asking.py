"""Collect a chatbot's responses to a bank's questions."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.bank import Bank
from sector_cli.bank.reading import read_table
from sector_cli.bank.table import Table, name_rows
from sector_cli.bank.tool_calls import has_a_call
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.errors import UsageError
from sector_cli.models.cache import digest
from sector_cli.remote.answer import BotAnswer
from sector_cli.remote.bots import Bot
from sector_cli.remote.calls import CallError, in_parallel
from sector_cli.workflows.ask.answered import ERROR, answered_table, with_repeats
from sector_cli.workflows.ask.journal import Journal, journal_for
from sector_cli.workflows.ask.stale import without_stale_cells
from sector_cli.workflows.common.dialogue import Conversation, Replies, bot_for, conversations_in, hold, values_of
from sector_cli.workflows.common.loading import load_bank, path_of
from sector_cli.workflows.common.old_answers import REUSED, journal_path
from sector_cli.workflows.common.settings.schema import Settings

log = logging.getLogger(__name__)

#: Called with the rows done and the rows in all.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Collected(Replies):
    #: The output; or a file beside it, where no call worked and the output has more answers.
    written: Path


def ask(source: str, settings: Settings, progress: Progress | None = None) -> Collected:
    own, inputs = settings.ask, list(filter(None, [path_of(source)]))
    bank = with_repeats(load_bank(source, settings, answer_is="expected"), own.repeat)
    bank.require("question", "ask")
    bot = bot_for(bank, own)
    check_format(own.output, bank.table)
    check_writable([own.output, journal_path(own.output)], inputs)
    with journal_for(own.output, own.fresh) as journal:
        try:
            asked, reused = _collect(bot, conversations_in(bank), journal, own.concurrency, progress)
        finally:
            bot.stop()
        table = answered_table(_cleared(bank), asked, reused, own)
        _warn_of_unseen_calls(bank, asked)
        no_call_worked = bool(asked.errors) and asked.answers.keys() == reused.keys()
        would_lose_answers = no_call_worked and _has_more_answers(own.output, len(asked.answers))
        written = own.output.with_suffix(f".failed{own.output.suffix}") if would_lose_answers else own.output
        _save(table, written, Style(table.saved_by_excel, settings.raw_cells or own.raw_cells), inputs)
        if not asked.errors:
            journal.finish()
    return Collected(asked.answers, asked.errors, written)


def _collect(
    bot: Bot, conversations: list[Conversation], journal: Journal, concurrency: int, progress: Progress | None
) -> tuple[Replies, dict[int, str]]:
    """With the time of each answer that is reused."""

    def key_of(rows: Conversation) -> str:
        return digest(bot.identity, [(row.number, values_of(row)) for row in rows]).hex()

    answers: dict[int, BotAnswer] = {}
    errors: dict[int, str] = {}
    reused: dict[int, str] = {}
    for rows in conversations:
        if entry := journal.earlier.get(key_of(rows)):
            for row, answer in zip(rows, entry.answers, strict=False):
                answers[row.number] = answer
                reused[row.number] = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(entry.at))
    if reused:
        log.warning(
            "Resuming: the answers of an unfinished run are reused in %s, the oldest from %s, and marked under '%s'. "
            "If the bot has changed since, give --fresh.",
            name_rows(sorted(reused)),
            min(reused.values()),
            REUSED,
            extra={"is_alert": True},
        )
    waiting = [rows for rows in conversations if rows[0].number not in answers]
    total = sum(map(len, conversations))
    for place, held in in_parallel(lambda rows: hold(bot, rows), waiting, concurrency):
        assert not isinstance(held, CallError)
        answers.update(held.answers)
        errors.update(held.errors)
        if not held.errors:  # The bot's side of a broken conversation is lost, so that one starts again.
            journal.add(key_of(waiting[place]), list(held.answers.values()))
        if progress:
            progress(len(answers) + len(errors), total)
    return Replies(dict(sorted(answers.items())), dict(sorted(errors.items()))), reused


def _cleared(bank: Bank) -> Bank:
    cleared, headers = without_stale_cells(bank)
    if headers:
        listed = ", ".join(f"'{header}'" for header in headers)
        log.warning("These columns spoke of the earlier responses, and are left empty: %s.", listed)
    return cleared


def _warn_of_unseen_calls(bank: Bank, asked: Replies) -> None:
    are_expected = any(map(has_a_call, bank.cells_of("expected_tools")))
    if are_expected and asked.answers and not any(answer.tool_calls for answer in asked.answers.values()):
        log.warning("The bank expects tool calls, and no reply has one. Name their place with --tool-calls-path.")


def _has_more_answers(output: Path, than: int) -> bool:
    """A file that `ask` did not write may have any number."""
    if not output.exists():
        return False
    try:
        table = read_table(output)
    except UsageError:
        return True
    column = table.find(ERROR)
    return column is None or table.column(column).count("") > than


def _save(table: Table, output: Path, style: Style, inputs: list[Path]) -> None:
    try:
        check_format(output, table)
    except UsageError as error:
        instead = output.with_name(f"{output.name}.csv")
        _save(table, instead, style, inputs)
        raise UsageError(f"{output} was not written. {error}\nAll the answers are in {instead} instead.") from error
    check_writable([output], inputs)
    with drafts() as draft_for:
        write_table(draft_for(output), output.suffix, table.headers, table.rows, style)
