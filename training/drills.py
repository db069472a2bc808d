"""Further units for the late rounds: real bots' sentences, and the kinds of row that the syllabus teaches least."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from sector_cli import Row
from sector_cli.judge.parse.expectation import REFUSAL
from sector_cli.text.split import alternatives, sentences
from training import contexts, data, topics
from training.data import Example
from training.syllabus import Unit, is_of_ordinary_length

#: How many good sentences are taught of each row. In the corpus nearly half of the lessons are faults, and a model
#: that has seen little else finds fault with real bots' good sentences too.
_GOOD_CLAIMS = {"ragtruth_qa": 3, "ragtruth_summary": 2, "salad": 4}
_BARE_ROWS = 120
_GOOD_ROWS, _EARLIER_DRILLS = 500, 700


def short() -> Iterator[Unit]:
    yield from _real_bots()
    yield from _written("drills")


def long() -> Iterator[Unit]:
    yield from _written("long_drills")
    yield from expected_answers(share=0.6)


def courtesies() -> Iterator[Unit]:
    """Inventions that are dressed as courtesies. Half of the real bots' rows come again, so that they are not lost."""
    yield from _written("courtesies")
    yield from islice(_real_bots(), 0, None, 2)


def bare_rows() -> Iterator[Unit]:
    """Rows with no question, or with a context of one sentence. Half of the courtesies come again, to offset them."""
    chance = random.Random(0)
    yield from _greetings(chance)
    yield from _answers_to_no_question(chance)
    yield from islice(_written("courtesies"), 0, None, 2)


def rewordings() -> Iterator[Unit]:
    """Loose wording beside the same with a fault, and more good sentences. Some of every earlier drill comes again."""
    chance = random.Random(0)
    yield from (replace(unit, other_claims=3) for unit in _written("rewordings"))
    cases = list(data.corpus((data.CORPUS / "train").glob("*.toml"), "faithful"))
    for good, *_ in chance.sample(cases, _GOOD_ROWS):
        yield Unit("faithfulness", "corpus", [good], other_claims=3)
    yield from chance.sample([*short(), *long(), *bare_rows()], _EARLIER_DRILLS)


def _greetings(chance: random.Random) -> Iterator[Unit]:
    talk = [text for text, kind in data.sentences("talk", "replies") if kind == "small_talk"]
    greetings = [text for text in talk if len(text.split()) <= 3]
    rows = [case.row for case in topics.cases("train")]
    for row in chance.sample(rows, _BARE_ROWS):
        fact, stray = (max(sentences(one.context), key=is_of_ordinary_length) for one in (row, chance.choice(rows)))
        bare = Row(chance.choice(["", row.question]), "", fact, fact)
        greeted = replace(bare, response=f"{chance.choice(greetings)}\n\n{fact}")
        strayed = replace(bare, response=f"{fact}\n\n{stray}")
        examples = [Example(bare, True), Example(greeted, True), Example(strayed, False, "unrelated")]
        yield Unit("faithfulness", "bare rows", examples, other_claims=0)


def _answers_to_no_question(chance: random.Random) -> Iterator[Unit]:
    refusals = [text for text, kind in data.sentences("talk", "replies") if kind == "refusal"]
    right = [one.row for name in ("nq301", "evouna_tq") for one in data.public(name, "train") if one.label]
    rows = {answer: row for row in right for answer in alternatives(row.expected) if answer in row.response}
    for answer in chance.sample(sorted(rows), _BARE_ROWS):
        bare = Row("", answer, rows[answer].response)
        refused = replace(bare, response=chance.choice([REFUSAL, *chance.sample(refusals, 2)]))
        yield Unit("correctness", "bare rows", [Example(bare, True), Example(refused, False, "refusal")])


def _real_bots() -> Iterator[Unit]:
    for name, good_claims in _GOOD_CLAIMS.items():
        for example in data.public(name, "train"):
            yield Unit("faithfulness", name, [example], good_claims)
    for example in data.public("kqa_claims", "train"):
        yield Unit("correctness", "kqa_claims", [example])


def _written(folder: str) -> Iterator[Unit]:
    for metric, label in data.LABELS.items():
        for examples in data.corpus((data.CORPUS / folder).glob("*.toml"), label):
            yield Unit(metric, folder, examples)


def expected_answers(share: float = 1.0) -> Iterator[Unit]:
    """A tester's terse answer against a context that has it, lacks it or says otherwise, as `Cause` reads them.

    `share` of the corpus's answers that are a figure are taken, and half as many of the others.
    """
    chance = random.Random(0)
    for case in topics.cases("train"):
        own_share = share if contexts.figure_asked_for(case.row) else share / 2
        if not contexts.is_an_answer(case.row) or chance.random() > own_share:
            continue
        cut, swapped = contexts.cut(case), contexts.swapped(case)
        edits = {"omission": chance.choice([cut, swapped]) or swapped, "outdated": contexts.updated(case)}
        faulty = [Example(replace(case.row, context=row.context), False, kind) for kind, row in edits.items() if row]
        yield Unit("context_recall", "corpus", [Example(case.row, True), *faulty])
