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

#: What stands for the models' features where they are not asked: round values for a phrase that was found.
_UNASKED = {"similarity": 0.45, "echoes_question": 0.6, "entailment": 0.5, "contradiction": -0.8}


def log_odds(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    known = {"bias": 1.0, **_UNASKED, **features}
    return sum(weight * known[name] for name, weight in weights.items())


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def fingerprint(metric: str) -> str:
    return hashlib.sha256(json.dumps(WEIGHTS.get(metric), sort_keys=True).encode()).hexdigest()[:8]
