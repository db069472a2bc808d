"""Log a run to Weights & Biases. This happens only when the user asks for it."""

import os
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from sector_cli.analysis.evaluation import Evaluation
from sector_cli.bank.table import distinct_names
from sector_cli.errors import ScoringError, first_line
from sector_cli.reports.masking import masked

#: By default the client also sends the command line, the git state, installed packages and machine statistics.
_FOR_PRIVACY = {
    "console": "off",
    "disable_git": True,
    "save_code": False,
    "x_disable_stats": True,
    "x_disable_meta": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
}


def log_run(evaluation: Evaluation, project: str, offline: bool) -> None:
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    result = masked(evaluation).result
    config = {
        "bank": result.bank.table.name,
        "metrics": {metric.label: asdict(metric.signature) for metric in result.metrics},
        "pass_rule": result.pass_rule.as_record(),
    }
    settings = _private_settings(wandb)
    wandb.Table.MAX_ROWS = wandb.Table.MAX_ARTIFACT_ROWS = max(len(result), wandb.Table.MAX_ARTIFACT_ROWS)
    try:
        with wandb.init(project=project, config=config, settings=settings, mode="offline" if offline else None) as run:
            run.log({"rows": wandb.Table(columns=list(distinct_names(result.headers())), data=list(result.rows(6)))})
            run.summary.update({**result.summary, "pass_rate": result.pass_rate, "gates_hold": evaluation.ok})
    except Exception as error:
        raise ScoringError(
            f"The results are written, but logging to Weights & Biases failed ({first_line(error)})."
        ) from error


def _private_settings(wandb: Any) -> Any:
    """wandb may drop a setting that begins with "x_" in any release, and then either refuse it or ignore it."""
    with suppress(TypeError, ValueError):
        settings = wandb.Settings(silent=True, **_FOR_PRIVACY)
        if all(hasattr(settings, name) for name in _FOR_PRIVACY):
            return settings
    raise ScoringError(
        f"The results are written, but nothing was sent to Weights & Biases: wandb {wandb.__version__} lacks a setting "
        "that keeps this machine's details private.\nInstall the version in sector-eval's constraints.txt."
    )
