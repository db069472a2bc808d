"""From labelled rows to lessons: the pairs that the product would show the model, and the labels that they allow."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sector_cli.judge.parse.sorting import Sorted
from sector_cli.judge.recall import search_of
from sector_cli.judge.support.cases import Check
from sector_cli.judge.support.pairs import pairs_of
from sector_cli.metrics.correctness import Correctness
from sector_cli.metrics.faithfulness import Faithfulness
from sector_cli.models.entailment import Pair
from training.data import Example

#: A label is the first letter of each class that would be right: supported, excused, unsupported, contradicted.
CLASSES = "seuc"
FINE, FAULTY = "se", "uc"
_FAULTS = {
    **dict.fromkeys("number attached permission outdated order negation swap denied roles mention".split(), "c"),
    **dict.fromkeys("invented action omission refusal partial vague options unrelated".split(), "u"),
}
#: The most facts that are taught of one good response.
_FACTS = 2
#: The share of questions that teach the facts of an expected answer one by one. The others teach their whole.
_FACT_BY_FACT = 0.4


@dataclass(frozen=True)
class Lesson:
    """At least one of the pairs has its label. Most lessons have one pair."""

    pairs: Sequence[Pair]
    labels: Sequence[str]


def on_faithfulness(examples: Sequence[Example], metric: Faithfulness, other_claims: int) -> Iterator[Lesson]:
    """The examples share a question and a context, and often all sentences but one. Good ones are read first."""
    lessons: dict[str, Lesson] = {}
    seen: set[str] = set()
    in_every_response = None
    for example in sorted(examples, key=lambda one: not one.label):
        _, claims = metric.examine(example.row)
        every = list(zip(claims.sentences, claims.case.checks, pairs_of(claims.case), strict=True))
        new = [(one, check, pair) for one, check, pair in every if check.statement.text not in seen]
        for sentence, check, pair in new:
            if label := _label_of_claim(example, sentence, check, len(new)):
                lessons[check.statement.text] = Lesson([pair], [label])
        texts = {check.statement.text for _, check, _ in every}
        seen |= texts
        in_every_response = texts if in_every_response is None else in_every_response & texts
    chance = random.Random(examples[0].row.response)
    fine = [text for text, lesson in lessons.items() if lesson.labels[0] in FINE]
    changed, unchanged = ([text for text in fine if (text in in_every_response) == same] for same in (False, True))
    faulty = [text for text in lessons if text not in fine]
    taken = faulty + _some(changed, len(faulty) + 1, chance) + _some(unchanged, other_claims, chance)
    yield from (lessons[text] for text in taken)


def _some(items: Sequence, most: int, chance: random.Random) -> list:
    return chance.sample(list(items), min(most, len(items)))


def _label_of_claim(example: Example, sentence: Sorted, check: Check, new_sentences: int) -> str | None:
    """None where the fault may be in another sentence."""
    if example.label:
        return _label_of_good_claim(sentence, check)
    if example.kind == "derived" and not check.new_figures:
        return None  # It cannot do the sum, and would learn to doubt every conclusion.
    if not example.unsupported:
        return _FAULTS.get(example.kind, FAULTY) if new_sentences == 1 else None
    start, end = sentence.sentence.start, sentence.sentence.end
    if not any(first < end and start < last for first, last in example.unsupported):
        return _label_of_good_claim(sentence, check)
    # People also mark tips and courtesies, which need no support here.
    return FAULTY if sentence.kind == "claim" else None


def _label_of_good_claim(sentence: Sorted, check: Check) -> str:
    """The sorter and the words must agree. Where they do not, either class will do."""
    if sentence.asserts and check.sought.weight > 1 and check.words_found > (0.15 if sentence.claim > 0.8 else 0.8):
        return "s"
    return "e" if sentence.claim < 0.1 and (not sentence.asserts or check.words_found < 0.4) else FINE


def on_correctness(example: Example, metric: Correctness) -> Iterator[Lesson]:
    """None for a row that is settled by value."""
    _, trials = metric.examine(example.row)
    trial = trials[0] if trials[0].expectation.text != trials[-1].expectation.text else trials[-1]
    if trial.case is None or any(one.settlement and not one.settlement.fault for one in trials):
        return
    pairs, facts, fault = pairs_of(trial.case), trial.expectation.facts, _FAULTS.get(example.kind, FAULTY)
    chance = random.Random(example.row.question)  # A question's responses are taught alike.
    forbids = any(fact.is_forbidden for fact in facts)
    if trial.has_whole and not forbids and chance.random() > _FACT_BY_FACT:
        yield Lesson([pairs[-1]], ["s" if example.label else fault])
    elif example.label:
        for place in _some(range(len(facts)), _FACTS, chance):
            label = "euc" if facts[place].is_forbidden else _label_of_good_fact(example, trial.case.checks[place])
            yield Lesson([pairs[place]], [label])
    elif trial.has_whole and not forbids and (len(facts) > _FACTS + 1 or example.kind == "order"):
        yield Lesson([pairs[-1]], [fault])  # Steps that are out of order are each still there.
    else:
        yield Lesson(pairs[: len(facts)], ["s" if fact.is_forbidden else fault for fact in facts])


def _label_of_good_fact(example: Example, check: Check) -> str:
    if not check.may_be_background:
        return "s"
    if example.left_out is not None:
        return "e" if any(check.statement.sentence.text in text for text in example.left_out) else "s"
    if check.words_found > 0.75:
        return "s"
    return "e" if check.words_found < 0.15 and check.sought.weight > 2 else FINE


def on_recall(examples: Sequence[Example], metric: Faithfulness, language: str) -> Iterator[Lesson]:
    """The first context has the expected answer. Each of the others lacks a key fact, or has another figure."""
    for example in examples:
        row = example.row
        search = search_of(row.question, row.expected, row.context, language, metric.toolkit_for(language))
        if search is None or len(search.answers) > 1:
            return
        pairs = pairs_of(search.case)
        key = [pair for pair, is_key in zip(pairs, search.answers[0].are_key, strict=True) if is_key][:_FACTS]
        if example.label:
            yield from (Lesson([pair], ["s"]) for pair in key)
        else:
            tried = pairs if len(pairs) <= _FACTS + 1 else key
            yield Lesson(tried, [_FAULTS[example.kind]] * len(tried))
