"""What a bank holds that its owner may believe is scored, and is not."""

from collections.abc import Iterator

from sector_cli.bank.bank import Bank
from sector_cli.bank.drafted_columns import TO_CONFIRM, cells_under
from sector_cli.bank.formats import assertions, promptfoo
from sector_cli.bank.names import Rank, key, meaning_of, without_its_run
from sector_cli.bank.roles import flag_for, name_columns
from sector_cli.bank.table import name_rows
from sector_cli.text.display import shorten

_LONGEST_HEADER = 200
_MOST_KINDS_SHOWN = 8


def other_responses(bank: Bank) -> Iterator[str]:
    """A second column of responses is often the newer one."""
    if "response" not in bank.roles:
        return
    table, scored = bank.table, bank.roles["response"]
    others = [
        index
        for index, header in enumerate(table.headers)
        if index not in bank.roles.values()
        and index not in table.hidden
        and _names_responses(header, table.headers[scored])
        and any(row[index].strip() not in ("", row[scored].strip()) for row in table.rows)
    ]
    if others:
        header = table.headers[others[-1]]
        choice = header if table.headers.count(header) == 1 else f"#{others[-1] + 1}"
        yield (
            f"In {table.name}, {name_columns(table, [scored])} is scored, and not the other responses in "
            f"{name_columns(table, others)}. Say which you mean, as with {flag_for('response')} '{choice}'."
        )


def _names_responses(header: str, scored: str) -> bool:
    name = without_its_run(header) if len(header) <= _LONGEST_HEADER else ""
    if not name:
        return False
    meaning = meaning_of(name)
    if meaning and meaning.role == "response" and meaning.rank is not Rank.LAST:
        return True
    return key(name) == key(without_its_run(scored))


def unconfirmed_answers(bank: Bank) -> Iterator[str]:
    """Those that `draft` proposed for a user's question, and that nobody has looked at."""
    marks = cells_under(bank.table, TO_CONFIRM)
    if rows := [number for number, mark in enumerate(marks, 1) if mark.strip().casefold() == "yes"]:
        yield (
            f"The expected answer is only proposed in {name_rows(rows)} of {bank.table.name}. "
            f"Confirm or correct it, and empty '{TO_CONFIRM}'."
        )


def unchecked_assertions(bank: Bank, has_llm: bool) -> Iterator[str]:
    """Those of promptfoo's that we have no check for."""
    table = bank.table
    columns, listed = assertions.assertion_columns(table.headers), table.find(promptfoo.UNCHECKED)
    if not columns and listed is None:
        return
    unchecked: dict[int, list[str]] = {}
    rubrics = []
    for number, row in enumerate(table.rows, 1):
        checks = assertions.checks_in_row(table.headers, row, columns)
        if kinds := [*checks.unchecked, *(row[listed].split(", ") if listed is not None and row[listed] else ())]:
            unchecked[number] = kinds
        if "rubric" in checks.cells:
            rubrics.append(number)
    if unchecked:
        kinds = list(dict.fromkeys(shorten(kind, 40) for some in unchecked.values() for kind in some))
        yield (
            f"Some of promptfoo's assertions are not checked, in {name_rows(list(unchecked))} of {table.name}: "
            f"{', '.join(kinds[:_MOST_KINDS_SHOWN])}. Write them as an expected answer, required texts or a rubric."
        )
    if rubrics and not has_llm:
        yield f"The rubric in {name_rows(rubrics)} of {table.name} is checked only by your LLM: see --judge-url."
