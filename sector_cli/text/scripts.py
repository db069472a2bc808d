"""Which writing systems a text uses."""

from collections import Counter
from functools import cache

import regex

_NAMES = (
    "Latin Devanagari Han Hiragana Katakana Hangul Cyrillic Arabic Greek Hebrew Thai Bengali Tamil Telugu Gujarati "
    "Gurmukhi Kannada Malayalam Oriya Sinhala Myanmar Khmer Lao Tibetan Georgian Armenian Ethiopic"
).split()
_SCRIPT = regex.compile(
    "|".join(rf"(?P<{name}>\p{{{name}}})" for name in _NAMES) + r"|(?P<Other>[\p{L}--\p{Common}])", regex.V1
)


@cache
def script_of(character: str) -> str | None:
    """The script of a letter; None for digits, punctuation and symbols, which scripts share."""
    match = _SCRIPT.match(character)
    return match.lastgroup if match else None


def scripts(text: str) -> Counter[str]:
    """The number of letters in each script."""
    return Counter(filter(None, map(script_of, text)))


def main_script(text: str) -> str | None:
    counts = scripts(text)
    return counts.most_common(1)[0][0] if counts else None
