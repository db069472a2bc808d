"""Work out a text file's encoding."""

import codecs
from pathlib import Path

import regex

from sector_cli.errors import UsageError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = [f"cp{number}" for number in (*range(1250, 1259), 874, 932, 936, 949, 950)]
# What other alphabets look like when read as Western: runs of accented letters, or symbols inside words.
_NOT_WESTERN = regex.compile(r"[À-ÿ]{4}|[^\x00-\x7f]{6}|[a-zA-Z][³¹¿¾¥£ð][a-z]")
_SAMPLE_BYTES = 4_000_000


def choose_encoding(path: Path, name: str, given: str | None) -> tuple[str, list[str]]:
    """An encoding that decodes the whole file, and a remark where it is a guess."""
    with path.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
    encoding = _named(given) if given else _evident(sample)
    line = _first_bad_line(path, encoding or "utf-8")
    if line is None:
        return encoding or "utf-8", []
    as_utf8 = sample.decode("utf-8", "replace")
    damaged = as_utf8.count("\ufffd")
    is_mostly_utf8 = len(regex.findall(r"[^\x00-\x7f]", as_utf8)) - damaged >= max(damaged, 1)
    guess = None if encoding or is_mostly_utf8 else _code_page(sample)
    if guess is None or _first_bad_line(path, guess) is not None:
        raise UsageError(
            f"Line {line} of {name} is not valid {(encoding or 'utf-8').removesuffix('-sig')}: the file is damaged, or "
            "mixes encodings.\nSave it as CSV UTF-8, or name its encoding with --encoding."
        )
    example = regex.search(r"\w{0,15}[^\x00-\x7f]\w{0,15}", sample.decode(guess, "ignore"))
    reads = f", in which it has '{example[0]}'" if example else ""
    return guess, [f"{name} is not UTF-8 and was read as {guess}{reads}. If that is wrong, give --encoding."]


def _named(given: str) -> str:
    try:
        b"a".decode(given, "ignore")
    except (LookupError, ValueError) as error:
        raise UsageError(f"Unknown encoding '{given}'. Examples: utf-8, utf-16, cp1252.") from error
    return "utf-8-sig" if codecs.lookup(given).name == "utf-8" else given


def _evident(sample: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    if regex.match(rb"(?:[^\x00]\x00){4}", sample):
        return "utf-16-le"
    return "utf-16-be" if regex.match(rb"(?:\x00[^\x00]){4}", sample) else None


def _first_bad_line(path: Path, encoding: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with path.open("rb") as stream:
        try:
            while block := stream.read(1 << 20):
                line += decoder.decode(block).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
    return None


def _code_page(sample: bytes) -> str | None:
    western = sample.decode("cp1252", "replace")
    # Detectors are unreliable on a few accents in much plain text, and that is nearly always Windows-1252.
    if "\ufffd" not in western and not _NOT_WESTERN.search(western):
        return "cp1252"
    from charset_normalizer import from_bytes

    lines = b"\n".join(line for line in sample.splitlines()[:5000] if not line.isascii())
    best = from_bytes(lines, cp_isolation=_CODE_PAGES, threshold=0.5).best()
    return best.encoding if best else None
