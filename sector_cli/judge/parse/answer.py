"""What a response commits to, once its small talk, its questions and what it takes back are set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from sector_cli.judge.parse.sorting import Sorted, sort
from sector_cli.judge.toolkit import Toolkit
from sector_cli.text.negation import yes_or_no
from sector_cli.text.reading import Sentence, answer_in, read

_ANNOUNCES_THE_ANSWER = regex.compile(
    r"(?i)\b(?:answer|(?:correct|right|best|final) (?:option|choice|result)s?)\b[\s*]*(?:is\b|are\b|would be\b|:)[\s:]*"
    r"|\bi(?: would|'d|'ll)? (?:choose|pick|select|go with)\b|\bmy (?:pick|choice|guess)(?: is\b|:)"
)
# As maths benchmarks ask for it: "#### 20" and \boxed{20}.
_MARKS_THE_ANSWER = regex.compile(r"(?m)^#### *[-$\d].{0,20}$|\\boxed\{")


@dataclass(frozen=True)
class Answer:
    #: The response as it was written, less its reasoning blocks.
    text: str
    #: Every sentence that still stands.
    sentences: Sequence[Sorted]
    #: The sentences that it takes back.
    withdrawn: Sequence[Sentence]
    #: What follows its last "The answer is", where it has one.
    final: Sentence | None

    @classmethod
    def of(cls, response: str, toolkit: Toolkit) -> "Answer":
        standing: list[Sorted] = []
        withdrawn = []
        for one in sort(read(response), toolkit):
            claims = [earlier for earlier in standing if earlier.asserts]
            if one.kind == "retraction" and claims:
                standing.remove(claims[-1])
                withdrawn.append(claims[-1].sentence)
            standing.append(one)
        return cls(answer_in(response), standing, withdrawn, _final(response, [one.sentence for one in standing]))

    @property
    def refusals(self) -> list[Sentence]:
        return [one.sentence for one in self.sentences if one.kind == "refusal"]

    @property
    def assertions(self) -> list[Sentence]:
        """What may hold its answer."""
        return [one.sentence for one in self.sentences if one.kind != "refusal" and not one.sentence.is_question]

    @property
    def yes_or_no(self) -> bool | None:
        """The yes or no that comes before any other claim, or that it announces as its answer."""
        if self.final and yes_or_no(self.final.text) is not None:
            return yes_or_no(self.final.text)
        for one in self.sentences:
            said = None if one.sentence.is_question or one.kind == "refusal" else yes_or_no(one.sentence.text)
            if said is not None or one.kind == "claim":
                return said
        return None


def _final(response: str, sentences: Sequence[Sentence]) -> Sentence | None:
    marks = [mark.span() for mark in _MARKS_THE_ANSWER.finditer(response)]
    for index, sentence in reversed(list(enumerate(sentences))):
        if any(start < sentence.end and sentence.start <= end for start, end in marks):
            return sentence
        if announcements := list(_ANNOUNCES_THE_ANSWER.finditer(sentence.text)):
            rest = sentence.text[announcements[-1].end() :].strip()
            if rest:
                return replace(sentence, text=rest)
            return sentences[index + 1] if index + 1 < len(sentences) else None
    return None
