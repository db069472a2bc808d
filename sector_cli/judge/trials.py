"""A response is tried against each acceptable answer: by value where that settles it, else fact by fact."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sector_cli.judge.exact import choice
from sector_cli.judge.exact.settlement import Settlement
from sector_cli.judge.exact.settling import only_repeats, settle
from sector_cli.judge.parse.answer import Answer
from sector_cli.judge.parse.expectation import REFUSAL, Expectation, expectations_of
from sector_cli.judge.support.cases import Case, case_of
from sector_cli.judge.support.passages import Source, Statement, length_of, statement
from sector_cli.judge.toolkit import Toolkit
from sector_cli.text.reading import Sentence, plain
from sector_cli.text.split import alternatives, comparable
from sector_cli.text.wording import Text, closed, take_apart

_CLOSEST_ALTERNATIVES = 2
#: In words. Order, and which part was asked for, show only in the whole, so the model reads that too.
_LONGEST_WHOLE = 100


@dataclass(frozen=True, eq=False)
class Trial:
    expectation: Expectation
    answer: Answer
    #: Where a comparison by value settles the row.
    settlement: Settlement | None = None
    #: Otherwise: a check for each fact, and one more for the whole of them where `has_whole`.
    case: Case | None = None

    @property
    def has_whole(self) -> bool:
        return self.case is not None and len(self.case.checks) > len(self.expectation.facts)


def trials_of(
    question: str, expected: str, response: str, language: str, toolkit: Toolkit, skip_settled: bool = True
) -> list[Trial]:
    answer, asked = Answer.of(response, toolkit), take_apart(plain(question), language)
    options = choice.options_in(question)
    trials = []
    for text in _worth_trying(alternatives(expected) or [expected], asked, answer):
        for expectation in expectations_of(text):
            settlement = settle(expectation, asked, options, answer)
            if settlement is None and skip_settled:
                settlement = only_repeats(text, asked, answer)
            if settlement or not expectation.facts:
                trials.append(Trial(expectation, answer, settlement))
                continue
            if (wanted := choice.wanted_text(plain(text), options)) is not None:
                # The response names no option, but may give one in other words.
                expectation = expectations_of(wanted)[-1]
            trials.append(Trial(expectation, answer, case=_case(expectation, asked, answer, toolkit)))
    return trials


def _case(expectation: Expectation, question: Text, answer: Answer, toolkit: Toolkit) -> Case:
    def as_read(sentence: Sentence) -> Statement:
        if toolkit.has_refusal_phrase(sentence.text):
            return Statement(sentence, take_apart(REFUSAL, question.language))
        return statement(sentence, question.language)

    facts = [as_read(fact.sentence) for fact in expectation.facts]
    wanted = [one for one, fact in zip(facts, expectation.facts, strict=True) if not fact.is_forbidden]
    if len(wanted) > 1:
        facts.append(_whole(wanted))
    response = Source([as_read(one.sentence) for one in answer.sentences], question.language)
    case = case_of("response", question, response, facts, toolkit)
    checks = list(case.checks)
    for place, fact in enumerate(expectation.facts):
        checks[place] = replace(checks[place], may_be_background=len(wanted) > 1 and fact.instruction is None)
    return replace(case, checks=checks)


def _whole(facts: Sequence[Statement]) -> Statement:
    kept = list(facts)
    while len(kept) > 1 and sum(length_of(one.sentence.text) for one in kept) > _LONGEST_WHOLE:
        kept.pop()
    text = " ".join(closed(one.sentence.text) for one in kept)
    links = tuple(link for one in kept for link in one.sentence.links)
    sentence = replace(kept[0].sentence, text=text, end=kept[-1].sentence.end, links=links)
    return Statement(sentence, take_apart(text, facts[0].words.language))


def _worth_trying(answers: Sequence[str], question: Text, answer: Answer) -> list[str]:
    """The acceptable answers that share the most words with the response. Any of them may call for its refusal."""
    if len(answers) == 1:
        return list(answers)
    response = take_apart(plain(answer.text), question.language)
    spelling = comparable(response.text)

    def closeness(text: str) -> tuple[float, bool, float, str]:
        words = take_apart(text, question.language)
        new = words.content.absent_from(question)
        share = new.share_in(response) if new.telling else 0.9 * words.content.share_in(response)
        # "Canadá" has the words of "Canada", but the model takes it for another name.
        is_spelled_alike = comparable(text) in spelling
        # The text breaks ties, so that the order of the alternatives does not matter.
        return round(share, 6), is_spelled_alike, round(response.content.share_in(words), 6), text

    ranked = sorted(map(closeness, dict.fromkeys(answers)), reverse=True)
    count = 1 if ranked[0][0] == 1 else _CLOSEST_ALTERNATIVES
    only_refuses = answer.refusals and not any(one.kind == "claim" for one in answer.sentences)
    return [text for *_, text in (ranked if only_refuses else ranked[:count])]
