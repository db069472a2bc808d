"""The table that `ask` fills: a row for each try, and then the answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sector_cli.bank.bank import Bank
from sector_cli.bank.names import OF_TOOLS
from sector_cli.bank.roles import Role, own_header
from sector_cli.bank.table import Table
from sector_cli.errors import UsageError
from sector_cli.remote.answer import BotAnswer
from sector_cli.workflows.common.dialogue import Replies
from sector_cli.workflows.common.old_answers import REUSED
from sector_cli.workflows.common.settings.ask import AskSettings

ERROR, NOTE = "Ask Error", "Ask Note"


def with_repeats(bank: Bank, times: int) -> Bank:
    """The whole bank once for each try, so that a conversation's turns stay together."""
    if times == 1:
        return bank
    table, column = bank.table, bank.roles.get("repeat")
    if bank.has_repeats:
        table = replace(table, rows=[table.rows[tries[0]] for tries in bank.tries])  # It is an earlier output.
    elif column is not None and any(map(str.strip, table.column(column))):
        raise UsageError(f"{table.name} has a column '{table.headers[column]}' of its own. Rename it, to use --repeat.")
    numbers = [str(number) for number in range(1, times + 1) for _ in table.rows]
    repeated = replace(table, headers=list(table.headers), rows=list(table.rows) * times)
    return Bank(repeated, {**bank.roles, "repeat": repeated.put_column(column, own_header("repeat"), numbers)})


def answered_table(bank: Bank, asked: Replies, reused: Mapping[int, str], settings: AskSettings) -> Table:
    """`reused` has times, by row number."""
    answers, errors = asked.answers, asked.errors
    table, roles = replace(bank.table, headers=list(bank.table.headers)), bank.roles
    numbers = range(1, len(bank) + 1)
    found = [answers.get(number, BotAnswer("")) for number in numbers]

    def put(role: Role, cells: Sequence[str]) -> None:
        table.put_column(roles.get(role), own_header(role), cells)

    put("response", [answer.text for answer in found])
    if settings.context_path:
        header = _header_for_contexts(bank)
        table.put_column(table.find(header), header, [answer.context for answer in found])
    if settings.retrieved_path:
        column = roles.get("retrieved")
        is_shared = list(roles.values()).count(column) > 1 if column is not None else False
        table.put_column(None if is_shared else column, own_header("retrieved"), [one.retrieved for one in found])
    if any(answer.tool_calls for answer in found) or not roles.keys().isdisjoint(OF_TOOLS):
        put("tool_calls", [(answers[number].tool_calls or "[]") if number in answers else "" for number in numbers])
    put("latency", [f"{answers[number].seconds:.3f}" if number in answers else "" for number in numbers])
    table.put_column(table.find(ERROR), ERROR, ["" if n in answers else errors.get(n, "no question") for n in numbers])
    first_tokens = ["" if answer.first_token is None else f"{answer.first_token:.3f}" for answer in found]
    if any(first_tokens) or "first_token" in roles:
        put("first_token", first_tokens)
    remarks = {NOTE: [answer.note for answer in found], REUSED: [reused.get(number, "") for number in numbers]}
    for header, cells in remarks.items():
        if any(cells) or header in table.headers:
            table.put_column(table.find(header), header, cells)
    return table


def _header_for_contexts(bank: Bank) -> str:
    """A bank's own context is kept; `run` prefers a retrieval_context beside it."""
    if not bank.has_own_context:
        return own_header("context")
    return "retrieval_context" if any(map(str.strip, bank.cells_of("context"))) else bank.mapping["context"]
