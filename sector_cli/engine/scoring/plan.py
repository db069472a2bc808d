"""What a run computes: which metrics, with which options."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.engine.scoring.signature import Signature
from sector_cli.errors import ScoringError, SectorError, first_line
from sector_cli.metrics.base import Metric, Output
from sector_cli.metrics.llm import LlmOptions, with_shared_llm
from sector_cli.metrics.references import Reference
from sector_cli.metrics.registry import Registry
from sector_cli.models.store import Models
from sector_cli.validation import validate


@dataclass(frozen=True)
class Plan:
    """Plain data, so that a worker in a cluster can build the same metrics from it."""

    #: Metrics by name or by label; or, from Python, Metric classes.
    metrics: Sequence[str | type[Metric]]
    #: By name or label. A label's options name its metric under the key "metric".
    options: Mapping[str, Mapping[str, Any]]
    #: Options for every metric that has them, such as "language".
    shared: Mapping[str, Any]
    plugins: Sequence[Path]
    roles: Sequence[Role]
    #: Options for the metrics that ask an LLM and name no server of their own.
    llm: Mapping[str, Any]


@dataclass(frozen=True)
class Chosen:
    """A metric as one run uses it. One metric can run twice under different labels."""

    label: str
    metric: Metric

    @property
    def reference(self) -> Reference:
        return Reference(self.metric)

    @property
    def needs(self) -> list[Role]:
        return self.reference.needs

    def key(self, output: Output) -> str:
        return f"{self.label}.{output.name}"

    def column(self, output: Output) -> str:
        return output.column if output.column and self.label == self.metric.name.casefold() else self.key(output)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Whatever goes wrong inside is reported under the metric's name."""
        try:
            yield
        except SectorError:
            raise
        except (Exception, SystemExit) as error:
            raise ScoringError(f"The metric '{self.label}' failed: {first_line(error)}") from error

    def signature(self, rows: Iterable[Row]) -> Signature:
        """Find the metric's models, and describe all that decides its scores."""
        with self.blamed():
            found = {option: dict(identity) for option, identity in self.metric.prepare(rows).items()}
            options = self.metric.options.model_dump(mode="json")
        found.update({name: dict(identity) for name, identity in self.reference.models().items()})
        # A local model is known by its content, so its path may differ between machines.
        options.update({name: model["name"] for name, model in found.items() if name in options and "name" in model})
        return Signature(self.metric.name, str(self.metric.version), options, found)


def build(plan: Plan, models: Models, registry: Registry | None = None) -> list[Chosen]:
    registry = registry or Registry(plan.plugins)
    given = {kind.name.casefold(): kind for kind in plan.metrics if isinstance(kind, type)}

    def resolve(name: str) -> tuple[str, type[Metric]]:
        labelled = [
            str(table["metric"])
            for key, table in plan.options.items()
            if key.casefold() == name.casefold() and "metric" in table
        ]
        kind = given.get(name.casefold()) or registry.get(labelled[0] if labelled else name)
        return (name if labelled else kind.name).casefold(), kind

    options: dict[str, dict[str, Any]] = {}
    for name, table in plan.options.items():
        options.setdefault(resolve(name)[0], {}).update({key: value for key, value in table.items() if key != "metric"})
    wanted = dict(resolve(kind if isinstance(kind, str) else kind.name) for kind in plan.metrics)
    # Options of metrics that are not run are checked too, so that a typing error cannot lie in wait.
    kinds = {**dict(map(resolve, plan.options)), **wanted}
    checked = {}
    for label, kind in kinds.items():
        shared = {key: value for key, value in plan.shared.items() if key in kind.Options.model_fields}
        own = options.get(label, {})
        if issubclass(kind.Options, LlmOptions):
            own = with_shared_llm(own, plan.llm)
        checked[label] = validate(kind.Options, {**shared, **own}, f"{label}.")
    registry.warn_of_broken()
    return [_start(label, kind, checked[label], models, plan.roles) for label, kind in wanted.items()]


def _start(label: str, kind: type[Metric], options: Any, models: Models, roles: Sequence[Role]) -> Chosen:
    try:
        metric = kind(options, models)
        metric.adapt(roles)
    except SectorError:
        raise
    except Exception as error:
        raise ScoringError(f"The metric '{label}' failed to start: {first_line(error)}") from error
    Reference(metric).check(label)
    return Chosen(label, metric)
