"""The corpus's cases that have a context, each beside the other contexts that are most like its own."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from sector_cli import Row
from sector_cli.text.split import words
from training import data


@dataclass(frozen=True)
class Case:
    #: With its good response.
    row: Row
    #: That response with one fault, for each of its faulty edits.
    faulty: Sequence[str]
    #: The other contexts of its file, by the words that they share with its own.
    neighbours: Sequence[str]


def cases(part: str) -> list[Case]:
    """In a seeded order, so that a larger sample holds the smaller ones."""
    found = []
    for file in sorted((data.CORPUS / part).glob("*.toml")):
        grounded = [examples for examples in data.corpus([file], "both") if examples[0].row.context]
        contexts = list(dict.fromkeys((good.language, good.row.context) for good, *_ in grounded))
        for good, *edits in grounded:
            others = [text for language, text in contexts if language == good.language and text != good.row.context]
            others.sort(key=lambda text, own=good.row.context: -_overlap(own, text))
            found.append(Case(good.row, [edit.row.response for edit in edits if not edit.label], others))
    return random.Random(0).sample(found, len(found))


def _overlap(one: str, other: str) -> float:
    first, second = set(words(one)), set(words(other))
    return len(first & second) / len(first | second)
