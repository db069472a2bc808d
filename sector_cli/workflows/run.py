"""Score a bank, apply the gates, and write the files."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sector_cli.analysis.changes import Changes, find_changes, why_unlike
from sector_cli.analysis.evaluation import Evaluation, group_rows
from sector_cli.analysis.gates import Gates
from sector_cli.bank.atomic import check_writable, same_file
from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import find_column
from sector_cli.bank.writing import check_format
from sector_cli.engine.pipeline import Pipeline, Progress
from sector_cli.engine.record import Record
from sector_cli.engine.result import Result
from sector_cli.errors import ScoringError, UsageError, require_extra
from sector_cli.metrics.base import Metric
from sector_cli.reports.formats import renderer_for
from sector_cli.workflows.loading import load_bank, load_result, path_of
from sector_cli.workflows.saving import result_files, save_reports, save_result
from sector_cli.workflows.settings import Settings, load_settings
from sector_cli.workflows.setup import default_metrics, make_pipeline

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
    pipeline = make_pipeline(settings, list(bank.roles), default_metrics(bank))
    pipeline.check(bank)
    outputs = {chosen.key(output): output for chosen in pipeline.metrics for output in chosen.metric.outputs}
    gates = Gates(settings, outputs, bool(pipeline.rule.describe()), compares=settings.baseline is not None)
    group_column = find_column(bank.table, settings.group_by, "--group-by") if settings.group_by else None
    rolling = bool(settings.baseline and settings.output and same_file(settings.baseline, settings.output))
    _check_outputs(source, bank, settings, rolling)
    baseline = _open_baseline(settings, rolling)

    result = pipeline.run(bank, progress)
    for warning in result.warnings:
        log.warning("%s", warning)
    if all(np.isnan(values).all() for values in result.scores.values()):
        raise ScoringError(f"No row got a score, so nothing was written. Row 1 has the note: {result.notes[0]}")
    changes = _compare(*baseline, result, pipeline, progress) if baseline else None
    groups = group_rows(result, group_column) if group_column is not None else []
    evaluation = Evaluation(result, gates.apply(result, changes), changes, groups)
    evaluation.remarks += [
        f"The bank has a column '{wanted}' of its own, so ours is '{header}'."
        for wanted, header in result.columns().values()
        if wanted != header
    ]
    if settings.output:
        save_result(evaluation, _choose_output(evaluation, settings.output, rolling, settings.accept), settings)
    save_reports(evaluation, settings.reports)
    if settings.wandb:
        from sector_cli.reports.weights_and_biases import log_run

        log_run(evaluation, settings.wandb, settings.offline)
    return evaluation


def _failed_output(output: Path) -> Path:
    return output.with_suffix(f".failed{output.suffix}")


def _check_outputs(source: Any, bank: Bank, settings: Settings, rolling: bool) -> None:
    if settings.accept and not rolling:
        raise UsageError("--accept replaces a baseline that is also the output. Give --baseline and -o the same file.")
    if settings.wandb:
        require_extra("wandb", "wandb")
    outputs = list(settings.reports)
    for report in outputs:
        renderer_for(report)
    inputs = [path for path in (path_of(source), settings.responses) if path]
    if settings.output:
        check_format(settings.output, bank.table)
        outputs += result_files(settings.output) + (result_files(_failed_output(settings.output)) if rolling else [])
    if settings.baseline and not rolling:
        inputs += result_files(settings.baseline)
    check_writable(outputs, inputs)


def _open_baseline(settings: Settings, rolling: bool) -> tuple[Bank, Result | None, Record | None] | None:
    if settings.baseline is None:
        return None
    if settings.baseline.exists():
        return load_result(settings.baseline, settings)
    if not rolling:
        raise UsageError(
            f"There is no baseline at {settings.baseline}. Make one with -o {settings.baseline} and no --baseline.\n"
            "Only a baseline that is also the output may be missing, on a first run."
        )
    log.info("There is no baseline at %s yet, so this run makes it.", settings.baseline)
    return None


def _compare(
    texts: Bank, old: Result | None, record: Record | None, new: Result, pipeline: Pipeline, progress: Progress | None
) -> Changes:
    if old is None or record is None:
        causes = ["it has no run record"]
    elif texts.table.sha256 != record.output.sha256:
        causes = ["it was edited after it was scored"]
    elif not (causes := why_unlike(old, new)):
        return find_changes(old, new, record.decimals)
    log.info("Scoring the baseline's texts again, since %s.", "; ".join(causes))
    return find_changes(pipeline.run(texts, progress), new, decimals=12)


def _choose_output(evaluation: Evaluation, output: Path, rolling: bool, accept: bool) -> Path:
    """A baseline that is also the output survives a failed gate, so that the next run still sees what broke."""
    if evaluation.ok or not rolling:
        return output
    if accept:
        evaluation.accepted = True
        evaluation.remarks.append(f"Accepted: {output} is the new baseline.")
        return output
    evaluation.remarks.append(f"The baseline {output} is unchanged. To replace it with this run, add --accept.")
    return _failed_output(output)
