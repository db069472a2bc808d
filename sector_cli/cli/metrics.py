from typing import Annotated, Any

import typer

from sector_cli.cli import flags


@flags.taking({"plugins": flags.SCORING["plugins"]})
def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Show this metric's options.", show_default=False)
    ] = None,
    **given: Any,
) -> None:
    """List the metrics, or one metric's options and outputs."""
    from sector_cli.cli.console import show
    from sector_cli.metrics.registry import Registry
    from sector_cli.reports.catalogue import describe_metric, list_metrics

    registry = Registry(flags.settings_from(given).plugins)
    show(describe_metric(registry.get(name)) if name else list_metrics(registry.all()))
    registry.warn_of_broken()
