from pathlib import Path
from typing import Any

import click

from sector_cli.cli import flags
from sector_cli.cli.command import Command
from sector_cli.cli.flags import file_flag, flag, switch

_PARAMETERS = [
    flags.BANK,
    file_flag("--output", "-o", help="Default: response.csv. Also .xlsx, .jsonl."),
    flag(
        "--baseline",
        type=flags.PATH,
        metavar="OLD",
        help="Gate: fail on rows that broke or got worse since this result.",
    ),
    switch("--accept", help="Replace a baseline that is also the output, even if a gate fails."),
    flag(
        "--confirm",
        type=int,
        metavar="N",
        help="Ask a row that broke up to N more times; it counts if most tries fail.",
    ),
    file_flag("--history", help="Add a line for this run to a JSON Lines file, and plot it in HTML."),
    flags.RAW_CELLS,
    flag("--wandb", metavar="PROJECT", help="Log the settings, summary and rows to Weights & Biases."),
    flag("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster."),
    flags.QUIET,
    flags.CONFIG,
    *flags.SCORING,
    *flags.RULES,
    *flags.JUDGE,
    *flags.REVIEWS,
    *flags.GATES,
    *flags.READING,
    *flags.JOINING,
]


@click.command("run", cls=Command, params=_PARAMETERS)
def command(bank: str, quiet: bool, **given: Any) -> int:
    """Score a bank and write response.csv.

    With no --metric: correctness; faithfulness where there is a context; and tool_calls where tools are expected.
    Exits 1 if a gate fails, 2 on bad input, and 3 if it cannot score.
    """
    from sector_cli.cli.console import progress_bar, show
    from sector_cli.reports.terminal import summary
    from sector_cli.workflows.run.running import run

    settings = flags.settings_from(given)
    settings = settings.model_copy(update={"output": settings.output or Path("response.csv")})
    with progress_bar("Scoring", quiet) as progress:
        evaluation = run(bank, settings, progress)
    if not (quiet and evaluation.ok):
        show(summary(evaluation))
    return evaluation.exit_code
