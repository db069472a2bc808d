"""Describe metrics for a terminal."""

import inspect
import json
from collections.abc import Iterator, Sequence
from typing import Literal, get_args, get_origin

from pydantic_core import to_jsonable_python
from rich.console import RenderableType

from sector_cli.metrics.base import Metric
from sector_cli.reports.overview import Grid
from sector_cli.reports.terminal import table, text


def _purpose(kind: type[Metric]) -> str:
    return inspect.cleandoc(kind.__doc__ or "")


def list_metrics(kinds: Sequence[type[Metric]]) -> Iterator[RenderableType]:
    yield table(
        Grid(["Metric", "What it measures"], [[k.name, _purpose(k).partition("\n")[0]] for k in kinds]), left=(0, 1)
    )
    yield text(
        "\n'-m hf:NAME' runs a Hugging Face evaluate module. 'sector-eval metrics NAME' shows a metric's options."
    )


def describe_metric(kind: type[Metric]) -> Iterator[RenderableType]:
    metric = kind(kind.Options.model_construct())
    yield text(kind.name, "bold")
    yield text(f"{_purpose(kind)}\nNeeds: {', '.join(metric.needs)}\n")
    outputs = [
        [
            f"{kind.name}.{output.name}",
            output.column or f"{kind.name}.{output.name}",
            "any number"
            if output.low is output.high is None
            else f"{output.low} to {output.high}".replace("None", "any"),
            "higher" if output.higher_is_better else "lower",
        ]
        for output in metric.outputs
    ]
    yield table(Grid(["Output", "Column", "Range", "Better"], outputs), left=range(4))
    options = []
    for name, field in kind.Options.model_fields.items():
        if name == "against" and "expected" not in metric.needs:
            continue
        choices = (
            f" One of: {', '.join(map(str, get_args(field.annotation)))}."
            if get_origin(field.annotation) is Literal
            else ""
        )
        default = (
            "(required)" if field.is_required() else to_jsonable_python(field.get_default(call_default_factory=True))
        )
        shown = "(unset)" if default is None else default if isinstance(default, str) else json.dumps(default)
        options.append([name, shown, f"{field.description or ''}{choices}".strip()])
    if options:
        yield text("")
        yield table(Grid(["Option", "Default", "Meaning"], options), left=range(3))
        yield text(f"\nSet one with --set {kind.name}.OPTION=VALUE, or under [{kind.name}] in the configuration.")
