"""The tries of a row that broke or got worse, and was asked again."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace

from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import Role
from sector_cli.bank.tool_calls import described, has_a_call


@dataclass(frozen=True)
class BotTexts:
    """A response, and all that came with it."""

    response: str
    _: KW_ONLY
    #: What the bot retrieved for it. None where the bank's context stands.
    context: str | None = None
    #: Likewise.
    retrieved: str | None = None
    tool_calls: str | None = None

    @property
    def reply(self) -> str:
        """The response, and the calls that came with it."""
        calls = f"(Called {described(self.tool_calls)})" if self.tool_calls and has_a_call(self.tool_calls) else ""
        return "\n\n".join(filter(None, (self.response, calls)))


@dataclass(frozen=True)
class Try(BotTexts):
    verdict: str
    reason: str
    #: It is broken or worse against the baseline; or it is not known not to be, as where its call failed.
    fails: bool


@dataclass(frozen=True)
class Confirmation:
    #: The first is the bank's own response.
    tries: tuple[Try, ...]

    @property
    def failures(self) -> int:
        return sum(one.fails for one in self.tries)

    @property
    def is_flaky(self) -> bool:
        """It does not fail in most tries."""
        return self.failures <= len(self.tries) / 2

    def is_settled(self, most_tries: int) -> bool:
        """No further try could change whether it is flaky."""
        return self.failures > most_tries / 2 or len(self.tries) - self.failures >= most_tries / 2


def with_responses(bank: Bank, tries: Mapping[int, BotTexts]) -> Bank:
    """A copy in which some rows have the response of another try, and all that came with it."""
    rows = list(bank.table.rows)
    # Where two roles share a column, the later has it.
    roles: tuple[Role, ...] = ("retrieved", "context", "tool_calls", "response")
    for index, one in tries.items():
        rows[index] = cells = list(rows[index])
        for role in roles:
            if role in bank.roles and (text := getattr(one, role)) is not None:
                cells[bank.roles[role]] = text
    return Bank(replace(bank.table, rows=rows), bank.roles)
