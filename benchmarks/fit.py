"""Refit the weights of `correctness` and `faithfulness`: python -m benchmarks.fit

Each is a logistic regression on a claim's features. A row's log-odds are its weakest claim's, in its best acceptable
answer, so only whole rows need labels. Every weight is held to the sign that its meaning requires.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import data
from benchmarks.data import Example
from sector_cli.checks.weights import WEIGHTS
from sector_cli.metrics.correctness import Correctness
from sector_cli.metrics.faithfulness import Faithfulness
from sector_cli.metrics.verdicts import MULTILINGUAL_NLI
from sector_cli.models.store import Models

FOR = (
    "words_found words_together nearly_all_together all_words_found nothing_else_said same_yes_or_no wording_kept "
    "similarity entailment"
)
NUMBERS = "number_missing number_replaced number_elsewhere"
NLI = "entailment contradiction"
PHRASE = (
    "words_found words_together all_words_found last_word_missing nothing_else_said number_elsewhere negation_differs"
)
SENTENCE = (
    f"words_found nothing_else_said last_word_missing part_missing subject_replaced {NUMBERS} only_negation_differs"
)
PARAGRAPH = f"words_found words_together part_missing name_missing name_replaced {NUMBERS} only_negation_differs"
ANY_FORM = f"{SENTENCE} name_replaced negation_differs same_yes_or_no echoes_question"
NAMES = "name_missing name_replaced"
WORDS = "words_found nearly_all_together wording_kept rarest_word_added word_replaced"
CLAIM = f"{WORDS} {NAMES} {NUMBERS} only_negation_differs"
FORMS = ("phrase", "sentence", "paragraph")
MODELS = Models()


@dataclass
class Item:
    source: str
    example: Example
    #: What the metric gathered, and how it turns that into a score under the current weights.
    decide: Callable[[], Any]
    #: For each acceptable answer: its form, and each claim's features.
    answers: list[tuple[str, list[dict[str, float]]]]


@dataclass
class Problem:
    metric: str
    route: str
    #: By form. A single entry serves every form.
    features: dict[str, str]
    #: Each set's examples and its emphasis. An emphasis of 0 means that it is measured, and never fitted to.
    sets: Callable[[], dict[str, tuple[list[Example], float]]]

    def gather(self, source: str, examples: list[Example]) -> Iterator[Item]:
        options = {"multilingual_nli": MULTILINGUAL_NLI if self.route == "multilingual_nli" else None}
        options["language"] = "en" if self.route == "english" else None
        kind = Correctness if self.metric == "correctness" else Faithfulness
        metric = kind(kind.Options(**options, **({"skip_settled": False} if kind is Correctness else {})), MODELS)
        for start in range(0, len(examples), 256):
            some = examples[start : start + 256]
            for example, found in zip(some, metric.gather([one.row for one in some]), strict=True):
                if kind is Correctness:
                    route, arguments = found.route, (found,)
                    answers = [(one.form, [fact.features for fact in one.claims]) for one in found.comparisons]
                else:
                    route, arguments = found[0], found
                    answers = [("sentence", [claim.features for claim in found[1].claims])] * bool(found[1].claims)
                yield Item(source, example, lambda a=arguments: metric.decide(*a), answers * (route == self.route))

    @cached_property
    def loaded(self) -> dict[str, tuple[list[Example], float]]:
        return self.sets()

    @cached_property
    def items(self) -> list[Item]:
        return [item for source, (examples, _) in self.loaded.items() for item in self.gather(source, examples)]

    def fit(self, items: list[Item]) -> dict[str, dict[str, float]]:
        items = [item for item in items if item.answers and self.loaded[item.source][1]]
        columns = [
            (form, name) for form, names in self.features.items() for name in ("bias", "similarity", *names.split())
        ]
        claims = [(row, form, one) for row, item in enumerate(items) for form, some in item.answers for one in some]
        is_shared = len(self.features) == 1
        matrix = np.array(
            [
                [{"bias": 1, **one}[name] if is_shared or form == own else 0 for own, name in columns]
                for _, form, one in claims
            ]
        )
        answer_of = np.repeat(
            np.arange(sum(len(i.answers) for i in items)), [len(some) for i in items for _, some in i.answers]
        )
        row_of = np.repeat(np.arange(len(items)), [len(item.answers) for item in items])
        labels = np.array([item.example.label for item in items])
        # A large set counts for more than a small one, but only by the root of its size.
        emphasis = np.array([self.loaded[i.source][1] * (1000 / len(self.loaded[i.source][0])) ** 0.5 for i in items])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = matrix @ weights
            weakest = np.lexsort((odds, answer_of))[np.searchsorted(answer_of, np.arange(len(row_of)))]
            deciding = weakest[np.lexsort((-odds[weakest], row_of))[np.searchsorted(row_of, np.arange(len(items)))]]
            value = emphasis @ (np.logaddexp(0, odds[deciding]) - labels * odds[deciding]) + weights @ weights / 2
            return value, matrix[deciding].T @ (emphasis * (expit(odds[deciding]) - labels)) + weights

        signs = np.array([0 if name == "bias" else 1 if name in FOR.split() else -1 for _, name in columns])
        bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
        found = minimize(loss, 0.1 * signs, jac=True, method="L-BFGS-B", bounds=bounds).x.round(2)
        fitted = {
            form: {n: float(w) for (f, n), w in zip(columns, found, strict=True) if f == form and w}
            for form in self.features
        }
        return dict.fromkeys(FORMS, fitted["any"]) if "any" in fitted else fitted

    def install(self, weights: dict[str, dict[str, float]]) -> None:
        WEIGHTS.setdefault(self.metric, {})[self.route] = weights


def english_answers() -> dict[str, tuple[list[Example], float]]:
    emphasis = {"evouna_nq": 1.5, "evouna_tq": 2, "nq301": 1, "marco": 1, "avsd": 1}
    return {
        **{name: (data.public(name), weight) for name, weight in emphasis.items()},
        "own English cases": (data.cases("english"), 2),
        "support_paragraphs": (data.support_paragraphs(), 0),
        "mtrag (complete)": (data.public("mtrag", "Human Complete"), 0),
    }


def other_answers() -> dict[str, tuple[list[Example], float]]:
    return {
        "truthfulqa_ca_gl": (data.public("truthfulqa_ca_gl"), 2),
        "own other cases": (data.cases("other_languages"), 1),
    }


def english_claims() -> dict[str, tuple[list[Example], float]]:
    begin = data.public("begin")
    measured, fitted = data.tampered(begin)
    return {
        "begin": (begin, 1),
        "mtrag": (data.public("mtrag"), 0.1),
        "own English cases": (data.cases_as_contexts("english"), 0.7),
        "begin, tampered for fitting": (fitted, 0.5),
        "begin, tampered": (measured, 0),
    }


def other_claims() -> dict[str, tuple[list[Example], float]]:
    return {"own other cases": (data.cases_as_contexts("other_languages"), 1)}


ENGLISH_FORMS = {
    "phrase": f"{PHRASE} {NLI}",
    "sentence": f"{SENTENCE} same_yes_or_no {NLI}",
    "paragraph": f"{PARAGRAPH} {NLI}",
}
PROBLEMS = [
    Problem("correctness", "english", ENGLISH_FORMS, english_answers),
    Problem("correctness", "multilingual", {"any": ANY_FORM}, other_answers),
    Problem("correctness", "multilingual_nli", {"any": f"{ANY_FORM} {NLI}"}, other_answers),
    Problem("faithfulness", "english", {"sentence": f"{CLAIM} speaks_of_itself {NLI}"}, english_claims),
    Problem("faithfulness", "multilingual", {"sentence": CLAIM}, other_claims),
    Problem("faithfulness", "multilingual_nli", {"sentence": f"{CLAIM} {NLI}"}, other_claims),
]


def main() -> None:
    for problem in PROBLEMS:
        problem.install(problem.fit(problem.items))
        print(problem.metric, problem.route, f"fitted on {len(problem.items):,} rows", flush=True)
        (data.ROOT / "sector_cli" / "checks" / "weights.json").write_text(json.dumps(WEIGHTS, indent=1) + "\n")


if __name__ == "__main__":
    main()
