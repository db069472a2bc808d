"""Micro averages, from the counts that rows keep."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sector_cli.metrics.base import Score, f_score

PRF = ("precision", "recall", "f1")


def pooled(scores: Iterable[Score]) -> Mapping[str, float]:
    total: dict[str, float] = defaultdict(float)
    for score in scores:
        for name, count in score.counts.items():
            total[name] += count
    return total


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def micro_average(total: Mapping[str, float], prefix: str = "") -> dict[str, float | None]:
    """Precision is "right" over "given", and recall "found" over "wanted"."""
    precision = ratio(total[f"{prefix}right"], total[f"{prefix}given"])
    recall = ratio(total[f"{prefix}found"], total[f"{prefix}wanted"])
    f1 = None if precision is None and recall is None else f_score(precision or 0.0, recall or 0.0)
    return {f"micro_{prefix}{name}": value for name, value in zip(PRF, (precision, recall, f1), strict=True)}
