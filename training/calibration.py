"""Fit the regressions that turn a reader's chances into a row's score, on rows that no adapter was trained on."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from tqdm import tqdm

from sector_cli.judge import correctness, faithfulness
from sector_cli.judge.heads import FOLDER, shipped
from sector_cli.judge.support.cases import Case
from sector_cli.judge.support.readers import read_cases, signs_of
from sector_cli.judge.toolkit import BASES, Toolkit
from sector_cli.metrics.correctness import Correctness, CorrectnessOptions
from sector_cli.metrics.faithfulness import Faithfulness, FaithfulnessOptions
from sector_cli.models.store import Models
from training import data, regression
from training.data import Example
from training.regression import Point
from training.samples import Sample, in_pairs, of_each_label

READERS = ("words", "plain", "english", "multilingual")
_SIGNS = {
    "correctness": {"whole": 1, "weakest_fact": 1, "words_found": 1, "is_long": 0, "covered": 1},
    "faithfulness": dict.fromkeys(("weakest", "weakest_claim", "all_together", "words_found", "well_supported"), 1),
    "statement": {
        **dict.fromkeys(("words_found", "similarity", "both_decline", "entailment"), 1),
        **dict.fromkeys(("amount_absent", "has_new_value", "negation_differs", "contradicted"), -1),
    },
}
#: The most rows that are taken of each public set.
_ROWS = {
    "correctness": {
        "financebench": 30,
        "diverqa": 60,
        "kqa_claims": 30,
        "nq301": 60,
        "marco": 40,
        "evouna_nq": 40,
        "wikieval": 100,
        "mtrag": 100,
    },
    "faithfulness": {"ragtruth_qa": 60, "ragtruth_summary": 40, "salad": 50, "mtrag": 50},
}
_ROWS_OF_THE_CORPUS, _SHORT_ROWS, _ROWS_OF_PARAGRAPHS = 160, 60, 72
#: Its expected answers are long, as few of the other files' are, so it is a set of its own.
_PARAGRAPHS = data.CORPUS / "held_out" / "paragraphs.toml"
#: Nothing is fitted to it, so that two adapters can be compared on it without spending the sealed rows.
_EVERYDAY = data.CORPUS / "held_out" / "everyday.toml"
#: Most rows of a working bot are good, and a row must pass both metrics. A larger share costs balanced accuracy,
#: and leaves a plainly wrong figure doubtful.
_GOOD_SHARE = {"correctness": 0.55, "faithfulness": 0.6}
#: A plain NLI model reads each statement with a passage of its own, which takes long, so it is fitted to fewer.
_SHARE_FOR_PLAIN = 0.2


def fit_regressions(readers: Sequence[str] = READERS) -> None:
    fitted = shipped().regressions
    for reader in readers:
        if reader not in BASES:  # Its rows are scored with this one.
            fitted[f"statement/{reader}"] = regression.fit(_SIGNS["statement"], list(_statements(reader)))
        for metric in ("correctness", "faithfulness"):
            samples = tqdm(list(samples_for(metric, reader)), f"{metric}/{reader}")
            points = [point for sample in samples for point in points_of(sample, metric, reader)]
            fitted[f"{metric}/{reader}"] = regression.fit(_SIGNS[metric], points)
        (FOLDER / "regressions.json").write_text(json.dumps(fitted, indent=1, sort_keys=True) + "\n")


def samples_for(metric: str, reader: str) -> Iterator[Sample]:
    share = _SHARE_FOR_PLAIN if reader == "plain" else 1
    cases = data.corpus(set(_PARAGRAPHS.parent.glob("*.toml")) - {_PARAGRAPHS, _EVERYDAY}, data.LABELS[metric])
    own = [case for case in cases if (case[0].language is None) != (reader == "multilingual")]
    yield in_pairs("corpus", own, int(share * _ROWS_OF_THE_CORPUS))
    if metric == "correctness":
        # No set in another language has long expected answers, and the multilingual model reads English too.
        yield in_pairs("paragraphs", data.corpus([_PARAGRAPHS], "correct"), int(share * _ROWS_OF_PARAGRAPHS))
    if reader != "multilingual":
        yield of_each_label("kinds", data.kinds(metric), int(share * _SHORT_ROWS))
        for name, rows in _ROWS[metric].items():
            yield of_each_label(name, data.labelled_for(metric, name, "held_out"), int(share * rows))
    elif metric == "correctness":
        yield of_each_label("truthfulqa_ca_gl", data.public("truthfulqa_ca_gl", "held_out"), 60)
        yield of_each_label("wikieval", data.public("wikieval", "held_out"), 16)


def points_of(sample: Sample, metric: str, reader: str) -> list[Point]:
    """Every set is weighted to one share of good rows, so that a score does not depend on how good its bots were."""
    find = _on_correctness if metric == "correctness" else _on_faithfulness
    points = list(find(sample.examples, reader))
    good, share = sum(point.label for point in points), _GOOD_SHARE[metric]
    weights = {True: share / max(good, 1), False: (1 - share) / max(len(points) - good, 1)}
    return [replace(point, weight=len(points) * weights[point.label]) for point in points]


def _on_correctness(examples: Sequence[Example], reader: str) -> Iterator[Point]:
    """Each row's point is that of its nearest acceptable answer. A row that is settled by value has none."""
    tried = [(_metrics(reader)[0].examine(one.row)[1], one.label) for one in examples]
    tried = [
        (trials, label) for trials, label in tried if all(not one.settlement or one.settlement.fault for one in trials)
    ]
    chances = read_cases([trial.case for trials, _ in tried for trial in trials if trial.case], _toolkit(reader))
    for trials, label in tried:
        if found := [correctness.row_features(trial, chances[trial.case]) for trial in trials if trial.case]:
            yield Point(vars(max(found, key=lambda features: features.whole + features.covered)), label)


