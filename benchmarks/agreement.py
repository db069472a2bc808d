"""How well the metrics without a verdict agree with people: python -m benchmarks.agreement [similarity] [sector]

It prints their tables of docs/agreement.md. Every figure is cross-validated by question.
"""

import argparse
import logging
import random
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, roc_auc_score

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # So that it also runs as a plain script.

import sector_cli
from benchmarks.tables import heading, line
from benchmarks.tampering import buried, tampered
from sector_cli.analysis.evaluation import main_keys
from sector_cli.analysis.figures.thresholds import separate
from training import data
from training.data import Example

ANSWER_SETS = ("evouna_nq", "evouna_tq", "nq301", "marco", "avsd", "truthfulqa_ca_gl")
OTHERS = "bert glove bge_large bleurt embedding bert_score bleu bleu_score rouge_score chrf meteor gleu exact_match"
GLOVE_EXCERPT = {"glove": {"model": str(data.SHARED / "glove" / "glove.6B.50d.subset.txt")}}


def figures(labels: np.ndarray, passes: np.ndarray, values: np.ndarray) -> list[str]:
    kappa = cohen_kappa_score(labels, passes)
    return [f"{np.mean(labels == passes):.1%}", f"{kappa:.2f}", f"{roc_auc_score(labels, values):.3f}"]


def evaluate(examples: list[Example], metric: str, options: dict | None = None) -> sector_cli.Evaluation:
    roles = [role for role in ("question", "expected", "response", "context") if getattr(examples[0].row, role)]
    return sector_cli.evaluate(
        [{role: asdict(one.row)[role] for role in roles} for one in examples], [metric], options=options or {}
    )


def measure(examples: list[Example], evaluation: sector_cli.Evaluation, key: str) -> list[str]:
    values, labels = np.nan_to_num(evaluation.result.scores[key]), np.array([one.label for one in examples])
    return figures(labels, separate(values, labels, [one.row.question for one in examples]).held_out, values)


def similarity(rows: int) -> None:
    sets = {name: data.public(name) for name in ANSWER_SETS}
    sets = {name: random.Random(0).sample(examples, min(rows, len(examples))) for name, examples in sets.items()}
    heading(f"Accuracy / kappa / AUC of the other metrics, on {rows} rows of each set", "Score", *sets)
    for metric in OTHERS.split():
        try:
            found = {name: evaluate(examples, metric, GLOVE_EXCERPT) for name, examples in sets.items()}
        except sector_cli.ModelError:
            line(f"`{metric}`", "not run", *[""] * (len(sets) - 1))
            continue
        result = found["marco"].result
        keys = [key for key in result.scores if key.endswith(("recall", ".similarity", ".f1")) and "rouge2" not in key]
        for key in [key for key in keys if "recall" in key or "similarity" in key][:2] or keys or main_keys(result):
            line(f"`{key}`", *(" / ".join(measure(sets[name], found[name], key)) for name in sets))
    heading("`embedding.f1` by the threshold for a match: AUC", "Threshold", *sets)
    for threshold in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        options = {"embedding": {"threshold": threshold}}
        line(
            threshold,
            *(measure(some, evaluate(some, "embedding", options), "embedding.f1")[2] for some in sets.values()),
        )
    file = data.SHARED / "labelled" / "semrel_hindi.csv"
    people = [float(row["Human Score"]) for row in data.read(file)]
    ours = sector_cli.evaluate(file, ["embedding"]).scores["embedding.similarity"]
    print(
        f"\nSpearman correlation of embedding.similarity with people on semrel_hindi: {spearmanr(ours, people)[0]:.3f}"
    )


def sector() -> None:
    sets = {"begin": data.public("begin"), "mtrag": data.public("mtrag")}
    sets.update({"begin, buried": buried(sets["begin"]), "begin, tampered": tampered(sets["begin"])})
    heading("sector: accuracy / kappa / AUC", "Score", *sets)
    found = {name: evaluate(examples, "sector") for name, examples in sets.items()}
    for key in ("sector.score", "sector.weakest", "sector.word_coverage"):
        line(f"`{key}`", *(" / ".join(measure(sets[name], found[name], key)) for name in sets))
    sets = {"mtrag": sets["mtrag"], "begin, buried": sets["begin, buried"][:300]}
    heading("`sector.score` by combine_threshold: AUC", "Threshold", *sets)
    for threshold in (0.8, 0.9, 0.95, 0.99, 1.0):
        options = {"sector": {"combine_threshold": threshold}}
        line(
            threshold, *(measure(some, evaluate(some, "sector", options), "sector.score")[2] for some in sets.values())
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["similarity", "sector"])
    parser.add_argument("--rows", type=int, default=120, help="the sample of each set for the similarity metrics")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for part in arguments.parts:
        {"similarity": lambda: similarity(arguments.rows), "sector": sector}[part]()
