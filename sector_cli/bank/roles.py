"""Which column plays which role."""

from collections import defaultdict
from collections.abc import Mapping
from typing import get_args

import regex

from sector_cli.bank.formats.assertions import assertion_columns, checks_in_row
from sector_cli.bank.formats.promptfoo import OUTPUT_HEADER
from sector_cli.bank.names import Meaning, Rank, key, meaning_of, plain_key, position_in, speaks_of_a_bot
from sector_cli.bank.names import Role as Role
from sector_cli.bank.names import own_header as own_header
from sector_cli.bank.table import Table
from sector_cli.bank.tool_calls import results_in
from sector_cli.errors import UsageError, unknown
from sector_cli.text.display import shorten

ROLES: tuple[Role, ...] = get_args(Role)
#: The columns that could play a role, by index.
Candidates = dict[int, Rank]

# Where a role has no column by any of its names. These columns may play a second role.
_LAST_RESORT: dict[Role, tuple[str, ...]] = {
    "retrieved": ("retrievedcontexts", "retrievalcontext"),
    "relevant": ("referencecontexts",),
}
# What was retrieved is often the context too, and what is relevant the expected answer.
_SHARED: tuple[Role, ...] = ("retrieved", "relevant")
# A bank may have such columns for its owner's sake alone, so a tie does not stop it from being scored.
_SPARED_ON_A_TIE: tuple[Role, ...] = ("latency", "first_token", "expected_tools", "tool_calls")
# "Refund policy.pdf, p. 3", "['a.md', 'b.md']" or an address.
_NAMES_A_FILE = regex.compile(
    r"(?i)(?:https?|s3|gs|file)://\S+|.*\.(?:pdf|docx?|txt|md|mdx|rst|html?|xlsx?|csv|pptx?|json|xml|rtf|odt|epub)"
    r"(?:\W{1,3}(?:pages?|pp?|section|chunk)?\W{0,3}\d[\d, –-]*)?['\"\])]*"
)
_LONGEST_FILE_NAMES = 500


def find_column(table: Table, name: str, flag: str) -> int:
    """A column by its header, or by its position written as "#3"."""
    places = [i for i, header in enumerate(table.headers) if header == name]
    places = places or [i for i, header in enumerate(table.headers) if key(header) == key(name) and name[:1] != "#"]
    if not places and (position := position_in(name)) and position <= len(table.headers):
        return position - 1
    if not places:
        raise unknown(f"column for {flag}", name, table.headers)
    if len(places) > 1:
        raise UsageError(
            f"{table.name} has {len(places)} columns named '{name}'. Give a position: {flag} '#{places[0] + 1}'"
        )
    return places[0]


def flag_for(role: Role) -> str:
    return f"--{role.replace('_', '-')}-column"


def assign(table: Table, chosen: Mapping[Role, str], answer_is: Role | None = None) -> dict[Role, int]:
    """Each role's column. `chosen` overrides; an empty name leaves a role out. `answer_is` settles a lone "Answer"."""
    roles = {role: find_column(table, name, flag_for(role)) for role, name in chosen.items() if name}
    candidates = _candidates(table, roles, answer_is)
    for role in ROLES:
        if role not in chosen and candidates[role] and (winner := _settle(table, role, candidates[role])) is not None:
            roles[role] = winner
            _remark_on_hidden(table, role, winner, candidates[role])
    for role, column in _second_roles(table, roles):
        if role not in chosen:
            roles.setdefault(role, column)
    if "expected" in roles and roles["expected"] == roles.get("response"):
        raise UsageError("The expected answer and the response are the same column, so every row would score as right.")
    if "response" in roles and "response" not in chosen:
        _refuse_a_doubtful_response(table, roles)
    return {role: roles[role] for role in ROLES if role in roles}


def _second_roles(table: Table, roles: Mapping[Role, int]) -> list[tuple[Role, int]]:
    """The columns that stand in for a role which has none of its own."""
    found: list[tuple[Role, int]] = []
    for role, column in roles.items():
        meaning = meaning_of(table.headers[column])
        if (
            meaning
            and meaning.role in ("context", "expected", *_SHARED)
            and (role in _SHARED or meaning.role in _SHARED)
        ):
            found.append((meaning.role, column))
    if columns := assertion_columns(table.headers):
        asserted = {role for row in table.rows for role in checks_in_row(table.headers, row, columns).cells}
        found += [(role, columns[0]) for role in asserted]
    if "tool_calls" in roles and any(map(results_in, table.column(roles["tool_calls"]))):
        found.append(("context", roles["tool_calls"]))
    return found


