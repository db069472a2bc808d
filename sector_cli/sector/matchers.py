"""Score many windows at once. Vector sums and word sets add up over sentences, so no window is parsed."""

from collections.abc import Callable, Sequence, Set

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sector_cli.sector.search import Scores, Windows


class _Additive:
    sees_order = False
    block = 20_000


class VectorSum(_Additive):
    """The cosine of a vector with the sum of a window's vectors."""

    def __init__(self, vector: NDArray[np.float64], reference: NDArray[np.float64]) -> None:
        self._reference = reference
        self._dots = reference @ vector / np.linalg.norm(vector)
        self._gram = reference @ reference.T if len(reference) <= 500 else None

    def __call__(self, windows: Windows) -> Scores:
        if self._gram is None:
            squares = np.square(self._reference[windows].sum(axis=1)).sum(axis=1)
        else:
            squares = self._gram[windows[:, :, None], windows[:, None, :]].sum(axis=(1, 2))
        return np.asarray(self._dots[windows].sum(axis=1) / np.sqrt(np.maximum(squares, 1e-18)))


class WordSets:
    """The words of each reference sentence, as bits."""

    def __init__(self, sentences: Sequence[Set[str]]) -> None:
        self._places = {word: place for place, word in enumerate(sorted(set().union(*sentences)))}
        self.rows = np.stack([self.bits(words) for words in sentences])

    def bits(self, words: Set[str]) -> NDArray[np.uint64]:
        flags = np.zeros((len(self._places) // 64 + 1) * 64, bool)
        flags[[self._places[word] for word in words if word in self._places]] = True
        return np.packbits(flags).view(np.uint64)


class Jaccard(_Additive):
    """The Jaccard index of a set of words with the union of a window's."""

    def __init__(self, words: Set[str], reference: WordSets) -> None:
        self._size, self._bits, self._rows = len(words), reference.bits(words), reference.rows

    def __call__(self, windows: Windows) -> Scores:
        union = np.bitwise_or.reduce(self._rows[windows.T], axis=0)
        shared = np.bitwise_count(union & self._bits).sum(axis=1, dtype=np.int64)
        return np.asarray(
            shared / np.maximum(np.bitwise_count(union).sum(axis=1, dtype=np.int64) + self._size - shared, 1)
        )


class Coverage(_Additive):
    """The weighted share of some items that a window holds. `held[s][i]` is how well sentence s holds item i."""

    def __init__(self, held: ArrayLike, weights: ArrayLike) -> None:
        self._held = np.asarray(held, np.float64)
        self._shares = np.asarray(weights, np.float64) / np.sum(weights)

    def __call__(self, windows: Windows) -> Scores:
        return np.asarray(self._held[windows.T].max(axis=0) @ self._shares)


class Embedded:
    """The cosine of embeddings of whole texts, each window's being its sentences joined."""

    sees_order = True
    block = 32

    def __init__(
        self, sentence: str, reference: Sequence[str], embed: Callable[[list[str]], NDArray[np.float64]]
    ) -> None:
        self._vector, self._reference, self._embed = embed([sentence])[0], reference, embed

    def __call__(self, windows: Windows) -> Scores:
        vectors = self._embed([" ".join(self._reference[index] for index in window) for window in windows])
        lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(self._vector)
        return np.asarray(vectors @ self._vector / np.maximum(lengths, 1e-18))
