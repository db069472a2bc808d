"""The passages of a context as a bot cites them, each with its number and its names."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from sector_cli.text.surrogates import encodable

_KIND = r"(?i:passage|document|doc|source|chunk|context|excerpt)"
#: "2", "^2", "doc2" and "Passage 2".
NUMBER = regex.compile(rf"\^?(?:{_KIND}s?[ _:#-]*)?(\d{{1,3}})\^?")
_START = r"(?m)^[ \t]*(?:#{1,6} |\*\*)?"
_END = r"\**[ \t]*[:.–—-]?\**[ \t]*"
#: The ways in which a passage may open. A context is cut by the first of them that it uses.
_NUMBERED = [
    regex.compile(rf"{_START}\[(?P<label>{NUMBER.pattern})\]{_END}"),
    regex.compile(rf"{_START}(?P<label>{_KIND}[ _#]*(?:\d{{1,3}}|(?<= )\p{{Lu}}))(?=\**[ \t]*(?:[:(–—-]|\r?$)){_END}"),
    regex.compile(rf"<{_KIND}\s(?P<attributes>[^<>]{{1,500}})>"),
]
_NAMED = [
    regex.compile(rf"{_START}\[(?P<label>[^\[\]\n]{{2,200}})\](?!\(){_END}"),
    regex.compile(rf"{_START}(?P<label>\p{{Lu}}{{1,8}}[-_]?\d[\w-]{{0,20}})(?=\**[ \t]*(?:[:–—]|\r?$)){_END}"),
]
_FIELD = regex.compile(r"(?im)^[ \t]*(?P<field>source|url|link|title|file|(?:doc(?:ument)? )?id):[ \t]*(?P<name>\S.*)")
_OWN_LINE = regex.compile(r"(?m)\A#{1,6} (?P<name>.+)|^[ \t]*(?P<name>https?://\S+)[ \t]*\r?$|<source>(?P<name>[^<]+)<")
_NUMBER_IN_A_LINE = regex.compile(r"(?<!\S)\[(\d{1,3})\] ")
_NUMBERED_LINE = regex.compile(r"(?m)^(\d{1,3})[.)] ")
_ATTRIBUTE = regex.compile(r"""(\w+)=["']([^"']+)["']""")
_CLOSING_TAG = regex.compile(rf"</{_KIND}s?>\s*\Z")

#: The keys of a record, in lower case and without their underscores.
_TEXT_KEYS = "text content pagecontent chunk passage snippet body excerpt document".split()
_NAME_KEYS = "id docid documentid chunkid sourceid source title name filename filepath file path url uri link".split()


@dataclass(frozen=True)
class Chunk:
    #: The one that the context gives it, or else its place from 1. None where the context is one undivided text.
    number: int | None
    #: Its IDs, titles and addresses.
    names: tuple[str, ...]
    text: str


def chunks_of(context: str, items: Sequence[object] = (), ids: Sequence[object] = ()) -> list[Chunk]:
    """`items` are those of a context that is a list. `ids` name the passages, if there is one for each."""
    pieces = items or _cut(context.strip())
    if not pieces:
        return [replace(_from_text(context.strip(), 1), number=None)]
    chunks = [_from_item(piece, place) for place, piece in enumerate(pieces, 1)]
    if len(ids) != len(chunks):
        return chunks
    return [
        replace(chunk, names=(*chunk.names, str(name))) if _is_a_name(name) and name != piece else chunk
        for chunk, piece, name in zip(chunks, pieces, ids, strict=True)
    ]


def _cut(context: str) -> list[str]:
    """Empty for several lines with no sign of where a passage starts."""
    for starts in _ways_to_cut(context):
        if starts:
            return [context[start:end].strip() for start, end in pairwise([*starts, len(context)])]
    return [] if "\n" in context else [context]


def _ways_to_cut(context: str) -> Iterator[list[int]]:
    in_a_line = _counting_up(_NUMBER_IN_A_LINE, context)
    for opening in _NUMBERED:
        starts = [match.start() for match in opening.finditer(context)]
        yield in_a_line if starts == [0] and in_a_line else starts
    for opening in _NAMED:
        starts = [match.start() for match in opening.finditer(context)]
        yield starts if len(starts) > 1 or starts == [0] else []
    fields = list(_FIELD.finditer(context))
    if fields and fields[0].start() == 0:
        yield [one.start() for one in fields if one["field"] == fields[0]["field"]]
    if fields and fields[-1].end() == len(context):
        yield [0, *(one.end() for one in fields[:-1] if one["field"] == fields[-1]["field"])]
    if heading := regex.match(r"#{1,6} ", context):
        yield [match.start() for match in regex.finditer(f"(?m)^{heading[0]}", context)]
    yield _counting_up(_NUMBERED_LINE, context)


def _counting_up(pattern: regex.Pattern[str], context: str) -> list[int]:
    """The places of 1, 2, 3 and so on, where the context opens with the 1."""
    starts: list[int] = []
    for match in pattern.finditer(context):
        if int(match[1]) == len(starts) + 1:
            starts.append(match.start())
    return starts if starts[:1] == [0] else []


def _from_item(item: object, place: int) -> Chunk:
    if isinstance(item, Mapping):
        return _from_record(item, place)
    return _from_text(item if isinstance(item, str) else _as_json(item), place)


def _from_text(text: str, place: int) -> Chunk:
    text, labels = encodable(text).strip(), []
    if opening := next(filter(None, (one.match(text) for one in (*_NUMBERED, *_NAMED))), None):
        found = opening.groupdict()
        labels = [found["label"]] if "label" in found else [v for _, v in _ATTRIBUTE.findall(found["attributes"])]
        text = _CLOSING_TAG.sub("", text[opening.end() :]).strip()
    numbers = [int(match[1]) for match in map(NUMBER.fullmatch, labels) if match]
    names = [label for label in labels if not NUMBER.fullmatch(label)]
    names += [match["name"].strip() for pattern in (_FIELD, _OWN_LINE) for match in pattern.finditer(text)]
    return Chunk(numbers[0] if numbers else place, tuple(names), text)


def _from_record(record: Mapping[object, object], place: int) -> Chunk:
    inner = [value for key, value in record.items() if key in ("metadata", "meta") and isinstance(value, Mapping)]
    fields = {str(key).lower().replace("_", ""): value for one in (*inner, record) for key, value in one.items()}
    text = next((value for key in _TEXT_KEYS if isinstance(value := fields.get(key), str)), None)
    chunk = _from_text(_as_json(record) if text is None else text, place)
    names = [encodable(str(fields[key])) for key in _NAME_KEYS if _is_a_name(fields.get(key))]
    title = f"{encodable(str(fields['title']))}\n\n" if text and _is_a_name(fields.get("title")) else ""
    return Chunk(chunk.number, (*names, *chunk.names), title + chunk.text)


def _is_a_name(value: object) -> bool:
    return isinstance(value, str | int) and bool(str(value).strip())


def _as_json(item: object) -> str:
    try:
        return "" if item is None else json.dumps(item, ensure_ascii=False, default=str)
    except TypeError:  # A list that Python printed may have keys that JSON does not allow.
        return str(item)
