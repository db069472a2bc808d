"""The phone numbers, addresses and the like that a bot may give out."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import regex

from sector_cli.bank import limits
from sector_cli.bank.decoding import choose_encoding
from sector_cli.bank.hints import Hints
from sector_cli.errors import UsageError
from sector_cli.sources.blocks import Unreadable
from sector_cli.sources.documents import OTHER_DOCUMENTS, SUFFIXES, files_in, read_blocks
from sector_cli.text.compact import compact
from sector_cli.text.personal import Item, find

log = logging.getLogger(__name__)

_DOMAIN = regex.compile(r"@[\w-]+(?:\.[\w-]+)+")
_IN_A_FOLDER = (*SUFFIXES, *OTHER_DOCUMENTS, ".xml", ".csv", ".tsv", ".json", ".jsonl")
_SHORTEST_VALUE = 8
_NO_TEXT = "no file of text, HTML, Markdown, CSV, JSON, PDF or DOCX. Save it as text, in UTF-8"


class AllowList:
    def __init__(self, entries: Sequence[str], sources: Sequence[Path], regions: tuple[str, ...]) -> None:
        self._domains = {entry[1:].casefold() for entry in entries if _DOMAIN.fullmatch(entry)}
        self._typed = {compact(entry) for entry in entries if "@" not in entry}
        self._values = {item.value for entry in entries for item in find(entry, regions)}
        for source in sources:
            values = {item.value for text in _texts_at(source) for item in find(text, regions)}
            if not values:
                raise UsageError(f"allow_from names {source}, which has no phone number, address or the like to allow.")
            self._values |= values

    def __contains__(self, item: Item) -> bool:
        if item.value in self._values:
            return True
        if item.kind == "e-mail address":
            domain = "." + item.value.rpartition("@")[2]
            return any(domain.endswith(f".{allowed}") for allowed in self._domains)
        return any(entry.endswith(item.value) for entry in self._typed)  # A phone number has prefixes.

    @property
    def digest(self) -> str:
        """It is known by its content, wherever its files lie."""
        parts = (" ".join(sorted(some)) for some in (self._domains, self._typed, self._values))
        return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def check_entry(entry: str) -> str:
    """One that could allow nothing is a mistake."""
    entry = entry.strip()
    if _DOMAIN.fullmatch(f"@{entry}") and entry.rpartition(".")[2].isalpha() and not find(entry):
        raise ValueError(f"to allow every address at that domain, write '@{entry}'")
    is_address = _DOMAIN.fullmatch(entry) or find(entry)
    if not (is_address if "@" in entry else len(compact(entry)) >= _SHORTEST_VALUE):
        raise ValueError("each entry should be a whole number, address or key, or a domain as in '@shop.example'")
    return entry


def _texts_at(source: Path) -> Iterator[str]:
    for file in files_in(source, _IN_A_FOLDER) if source.is_dir() else [source]:
        try:
            yield _read(file)
        except Unreadable as error:
            if file == source:
                raise UsageError(f"Cannot read {file}, which allow_from names: it is {error}.") from error
            log.warning("allow_from skipped %s: it is %s.", file, error)


def _read(file: Path) -> str:
    """A page is read as it is written, since its contact details are often in a footer or a link."""
    if file.suffix.lower() in (".pdf", ".docx") and file.exists():
        return "\n\n".join(block.text for block in read_blocks(file, str(file)))
    try:
        if file.stat().st_size > limits.DOCUMENT_BYTES:
            raise Unreadable(f"over the limit of {limits.DOCUMENT_BYTES / 1e6:.0f} MB")
        encoding, _ = choose_encoding(file, str(file), Hints(is_bank=False))
        text = file.read_text(encoding)
    except OSError as error:
        raise UsageError(f"Cannot read {file}, which allow_from names: {error.strerror}.") from error
    except UsageError as error:
        raise Unreadable(_NO_TEXT) from error
    if "\0" in text or text.startswith("%PDF"):
        raise Unreadable(_NO_TEXT)
    return text
