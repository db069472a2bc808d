"""Choose a metric and a threshold from examples of right and wrong answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sector_cli.analysis.evaluation import main_keys
from sector_cli.analysis.figures.thresholds import Separation, separate
from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.bank import Bank
from sector_cli.bank.reviews import REVIEW, has_reviews
from sector_cli.bank.table import free_name
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.engine.pipeline import Progress
from sector_cli.engine.result import Result
from sector_cli.engine.scoring.plan import Chosen
from sector_cli.engine.verdicts.pass_rule import Condition
from sector_cli.errors import ScoringError, UsageError
from sector_cli.metrics.base import main_output
from sector_cli.metrics.sector import Sector
from sector_cli.workflows.calibrate.configuration import Configuration, Proposal, check_replaceable, configure
from sector_cli.workflows.calibrate.examples import Examples, labelled, mismatched, reviewed
from sector_cli.workflows.calibrate.sector_search import TriedOptions, search_settings
from sector_cli.workflows.common.loading import load_bank, load_reviews, path_of
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.setup import default_metrics, make_pipeline

_ROWS_TO_LABEL = 40


@dataclass(frozen=True)
class Candidate:
    separation: Separation
    #: The pass rule at the proposed threshold.
    rule: Condition
    right: int
    wrong: int
    median_right: float
    median_wrong: float


@dataclass(frozen=True)
class Calibration:
    examples: Examples
    #: Best first.
    candidates: list[Candidate]
    trials: list[TriedOptions]
    warnings: list[str]
    #: None where none was written.
    configuration: Configuration | None
    #: The rows that were written for labelling, and the header for their labels.
    exported: list[int]
    label_column: str


def calibrate(
    source: str,
    settings: Settings,
    label_column: str | None,
    search: bool,
    output: Path | None,
    export: Path | None,
    progress: Progress | None = None,
) -> Calibration:
    """Writes the configuration to `output`, and the rows that are worth labelling to `export`, where each is given."""
    bank = load_bank(source, settings)
    examples = mismatched(bank) if export and not label_column else _examples(bank, label_column, settings)
    if export and label_column:
        raise UsageError("--export chooses rows to label, so it goes without --label-column.")
    if export:
        check_format(export, bank.table)
        if export.exists():
            raise UsageError(f"{export} exists, and may hold your labels. Choose another name.")
    if output:
        check_replaceable(output, examples.by_people)
    check_writable(filter(None, [output, export]), filter(None, [path_of(source), settings.responses]))
    # These compete with the default metrics, and go into the configuration only if they win.
    rivals = ["embedding", "bleu"] if "expected" in bank.roles and not (search or settings.metrics) else []
    defaults = ["sector"] if search else [*default_metrics(bank, settings), *rivals]
    # Only scores are calibrated, and a second opinion changes none.
    judge = settings.judge.model_copy(update={"escalate": "none"}) if settings.judge else None
    unruled = settings.model_copy(update={"pass_if": [], "judge": judge, "causes": False})
    pipeline = make_pipeline(unruled, list(bank.roles), defaults)
    pipeline.check(bank)
    trials = []
    if search:
        sector = pipeline.metrics[0].metric
        if len(pipeline.metrics) > 1 or not isinstance(sector, Sector):
            raise UsageError("--search tries Sector's settings, so it goes with --metric sector alone.")
        trials = search_settings(sector, examples, progress)
        options = {**settings.options}
        options[pipeline.metrics[0].label] = {**options.pop(pipeline.metrics[0].label, {}), **trials[0].options}
        pipeline = make_pipeline(unruled.model_copy(update={"options": options}), list(bank.roles), defaults)
    result = pipeline.run(examples.bank, progress)
    candidates = _rank(result, examples, main_keys(result) if search else _outputs_to_rank(pipeline.metrics))
    best = candidates[0].rule
    winner = next(chosen for chosen in pipeline.metrics if best.key in map(chosen.key, chosen.metric.outputs))
    kept = [chosen for chosen in pipeline.metrics if chosen is winner or chosen.label not in rivals]
    configuration = configure(settings, kept, Proposal(winner, best, examples.by_people)) if output else None
    exported = _worth_labelling(result.scores[best.key][examples.labels]) if export else []
    header = free_name("Label", bank.table.headers)
    with drafts() as draft_for:
        if output and configuration:
            draft_for(output).write_text(configuration.text, encoding="utf-8")
        if export:
            rows = ([*bank.table.rows[index], ""] for index in exported)
            write_table(draft_for(export), export.suffix, [*bank.table.headers, header], rows, Style(bom=True))
    return Calibration(examples, candidates, trials, result.warnings, configuration, exported, header)


def _examples(bank: Bank, label_column: str | None, settings: Settings) -> Examples:
    if label_column:
        return labelled(bank, label_column)
    if settings.reviews:
        return reviewed(bank, load_reviews(settings.reviews, settings))
    return labelled(bank, REVIEW) if has_reviews(bank) else mismatched(bank)


def _outputs_to_rank(metrics: Sequence[Chosen]) -> list[str]:
    """Of a metric with verdicts, only the score behind them: a rule on another output would lose its reasons."""
    keys: list[str] = []
    for chosen in metrics:
        outputs = chosen.metric.outputs
        keys += map(chosen.key, [main_output(outputs)] if chosen.metric.gives_verdicts else outputs)
    return keys


def _rank(result: Result, examples: Examples, keys: list[str]) -> list[Candidate]:
    candidates, questions = [], np.array(examples.questions, object)
    for key in keys:
        usable = np.ones(len(result), bool)
        usable[result.unscored(key)] = False
        values, labels = result.scores[key][usable], examples.labels[usable]
        if labels.all() or not labels.any():
            continue
        sign = 1 if result.outputs[key].higher_is_better else -1
        found = separate(np.round(sign * values, 6), labels, questions[usable].tolist())
        rule = Condition.as_good_as(sign * found.threshold, key, result.outputs[key])
        medians = (float(np.median(values[side])) for side in (labels, ~labels))
        candidates.append(Candidate(found, rule, int(labels.sum()), int((~labels).sum()), *medians))
    if not candidates:
        raise ScoringError(f"No metric scored both right and wrong answers. {' '.join(result.warnings)}")
    # A score that exists for only a few easy rows must not win.
    return sorted(candidates, key=lambda one: (one.right + one.wrong < 0.8 * len(result), -one.separation.auc))


def _worth_labelling(values: np.ndarray) -> list[int]:
    """Rows spread evenly over the range of scores, so that some lie near any threshold."""
    left = np.flatnonzero(~np.isnan(values)).tolist()
    chosen = []
    for target in np.linspace(np.nanmin(values), np.nanmax(values), min(_ROWS_TO_LABEL, len(left))):
        chosen.append(left.pop(int(np.abs(values[left] - target).argmin())))
    return sorted(chosen)