def _on_faithfulness(examples: Sequence[Example], reader: str) -> Iterator[Point]:
    checked = [(_metrics(reader)[1].examine(one.row)[1], one.label) for one in examples]
    checked = [(claims, label) for claims, label in checked if any(one.asserts for one in claims.sentences)]
    chances = read_cases([claims.case for claims, _ in checked], _toolkit(reader))
    for claims, label in checked:
        yield Point(vars(faithfulness.row_features(claims, chances[claims.case])), label)


def _statements(reader: str) -> Iterator[Point]:
    """Rows of one statement, which has the row's label. Ours differ in a word, and real bots' faults in many."""
    files = [data.CORPUS / "train" / f"{name}.toml" for name in ("short_answers", "short_claims")]
    on_facts, on_claims = _metrics(reader)
    labelled: dict[Case, bool] = {}
    answers = [of_each_label(name, data.public(name, "train"), 50) for name in ("nq301", "marco", "evouna_tq")]
    negations = [one for case in data.cases("english") for one in case if one.kind in ("close", "negation")]
    answers.append(of_each_label("cases", negations, 100))
    for sample in (in_pairs("corpus", data.corpus(files, "correct"), 100), *answers):
        for example in sample.examples:
            toolkit, (trial, *others) = on_facts.examine(example.row)
            if trial.case and not others and toolkit.family == "english":
                labelled[trial.case] = example.label
    claims = of_each_label("begin", data.public("begin", "train"), 140)
    for sample in (in_pairs("corpus", data.corpus(files, "faithful"), 140), claims):
        for example in sample.examples:
            labelled[on_claims.examine(example.row)[1].case] = example.label
    alone = [case for case in labelled if len(case.checks) == 1]
    for case, (signs,) in signs_of(alone, _toolkit(reader)).items():
        yield Point(vars(signs), labelled[case])


def _toolkit(reader: str) -> Toolkit:
    toolkit = _metrics(reader)[0].toolkit_for("hi" if reader == "multilingual" else "en")
    # The metric would give the default NLI model its adapter.
    return replace(toolkit, model=_models().entailment(BASES["english"][0])) if reader == "plain" else toolkit


@cache
def _models() -> Models:
    return Models()


@cache
def _metrics(reader: str) -> tuple[Correctness, Faithfulness]:
    options = {} if reader in BASES else {"nli_model": "", "multilingual_nli": ""}
    on_facts = Correctness(CorrectnessOptions(**options), _models())
    on_claims = Faithfulness(FaithfulnessOptions(**options), _models())
    on_facts.adapt(())
    on_claims.adapt(())
    return on_facts, on_claims
