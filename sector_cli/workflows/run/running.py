"""Score a bank, apply the gates, and write the files."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sector_cli.analysis.evaluation import Evaluation, group_rows
from sector_cli.analysis.gating.gates import Gates
from sector_cli.bank.atomic import check_writable, same_file
from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import find_column
from sector_cli.bank.writing import check_format
from sector_cli.engine.pipeline import Pipeline, Progress
from sector_cli.engine.result import Result
from sector_cli.errors import ScoringError, UsageError, require_extra
from sector_cli.metrics.base import Metric
from sector_cli.reports.formats import renderer_for
from sector_cli.reports.masking import mask_for
from sector_cli.reports.weights_and_biases import log_run
from sector_cli.workflows.common.lapses import alert_on_lapses
from sector_cli.workflows.common.loading import load_bank, load_reviews, path_of
from sector_cli.workflows.common.saving import result_files, save_reports, save_result
from sector_cli.workflows.common.settings.schema import Settings, load_settings
from sector_cli.workflows.common.setup import pipeline_for
from sector_cli.workflows.run.history import append, entry_for, read_history
from sector_cli.workflows.run.keeping import keep_reviews_in
from sector_cli.workflows.run.rolling import Destination, choose_output, failed_output, keep_replaced_baseline

log = logging.getLogger(__name__)


def evaluate(
    bank: Any, metrics: Sequence[str | type[Metric]] | None = None, *, config: str | Path | None = None, **settings: Any
) -> Evaluation:
    """Score a bank: a file's path, a DataFrame or a list of dictionaries.

    The keywords are the keys of a configuration file, and `options={"bert": {"threshold": 0.9}}`. Files are written
    only where `output` or `reports` names them.
    """
    flags = {**settings, "metrics": metrics} if metrics else settings
    return run(bank, load_settings(Path(config) if config else None, flags))


def run(source: Any, settings: Settings, progress: Progress | None = None) -> Evaluation:
    bank = load_bank(source, settings)
    pipeline = pipeline_for(bank, settings)
    if settings.max_latency is not None:
        bank.require("latency", "--max-latency")
    outputs = {chosen.key(output): output for chosen in pipeline.metrics for output in chosen.metric.outputs}
    gates = Gates(settings, outputs, bool(pipeline.checker.rule), compares=settings.baseline is not None)
    group_column = find_column(bank.table, settings.group_by, "--group-by") if settings.group_by else None
    rolling = bool(settings.baseline and settings.output and same_file(settings.baseline, settings.output))
    _check_outputs(source, bank, settings, rolling)
    baseline = None
    if settings.baseline:
        from sector_cli.workflows.common.baseline import check_baseline, compare_with, open_baseline

        baseline = open_baseline(settings.baseline, path_of(source), settings, rolling)
    confirmer = None
    if settings.confirm:
        from sector_cli.workflows.run.confirming import Confirmer

        confirmer = Confirmer(bank, settings, pipeline)
    reviews = load_reviews(settings.reviews, settings) if settings.reviews else None
    earlier_runs = read_history(settings.history) if settings.history else []
    _warn_of_idle_settings(settings, pipeline)

    result = pipeline.run(bank, progress, reviews)
    for warning in map(mask_for([result]), result.warnings):
        log.warning("%s", warning)
    alert_on_lapses(result)
    is_decided = any(outcome.decided_by != "model" for outcome in result.outcomes)
    if not is_decided and all(np.isnan(values).all() for values in result.scores.values()):
        raise ScoringError(f"No row got a score, so nothing was written. Row 1 has the note: {result.notes[0]}")
    changes = compare_with(baseline, result, pipeline, progress) if baseline else None
    if baseline and changes and not settings.accept:
        check_baseline(baseline.path, changes, result, gates, settings)
    if confirmer and changes:
        result, changes = confirmer.confirmed(result, changes)
    groups = group_rows(result, group_column) if group_column is not None else []
    evaluation = Evaluation(
        result,
        gates.apply(result, changes),
        changes,
        groups,
        remarks=_renamed_columns(result),
        llm_usage=pipeline.llm_usage,
    )
    if settings.output:
        evaluation = _save(evaluation, settings.output, settings, rolling)
    if settings.history:
        entry = entry_for(evaluation)
        append(settings.history, entry)
        evaluation = replace(evaluation, history=[*earlier_runs, entry])
    save_reports(evaluation, settings.reports)
    if settings.wandb:
        log_run(evaluation, settings.wandb, settings.offline)
    return replace(evaluation, files=[*evaluation.files, *settings.reports])


def _save(evaluation: Evaluation, output: Path, settings: Settings, rolling: bool) -> Evaluation:
    if rolling:
        destination = choose_output(evaluation.gates, output, settings.accept)
    else:
        destination = Destination(output)
        keep_replaced_baseline(output, evaluation.result)
    keep_reviews_in(destination.path, evaluation.result)
    save_result(evaluation, destination.path, settings, is_baseline=rolling and destination.path == output)
    remarks = [*evaluation.remarks, *destination.remarks]
    return replace(evaluation, files=result_files(destination.path), remarks=remarks, accepted=destination.accepted)


def _renamed_columns(result: Result) -> list[str]:
    return [
        f"The bank has a column '{wanted}' of its own, so ours is '{header}'."
        for wanted, header in result.columns().values()
        if wanted != header
    ]


def _warn_of_idle_settings(settings: Settings, pipeline: Pipeline) -> None:
    if settings.reviews and not pipeline.checker.rule:
        log.warning("These metrics give no verdicts, so the reviews decide nothing.")
    if settings.check_citations and all(chosen.metric.name != "citations" for chosen in pipeline.metrics):
        log.warning("Citations are not checked, since the metrics are named. Add 'citations' to them.")
    if settings.judge and settings.judge.escalate != "none" and not pipeline.llm_usage:
        log.warning("Your LLM is not asked: it gives second opinions on metrics' own verdicts, and none counts here.")


def _check_outputs(source: Any, bank: Bank, settings: Settings, rolling: bool) -> None:
    if settings.accept and not rolling:
        raise UsageError("--accept replaces a baseline that is also the output. Give --baseline and -o the same file.")
    if settings.wandb:
        require_extra("wandb", "wandb")
    outputs = list(settings.reports)
    for report in outputs:
        renderer_for(report)
    if settings.history:
        outputs.append(settings.history)
    inputs = [path for path in (path_of(source), settings.responses, *settings.reviews) if path]
    if settings.output:
        check_format(settings.output, bank.table)
        outputs += result_files(settings.output)
        if rolling:
            outputs += result_files(failed_output(settings.output))
    if settings.baseline and not rolling:
        inputs += result_files(settings.baseline)
    check_writable(outputs, inputs)
