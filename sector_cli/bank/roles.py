"""Which column plays which role."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

import regex

from sector_cli.bank.table import Table
from sector_cli.errors import UsageError, unknown

Role = Literal[
    "question", "expected", "response", "context", "id", "retrieved", "relevant", "must_contain", "must_not_contain"
]
ROLES: tuple[Role, ...] = get_args(Role)

# Our own header comes first.
_NAMES: dict[Role, str] = {
    "question": "Question, Questions, Query, User Query, User Question, User Input, Input, Prompt",
    "expected": "Expected Answer, Expected Answers, Expected, Expected Output, Expected Response, Ground Truth, "
    "Ground Truths, Ground Truth Answer, Reference, References, Reference Answer, Gold, Gold Answer, Golden Answer, "
    "Correct Answer, Ideal, Ideal Answer, Target",
    "response": "Chatbot Response, Chatbot Responses, Response, Responses, LLM Response, Bot Response, Model Response, "
    "AI Response, Actual Response, Generated Response, Chatbot Answer, Bot Answer, LLM Answer, Actual Answer, "
    "Generated Answer, Predicted Answer, Actual Output, Model Output, LLM Output, Output, Actual, Prediction, "
    "Completion, Summary",
    "context": "Context, Contexts, Retrieval Context, Retrieved Context, Retrieved Contexts, Reference Document, "
    "Source Document, Source Documents, Source Text, Document, Passage, Passages",
    "id": "ID, Question ID, Test ID, Case ID, Test Case ID, Row ID, QID",
    "retrieved": "Retrieved, Retrieved IDs, Retrieved Documents, Retrieved Docs, Retrieved Context IDs",
    "relevant": "Relevant, Relevant IDs, Relevant Documents, Relevant Docs, Reference Context IDs",
    "must_contain": "Must Contain",
    "must_not_contain": "Must Not Contain",
}
# Where a role has no column by any name above. These columns may play a second role.
_LAST_RESORT: dict[Role, tuple[str, ...]] = {
    "retrieved": ("retrievedcontexts", "retrievalcontext"),
    "relevant": ("referencecontexts",),
}
#: promptfoo heads each output column with "[provider] prompt".
PROMPTFOO_OUTPUT = regex.compile(r"\[[^\]\s]+\] \S")


def key(header: str) -> str:
    """A header without its case, spacing and punctuation."""
    return regex.sub(r"[^\p{L}\p{M}\p{N}]", "", unicodedata.normalize("NFKC", header).casefold()) or header.strip()


def own_header(role: Role) -> str:
    return _NAMES[role].split(", ")[0]


_ROLE_OF: dict[str, Role] = {key(name): role for role, names in _NAMES.items() for name in names.split(", ")}


def _plain_key(header: str) -> str:
    return key(header.removeprefix("vars."))  # promptfoo's JSON keeps a test's inputs under "vars".


def role_of(header: str) -> Role | None:
    return "response" if header == "response.output" else _ROLE_OF.get(_plain_key(header))


def count_known(cells: Iterable[str], named: Iterable[str]) -> int:
    """How many of a row's cells look like headers. `named` are those that the user gave."""
    extra = {"answer", "answers", *map(key, named)} - {""}
    return sum(1 for cell in cells if len(cell) < 200 and (role_of(cell) or key(cell) in extra))


def find_column(table: Table, name: str, flag: str) -> int:
    """A column by its header, or by its position written as "#3"."""
    places = [i for i, header in enumerate(table.headers) if header == name]
    places = places or [i for i, header in enumerate(table.headers) if key(header) == key(name) and name[:1] != "#"]
    if (
        not places
        and (position := regex.fullmatch(r"#([1-9][0-9]{0,5})", name))
        and int(position[1]) <= len(table.headers)
    ):
        return int(position[1]) - 1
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
    free = {index: header for index, header in enumerate(table.headers) if index not in roles.values()}
    found = {role: [index for index, header in free.items() if role_of(header) == role] for role in ROLES}
    if not found["response"]:
        found["response"] = [index for index, header in free.items() if PROMPTFOO_OUTPUT.match(header)]
    if answers := [index for index, header in free.items() if _plain_key(header) in ("answer", "answers")]:
        has = {role for role in ROLES if found[role] or role in roles}
        if "response" in has:
            found["expected"] += answers
        if "expected" in has:
            found["response"] += answers
        if not has & {"response", "expected"}:
            found[answer_is or ("response" if "context" in has else "expected")] = answers
    for role in ROLES:
        places = found[role] or [
            i for i, header in enumerate(table.headers) if key(header) in _LAST_RESORT.get(role, ())
        ]
        if role not in chosen and places:
            roles[role] = _settle(table, role, places)
    if "expected" in roles and roles["expected"] == roles.get("response"):
        raise UsageError("The expected answer and the response are the same column, so every row would score as right.")
    return {role: roles[role] for role in ROLES if role in roles}


def _settle(table: Table, role: Role, places: list[int]) -> int:
    for winner in ("retrievalcontext", key(own_header(role))):
        best = [index for index in places if _plain_key(table.headers[index]) == winner]
        # DeepEval exports both of its context columns, filled or not.
        if best and (winner != "retrievalcontext" or any(row[best[0]].strip() for row in table.rows)):
            places = best
            break
    if len(places) > 1 and any(table.column(index) != table.column(places[0]) for index in places[1:]):
        names = [table.headers[index] for index in places]
        example = names[0] if key(names[0]) != key(names[1]) else f"#{places[0] + 1}"
        listed = " and ".join(f"'{name}' (column {index + 1})" for name, index in zip(names, places, strict=True))
        raise UsageError(
            f"In {table.name}, {listed} could each be the {role}. Choose one: {flag_for(role)} '{example}'"
        )
    return places[0]
