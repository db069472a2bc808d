"""The groups of `--group-by`, or of a bank's topics, and how each changed since the baseline."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sector_cli.analysis.evaluation import Evaluation, group_rows, main_keys
from sector_cli.analysis.figures.repeats import mean_by_question, question_means
from sector_cli.bank.drafted_columns import TOPIC, column_named
from sector_cli.engine.result import Result


def with_topics(evaluation: Evaluation) -> Evaluation:
    """Where its rows are in no groups, and its bank names two topics or more, they are grouped by those."""
    bank = evaluation.result.bank
    column = column_named(bank.table, TOPIC)
    if evaluation.groups or column is None or column in (*bank.table.hidden, *bank.roles.values()):
        return evaluation
    groups = group_rows(evaluation.result, column)
    return replace(evaluation, groups=groups) if len(groups) > 1 else evaluation


def topic_places(evaluation: Evaluation) -> dict[int, int]:
    """For each row, the place of its group among the evaluation's."""
    return {index: place for place, group in enumerate(evaluation.groups) for index in group.members}


def topic_changes(evaluation: Evaluation) -> dict[int, float]:
    """By the group's place. Only rows that both results have count, so that adding a hard question is no fall."""
    result, changes = evaluation.result, evaluation.changes
    if not changes or not evaluation.groups:
        return {}
    paired, drift = list(changes.partners), np.full(len(result), np.nan)
    drift[paired] = levels_of(result)[paired] - levels_of(changes.old)[list(changes.partners.values())]
    is_known, found = (~np.isnan(drift)).tolist(), {}
    for place, group in enumerate(evaluation.groups):
        if rows := [index for index in group.members if is_known[index]]:
            mean = float(mean_by_question(result, rows, drift[rows]).mean())
            found[place] = round(mean, 4) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    return found


def fallen_topics(evaluation: Evaluation) -> dict[int, float]:
    """By the group's place, how much worse it got; the most first."""
    direction = direction_of(evaluation.result)
    falls = {place: -direction * change for place, change in topic_changes(evaluation).items()}
    return {place: falls[place] for place in sorted(falls, key=lambda place: -falls[place]) if falls[place] > 0}


def levels_of(result: Result) -> NDArray[np.float64]:
    """For each row, its question's pass rate over all tries; or, with no verdicts, its mean main score."""
    if result.verdicts:
        return question_means(result, np.array([verdict == "pass" for verdict in result.verdicts], float))
    return question_means(result, result.scores[main_keys(result)[0]])


def direction_of(result: Result) -> int:
    """1 where a higher level is better, and -1 where a lower one is."""
    return 1 if result.verdicts or result.outputs[main_keys(result)[0]].higher_is_better else -1
