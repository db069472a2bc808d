"""Files and folders, to sections. A document that cannot be read is named and skipped."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from sector_cli.bank import limits
from sector_cli.bank.decoding import choose_encoding
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import file_name
from sector_cli.errors import UsageError
from sector_cli.sources.blocks import DocumentBlock, Unreadable
from sector_cli.sources.formats.html import read_html
from sector_cli.sources.formats.markdown import read_markdown
from sector_cli.sources.formats.plain import read_plain
from sector_cli.sources.sections import Section, sections_of
from sector_cli.text.display import counted

log = logging.getLogger(__name__)

_TEXT_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    ".txt": read_plain,
}
SUFFIXES = (*_TEXT_READERS, ".pdf", ".docx")
#: In a folder, these are named as skipped. Any other file, such as a picture, is passed over in silence.
OTHER_DOCUMENTS = (".doc", ".odt", ".rtf", ".ppt", ".pptx", ".pages", ".epub", ".rst", ".adoc", ".zip", ".gz")
_CONTROL = regex.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f]")
#: A file with a greater share of control characters is no text.
_MOST_CONTROLS = 0.05
_KINDS = "Markdown, HTML, text, PDF or DOCX"


@dataclass(frozen=True)
class Documents:
    #: Each document's sections, by its name.
    files: dict[str, list[Section]]
    #: Why each of the others was skipped.
    skipped: dict[str, str]

    @property
    def sections(self) -> list[Section]:
        return [section for sections in self.files.values() for section in sections]


def read_documents(given: Sequence[Path], progress: Callable[[int, int], None] | None = None) -> Documents:
    paths = _named(given)
    files, skipped = {}, {}
    for done, (name, path) in enumerate(paths.items(), 1):
        try:
            files[name] = sections_of(name, read_blocks(path, name))
        except Unreadable as error:
            skipped[name] = str(error)
            log.warning("Skipped %s: it is %s.", name, error)
        if progress:
            progress(done, len(paths))
    if not any(files.values()):
        raise UsageError(f"No text could be read in {', '.join(map(file_name, given))}. Documents may be {_KINDS}.")
    return Documents(files, skipped)


def _named(given: Sequence[Path]) -> dict[str, Path]:
    """Each file once, by its path below the folder that was named. Two that share that get their whole paths."""
    found: dict[str, tuple[Path, Path]] = {}
    for root in given:
        if not root.exists():
            raise UsageError(f"There is no file or folder at {file_name(root)}.")
        for path in files_in(root, (*SUFFIXES, *OTHER_DOCUMENTS)) if root.is_dir() else [root]:
            real = os.path.realpath(path)
            if real not in found or (found[real][1].is_symlink() and not path.is_symlink()):
                found[real] = path.relative_to(root if root.is_dir() else root.parent), path
    uses = Counter(short for short, _ in found.values())
    return {file_name((short if uses[short] == 1 else path).as_posix()): path for short, path in found.values()}


def files_in(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    def warn(error: OSError) -> None:
        log.warning("Skipped the folder %s: %s.", file_name(error.filename), error.strerror)

    for parent, folders, names in os.walk(folder, onerror=warn):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "node_modules")))
        for name in sorted(names):
            is_hidden = name.startswith((".", "~$"))  # Word keeps the second kind beside an open document.
            if name.lower().endswith(suffixes) and not is_hidden:
                yield Path(parent, name)


def read_blocks(path: Path, name: str) -> list[DocumentBlock]:
    """Whatever keeps it from being read is raised as `Unreadable`."""
    try:
        return _blocks(path, name)
    except OSError as error:
        raise Unreadable(f"not to be opened ({error.strerror})") from error
    except RecursionError as error:
        raise Unreadable("nested too deeply") from error


def _blocks(path: Path, name: str) -> list[DocumentBlock]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES or not path.is_file():
        raise Unreadable(f"no file of {_KINDS}")
    if path.stat().st_size > limits.DOCUMENT_BYTES:
        raise Unreadable(f"over the limit of {limits.DOCUMENT_BYTES / 1e6:.0f} MB. Split it")
    if suffix == ".docx":
        from sector_cli.sources.formats.word import read_word

        return read_word(path)
    if suffix == ".pdf":
        from sector_cli.sources.formats.pdf import read_pdf

        blocks, pictures = read_pdf(path)
        if pictures:
            log.warning(
                "%s has %s of pictures with no text, from page %d.", name, counted(len(pictures), "page"), pictures[0]
            )
        return blocks
    return _TEXT_READERS[suffix](_text(path, name))


def _text(path: Path, name: str) -> str:
    try:
        encoding, remarks = choose_encoding(path, name, Hints(is_bank=False))
    except UsageError as error:
        raise Unreadable("damaged, or mixes encodings. Save it as UTF-8") from error
    text = path.read_text(encoding).removeprefix("\ufeff")
    cleaned, controls = _CONTROL.subn("", text)
    if controls > len(text) * _MOST_CONTROLS:
        raise Unreadable("damaged, or not text")
    if remarks:
        log.warning("%s is not UTF-8, and was read as %s. If its rows look wrong, save it as UTF-8.", name, encoding)
    return cleaned.replace("\xa0", " ")  # Text that is pasted from a page has them even after "#".
