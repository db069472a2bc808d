"""Put rows to a bot. A conversation's turns go one after another."""

from collections.abc import Sequence
from dataclasses import dataclass

from sector_cli.bank.bank import Bank, Row
from sector_cli.bank.tool_calls import described
from sector_cli.remote.answer import BotAnswer
from sector_cli.remote.bots import Bot, Turn
from sector_cli.remote.calls import CallError
from sector_cli.workflows.common.bots import make_bot
from sector_cli.workflows.common.settings.ask import AskSettings

#: The rows that share a session: the turns of a conversation, or a lone row.
Conversation = Sequence[Row]


@dataclass(frozen=True)
class Replies:
    """By row number."""

    answers: dict[int, BotAnswer]
    errors: dict[int, str]


def bot_for(bank: Bank, settings: AskSettings) -> Bot:
    return make_bot(settings, values_of(bank.row(0)), any(len(turns) > 1 for turns in bank.conversations))


def conversations_in(bank: Bank) -> list[Conversation]:
    """Without the rows that have no question."""
    in_one = {index for turns in bank.conversations for index in turns}
    groups = sorted([*bank.conversations, *([index] for index in range(len(bank)) if index not in in_one)])
    # {{context}} must not tell the bot what its tools returned last time.
    every = ([bank.row(index, with_tool_results=False) for index in turns] for turns in groups)
    with_questions = ([row for row in rows if row.question.strip()] for rows in every)
    return [rows for rows in with_questions if rows]


def hold(bot: Bot, rows: Conversation) -> Replies:
    """One conversation. A failed turn ends it."""
    answers: dict[int, BotAnswer] = {}
    history: list[dict[str, str]] = []
    try:
        session = bot.open_session(values_of(rows[0]))
        for row in rows:
            answers[row.number] = answer = bot.ask(Turn(values_of(row), session, history))
            history = [
                *history,
                {"role": "user", "content": row.question},
                {"role": "assistant", "content": _as_a_turn(answer)},
            ]
    except CallError as error:
        failed, *unasked = rows[len(answers) :]
        cause = f"not asked, since an earlier turn failed (row {failed.number})"
        return Replies(answers, {failed.number: str(error), **{row.number: cause for row in unasked}})
    return Replies(answers, {})


def _as_a_turn(answer: BotAnswer) -> str:
    """Servers refuse an empty message, and a call that has no result, so a call alone is told in words."""
    return f"(Called {described(answer.tool_calls)})" if answer.tool_calls and not answer.text.strip() else answer.text


def values_of(row: Row) -> dict[str, str]:
    """What a template's placeholders stand for."""
    return {**row.cells, "question": row.question, "id": row.id, "context": row.context}
