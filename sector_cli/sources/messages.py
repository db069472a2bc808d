"""One message of a chat log, in the spelling of any provider."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from sector_cli.bank.lists import as_list
from sector_cli.bank.names import key
from sector_cli.bank.tool_calls import ToolCall, call_in
from sector_cli.text.surrogates import encodable

SPEAKERS = {
    **dict.fromkeys("user human customer visitor client contact enduser".split(), "user"),
    **dict.fromkeys("assistant bot chatbot ai gpt model agent".split(), "bot"),
    **dict.fromkeys("tool function".split(), "tool"),
    **dict.fromkeys("system developer".split(), "system"),
}
# Headers and keys, the likeliest first.
SPEAKER_KEYS = "role speaker sender author from authorrole sendertype authortype messagerole type".split()
TEXT_KEYS = "content text message utterance body value messagecontent messagetext".split()
PASSAGE_KEYS = ("context", "contexts", "sources", "citations", "documents")
#: The keys of a record that say which passage it is, and not what that says.
_NAMING_KEYS = frozenset(
    "id docid documentid chunkid sourceid source title name filename filepath file path url uri link href metadata "
    "meta type index page score date".split()
)
#: Web addresses; or one word, such as a file's name or an ID.
_ONLY_A_NAME = regex.compile(r"(?:(?:\w+://|www\.)\S++[\s,;]*+)+|(?a:[\w./\\:#-]*\w)|[^\n]{1,100}\.(?:pdf|docx?)")

#: A text, or a record that holds one beside its ID, title or address.
LoggedPassage = str | dict[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    speaker: str
    text: str
    #: As `sources_in` gives them.
    sources: Sequence[LoggedPassage] | None = None
    #: The row of the file that holds it.
    cells: Sequence[str] = ()
    calls: Sequence[ToolCall] = ()


def messages_in(message: Mapping[str, Any], cells: Sequence[str]) -> list[Message]:
    speaker = next((message[name] for name in SPEAKER_KEYS if isinstance(message.get(name), str)), "")
    content = next((message[name] for name in (*TEXT_KEYS, "parts", "refusal") if message.get(name) is not None), "")
    sources = sources_in(message.get(name) for name in PASSAGE_KEYS)
    return messages_of(speaker, content, sources, message.get("tool_calls"), cells)


def messages_of(
    speaker: str, content: object, sources: Sequence[LoggedPassage] | None, calls: object, cells: Sequence[str]
) -> list[Message]:
    """In Anthropic's form, a tool's call and its result are parts of a message's content."""
    results = [part.get("content") for part in objects_in(content) if part.get("type") == "tool_result"]
    uses = [*objects_in(calls), *(part for part in objects_in(content) if part.get("type") == "tool_use")]
    made = list(filter(None, map(call_in, uses)))
    own = Message(SPEAKERS.get(key(speaker), speaker), _text_of(content), sources, cells, made)
    returned = [Message("tool", _text_of(result)) for result in results]
    return returned if returned and not own.text.strip() else [*returned, own]


def _text_of(content: object) -> str:
    if isinstance(content, list):
        texts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "\n".join(text for text in texts if isinstance(text, str))
    text = content if isinstance(content, str) else "" if content is None else json.dumps(content, ensure_ascii=False)
    return encodable(text)


def passages_in(value: object) -> list[LoggedPassage]:
    """One passage, a list of them, or an object that holds the list, as Azure's `context.citations` does."""
    if isinstance(value, str):
        value = _parsed(value)
    if isinstance(value, dict) and (inner := [value[name] for name in PASSAGE_KEYS if name in value]):
        return passages_in(inner[0])
    items = value if isinstance(value, list) else [value]
    passages = [one if isinstance(one, dict) else _text_of(one) for one in items]
    return passages if any(one.strip() if isinstance(one, str) else one for one in passages) else []


def _parsed(text: str) -> object:
    """The list or object that a cell spells. Any other text stays as it is."""
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(text, strict=False)
    return text if (items := as_list(text)) is None else items


def sources_in(values: Iterable[object]) -> list[LoggedPassage] | None:
    """None where there are none, and empty where they are only named. A list stays whole, since places are cited."""
    lists = list(filter(None, map(passages_in, values)))
    return [one for passages in lists if any(map(_has_text, passages)) for one in passages] if lists else None


def _has_text(passage: LoggedPassage) -> bool:
    if isinstance(passage, dict):
        return any(value and key(str(name)) not in _NAMING_KEYS for name, value in passage.items())
    return bool(passage.strip()) and not _ONLY_A_NAME.fullmatch(passage.strip())


def parsed_list(cell: str) -> list[object] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(cell, strict=False), list):
            return value
    return as_list(cell)


def objects_in(value: object) -> list[dict[str, Any]]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []
