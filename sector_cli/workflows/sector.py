"""Sector on two texts, with the Sector library's names for arguments and results."""

import logging
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from sector_cli.errors import UsageError, unknown
from sector_cli.models.store import Models
from sector_cli.sector.comparators import COMPARATORS
from sector_cli.sector.extractor import TOP_N, Extraction, Extractor, Hooks, SectorOptions, window_log
from sector_cli.validation import validate

Cleaner = Callable[[str], str]
_models = cache(Models)  # Loaded once for all calls.
_ONE_AT_A_TIME = threading.RLock()  # NLTK reads WordNet through one file position, which threads would garble.


def run_sector(
    input_text: str,
    reference_text: str | None = None,
    max_window_size: int = 2,
    use_semantic: bool = True,
    combine_threshold: float | None = None,
    top_n_individual: int = 2,
    top_n_aggregated: int = 2,
    debug: bool = False,
    search: str = "sequential",
    clean_fn: Cleaner | None = None,
    embed_fn: Callable[[str], Any] | str | None = None,
    lexical_algo: str | None = None,
    *,
    reference_document: str | None = None,
    comparators: Mapping[str, Callable[[str, str], float]] | None = None,
    **more: Any,
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Match each sentence of `input_text` with the reference, and score the pairs. See docs/sector.md."""
    if (reference_text is None) == (reference_document is None):
        raise UsageError("Give the reference once: as reference_text or as reference_document.")
    if taken := set(comparators or ()) & {*COMPARATORS, TOP_N}:
        raise UsageError(f"The comparator name '{min(taken)}' is taken.")
    more.update(max_window_size=max_window_size, combine_threshold=combine_threshold, debug=debug, search=search)
    more.update(top_n_individual=top_n_individual, top_n_aggregated=top_n_aggregated)
    extractor = _extractor(True, use_semantic, lexical_algo, clean_fn, embed_fn, comparators or {}, **more)
    extraction = _extract(extractor, input_text, reference_document if reference_text is None else reference_text)
    matches = [
        {"input_sentence": match.sentence, "matched_reference": " ".join(match.window), "scores": match.scores}
        for match in extraction.matches
    ]
    similarity = extraction.similarity(extractor.options.top_n_aggregated)
    return matches, {"average_scores": extraction.averages(extractor.keys), "sector_context_similarity": similarity}


def extract_similar_sentences(
    reference_document: str,
    input_text: str,
    max_window_size: int = 2,
    use_semantic: bool = True,
    combine_threshold: float | None = None,
    debug: bool = False,
    search: str = "sequential",
    clean_fn: Cleaner | None = None,
    embed_fn: Callable[[str], Any] | str | None = None,
    lexical_algo: str | None = None,
    **more: Any,
) -> list[dict[str, Any]]:
    """For each sentence of `input_text`, the window of the reference that matches it best."""
    more.update(max_window_size=max_window_size, combine_threshold=combine_threshold, debug=debug, search=search)
    extractor = _extractor(False, use_semantic, lexical_algo, clean_fn, embed_fn, {}, **more)
    return [
        {
            "input_sentence": match.sentence,
            "best_match": " ".join(match.window),
            "best_score": match.match.score,
            "combination_type": extractor.options.search,
            "combination_size": len(match.window),
        }
        for match in _extract(extractor, input_text, reference_document).matches
    ]


def _extractor(
    compare: bool,
    use_semantic: bool,
    lexical_algo: str | None,
    clean_fn: Cleaner | None,
    embed_fn: Callable[[str], Any] | str | None,
    comparators: Mapping[str, Callable[[str, str], float]],
    /,
    input_clean_fn: Cleaner | None = None,
    context_clean_fn: Cleaner | None = None,
    **options: Any,
) -> Extractor:
    if lexical_algo is not None and str(lexical_algo).lower() not in ("sentcomp", "keycomp"):
        raise unknown("lexical_algo", str(lexical_algo), ("sentcomp", "keycomp"))
    options.setdefault("matcher", "semantic" if use_semantic else lexical_algo or "sentcomp")
    if isinstance(embed_fn, str):
        options["model"], embed_fn = embed_fn, None
    hooks = Hooks(input_clean_fn or clean_fn or str, context_clean_fn or clean_fn or str, embed_fn, comparators)
    given = {name: value for name, value in options.items() if value is not None}
    return Extractor(validate(SectorOptions, given), _models(), hooks, compare)


def _extract(extractor: Extractor, text: object, reference: object) -> Extraction:
    if not (isinstance(text, str) and isinstance(reference, str)):
        raise UsageError(f"Both texts must be strings, not {type(text).__name__} and {type(reference).__name__}.")
    extractor.check_size(text, reference)
    handler = logging.NullHandler() if window_log.hasHandlers() else logging.StreamHandler()
    window_log.addHandler(handler)
    try:
        with _ONE_AT_A_TIME:
            return extractor.extract([(text, reference)])[0]
    finally:
        window_log.removeHandler(handler)
