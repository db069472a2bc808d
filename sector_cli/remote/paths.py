"""Find a value, or a text, in a parsed reply."""

import json
from collections.abc import Callable, Sequence
from itertools import filterfalse, pairwise
from typing import Any

import regex

from sector_cli.text.surrogates import encodable

_STEP = regex.compile(r"[^.\[\]]+")
_REASONING = ("thinking", "redacted_thinking", "reasoning", "reasoning_text")
#: The ends of types such as "server_tool_use" and "function_call_output".
_OF_A_TOOL = ("tool_use", "tool_result", "_call", "_call_output")


def at(reply: Any, path: str) -> Any:
    """The value at a path such as "choices.0.message.content" or "sources[*].text"; None where there is none."""
    return _follow(reply, _steps(path), lambda item: False)


def answer_at(reply: Any, path: str) -> Any:
    """As `at`, but in a list the model's reasoning and its use of tools are passed over, for the next item."""
    return _follow(reply, _steps(path), _is_no_answer)


def _steps(path: str) -> list[str]:
    return _STEP.findall(path.removeprefix("$"))


def _follow(value: Any, steps: Sequence[str], is_skipped: Callable[[Any], bool]) -> Any:
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if isinstance(value, dict):
        return _follow(value.get(step), rest, is_skipped)
    if not isinstance(value, list):
        return None
    if step == "*":
        items = filterfalse(is_skipped, value)
        found = [inner for item in items if (inner := _follow(item, rest, is_skipped)) is not None]
        return found if found or not value else None
    try:
        place = range(len(value))[int(step)]
    except (IndexError, ValueError):
        return None
    return _follow(next(filterfalse(is_skipped, value[place:]), None), rest, is_skipped)


def _is_no_answer(item: Any) -> bool:
    """Gemini marks reasoning with "thought", and the others with a type."""
    if not isinstance(item, dict):
        return False
    kind = str(item.get("type"))
    return kind in _REASONING or kind.endswith(_OF_A_TOOL) or item.get("thought") is True


def text_of(value: Any) -> str | None:
    """Of a string or a number, of several messages, or of a message's typed parts. None where it holds no text."""
    if value is None or isinstance(value, dict):
        return None
    if isinstance(value, str):
        return encodable(value)
    if not isinstance(value, list):
        return json.dumps(value)
    texts = [text for item in value if (text := _text_of_item(item))]
    if value and not texts:
        return None
    # Parts are pieces of one text, and may break it anywhere.
    are_parts = all(isinstance(item, dict) and "type" in item for item in value)
    return _joined_parts(texts) if are_parts else "\n\n".join(texts)


def _text_of_item(item: Any) -> str | None:
    if not isinstance(item, dict):
        return text_of(item)
    if _is_no_answer(item):
        return None
    return text_of(item.get("text", item.get("refusal")))


def _joined_parts(texts: list[str]) -> str:
    """A part that ends a sentence is kept apart from one that starts the next."""
    pieces = texts[:1]
    for before, after in pairwise(texts):
        pieces.append(f"\n{after}" if before.endswith((".", "!", "?")) and after[0].isupper() else after)
    return "".join(pieces)
