from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sector_cli.sector.matchers import Coverage, Jaccard, VectorSum, WordSets
from sector_cli.sector.search import count_windows, find_match, windows

SEARCHES = ("sequential", "ordered", "random")


@pytest.mark.parametrize(
    ("sentences", "largest", "search", "count"),
    [
        (5, 3, "sequential", 12),
        (5, 3, "ordered", 25),
        (5, 3, "random", 85),
        (40, 2, "ordered", 820),
        (1, 3, "random", 1),
    ],
)
def test_window_counts(sentences, largest, search, count):
    listed = [tuple(window) for block in windows(sentences, largest, search, block=7) for window in block]
    assert count_windows(sentences, largest, search) == len(set(listed)) == count
    assert listed == sorted(listed, key=lambda window: (len(window), window))


def brute_force(score, sentences, largest, search, threshold):
    best = ((), 0.0)
    for size in range(1, largest + 1):
        for window in (permutations if search == "random" else combinations)(range(sentences), size):
            if search == "sequential" and window[-1] - window[0] != size - 1:
                continue
            value = round(float(score(window)), 6)
            if value >= threshold:
                return window, value
            best = max(best, (window, value), key=lambda pair: pair[1])
    return best


WORDS = st.frozensets(st.sampled_from("abcdefg"), max_size=4)


def as_vector(words):
    return (
        np.array([[(ord(word) * n) % 7 - 3.0 for n in range(1, 5)] for word in sorted(words)])
        .reshape(-1, 4)
        .sum(axis=0)
    )


@given(
    WORDS.filter(bool),
    st.lists(WORDS, min_size=1, max_size=6),
    st.integers(1, 3),
    st.sampled_from(SEARCHES),
    st.sampled_from([0, 0.5, 0.9, 1]),
)
def test_the_fast_search_equals_brute_force(mine, theirs, largest, search, threshold):
    def union(window):
        return frozenset().union(*(theirs[index] for index in window))

    def cosine(window):
        total = sum(as_vector(theirs[index]) for index in window)
        return total @ as_vector(mine) / (np.linalg.norm(total) * np.linalg.norm(as_vector(mine)) or 1)

    held = [[word in words for word in sorted(mine)] for words in theirs]
    matchers = [
        (Jaccard(mine, WordSets(theirs)), lambda window: len(mine & union(window)) / len(mine | union(window))),
        (Coverage(held, np.ones(len(mine))), lambda window: len(mine & union(window)) / len(mine)),
    ]
    if as_vector(mine).any():
        matchers.append((VectorSum(as_vector(mine), np.stack(list(map(as_vector, theirs)))), cosine))
    for matcher, score in matchers:
        matcher.block = 4
        found = find_match(matcher, len(theirs), largest, search, threshold)
        assert (found.window, found.score) == brute_force(score, len(theirs), largest, search, threshold)
