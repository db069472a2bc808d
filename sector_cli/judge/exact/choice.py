"""Multiple choice: the question lists lettered options, and the expected answer is one or more of them."""

from collections.abc import Mapping, Sequence

import regex

from sector_cli.judge.exact.settlement import Settlement
from sector_cli.judge.parse.answer import Answer
from sector_cli.text.display import quoted
from sector_cli.text.reading import Sentence
from sector_cli.text.split import comparable, whole_words

_LABEL = regex.compile(r"(?<!\S)(?:\(([A-Ja-j1-9])\)|([A-Ja-j1-9])[.):])\s+")
_LETTERS = r"\(?[A-J1-9]\b\)?(?:(?:,? (?:and|or|&) |, ?|/)\(?[A-J1-9]\b\)?)*"
_ONLY_LETTERS = regex.compile(rf"(?i)(?:options? |choices? )?({_LETTERS})[.)]?")
# "A" and "I" are words too, so a leading letter needs a mark or a verb after it.
_OPENING_LETTERS = regex.compile(
    rf"(?:(?i:options?|choices?|both|it's|it is|that's) )?({_LETTERS}|\(?[a-j](?=[.)]))"
    r"(?:(?<!^[AI])|(?=[.):,]| [-–—(]| (?:is|are|since|because)\b|$))(?!['’\w])"
)
_NAMED_LETTERS = regex.compile(
    rf"(?:(?i:options?|choices?|is|be|it's|with|pick|choose|select|tick|say|guess|mark):? |(?=\([A-J]\)))"
    rf"({_LETTERS})(?!['’\w])"
)
_RULES_OUT = regex.compile(r"(?i)\b(?:not|no|wrong|incorrect|false|trap|tempting)\b|n't")
_CLAUSE_END = regex.compile(
    r"(?i)[;,] (?=but|not|while|whereas|so|although)|; |(?<=\b\w\.) (?=\w+ )| (?=because|since|rather than)"
)


def options_in(question: str) -> dict[str, str]:
    """Each option's text, by its label. The labels must run from A; or from 1, each on a line of its own."""
    lettered, numbered = _labels(question, "A"), _labels(question, "1")
    labels = lettered if len(lettered) > 1 else [one for one in numbered if question[: one.start()].endswith("\n")]
    if len(labels) < 2:
        return {}
    ends = [label.start() for label in labels[1:]] + [len(question)]
    texts = (question[label.end() : end].split("\n")[0] for label, end in zip(labels, ends, strict=True))
    return {(label[1] or label[2]).upper(): _bare(text) for label, text in zip(labels, texts, strict=True)}


def _labels(question: str, first: str) -> list[regex.Match[str]]:
    labels: list[regex.Match[str]] = []
    for label in _LABEL.finditer(question):
        if ord((label[1] or label[2]).upper()) == ord(first) + len(labels):
            labels.append(label)
    return labels


def _bare(text: str) -> str:
    return comparable(text).removesuffix(" or").strip(" .,;?")


def wanted_letters(expected: str, options: Mapping[str, str]) -> set[str]:
    by_text = {letter for letter, text in options.items() if text == _bare(expected)}
    if by_text:
        return by_text
    match = _ONLY_LETTERS.fullmatch(expected) or _OPENING_LETTERS.match(expected)
    letters = _letters(match[1]) if match else set()
    # Where the question does not show its options, the expected answer must be letters and nothing else.
    if not options:
        return letters if _ONLY_LETTERS.fullmatch(expected) and all(map(str.isalpha, letters)) else set()
    return letters if letters <= options.keys() else set()


def wanted_text(expected: str, options: Mapping[str, str]) -> str | None:
    """The options that the expected answer names, in their own words. None where it names none."""
    letters = wanted_letters(expected, options) & options.keys()
    return " and ".join(options[letter] for letter in sorted(letters)) if letters else None


def compare(wanted: set[str], options: Mapping[str, str], answer: Answer) -> Settlement | None:
    """None where the response picks no option by its letter or in its words."""
    for sentences in ([answer.final] if answer.final else [], answer.assertions):
        picks = _picks(sentences, options)
        if not picks:
            continue
        # Several letters may be wanted, or listed, over several lines. Otherwise the first pick is the answer.
        if len(wanted) == 1 and picks[0][0].form != "item":
            picks = picks[:1]
        given = set().union(*(letters for _, letters in picks))
        if given == wanted:
            return Settlement(picks[0][0], "", "It is the expected choice.")
        reason = f"expected {', '.join(sorted(wanted))}, but the response chooses {', '.join(sorted(given))}"
        return Settlement(
            picks[0][0], "missing" if given < wanted else "contradiction", f"{reason}: {quoted(picks[0][0].text)}"
        )
    return None


def _picks(sentences: Sequence[Sentence], options: Mapping[str, str]) -> list[tuple[Sentence, set[str]]]:
    """What each clause picks by letter; failing any letter, what each picks by an option's words."""
    by_letter, by_text = [], []
    for sentence in sentences:
        for clause in _CLAUSE_END.split(sentence.text):
            named = {
                letter for letter, text in options.items() if text and whole_words(text).search(comparable(clause))
            }
            named = {one for one in named if not any(options[one] in options[other] for other in named - {one})}
            if _RULES_OUT.search(clause) and not any(_RULES_OUT.search(options[letter]) for letter in named):
                continue
            match = _ONLY_LETTERS.fullmatch(clause) or _OPENING_LETTERS.match(clause) or _NAMED_LETTERS.search(clause)
            if match and _letters(match[1]) <= set(options or "ABCDEFGHIJ"):
                listed = {label[1] or label[2] for label in _LABEL.finditer(clause)}
                by_letter.append(
                    (sentence, _letters(match[1]) | ({letter.upper() for letter in listed} & options.keys()))
                )
            elif named:
                by_text.append((sentence, named))
    return by_letter or by_text


def _letters(text: str) -> set[str]:
    return set(regex.findall(r"\b[A-J1-9]\b", text.upper()))
