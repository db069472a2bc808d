"""Turn units into lessons, on all cores, and keep them in a file."""

import json
import multiprocessing
import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

from tqdm import tqdm

from sector_cli.metrics.correctness import Correctness, CorrectnessOptions
from sector_cli.metrics.faithfulness import Faithfulness, FaithfulnessOptions
from sector_cli.models.backends.hardware import cpu_allowance
from sector_cli.models.cache import Cache
from sector_cli.models.runtime import Runtime
from sector_cli.models.store import Models
from training import lessons
from training.lessons import Lesson
from training.mixture import language_of_unit
from training.syllabus import Unit


def prepared(units: Sequence[Unit], file: Path) -> list[list[Lesson]]:
    if not file.is_file():
        with multiprocessing.get_context("spawn").Pool(cpu_allowance(), _on_one_core) as pool:
            found = list(tqdm(pool.imap(_prepare, units, 20), "Preparing", len(units), mininterval=10))
        file.write_text(json.dumps([list(map(asdict, unit)) for unit in found]), encoding="utf-8")
    return [[Lesson(**lesson) for lesson in unit] for unit in json.loads(file.read_bytes())]


def _on_one_core() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"


@cache
def _metrics() -> tuple[Correctness, Faithfulness]:
    """They only gather evidence here, which needs no trained model."""
    models, options = Models(Runtime(Cache(), device="cpu")), {"nli_model": "", "multilingual_nli": ""}
    metrics = Correctness(CorrectnessOptions(**options), models), Faithfulness(FaithfulnessOptions(**options), models)
    for metric in metrics:
        metric.adapt(())
    return metrics


def _prepare(unit: Unit) -> list[Lesson]:
    correctness, faithfulness = _metrics()
    if unit.metric == "context_recall":
        return list(lessons.on_recall(unit.examples, faithfulness, language_of_unit(unit)))
    metric = correctness if unit.metric == "correctness" else faithfulness
    # An edit may be taken for another language than its original, and is then judged by another model.
    examples = [one for one in unit.examples if metric.language_of(one.row) == language_of_unit(unit)]
    if metric is faithfulness:
        return list(lessons.on_faithfulness(examples, faithfulness, unit.other_claims))
    return [lesson for example in examples for lesson in lessons.on_correctness(example, correctness)]