def _candidates(table: Table, taken: Mapping[Role, int], answer_is: Role | None) -> dict[str, Candidates]:
    found: dict[str, Candidates] = defaultdict(dict)
    for index, header in enumerate(table.headers):
        meaning = meaning_of(header)
        if meaning is None and OUTPUT_HEADER.match(header):
            meaning = Meaning("response", Rank.OTHER)
        if meaning is None or index in taken.values():
            continue
        if meaning.role == "context" and "document" in key(header) and _holds_file_names(table, index):
            continue
        found[meaning.role][index] = max(meaning.rank, Rank.HIDDEN) if index in table.hidden else meaning.rank
    _share_out_answers(found, {role for role in ROLES if found[role] or role in taken}, answer_is)
    for role, keys in _LAST_RESORT.items():
        found[role] = found[role] or {i: Rank.LAST for i, header in enumerate(table.headers) if key(header) in keys}
    return found


def _share_out_answers(found: dict[str, Candidates], has: set[Role], answer_is: Role | None) -> None:
    """An "Answer" is whichever of the two answers the bank lacks. Where it has both, it is a rival to each."""
    answers = found["answer"]
    if "response" in has and "expected" in has:
        # It is no surer than the other name, so it ties with that, unless the other is hidden.
        for rivals in (found["expected"], found["response"]):
            best = min(rivals.values(), default=Rank.LAST)
            rivals.update({i: rank if best is Rank.HIDDEN else max(rank, best) for i, rank in answers.items()})
    elif "response" in has:
        found["expected"] = answers
    elif "expected" in has:
        found["response"] = answers
    else:
        found[answer_is or ("response" if "context" in has else "expected")] = answers


def _holds_file_names(table: Table, index: int) -> bool:
    cells = [cell.strip() for cell in table.column(index) if cell.strip()]
    names = sum(1 for cell in cells if len(cell) <= _LONGEST_FILE_NAMES and _NAMES_A_FILE.fullmatch(cell))
    return names > len(cells) / 2


def _settle(table: Table, role: Role, candidates: Candidates) -> int | None:
    best_rank = min(candidates.values())
    places = sorted(index for index, rank in candidates.items() if rank == best_rank)
    for winner in ("retrievalcontext", key(own_header(role))):
        best = [index for index in places if plain_key(table.headers[index]) == winner]
        # DeepEval exports both of its context columns, filled or not.
        if best and (winner != "retrievalcontext" or any(row[best[0]].strip() for row in table.rows)):
            places = best
            break
    if len(places) > 1 and any(table.column(index) != table.column(places[0]) for index in places[1:]):
        names = [table.headers[index] for index in places]
        example = names[0] if key(names[0]) != key(names[1]) else f"#{places[0] + 1}"
        tie = f"In {table.name}, {name_columns(table, places)} could each be the {role}."
        remedy = f"Choose one: {flag_for(role)} '{example}'"
        if role not in _SPARED_ON_A_TIE:
            raise UsageError(f"{tie} {remedy}")
        _remark(table, f"{tie} Neither is read. {remedy}")
        return None
    return places[0]


def name_columns(table: Table, places: list[int]) -> str:
    return " and ".join(f"'{shorten(table.headers[index], 80)}' (column {index + 1})" for index in places)


def _remark_on_hidden(table: Table, role: Role, winner: int, candidates: Candidates) -> None:
    named = name_columns(table, [winner])
    if winner in table.hidden:
        _remark(table, f"The {role} is read from the hidden column {named} of {table.name}.")
    elif hidden := sorted(table.hidden.intersection(candidates)):
        _remark(table, f"The {role} is read from {named}, and not the hidden {name_columns(table, hidden)}.")


def _remark(table: Table, remark: str) -> None:
    if remark not in table.remarks:
        table.remarks.append(remark)


def _refuse_a_doubtful_response(table: Table, roles: Mapping[Role, int]) -> None:
    """Scoring the expected answer or a summary in place of the bot's words would pass every row."""
    meaning = meaning_of(table.headers[roles["response"]])
    is_vague = meaning is not None and (meaning.role == "answer" or meaning.rank is Rank.LAST)
    if not is_vague and roles["response"] not in table.hidden:
        return
    rivals = [
        index
        for index, header in enumerate(table.headers)
        if index not in roles.values() and index not in table.hidden and _may_hold_responses(header)
    ]
    if rivals:
        headers = ", ".join(f"'{shorten(header, 40)}'" for header in table.headers[:20])
        raise UsageError(
            f"In {table.name}, {name_columns(table, [roles['response'], *rivals])} could each be the response. "
            f"Its columns are {headers}.\nChoose one: {flag_for('response')} '{table.headers[rivals[0]]}'"
        )


def _may_hold_responses(header: str) -> bool:
    meaning = meaning_of(header)
    return meaning.role == "response" and meaning.rank is not Rank.LAST if meaning else speaks_of_a_bot(header)
