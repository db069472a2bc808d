"""Ask again the rows that broke or got worse, to tell a change in the bot from chance."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from sector_cli.analysis.baseline.changes import Changes
from sector_cli.analysis.baseline.comparing import new_failures_among
from sector_cli.analysis.gating.outage import outage_in
from sector_cli.bank.bank import Bank
from sector_cli.bank.table import name_rows
from sector_cli.engine.pipeline import Pipeline
from sector_cli.engine.result import Result
from sector_cli.engine.tries import BotTexts, Confirmation, Try, with_responses
from sector_cli.engine.verdicts.outcome import REVIEW
from sector_cli.errors import UsageError
from sector_cli.remote.answer import BotAnswer
from sector_cli.remote.calls import CallError, in_parallel
from sector_cli.remote.urls import public_url
from sector_cli.workflows.common.alerts import alert
from sector_cli.workflows.common.dialogue import Replies, bot_for, conversations_in, hold
from sector_cli.workflows.common.settings.schema import Settings

log = logging.getLogger(__name__)


class Confirmer:
    """Made before scoring, so that a bot that cannot be asked is found out at once."""

    def __init__(self, bank: Bank, settings: Settings, pipeline: Pipeline) -> None:
        if not settings.baseline:
            raise UsageError("--confirm needs --baseline.")
        if settings.alpha is not None:
            raise UsageError("--confirm and --alpha both allow for chance. Give one or the other.")
        if not pipeline.checker.rule:
            raise UsageError("--confirm needs verdicts, and these metrics give none. Add a rule with --pass-if.")
        if not (settings.ask.url or settings.ask.command):
            raise UsageError("--confirm asks the bot again, so the configuration needs its url or command under [ask].")
        bank.require("question", "--confirm")
        bank.require("response", "--confirm")
        self._settings, self._most_tries, self._pipeline = settings.ask, settings.confirm + 1, pipeline
        self._bot = bot_for(bank, settings.ask)
        #: The first failed call of each row, by its number.
        self._errors: dict[int, str] = {}
        self._private: set[str] = set()

    def confirmed(self, result: Result, changes: Changes) -> tuple[Result, Changes]:
        """The result comes back with what the tries gave away among its private values."""
        rows = [index for index in changes.new_failures if _is_worth_asking(result, index)]
        if not rows or outage_in(result, changes.old):
            return result, changes
        whom = public_url(self._settings.url) if self._settings.url else "the command under [ask]"
        log.info("Asking %s again, for %s.", whom, name_rows([index + 1 for index in rows]))
        found = {index: Confirmation((_first_try(result, index),)) for index in rows}
        try:
            while waiting := [index for index in rows if not found[index].is_settled(self._most_tries)]:
                for index, another in zip(waiting, self._try_again(result, changes, waiting), strict=True):
                    found[index] = Confirmation((*found[index].tries, another))
        finally:
            self._bot.stop()
        result = replace(result, private=result.private | self._private)
        if errors := sorted(self._errors):
            cause = f"A call to confirm {name_rows(errors)} failed, which counts as a failed try."
            alert(result, f"{cause} The first error: {self._errors[errors[0]]}")
        return result, changes.with_confirmations(found)

    def _try_again(self, result: Result, changes: Changes, rows: Sequence[int]) -> list[Try]:
        asked = self._ask(result.bank, rows)
        responses = {number - 1: self._texts_of(answer) for number, answer in asked.answers.items()}
        tries = {}
        for index in rows:
            if (error := asked.errors.get(index + 1)) is not None:
                self._errors.setdefault(index + 1, error)
                tries[index] = Try("", "fail", f"The call failed: {error}", fails=True)
        if answered := [index for index in rows if index in responses]:
            tries.update(self._scored(result, changes, answered, responses))
        return [tries[index] for index in rows]

    def _texts_of(self, answer: BotAnswer) -> BotTexts:
        context = answer.context if self._settings.context_path else None
        retrieved = answer.retrieved if self._settings.retrieved_path else None
        return BotTexts(answer.text, context=context, retrieved=retrieved, tool_calls=answer.tool_calls)

    def _ask(self, bank: Bank, rows: Sequence[int]) -> Replies:
        """Each conversation from its start, as far as its last turn among `rows`."""
        wanted, conversations = {index + 1 for index in rows}, []
        for turns in conversations_in(bank):
            if places := [place for place, row in enumerate(turns) if row.number in wanted]:
                conversations.append(turns[: places[-1] + 1])
        asked = Replies({}, {})
        for _, held in in_parallel(lambda turns: hold(self._bot, turns), conversations, self._settings.concurrency):
            assert not isinstance(held, CallError)
            asked.answers.update(held.answers)
            asked.errors.update(held.errors)
        return asked

    def _scored(
        self, result: Result, changes: Changes, rows: Sequence[int], responses: Mapping[int, BotTexts]
    ) -> dict[int, Try]:
        scored = self._pipeline.run(with_responses(result.bank, responses).with_rows(rows), None, result.reviews)
        self._private |= scored.private
        pairs = [(changes.partners[index], place) for place, index in enumerate(rows)]
        failures = set(new_failures_among(changes.old, scored, pairs))
        tries = {}
        for place, index in enumerate(rows):
            llm_failed = scored.outcomes[place].llm_failed
            reason = "The LLM gave no verdict." if llm_failed else scored.reasons[place]
            fails = place in failures or llm_failed
            tries[index] = Try(**asdict(responses[index]), verdict=scored.verdicts[place], reason=reason, fails=fails)
        return tries


def _is_worth_asking(result: Result, index: int) -> bool:
    """The judge, which scores the tries, does not overrule a person who failed a response."""
    return bool(result.bank.row(index).question.strip()) and result.outcomes[index].decided_by != REVIEW


def _first_try(result: Result, index: int) -> Try:
    row = result.bank.row(index)
    return Try(row.response, result.verdicts[index], result.reasons[index], fails=True, tool_calls=row.tool_calls)
