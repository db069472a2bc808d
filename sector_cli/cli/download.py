from typing import Annotated, Any

import typer

from sector_cli.cli import flags


@flags.taking(
    {name: flags.SCORING[name] for name in ("metrics", "assignments", "plugins", "language", "device", "backend")}
)
def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[METRIC]...", show_default=False, help="As with --metric.")
    ] = None,
    **given: Any,
) -> None:
    """Fetch and prepare models ahead of time, so that --offline works.

    With no METRIC: those of the configuration, else correctness and faithfulness.
    """
    from sector_cli.cli.console import show
    from sector_cli.workflows.download import download

    for label, models in download(
        flags.settings_from(given, metrics=[*(names or ()), *(given["metrics"] or ())] or None)
    ):
        show([f"{label} is ready: {', '.join(models) or 'it has no model to fetch'}."])
