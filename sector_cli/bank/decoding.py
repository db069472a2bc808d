"""A text file's encoding: the one that the user named, or chardet's guess."""

import codecs
from itertools import islice
from pathlib import Path

import chardet
import regex

from sector_cli.bank.hints import Hints
from sector_cli.errors import UsageError

# What Excel and Notepad save. Each further candidate is one more way to misread a short Western file.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (*(f"cp{number}" for number in range(1250, 1258)), "cp874", "cp932", "cp949", "gb18030", "big5hkscs")
_DOUBTFUL_WORD = regex.compile(r"[A-Za-z]{0,12}[^\x00-\x7f][^\x00-@\[-`{-\x7f]{0,12}")
_WORDS_SEARCHED, _WORDS_SHOWN = 5_000, 5


def choose_encoding(path: Path, name: str, hints: Hints) -> tuple[str, list[str]]:
    """An encoding that decodes the whole file, and a remark where it is a guess."""
    content = path.read_bytes()
    encoding = _named(hints.encoding) if hints.encoding else _detected(content)
    advice = f"Save it as CSV UTF-8{hints.or_flag('--encoding')}."
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        before = content[: getattr(error, "start", 0)].decode(encoding, "ignore")
        line = before.count("\n") + 1
        raise UsageError(
            f"Line {line} of {name} is not valid {encoding.removesuffix('-sig')}: the file is damaged, or "
            f"mixes encodings.\n{advice}"
        ) from error
    if hints.encoding or encoding in _UNICODE or text.isascii():
        return encoding, []
    words = ", ".join(f"'{word}'" for word in _doubtful_words(text))
    return encoding, [
        f"{name} is not valid UTF-8, and was read as {encoding}, in which it has {words}. "
        f"If those look wrong, it has another encoding or mixes two. {advice}"
    ]


def _detected(content: bytes) -> str:
    # By default chardet stops at 200 kB, and the first accent may come later.
    guess = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False
    )
    return guess["encoding"] or "utf-8"  # It names none for a file with many control characters.


def _named(given: str) -> str:
    try:
        b"a".decode(given, "ignore")
    except (LookupError, ValueError) as error:
        raise UsageError(f"Unknown encoding '{given}'. Examples: utf-8, utf-16, cp1252.") from error
    return "utf-8-sig" if codecs.lookup(given).name == "utf-8" else given


def _doubtful_words(text: str) -> list[str]:
    """The few words that show the most different letters. One alone may look right in the wrong code page."""
    words = dict.fromkeys(match[0] for match in islice(_DOUBTFUL_WORD.finditer(text), _WORDS_SEARCHED))
    unseen = {letter for word in words for letter in word if not letter.isascii()}
    shown: list[str] = []
    while unseen and len(shown) < _WORDS_SHOWN:
        shown.append(max(words, key=lambda word: len(unseen.intersection(word))))
        unseen.difference_update(shown[-1])
    return shown
