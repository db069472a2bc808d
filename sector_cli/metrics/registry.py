"""Find metrics by name. Built-in ones and installed plugins register through the same entry points."""

import hashlib
import importlib.util
import inspect
import logging
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

import regex

from sector_cli.errors import UsageError, first_line, unknown
from sector_cli.metrics.base import Metric, Options, Output

log = logging.getLogger(__name__)

GROUP = "sector_eval.metrics"
HF_PREFIX = "hf:"
#: These built-ins give way to a plugin of their name, which may be older than they are. So must each new one.
GIVING_WAY = {"rubric", "reply_language", "citations", "context_recall", "tool_calls", "personal_data"}


@cache
def _entry_points() -> list[EntryPoint]:
    """Of two with one name, the later wins."""
    return sorted(entry_points(group=GROUP), key=lambda point: _is_ours(point) != (point.name.casefold() in GIVING_WAY))


def _is_ours(point: EntryPoint) -> bool:
    return point.module.startswith("sector_cli.")


class Registry:
    """Imports only the metrics that are asked for, so a broken plugin harms no other."""

    def __init__(self, plugin_files: Sequence[Path] = ()) -> None:
        self._loaders: dict[str, Callable[[], type[Metric]]] = {
            point.name.casefold(): partial(_load_entry_point, point) for point in _entry_points()
        }
        #: The names of the metrics that the plugin files define.
        self.from_files: list[str] = []
        self._broken: list[UsageError] = []
        for file in dict.fromkeys(plugin_files):
            if not file.is_file():
                raise UsageError(f"There is no plugin file at {file}.")
            try:
                self._add_file(file)
            except UsageError as error:
                self._broken.append(error)

    def _add_file(self, file: Path) -> None:
        for metric in _load_file(file):
            name = metric.name.casefold()
            if name in self.from_files or (name in self._loaders and name not in GIVING_WAY):
                raise UsageError(f"The plugin {file} defines '{metric.name}', a name that is taken. Rename it.")
            self._loaders[name] = partial(lambda found: found, metric)
            self.from_files.append(name)

    def warn_of_broken(self) -> None:
        for error in self._broken:
            log.warning("%s", error)

    def require_all_files(self) -> None:
        if self._broken:
            raise self._broken[0]

    def get(self, name: str) -> type[Metric]:
        if name.casefold().startswith(HF_PREFIX):
            from sector_cli.metrics.hugging_face import metric_for

            return metric_for(name[len(HF_PREFIX) :])
        if name.casefold() not in self._loaders:
            self.require_all_files()
            raise unknown("metric", name, sorted(name for name in self._loaders if not name.endswith("_metric")))
        return self._loaders[name.casefold()]()

    def all(self) -> list[type[Metric]]:
        found: dict[type[Metric], None] = {}
        for name in sorted(self._loaders):
            try:
                found[self.get(name)] = None
            except UsageError as error:
                log.warning("%s", error)
        return list(found)


def _load_entry_point(point: EntryPoint) -> type[Metric]:
    try:
        return _checked(point.load())
    except (Exception, SystemExit) as error:
        raise UsageError(f"The plugin '{point.name}' ({point.value}) is broken: {first_line(error)}") from error


def _load_file(file: Path) -> list[type[Metric]]:
    try:
        source = file.read_bytes()
        fingerprint = hashlib.sha256(source).hexdigest()[:12]
        module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(f"sector_plugin_{fingerprint}", None))
        module.__file__ = str(file)
        sys.modules[module.__name__] = module
        exec(compile(source, file, "exec"), module.__dict__)  # The user named this code.
        classes = [value for value in vars(module).values() if inspect.isclass(value) and issubclass(value, Metric)]
        metrics = [_checked(kind) for kind in classes if kind.__module__ == module.__name__ and "name" in vars(kind)]
    except (Exception, SystemExit) as error:
        raise UsageError(f"The plugin {file} is broken: {first_line(error)}") from error
    if not metrics:
        raise UsageError(f"The plugin {file} defines no subclass of sector_cli.Metric that has a name.")
    for metric in metrics:
        metric.version = (
            f"{metric.version}+{fingerprint}"  # An edit changes the signature, with or without a new version.
        )
    return metrics


def _checked(metric: object) -> type[Metric]:
    if not (inspect.isclass(metric) and issubclass(metric, Metric)):
        raise TypeError("it is not a subclass of sector_cli.Metric")
    if not regex.fullmatch(r"[\w-]+", getattr(metric, "name", "")):
        raise TypeError("its name must be made of letters, digits, '_' and '-'")
    if metric.score is Metric.score:
        raise TypeError(f"{metric.name} has no score method")
    if not issubclass(metric.Options, Options):
        raise TypeError(f"the Options of {metric.name} must be a subclass of sector_cli.Options")
    outputs = metric.outputs
    if isinstance(outputs, Sequence) and not (outputs and all(isinstance(output, Output) for output in outputs)):
        raise TypeError(f"the outputs of {metric.name} must be a list of sector_cli.Output")
    return metric
