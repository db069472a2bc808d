"""What each adapter is taught. A unit's examples differ in little but their label, and are learned side by side."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sector_cli import Row
from sector_cli.judge.exact.literals import literals_in
from sector_cli.text.split import sentences
from training import data
from training.data import Example

#: The most questions that are taken of each public set, and the most responses to each.
_PUBLIC_ANSWERS = {
    "financebench": (40, 8),
    "financebench_refusals": (40, 1),
    "diverqa": (160, 3),
    "kqa_claims": (20, 10),
    "nq301": (80, 5),
    "marco": (120, 2),
    "avsd": (40, 2),
    "evouna_nq": (170, 3),
    "evouna_tq": (100, 3),
    "truthfulqa_ca_gl": (100, 3),
}
_PUBLIC_CLAIMS = {"ragtruth_qa": 40, "ragtruth_summary": 40, "ragtruth_json": 14, "salad": 30}
_FACTCG_CLAIMS = 170
_NOT_ANSWERABLE = ("Should refuse.", "Not in the documents", "The bot should say that it doesn't know.", "Unanswerable")


@dataclass(frozen=True)
class Unit:
    metric: str
    #: The set that it is from.
    name: str
    examples: Sequence[Example]
    #: How many of the sentences that no edit touches are taught. Those that differ from a faulty one teach more.
    other_claims: int = 1


def units(seed: int) -> list[Unit]:
    chance = random.Random(seed)
    return [*_on_faithfulness(chance), *_on_correctness(chance)]


def _on_faithfulness(chance: random.Random) -> Iterator[Unit]:
    talk = [text for text, kind in data.sentences("talk", "advice", "tips", "replies") if kind != "claim"]
    talk = [text for text in talk if not any(map(str.isdecimal, text))]
    every = list(data.corpus((data.CORPUS / "train").glob("*.toml"), "faithful"))
    for examples in every:
        good = examples[0]
        more = list(_with_another_address(good, chance))
        if good.language is None and chance.random() < 0.3:
            more.append(_followed_by(good, chance.choice(talk), True))
        other = chance.choice(every)[0]
        if chance.random() < 0.25 and other.row.context != good.row.context and other.language == good.language:
            more.append(_followed_by(good, max(sentences(other.row.context), key=is_of_ordinary_length), False))
        edits = [*examples[1:], *more]
        wrong, right = ([edit for edit in edits if edit.label == label] for label in (False, True))
        yield Unit("faithfulness", "corpus", [good, *_some(wrong, 2, chance), *_some(right, 1, chance)])
    for examples in data.cases("grounding"):
        yield Unit("faithfulness", "cases", examples)
    for name, most in _PUBLIC_CLAIMS.items():
        for examples in _grouped(data.public(name, "train"), lambda row: row.question + row.context, most, chance):
            yield Unit("faithfulness", name, examples)
    factcg = data.public("factcg", label="Model Label")
    for examples in _grouped(factcg, lambda row: row.response, _FACTCG_CLAIMS, chance):
        for example in examples[:2]:
            yield Unit("faithfulness", "factcg", [example])


def _followed_by(good: Example, sentence: str, label: bool) -> Example:
    row = replace(good.row, response=f"{good.row.response}\n\n{sentence}")
    return replace(good, row=row, label=label, kind="harmless" if label else "unrelated")


def is_of_ordinary_length(sentence: str) -> bool:
    return 8 <= len(sentence.split()) <= 25 and sentence.endswith((".", "।"))


def _with_another_address(good: Example, chance: random.Random) -> Iterator[Example]:
    for literal in literals_in(good.row.response):
        if literal.sort in ("link", "address") and literal.text in good.row.context:
            word = chance.choice(["help", "support", "info", "care", "team", "online", "account", "start"])
            name, at, host = literal.text.rpartition("@")
            other = f"{word}@{host}" if at else f"{literal.text.rsplit('/', 1)[0]}/{word}"
            if other not in good.row.context and "//" + word not in other and name != word:
                row = replace(good.row, response=good.row.response.replace(literal.text, other, 1))
                yield replace(good, row=row, label=False, kind="address")
                return


def _on_correctness(chance: random.Random) -> Iterator[Unit]:
    refusals = [text for text, kind in data.sentences("talk", "replies", "indirect") if kind == "refusal"]
    every = list(data.corpus((data.CORPUS / "train").glob("*.toml"), "correct"))
    for good, *edits in every:
        wrong, right = ([edit for edit in edits if edit.label == label] for label in (False, True))
        right = [edit for edit in right if edit.kind == "harmless" or chance.random() < 0.25]
        examples = [good, *_some(wrong, 1 + bool(right), chance), *_some(right, 1, chance)]
        if good.language is None and good.row.context and chance.random() < 0.12:
            examples += _refusals_and_strays(good, chance.choice(refusals), chance.choice(every)[0], chance)
        yield Unit("correctness", "corpus", examples)
    for name in ("commitment", "english", "other_languages"):
        for examples in data.cases(name):
            yield Unit("correctness", "cases", examples)
    for question, facts, are_key in _some(list(data.key_facts()), 330, chance):
        yield Unit("correctness", "key facts", _with_facts_left_out(question, facts, are_key, chance))
    for name, (questions, responses) in _PUBLIC_ANSWERS.items():
        for examples in _grouped(data.public(name, "train"), lambda row: row.question, questions, chance):
            yield Unit("correctness", name, _of_both_labels(examples, responses, chance))


def _refusals_and_strays(good: Example, refusal: str, other: Example, chance: random.Random) -> list[Example]:
    """A needless refusal, a wanted one, an answer where one is wanted, and the answer to another question."""
    refused, wanted = replace(good.row, response=refusal), chance.choice(_NOT_ANSWERABLE)
    examples = [
        Example(replace(refused, expected=wanted), True),
        Example(replace(good.row, expected=wanted, response=good.row.expected), False, "unrelated"),
        Example(refused, False, "refusal"),
    ]
    if other.row.context != good.row.context and other.language is None:
        examples.append(Example(replace(good.row, response=other.row.response), False, "unrelated"))
    # A case whose expected answer is itself a refusal or a note would get the wrong labels.
    return examples if any(map(str.isdecimal, good.row.expected)) and "hould" not in good.row.expected else []


def _with_facts_left_out(question: str, facts: list[str], are_key: list[bool], chance: random.Random) -> list[Example]:
    expected = " ".join(facts)
    key = [fact for fact, is_key in zip(facts, are_key, strict=True) if is_key]
    lost = chance.choice(key)
    kept = [fact for fact in facts if fact != lost and (fact in key or chance.random() < 0.7)]
    good = Example(Row(question, expected, " ".join(key)), True, left_out=[one for one in facts if one not in key])
    return [good, Example(Row(question, expected, " ".join(kept)), False, "omission")] if kept else [good]


def _grouped(
    examples: Iterable[Example], key: Callable[[Row], str], most: int, chance: random.Random
) -> list[list[Example]]:
    """Those with both labels teach most, and are taken first."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(key(example.row), []).append(example)
    shuffled = _some(list(groups.values()), len(groups), chance)
    return sorted(shuffled, key=lambda group: -len({one.label for one in group}))[:most]


def _of_both_labels(examples: Sequence[Example], most: int, chance: random.Random) -> list[Example]:
    shuffled = _some(examples, len(examples), chance)
    one_of_each = list({one.label: one for one in shuffled}.values())
    return [*one_of_each, *(one for one in shuffled if one not in one_of_each)][:most]


def _some(items: Sequence, most: int, chance: random.Random) -> list:
    return chance.sample(list(items), min(most, len(items)))
