"""A cell that spells a list."""

import ast
import json
import warnings

import regex

from sector_cli.text.surrogates import encodable

_LONGEST_LIST = 1_000_000
_STRING = r"""'(?:[^'\\]|\\.)*+'?+|"(?:[^"\\]|\\.)*+"?+"""
# NumPy, and so Hugging Face's to_csv, leaves out the commas, and wraps an inner list: array(['a'], dtype=object)
_ARRAY = regex.compile(rf"(?:{_STRING})(*SKIP)(*FAIL)|array\(|(?<=\])(?:,\s*dtype=[^()]{{1,20}})?\)")
_END_OF_AN_ITEM = regex.compile(rf"""(?:{_STRING}|[\d\]])(*SKIP)(?=\s+['"\[\d-])""")


def as_list(cell: str) -> list[object] | None:
    """The list that a cell spells in JSON, in Python as pandas exports it, or as NumPy prints it."""
    text = cell.strip()
    if not (text.startswith("[") and text.endswith("]")) or len(text) > _LONGEST_LIST:
        return None
    for parse in (json.loads, _python):
        try:
            with warnings.catch_warnings(action="ignore"):
                value = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list) else None
    return None


def is_as_numpy_prints(cell: str) -> bool:
    return as_list(cell) is not None and _with_commas(cell) != cell


def _python(text: str) -> object:
    return ast.literal_eval(_with_commas(text))


def _with_commas(text: str) -> str:
    return _END_OF_AN_ITEM.sub(r"\g<0>,", _ARRAY.sub("", text))


def joined(cell: str, separator: str) -> str:
    """A list of texts as one text. Any other cell stays as it is."""
    pieces = as_list(cell)
    if pieces is None or not all(isinstance(piece, str) for piece in pieces):
        return cell
    return encodable(separator.join(map(str, pieces)))
