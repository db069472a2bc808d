"""Sector's six comparators of a sentence x with its window y, each from 0 to 1."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from sector_cli.sector.parsing import Parsed, Word

_BIGRAM_RATIO, _KEYWORD_RATIO = 80, 70


def _distinct(words: Iterable[Word]) -> list[Word]:
    return list({word.lemma: word for word in words}.values())


def _content(text: Parsed) -> list[Word]:
    return _distinct(word for word in text.words if word.is_content)


def keywords(text: Parsed) -> list[Word]:
    return _distinct(word for word in text.words if word.is_keyword)


def _share(found: list[bool], x: Parsed, y: Parsed) -> float:
    """With nothing to compare, 1 if both have the same words, else 0."""
    return sum(found) / len(found) if found else float(x.lemmas == y.lemmas)


def _has_synonym(word: Word, text: Parsed) -> bool:
    return word.lemma in text.lemmas or not word.senses.isdisjoint(text.senses)


def has_keyword(word: Word, y: Parsed) -> bool:
    if word.is_number:
        return word.lemma in y.lemmas
    if _has_synonym(word, y):
        return True
    nearest = process.extractOne(word.lemma, y.lemmas, scorer=fuzz.ratio, score_cutoff=_KEYWORD_RATIO)
    return nearest is not None and nearest[1] > _KEYWORD_RATIO


def content_word_similarity(x: Parsed, y: Parsed) -> float:
    one, other = Parsed(_content(x)), Parsed(_content(y))
    # One word can be the synonym of several, so the side with fewer matches says how many are shared.
    shared = min(sum(_has_synonym(word, b) for word in a.words) for a, b in ((one, other), (other, one)))
    return shared / union if (union := len(one.words) + len(other.words) - shared) else _share([], x, y)


def ngram_fuzzy_match_score(x: Parsed, y: Parsed) -> float:
    mine, theirs = (
        [" ".join(pair) for pair in pairwise(w.lemma for w in text.words if not w.is_stop)] for text in (x, y)
    )
    return _share(
        [bool(process.extractOne(pair, theirs, scorer=fuzz.ratio, score_cutoff=_BIGRAM_RATIO)) for pair in mine], x, y
    )


def levenshtein_similarity(x: Parsed, y: Parsed) -> float:
    mine, theirs = (" ".join(word.lemma for word in text.words) for text in (x, y))
    return Levenshtein.normalized_similarity(mine, theirs)


def pos_based_alignment_score(x: Parsed, y: Parsed) -> float:
    theirs = {word.lemma for word in _content(y)}
    return _share([word.lemma in theirs for word in _content(x)], x, y)


def word_coverage(x: Parsed, y: Parsed) -> float:
    return _share([lemma in y.lemmas for lemma in x.lemmas], x, y)


def key_word_coverage(x: Parsed, y: Parsed) -> float:
    return _share([has_keyword(word, y) for word in keywords(x)], x, y)


COMPARATORS: dict[str, Callable[[Parsed, Parsed], float]] = {
    comparator.__name__: comparator
    for comparator in (
        content_word_similarity,
        ngram_fuzzy_match_score,
        levenshtein_similarity,
        pos_based_alignment_score,
        word_coverage,
        key_word_coverage,
    )
}


def geometric_mean_of_best(values: Iterable[float], most: int) -> float:
    """Of the best `most`, or of all where there are fewer; 0 where there is none."""
    best = sorted(values, reverse=True)[:most]
    return math.exp(math.fsum(map(math.log, best)) / len(best)) if best and best[-1] > 0 else 0.0
