"""The citation marks of a response, and the response without them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex

from sector_cli.judge.parse.chunks import NUMBER
from sector_cli.judge.parse.lookup import ADDRESS, Citation, Lookup
from sector_cli.text.display import quoted
from sector_cli.text.markup import without_reasoning
from sector_cli.text.traced import Traced

_NOT_SAID = regex.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]{1,300}`|<!--.{0,2000}?-->|~~[^\n]{1,500}?~~")
#: Stands for each character that is code, or part of a mark that was found already.
_TAKEN = "\ufffc"
_LINK = r"\[(?P<title>[^\[\]\n]{1,200})\]\((?P<address>(?:[^\s()]|\([^\s()]{0,100}\)){1,1000})\)"
_NUMBERS = rf"{NUMBER.pattern}(?: ?(?:[,;–-]|and) ?{NUMBER.pattern}){{0,20}}"

_LIST_OF_SOURCES = regex.compile(
    r"(?im)(?:^[ \t>#*_]{0,8}|(?<=[.!?।] )[*_]{0,2})(?:sources?|references|citations?)[*_]{0,2}"
    r"(?::[*_]{0,2}+[ \t]*(?P<entry>\S.*)"
    r"|:?[*_]{0,2}(?:[ \t\r]*\n\s{0,9}(?:[-*•][ \t]+|(?=\d{1,3}[.)] |\[|http))(?P<entry>.+))+)"
)
_NUMBERED_ENTRY = regex.compile(
    r"(?:\[\^?(?P<number>\d{1,3})\^?\]:?|(?P<number>\d{1,3})[.)])[ \t]+(?P<source>.*\p{L}.*)"
)
_FOOTNOTE = regex.compile(r"(?m)^[ \t]{0,3}(?P<entry>\[\^?(?P<number>\d{1,3})\^?\](?P<colon>:)?[ \t]+.*\p{L}.*)")
_IN_A_SENTENCE = regex.compile(
    # [1], [[1]](address) and [doc2]; but not the index of x[1], my_list[1] or items[0].
    rf"(?:(?<!\b\p{{L}}|_\w{{0,40}})(?!(?<=\w)\[0\]))(?P<twice>\[)?\[(?P<numbers>{_NUMBERS})\](?(twice)\])"
    r"(?:\((?P<address>[^\s()]{1,1000})\))?"
    r"|【(?:[\d:]*†(?P<sources>(?!source】|L\d)[^】\n]{1,200})|(?:\d+:)?(?P<numbers>\d{1,3})(?:†[^】\n]{0,60})?)】"
    r"|(?<=\p{Ll}{3}|[.,)\"”])(?P<raised>[¹²³⁴⁵⁶⁷⁸⁹])"
    r"|\((?i:see |from )?(?i:sources?: ?|(?=(?:source|passage|document|doc)s? ?\d))"
    r"(?P<sources>(?:[^()\n]|\([^()\n]{0,1000}\)){1,400})\)"
    r"|\[(?i:sources?: ?|(?=source \w))(?P<sources>[^\[\]\n]{1,400})\](?!\()"
    # These are marks only if they name a passage.
    rf"|\({_LINK}\)|(?<=[.!?।] ?){_LINK}(?=[ \t.]*\r?(?:\n|\Z))"
    r"|\[\^?(?P<perhaps>[^\[\]\n]{1,200})\](?!\()|\((?i:ref(?:erence)?: ?|see )?(?P<perhaps>[^()\[\]\n]{1,200})\)"
)
_IN_A_LINE_WITHOUT_WORDS = regex.compile(r"(?m)(?<=^[^\p{L}\p{N}\n]*)[^\p{L}\p{N}\n]*$")
_IN_A_LIST = regex.compile(rf"\[(?P<numbers>{_NUMBERS})\](?!\()|{_LINK}|(?P<address>{ADDRESS.pattern})")
_BETWEEN_NAMES = regex.compile(r"[,;]| and | & ")
_PART_OF_A_SOURCE = regex.compile(r"(?i)(?:pp?\.|pages?|section|para(?:graph)?|§) ?[\d.–-]+")
_RANGE = regex.compile(r"(\d+) ?[–-] ?(\d+)")
_LONGEST_RANGE = 20


@dataclass(frozen=True)
class Mark:
    citations: Sequence[Citation]
    #: Its offsets in the response, and where it stood in the response without marks.
    span: tuple[int, int]
    place: int
    #: It belongs to no sentence, as "Sources: BG-01" on a line of its own does not.
    stands_alone: bool


@dataclass(frozen=True)
class Marked:
    #: The response without its marks and its reasoning blocks.
    text: Traced
    marks: Sequence[Mark]


@dataclass(frozen=True)
class _Found:
    start: int
    end: int
    citations: Sequence[Citation]
    is_a_list: bool = False


def marks_in(response: str, lookup: Lookup) -> Marked:
    traced = without_reasoning(Traced.of(response))
    text = traced.text
    left = _NOT_SAID.sub(_taken, text)
    lists = list(_LIST_OF_SOURCES.finditer(left))
    left = _LIST_OF_SOURCES.sub(_taken, left)
    lists += [one for one in _FOOTNOTE.finditer(left) if _is_a_footnote(one, left)]
    left = _FOOTNOTE.sub(lambda one: _taken(one) if _is_a_footnote(one, one.string) else one[0], left)
    entries = [[text[start:end].strip() for start, end in one.spans("entry")] for one in lists]
    defined = {
        int(match["number"]): match["source"] for some in entries for match in map(_NUMBERED_ENTRY.match, some) if match
    }
    reader = _CitationReader(lookup, defined)
    found = [
        _Found(*match.span(), citations)
        for match in _IN_A_SENTENCE.finditer(left)
        if (citations := reader.in_a_sentence(match, text))
    ]
    for match, some in zip(lists, entries, strict=True):
        found.append(_Found(*match.span(), [one for entry in some for one in reader.entry(entry)], is_a_list=True))
    return _without(sorted(found, key=lambda one: one.start), traced)


def _taken(match: regex.Match[str]) -> str:
    return _TAKEN * len(match[0])


def _is_a_footnote(match: regex.Match[str], text: str) -> bool:
    """A line that opens with [1] may also be a claim that cites it."""
    return bool(match["colon"] or regex.search(rf"[^\n]\[\^?{match['number']}\]", text, endpos=match.start()))


def _without(found: Sequence[_Found], traced: Traced) -> Marked:
    parts, places, length, done = [], [], 0, 0
    for one in found:
        kept = traced.text[done : max(done, one.start)]
        if not traced.text[one.end : one.end + 1].isalnum():
            kept = kept.rstrip(" ")
        parts.append(traced.cut(done, done + len(kept)))
        length, done = length + len(kept), max(done, one.end)
        places.append(length)
    rest = Traced.join([*parts, traced.cut(done, len(traced.text))])
    marks = []
    for one, place in zip(found, places, strict=True):
        stands_alone = one.is_a_list or bool(_IN_A_LINE_WITHOUT_WORDS.match(rest.text, place))
        marks.append(Mark(one.citations, traced.cut(one.start, one.end).span, place, stands_alone))
    return Marked(rest, marks)


@dataclass(frozen=True)
class _CitationReader:
    lookup: Lookup
    #: What the response itself says that a number stands for, in a footnote or a list of sources.
    defined: Mapping[int, str]

    def in_a_sentence(self, match: regex.Match[str], text: str) -> list[Citation]:
        if match["numbers"]:
            return list(self._numbers(match["numbers"], match["address"]))
        if match["raised"]:
            return list(self._numbers(str(" ¹²³⁴⁵⁶⁷⁸⁹".index(match["raised"]))))
        if match["sources"]:
            return self.entry(text[slice(*match.span("sources"))])
        if match["address"]:
            is_a_source = bool(self.lookup.named(match["address"]) or self.lookup.named(match["title"]))
            return [self._link(match["address"], match["title"])] if is_a_source else []
        names = self._names(match["perhaps"])
        is_a_source = all(self.lookup.is_like_a_name(name) for name in names)
        # In round brackets, a title is as likely to be part of the sentence.
        is_an_aside = match[0].startswith("(") and not all(any(map(str.isdecimal, name)) for name in names)
        return list(map(self._name, names)) if is_a_source and not is_an_aside else []

    def entry(self, text: str) -> list[Citation]:
        """What follows "Source:", or one line of a list of sources."""
        numbered = _NUMBERED_ENTRY.match(text)
        if numbered and not regex.search(r"\[\d", numbered["source"]):
            return list(self._numbers(numbered["number"]))
        found: list[Citation] = []
        for match in _IN_A_LIST.finditer(text):
            if match["numbers"]:
                found += self._numbers(match["numbers"])
            else:
                found.append(self._link(match["address"], match["title"]))
        return found or list(map(self._name, self._names(text)))

    def _numbers(self, text: str, address: str | None = None) -> Iterator[Citation]:
        for match in NUMBER.finditer(_RANGE.sub(_spelled_out, text)):
            name = match[0].strip("^")
            source = self.defined.get(int(name), "") if name.isdecimal() else ""
            link = ADDRESS.search(source)
            names = [address, link[0] if link else None, *([source, *self._names(source)] if source else []), name]
            yield self.lookup.citation(f"[{name}]", *filter(None, names))

    def _link(self, address: str, title: str | None) -> Citation:
        return self.lookup.citation(quoted(address), *filter(None, (address, title)))

    def _name(self, name: str) -> Citation:
        return self.lookup.citation(f"[{name}]" if NUMBER.fullmatch(name) else quoted(name, 80), name)

    def _names(self, text: str) -> list[str]:
        whole = text.strip(' \r.*_`"“”[]')
        pieces = [whole] if self.lookup.named(whole) else _BETWEEN_NAMES.split(whole)
        names = (piece.strip(' .*_`"“”[]') for piece in pieces)
        return [name for name in names if name and not _PART_OF_A_SOURCE.fullmatch(name)]


def _spelled_out(match: regex.Match[str]) -> str:
    first, last = int(match[1]), int(match[2])
    return ",".join(map(str, range(first, last + 1) if 0 < last - first <= _LONGEST_RANGE else (first, last)))
