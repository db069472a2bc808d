"""The fitted weights that turn features into a probability. benchmarks/fit.py writes weights.json."""

import hashlib
import json
import math
from collections.abc import Mapping
from importlib.resources import files

#: By metric, then by route ("english", "multilingual", ...), then by the form of the claim, then by feature.
WEIGHTS: dict[str, dict[str, dict[str, dict[str, float]]]] = json.loads(
    files(__package__).joinpath("weights.json").read_bytes()
)

#: For each feature that a model gives: its least value, its greatest, and what stands for it where it is skipped.
MODEL_FEATURES = {
    "similarity": (-0.2, 1.0, 0.45),
    "echoes_question": (-0.2, 1.0, 0.6),
    "entailment": (-1.5, 1.5, 0.5),
    "contradiction": (-1.0, 1.5, -0.8),
}


def log_odds(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    known = {"bias": 1.0, **{name: values[2] for name, values in MODEL_FEATURES.items()}, **features}
    return sum(weight * known[name] for name, weight in weights.items())


def least_log_odds(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """The worst that the models could make of features that so far come from the words alone."""
    worst = {name: values[weights.get(name, 0) < 0] for name, values in MODEL_FEATURES.items()}
    return log_odds(weights, {**worst, **features})


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def fingerprint(metric: str) -> str:
    return hashlib.sha256(json.dumps(WEIGHTS.get(metric), sort_keys=True).encode()).hexdigest()[:8]
