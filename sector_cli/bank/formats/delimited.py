"""Read CSV and its relatives, refusing any row whose cells may have shifted."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import regex

from sector_cli.bank import limits
from sector_cli.bank.formats import markdown
from sector_cli.bank.formats.guard import unguard
from sector_cli.bank.formats.quoting import may_hold_rows
from sector_cli.bank.header import ROWS_SEARCHED, drop_repeated_headers, find_header, is_blank, tidy, title_remarks
from sector_cli.bank.hints import Hints
from sector_cli.bank.names import count_known, is_known, meaning_of
from sector_cli.bank.progress import Watcher, watched_lines
from sector_cli.bank.table import Table, name_rows
from sector_cli.errors import UsageError
from sector_cli.text.display import counted, shorten

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "\\t": "\t"}
_FENCE = "```"
_DECLARATION = regex.compile(r'"?sep=(.)"?[,;]*\r?\n?', regex.IGNORECASE)


@dataclass(frozen=True)
class _Source:
    path: Path
    name: str
    encoding: str
    delimiter: str = ","
    spaced: bool = False
    quoted: bool = True
    is_markdown: bool = False
    watcher: Watcher | None = None

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, newline="")

    def lines(self, stream: TextIO) -> Iterator[str]:
        lines = iter(lambda: stream.readline(limits.CELL_CHARACTERS), "")
        for number, line in enumerate(watched_lines(lines, stream, self.watcher), 1):
            if len(line) == limits.CELL_CHARACTERS:
                raise UsageError(f"Line {number} of {self.name} is over the limit of {len(line):,} characters.")
            is_noise = line == "\x1a" or (
                number == 1 and _DECLARATION.fullmatch(line)
            )  # \x1a is DOS's end-of-file mark.
            yield "\n" if is_noise else line

    def records(self, strict: bool = True) -> "Iterator[tuple[int, list[str]]]":
        """Each row that is not blank, with the line on which it starts."""
        csv.field_size_limit(limits.CELL_CHARACTERS)
        with self.open() as stream:
            if self.is_markdown:
                yield from markdown.records(self.lines(stream))
                return
            reader = csv.reader(
                self.lines(stream),
                delimiter=self.delimiter,
                skipinitialspace=self.spaced,
                quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
                strict=strict,
            )
            line = 1
            try:
                for cells in reader:
                    if not is_blank(cells):
                        yield line, cells
                    line = reader.line_num + 1
            except csv.Error as error:
                raise self._explain(str(error), line) from error

    def _explain(self, error: str, line: int) -> "_QuotingError":
        if "end of data" in error:
            return _QuotingError(
                f"{self.name} ends inside a quoted cell, in the row that starts on line {line}.\n"
                "The file is cut short, or a closing quote is missing."
            )
        if "field limit" in error:
            return _QuotingError(
                f"A cell on line {line} of {self.name} is over the limit of {limits.CELL_CHARACTERS:,} characters."
            )
        return _StrayQuoteError(
            f"The row on line {line} of {self.name} has a stray quote.\n"
            'Put the whole cell in quotes, and double each quote inside it: "He said ""yes"" twice".'
        )


class _QuotingError(UsageError):
    pass


class _StrayQuoteError(_QuotingError):
    pass


def read_delimited(path: Path, name: str, encoding: str, hints: Hints, watcher: Watcher | None) -> Table:
    delimiter, named = hints.delimiter, hints.named
    source = _Source(path, name, encoding)
    with source.open() as stream:
        declared = _DECLARATION.fullmatch(stream.readline(100))
    if delimiter is not None:
        delimiter = _DELIMITERS.get(delimiter.lower(), delimiter)
    elif declared:
        delimiter = declared[1]
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UsageError(f"The delimiter must be one character, or comma, semicolon, tab or pipe; not '{delimiter}'.")
    candidates = [replace(source, delimiter=one) for one in ([delimiter] if delimiter else ",;\t|")]
    source = max(candidates, key=lambda candidate: _fit(candidate, named))
    top = _top(source)
    if not top:
        raise UsageError(f"{name} is empty.")
    start = find_header(top, named)
    header = top[start]
    source = replace(source, watcher=watcher)
    if source.delimiter == "|" and start + 1 < len(top) and markdown.is_separator("|".join(top[start + 1])):
        return _read(replace(source, is_markdown=True), hints)
    source = replace(source, spaced=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]))
    try:
        table = _read(source, hints)
    except _StrayQuoteError as error:
        # Tab-separated files are often written with no quoting at all, and an answer may open with a quotation.
        if source.delimiter != "\t":
            raise
        try:
            table = _read(replace(source, quoted=False), hints)
        except UsageError:
            raise error from None
        table.remarks.append(f"The quotes in {name} do not pair up, so all were kept as text.")
    table.saved_by_excel = bool(declared) or source.delimiter == ";"
    return table


def _top(source: _Source) -> list[list[str]]:
    top: list[list[str]] = []
    with suppress(_QuotingError), closing(source.records(strict=False)) as records:  # type: ignore[type-var]
        top.extend(cells for _, cells in islice(records, ROWS_SEARCHED))
    return top


def _fit(source: _Source, named: Sequence[str]) -> tuple[int, bool, int]:
    """How well a delimiter fits: by the headers that it reveals, then by the rows that are as wide as the header."""
    if not (top := _top(source)):
        return 0, False, 0
    start = find_header(top, named)
    width = len(top[start])
    return count_known(top[start], named), width > 1, Counter(map(len, top[start:]))[width]


def _read(source: _Source, hints: Hints) -> Table:
    records = source.records()
    top = list(islice(records, ROWS_SEARCHED))
    start = find_header([cells for _, cells in top], hints.named)
    headers = [unguard(cell) for cell in top[start][1]]
    titles = [cells for _, cells in top[:start] if not cells[0].startswith(_FENCE)]
    table = Table(headers, [], source.name, title_remarks(titles))
    width = len(headers)
    if width > 10 * limits.COLUMNS:
        raise UsageError(f"{source.name} has {width:,} columns; the limit is {limits.COLUMNS:,}.")
    last_named = max(index for index, header in enumerate(headers) if header.strip())
    texts = [i for i, header in enumerate(headers) if _holds_a_text(header, hints.named)]
    needed = max(min(width, 2), *(index + 1 for index in texts), 0)
    uneven, overflowing, swallowing = [], [], []
    body: Iterable[tuple[int, list[str]]] = chain(top[start + 1 :], records)
    if top[0][1][0].startswith(_FENCE):  # It was copied from a chat, with its code fence.
        body = (record for record in body if record[1] != [_FENCE])
    for number, (line, cells) in enumerate(body, 1):
        overflows = not is_blank(cells[last_named + 1 :])
        if len(cells) < needed or (len(cells) > width and overflows):
            raise UsageError(_explain_width(source, number, line, cells, width, hints))
        if may_hold_rows(cells, source.delimiter, source.spaced):
            swallowing.append(number)
        if len(cells) != width:
            uneven.append(number)
            cells = (cells + [""] * width)[:width]
        if overflows:
            overflowing.append(number)
        table.rows.append(tuple(map(unguard, cells)))
    if uneven and len(uneven) < len(table.rows):
        table.remarks.append(
            f"The number of fields differs from the header's in {name_rows(uneven)}: check for shifted cells."
        )
    if overflowing:
        table.remarks.append(
            f"There is text beyond the last header in {name_rows(overflowing)}: check for shifted cells."
        )
    if swallowing:
        table.remarks.append(
            f"A quoted cell in {name_rows(swallowing)} of {source.name} has a line that looks like a row of its own: "
            "check for a quote that was left open."
        )
    return tidy(drop_repeated_headers(table))


def _holds_a_text(header: str, named: Sequence[str]) -> bool:
    """Whether it heads the question, an answer or a column that the user named, which no row may stop short of."""
    meaning = meaning_of(header)
    return meaning.role in ("question", "expected", "response", "answer") if meaning else is_known(header, named)


def _explain_width(source: _Source, number: int, line: int, cells: Sequence[str], width: int, hints: Hints) -> str:
    fix = (
        f"Put quotes around any cell that contains {source.delimiter!r}{hints.or_flag('--delimiter')}."
        if len(cells) > width
        else f"Put quotes around any cell with a line break, and keep the {source.delimiter!r} of an empty cell."
    )
    return (
        f"Row {number} (line {line}) of {source.name} has {counted(len(cells), 'field')} "
        f"where the header has {width}: {shorten(source.delimiter.join(cells), 60)}\n{fix}"
    )
