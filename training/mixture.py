"""The order in which an adapter meets its units, and how many of them it has met."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from sector_cli.judge.toolkit import Family
from sector_cli.text.language import ENGLISH
from sector_cli.text.row_language import language_of
from training import drills, syllabus
from training.syllabus import Unit


@dataclass(frozen=True)
class Round:
    """It takes up the mixture and the adapter where the round before it left them."""

    units: int
    #: The highest learning rate.
    rate: float
    #: Further units, all of which are shuffled in.
    drills: Callable[[], Iterable[Unit]] = tuple
    #: How many of the top layers learn. All twelve take a third longer than six.
    layers: int = 6
    pairs_a_step: int = 8
    #: The share of the round's change to the weights that is kept. Halfway, it forgets less of the earlier rounds.
    kept: float = 1.0


ROUNDS: dict[Family, Sequence[Round]] = {
    "english": (
        Round(800, 5e-4),
        Round(1200, 1.7e-4),
        Round(2940, 1.7e-4, drills.short),
        Round(500, 1.5e-4, drills.long),
        Round(300, 8e-5, drills.courtesies),
        Round(200, 6e-5, drills.bare_rows),
        Round(700, 2e-4, drills.rewordings, layers=12, pairs_a_step=16, kept=0.5),
    ),
    "multilingual": (
        Round(350, 2e-4),
        Round(900, 2e-4),
        Round(850, 2e-4, drills.short),
        Round(150, 1.5e-4, drills.expected_answers),
    ),
}
#: The multilingual model learns the task from English rows too, of which there are far more. This share is taken.
_ENGLISH_SHARE = 0.1


def units_of_round(family: Family, number: int, seed: int) -> list[Unit]:
    start, own = sum(earlier.units for earlier in ROUNDS[family][:number]), ROUNDS[family][number]
    units = list(islice(_mixture(family, seed), start, start + own.units))
    if more := [unit for unit in own.drills() if (language_of_unit(unit) == ENGLISH) == (family == "english")]:
        units += more
        random.Random(seed + number).shuffle(units)
    return units


def _mixture(family: Family, seed: int) -> Iterator[Unit]:
    """Epoch after epoch, each in a new order, and with a new choice of each question's edits."""
    chance = random.Random(seed)
    for number in count():
        english, others = [], []
        for unit in syllabus.units(seed + number):
            (english if language_of_unit(unit) == ENGLISH else others).append(unit)
        epoch = english if family == "english" else others + chance.sample(english, int(_ENGLISH_SHARE * len(english)))
        yield from chance.sample(epoch, len(epoch))


def language_of_unit(unit: Unit) -> str:
    row = unit.examples[0].row
    return language_of(row.question, row.expected if unit.metric == "correctness" else row.context, row.response)
