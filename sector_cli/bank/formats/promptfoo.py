"""promptfoo's exports: results in JSON, and the cells of its tables."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import regex

from sector_cli.bank.formats.assertions import CHECKED_ROLES, Assertion, as_checks
from sector_cli.bank.names import meaning_of, own_header
from sector_cli.bank.table import distinct_names

JsonObject = dict[str, Any]
#: Spells any JSON value as a cell.
AsText = Callable[[Any], str]

#: promptfoo heads each output column with "[provider] prompt".
OUTPUT_HEADER = regex.compile(r"\[[^\]\n]+\] \S")
_BLANK_LINE = r"\r?\n[ \t]*\r?\n"
_STATUS = regex.compile(r"\[(?:PASS|FAIL|ERROR)\](?: |$)")
# "[PASS] (0.50, tone: 1.00)" on a line of its own, or "[PASS] (1.00) " before the answer.
_STATUS_AND_SCORE = regex.compile(r"\[(?:PASS|FAIL|ERROR)\] \(-?\d+\.\d\d(?:, [^\n]{1,2000}?: -?\d+\.\d\d)?\)(?:\s+|$)")
_REASON = regex.compile(rf"{_BLANK_LINE}[ \t]*(?:Pass|Fail) Reason: ")

#: The column in which a row of a JSON export lists the assertions that we have no check for.
UNCHECKED = "Unchecked Assertions"
_OF_A_TEST = ("vars", *map(own_header, CHECKED_ROLES), UNCHECKED)


def answer_in(cell: str, header: str) -> str:
    """A response without the status, score and reason that promptfoo wrote around it."""
    pattern = _STATUS_AND_SCORE
    if not pattern.match(cell):
        pattern = _STATUS
        if not (OUTPUT_HEADER.match(header) and pattern.match(cell)):
            return cell
    without_reason = _REASON.split(cell, maxsplit=1)[0]
    return pattern.sub("", without_reason, count=1).strip()


def is_result(record: JsonObject) -> bool:
    if not isinstance(record.get("vars", record.get("testCase")), dict):
        return False
    return "output" in _inner(record, "response") or "gradingResult" in record or "promptIdx" in record


def as_rows(results: Iterable[JsonObject], as_text: AsText) -> list[JsonObject]:
    """A row for each test. Several providers or prompts get a response column each, as in promptfoo's CSV."""
    rows = [_row(result, as_text) for result in results]
    bots = [_bot(row) for row in rows]
    if len(set(bots)) == 1:
        return rows
    headers = _headers(bots)
    tests: dict[tuple[str, int], JsonObject] = {}
    repeats: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for row, bot in zip(rows, bots, strict=True):
        test = {name: row[name] for name in _OF_A_TEST if name in row}
        identity = json.dumps(test, sort_keys=True)
        repeats[identity, bot] += 1
        tests.setdefault((identity, repeats[identity, bot]), test)[headers[bot]] = row["response"]["output"]
    return list(tests.values())


def _inner(record: JsonObject, name: str) -> JsonObject:
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def _row(result: JsonObject, as_text: AsText) -> JsonObject:
    # Its "id" is new in every run, so it cannot pair a row with a baseline's.
    row = {"resultId" if name == "id" else name: value for name, value in result.items()}
    test, response = _inner(result, "testCase"), _inner(result, "response")
    row["vars"] = variables = _inner(result, "vars") or _inner(test, "vars")
    row["response"] = {**response, "output": as_text(response.get("output"))}
    checks = as_checks(_assertions(test, as_text), {name: as_text(value) for name, value in variables.items()})
    named = {meaning.role for meaning in map(meaning_of, variables) if meaning}
    for role, cell in checks.cells.items():
        if role not in named and not (role == "expected" and "answer" in named):
            row[own_header(role)] = cell
    if checks.unchecked:
        row[UNCHECKED] = ", ".join(checks.unchecked)
    return row


def _bot(row: JsonObject) -> tuple[str, ...]:
    provider = _inner(row, "provider")
    name = provider.get("label") or provider.get("id") or row.get("provider") or "provider"
    return str(name), str(_inner(row, "prompt").get("label") or "prompt"), str(row.get("promptIdx"))


def _headers(bots: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    distinct = list(dict.fromkeys(bots))
    names = [f"[{provider}] {' '.join(prompt.split())}" for provider, prompt, _ in distinct]
    return dict(zip(distinct, distinct_names(names), strict=True))


def _assertions(holder: JsonObject, as_text: AsText) -> Iterator[Assertion]:
    listed = holder.get("assert")
    for assertion in listed if isinstance(listed, list) else ():
        if not isinstance(assertion, dict):
            continue
        kind, value = str(assertion.get("type")), assertion.get("value")
        if assertion.get("transform"):  # A transformed output is no longer the response.
            yield Assertion(kind, [])
        elif "assert" in assertion:  # An "assert-set" holds more.
            yield from _assertions(assertion, as_text)
        else:
            values = value if isinstance(value, list) and kind != "equals" else [value]
            yield Assertion(kind, list(map(as_text, values)))
