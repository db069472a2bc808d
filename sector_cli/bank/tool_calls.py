"""The cells of `Expected Tools` and `Tool Calls`, and one call in the spelling of any provider."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from sector_cli.bank.lists import as_list
from sector_cli.text.surrogates import encodable

_NAME_KEYS = ("name", "tool", "tool_name", "toolName")
_ARGUMENT_KEYS = ("arguments", "input", "args", "parameters", "input_parameters", "inputParameters", "tool_input")
_RESULT_KEYS = ("result", "output", "observation")
_OTHER_KEYS = ("id", "call_id", "type", "index", "description", "reasoning")
_NAME = regex.compile(r"\w[\w.:-]*")
_AFTER_A_NAME = regex.compile(r"[,;\n]|\.[ \t\r]*(?:\n|\Z)")
_NO_CALLS = regex.compile(r"(?i)\s*|[\s(*\"'“‘]*(?:none|null|nothing|no(?: tools?)?(?: calls?)?)[\s.!)*\"'”’]*")


class UnreadableCallsError(ValueError):
    """Its message follows the name of the cell, as in "is not valid JSON"."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    #: An object; or, where a model wrote something else, that.
    arguments: Any
    #: What the tool returned. None where that is not known.
    result: Any = None

    def __str__(self) -> str:
        if not isinstance(self.arguments, dict):
            return f"{self.name}({as_json(self.arguments)})"
        listed = ", ".join(f"{key}={as_json(self.arguments[key])}" for key in sorted(self.arguments, key=str))
        return f"{self.name}({listed})"


def as_json(value: Any) -> str:
    return encodable(json.dumps(value, ensure_ascii=False, default=str))


def as_cell(calls: Iterable[ToolCall]) -> str:
    items = []
    for call in calls:
        result = {} if call.result is None else {"result": call.result}
        items.append({"name": call.name, "arguments": call.arguments, **result})
    return as_json(items)


def call_in(item: Any) -> ToolCall | None:
    """None where it names no tool."""
    if isinstance(item, str):
        return ToolCall(item.strip(), {}) if _NAME.fullmatch(item.strip()) else None
    if not isinstance(item, dict):
        return None
    fields = _fields(item)
    name = _first(fields, _NAME_KEYS)
    if not isinstance(name, str) or not name.strip():
        return None
    name = encodable(name.strip())
    return ToolCall(name, _arguments(_first(fields, _ARGUMENT_KEYS)), _first(fields, _RESULT_KEYS))


def made_calls(cell: str) -> list[ToolCall]:
    """An empty cell has none."""
    return [_required(item) for item in _items(cell)]


def expected_calls(cell: str) -> list[ToolCall]:
    """It is read strictly: arguments that were passed over would never be checked."""
    names = [name.strip() for name in _AFTER_A_NAME.split(cell) if name.strip()]
    are_names = bool(names) and all(map(_NAME.fullmatch, names))
    items = names if are_names else _items(cell)
    if len(items) == 1 and _NO_CALLS.fullmatch(str(items[0])):
        return []
    calls = [_required(item) for item in items]
    for item, call in zip(items, calls, strict=True):
        keys = _fields(item) if isinstance(item, dict) and not call.arguments else ()
        if odd := [key for key in keys if key not in (*_NAME_KEYS, *_ARGUMENT_KEYS, *_RESULT_KEYS, *_OTHER_KEYS)]:
            raise UnreadableCallsError(f'has the key {as_json(odd[0])}, where "arguments" was expected')
        if not isinstance(call.arguments, dict):
            raise UnreadableCallsError("has arguments that are no JSON object")
    return calls


def has_a_call(cell: str) -> bool:
    """Even one that cannot be read."""
    return not _NO_CALLS.fullmatch(cell) and any(map(str.isalpha, cell))


def described(cell: str) -> str:
    """The calls on one line, whatever their spacing and the order of their keys, and without their results."""
    for read in (made_calls, expected_calls):
        with suppress(UnreadableCallsError, RecursionError):
            return ", ".join(map(str, read(cell))) or "none"
    return " ".join(cell.split())


def results_in(cell: str) -> list[str]:
    """As the LLM reads them. A cell that cannot be read has none."""
    try:
        texts = [_as_text(_parsed(call.result)) for call in made_calls(cell) if call.result is not None]
    except (UnreadableCallsError, RecursionError):
        return []
    return [encodable(text) for text in texts if text.strip()]


def with_results(context: str, cell: str) -> str:
    """A context's cell, with the results behind its own passages. One that is JSON stays JSON."""
    results = results_in(cell)
    if not results:
        return context
    if (passages := as_list(context)) is not None:
        return as_json([*passages, *results])
    if isinstance(record := _parsed(context), dict):
        return as_json([record, *results])
    return "\n\n".join([context, *results] if context.strip() else results)


def _items(cell: str) -> list[Any]:
    if _NO_CALLS.fullmatch(cell):
        return []
    value = _parsed(cell)
    if isinstance(value, dict):
        return [value]
    items = value if isinstance(value, list) else as_list(cell)
    if items is None:
        raise UnreadableCallsError("is not a JSON list of calls")
    return items


def _required(item: Any) -> ToolCall:
    if (call := call_in(item)) is None:
        raise UnreadableCallsError("has a call with no name")
    return call


def _fields(item: Mapping[str, Any]) -> dict[str, Any]:
    """OpenAI's chat keeps a call's name and arguments one level down."""
    fields = dict(item)
    for kind in ("function", "custom"):
        if isinstance(fields.get(kind), dict):
            fields.update(fields.pop(kind))
    return fields


def _first(fields: Mapping[str, Any], keys: Iterable[str]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _arguments(given: Any) -> Any:
    """OpenAI sends them as a string of JSON."""
    return {} if given is None or given == "" else _parsed(given)


def _parsed(value: Any) -> Any:
    """The object or list that a string spells. Any other value stays as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def _as_text(value: Any) -> str:
    """A record becomes a line, such as "order: 1042, status: shipped"."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(inner) or 'none'}" for key, inner in value.items())
    if isinstance(value, list):
        has_records = any(isinstance(inner, dict) for inner in value)
        return ("\n\n" if has_records else ", ").join(map(_as_text, value))
    return value if isinstance(value, str) else as_json(value)
