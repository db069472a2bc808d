"""Bring the configuration file and the flags to one shape, and lay the one over the other."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sector_cli.engine.storage.old_formats import is_a_metrics_table
from sector_cli.errors import UsageError
from sector_cli.workflows.common.settings.ask import displaced_by

#: Settings that are also options of a metric. Its own wins, unless the file has it and a flag has the setting.
SHARED_BY_METRICS = {"language", "refusal_phrases"}
_TABLES = ("columns", "judge", "ask", "draft", "options")

Keys = dict[str, Any]


@dataclass
class Layer:
    """What one source says. Only its shape is checked."""

    plain: Keys
    columns: Keys
    judge: Keys
    ask: Keys
    draft: Keys
    #: By metric. Of two spellings of one metric, the later wins.
    options: dict[str, Keys]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Layer":
        columns, judge, ask, draft, options = (_table(name, given.get(name)) for name in _TABLES)
        if "header" in ask and "headers" not in ask:
            ask["headers"] = ask.pop("header")
        by_metric = {name: _table(f"options.{name}", table) for name, table in options.items()}
        return cls(_without(given, _TABLES), columns, judge, ask, draft, by_metric)


def from_file(content: Mapping[str, Any]) -> Layer:
    """A table that is none of our own holds the options of the metric that it is named for."""
    of_metrics = {
        name: table
        for name, table in content.items()
        if isinstance(table, dict) and (name not in _TABLES or is_a_metrics_table(name, table, content.get("metrics")))
    }
    layer = Layer.of(_without(content, of_metrics))
    layer.options.update(of_metrics)
    return layer


def from_flags(flags: Mapping[str, Any], assignments: Sequence[str], file: Layer) -> Layer:
    """`--set judge.KEY=VALUE` is for the LLM, unless the flags or the `file` have a metric of that name."""
    layer = Layer.of(flags)
    for name, table in map(_assignment, assignments):
        _add_options(layer.options, name, table)
    of_judge = file.options.get("judge", {}) | layer.options.get("judge", {})
    if not is_a_metrics_table("judge", of_judge, flags.get("metrics", file.plain.get("metrics"))):
        layer.judge.update(layer.options.pop("judge", {}))
    return layer


def merged(file: Layer, flags: Layer) -> Keys:
    """A flag takes the place of the file's key, and of the keys that cannot go with it."""
    shared = SHARED_BY_METRICS & flags.plain.keys()
    options: dict[str, Keys] = {}
    for name, table in file.options.items():
        _add_options(options, name, _without(table, shared))
    for name, table in flags.options.items():
        _add_options(options, name, table)
    return {
        **_without(file.plain, _displaced_gates(flags.plain)),
        **flags.plain,
        "columns": file.columns | flags.columns,
        "judge": (file.judge | flags.judge) or None,
        "ask": _without(file.ask, displaced_by(flags.ask, file.ask)) | flags.ask,
        "draft": _without(file.draft, _displaced_drafting(flags)) | flags.draft,
        "options": options,
    }


def _displaced_gates(flags: Keys) -> set[str]:
    """A test and a count of failures replace each other."""
    displaced: set[str] = set()
    if "max_new_failures" in flags or flags.get("confirm"):
        displaced |= {"alpha", "test_output"}
    if "alpha" in flags:
        displaced |= {"max_new_failures", "confirm"}
    return displaced


def _displaced_drafting(flags: Layer) -> set[str]:
    """A flag that names an LLM asks for it to be used."""
    return {"no_llm", "log"} if "llm_url" in flags.draft or "url" in flags.judge else set()


def _add_options(options: dict[str, Keys], name: str, table: Keys) -> None:
    """The metric's table moves to the end, so that it also wins over one for another spelling."""
    name = name if name.casefold().startswith("hf:") else name.casefold()  # That is a path, or a name on the hub.
    options[name] = options.pop(name, {}) | table


def _without(table: Mapping[str, Any], keys: Collection[str]) -> Keys:
    return {key: value for key, value in table.items() if key not in keys}


def _table(name: str, given: Any) -> Keys:
    if given and not isinstance(given, Mapping):
        raise UsageError(f"{name} must be a table of settings, as under [{name}] in a configuration.")
    return dict(given or {})


def _assignment(text: str) -> tuple[str, Keys]:
    target, equals, value = text.partition("=")
    metric, _, option = target.strip().rpartition(".")
    if not (equals and metric and option):
        raise UsageError(f"Cannot read '--set {text}'. Write it as in --set bert.threshold=0.9")
    try:
        is_structured = value.lstrip().startswith(("[", "{"))
        return metric, {option: json.loads(value) if is_structured else value}
    except ValueError:
        return metric, {option: value}
