"""Read JSON and JSON Lines. Every value becomes text, and a number keeps its own spelling."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex

from sector_cli.bank import limits
from sector_cli.bank.formats import promptfoo
from sector_cli.bank.header import is_blank, tidy
from sector_cli.bank.names import count_known
from sector_cli.bank.progress import Watcher, watched, watched_lines
from sector_cli.bank.table import Table, name_rows
from sector_cli.errors import UsageError
from sector_cli.text.display import shorten

_HALF_CHARACTER = regex.compile(r"[\ud800-\udfff]")


class _Number(str):
    pass


def each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError(f"the key '{Counter(key for key, _ in pairs).most_common(1)[0][0]}' is given twice")
    return found


_DECODER = json.JSONDecoder(
    parse_int=_Number,
    parse_float=_Number,
    parse_constant=lambda name: None if name == "NaN" else _Number(name),  # Python writes a missing value as NaN.
    object_pairs_hook=each_key_once,
    strict=False,
)


def _too_deep(name: str) -> UsageError:
    return UsageError(f"{name} nests its JSON more than {limits.JSON_DEPTH} levels deep, which is the limit.")


def _parse(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        start = max(error.pos - 20, error.pos - error.colno + 1)
        near = shorten(text[start : start + 60].partition("\n")[0], 60)
        raise UsageError(
            f"Line {line} of {name} is not valid JSON: {error.msg} (column {error.colno}), near '{near}'."
        ) from error
    except ValueError as error:
        raise UsageError(f"In the JSON that starts on line {first_line} of {name}, {error}. Remove one.") from error
    except RecursionError as error:
        raise _too_deep(name) from error


def read_json(path: Path, name: str, encoding: str, named: Sequence[str], watcher: Watcher | None) -> Table:
    """Tells JSON Lines from JSON by content, since either is often saved under the other's extension."""
    with path.open(encoding=encoding) as stream:
        filled = filter(_holds_data, map(str.strip, stream))
        first, second = next(filled, ""), next(filled, "")
        if not first:
            raise UsageError(f"{name} is empty.")
        stream.seek(0)
        if first.startswith("{") and first.endswith("}") and second:
            return _table(_lines(watched_lines(stream, stream, watcher), name), name)
        if path.stat().st_size > limits.JSON_BYTES:
            raise UsageError(
                f"{name} is over the limit of {limits.JSON_BYTES / 1e6:.0f} MB for JSON. Use JSON Lines or CSV."
            )
        if second:
            document = _parse(stream.read(), name)
        else:
            document = _parse(first, name, next(number for number, line in enumerate(stream, 1) if _holds_data(line)))
        return _table(watched(_find_rows(document, name, named), watcher), name)


def _holds_data(line: str) -> bool:
    """No JSON starts like a comment, or like the code fence that a copy from a chat brings along."""
    return bool(line.strip()) and not line.lstrip().startswith(("//", "```"))


def _lines(lines: Iterable[str], name: str) -> Iterator[Any]:
    for number, line in enumerate(lines, 1):
        if len(line) >= limits.CELL_CHARACTERS:
            raise UsageError(f"Line {number} of {name} is over the limit of {limits.CELL_CHARACTERS:,} characters.")
        if _holds_data(line):
            yield _parse(line.rstrip(), name, number)


def _find_rows(document: Any, name: str, named: Sequence[str]) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if count_known(document, named) >= 2:
        values = list(document.values())
        if all(isinstance(value, list) for value in values):  # Columns, as Hugging Face and ragas keep them.
            if len({len(value) for value in values}) > 1:
                lengths = ", ".join(f"'{key}' has {len(value)}" for key, value in document.items())
                raise UsageError(f"The columns of {name} differ in length: {lengths}.")
            return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
        if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):  # pandas' default.
            return [{column: cells[index] for column, cells in document.items()} for index in values[0]]
        return [document]
    lists = dict(_lists_of_objects(document, "", name))
    if "results.results" in lists:  # promptfoo repeats its tests under "config".
        return lists["results.results"]
    banks = {
        path: rows for path, rows in lists.items() if count_known(dict(_flatten(rows[0], name)), named) >= 2
    } or lists
    if len(banks) > 1 and "messages" in banks:  # One conversation, with its sources or its tools.
        return [document]
    if len(banks) > 1:
        raise UsageError(
            f"{name} has more than one list that could be the bank: {', '.join(banks)}. Save one on its own."
        )
    return next(iter(banks.values()), [document])


def _lists_of_objects(value: dict[str, Any], path: str, name: str) -> Iterator[tuple[str, list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield path + key, inner
        elif isinstance(inner, dict) and path.count(".") < 3:
            yield from _lists_of_objects(inner, f"{path}{key}.", name)


def _flatten(record: dict[str, Any], name: str, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and value and depth < 3:
            yield from _flatten(value, name, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, _as_text(value, name, depth)


def _as_text(value: Any, name: str, depth: int = 1) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, str) else _dump(value, name, depth)


def _dump(value: Any, name: str, depth: int) -> str:
    if depth > limits.JSON_DEPTH:
        raise _too_deep(name)
    if isinstance(value, list):
        return f"[{', '.join(_dump(inner, name, depth + 1) for inner in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_dump(k, name, depth)}: {_dump(v, name, depth + 1)}" for k, v in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _rows(records: Iterable[Any], name: str) -> Iterable[dict[str, Any]]:
    objects = _objects(records, name)
    start = list(islice(objects, 1))
    if start and promptfoo.is_result(start[0]):
        return promptfoo.as_rows(chain(start, objects), partial(_as_text, name=name))
    return chain(start, objects)


def _objects(records: Iterable[Any], name: str) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise UsageError(
                f'Row {number} of {name} is not an object such as {{"Question": "...", "Expected Answer": "..."}}.'
            )
        yield record


def _table(records: Iterable[Any], name: str) -> Table:
    columns: dict[str, None] = {}
    rows: list[Sequence[str]] = []
    mended = []
    for number, record in enumerate(_rows(records, name), 1):
        pairs = list(_flatten(record, name))
        if any(_HALF_CHARACTER.search(key + text) for key, text in pairs):
            mended.append(number)
            pairs = [(_HALF_CHARACTER.sub("\ufffd", key), _HALF_CHARACTER.sub("\ufffd", text)) for key, text in pairs]
        cells = dict(pairs)
        if len(cells) < len(pairs):
            raise UsageError(f"Row {number} of {name} has a dotted key and a nested key of the same name. Rename one.")
        columns.update(dict.fromkeys(cells))
        if len(columns) > limits.COLUMNS:
            raise UsageError(f"{name} has more than {limits.COLUMNS:,} different keys, which is the limit.")
        if not is_blank(row := tuple(cells.get(column, "") for column in columns)):
            rows.append(row)
    if not rows:
        raise UsageError(f"{name} has no rows.")
    rows = [(*row, *[""] * (len(columns) - len(row))) for row in rows]
    remarks = (
        [f"Half of a character (a lone surrogate) was replaced by \ufffd in {name_rows(mended)}."] if mended else []
    )
    return tidy(Table(list(columns), rows, name, remarks))
