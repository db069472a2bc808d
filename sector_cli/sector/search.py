"""Find the window of reference sentences that best matches a sentence."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice, permutations
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Search = Literal["sequential", "ordered", "random"]
#: One window a row, as indexes of reference sentences.
Windows = NDArray[np.intp]
Scores = NDArray[np.float64]


class Matcher(Protocol):
    #: Whether the order of a window's sentences can change its score.
    sees_order: bool
    #: How many windows are worth scoring at once. Those after an early stop are wasted.
    block: int

    def __call__(self, windows: Windows) -> Scores: ...


@dataclass(frozen=True)
class Match:
    #: Empty where nothing in the reference has anything in common with the sentence.
    window: tuple[int, ...] = ()
    score: float = 0.0


def count_windows(sentences: int, largest: int, search: Search) -> int:
    sizes = range(1, min(largest, sentences) + 1)
    if search == "sequential":
        return sum(sentences - size + 1 for size in sizes)
    return sum((math.comb if search == "ordered" else math.perm)(sentences, size) for size in sizes)


def windows(sentences: int, largest: int, search: Search, block: int) -> Iterator[Windows]:
    """Smaller first, then in lexicographic order."""
    for size in range(1, min(largest, sentences) + 1):
        if search == "sequential":
            runs = np.arange(sentences - size + 1)[:, None] + np.arange(size)
            yield from (runs[start : start + block] for start in range(0, len(runs), block))
            continue
        remaining = (combinations if search == "ordered" else permutations)(range(sentences), size)
        while len(flat := np.fromiter(chain.from_iterable(islice(remaining, block)), np.intp)):
            yield flat.reshape(-1, size)


def effective(search: Search, sees_order: bool) -> Search:
    """Where order cannot matter, a set's ascending arrangement comes first and wins its ties with the rest."""
    return "ordered" if search == "random" and not sees_order else search


def find_match(
    matcher: Matcher,
    sentences: int,
    largest: int,
    search: Search,
    threshold: float,
    tried: Callable[[tuple[int, ...], float], None] | None = None,
) -> Match:
    """The first window to reach the threshold; otherwise the best, ties going to the earlier."""
    best = Match()
    for some in windows(sentences, largest, effective(search, matcher.sees_order), matcher.block):
        scores = np.round(matcher(some), 6)  # Float noise must not break a tie.
        reached = np.flatnonzero(scores >= threshold)
        place = int(reached[0] if len(reached) else scores.argmax())
        for index in range(place + 1 if len(reached) else len(some)) if tried else ():
            tried(tuple(some[index].tolist()), float(scores[index]))  # type: ignore[misc]
        if len(reached) or scores[place] > best.score:
            best = Match(tuple(some[place].tolist()), float(scores[place]))
        if len(reached):
            break
    return best
