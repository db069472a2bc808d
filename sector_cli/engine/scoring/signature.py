"""All that decides a metric's scores. Only scores with like signatures are compared."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sector_cli.metrics.base import LLM_KEY


@dataclass(frozen=True)
class Signature:
    metric: str
    version: str
    options: dict[str, Any]
    #: Each model's name and revision, by the option that chose it.
    models: dict[str, dict[str, Any]]

    @property
    def criteria(self) -> object:
        """The user's own, as `rubric` takes them. None for a metric without that option."""
        return self.options.get("criteria")

    @property
    def is_scored_by_llm(self) -> bool:
        return LLM_KEY in self.models

    @property
    def local_models(self) -> list[str]:
        """Their names. Only these have a revision."""
        return list(dict.fromkeys(model["name"] for model in self.models.values() if "revision" in model))

    def differences_from(self, old: "Signature") -> list[str]:
        """A model that only one run had rows for is no difference."""
        pairs: dict[str, tuple[Any, Any]] = {
            "metric": (old.metric, self.metric),
            "version": (old.version, self.version),
        }
        for name in {**old.options, **self.options}:
            pairs["the LLM" if name == LLM_KEY else name] = old.options.get(name), self.options.get(name)
        for name in (name for name in old.models if name in self.models):
            before, after = old.models[name], self.models[name]
            if name == LLM_KEY:  # It has no revision, and many servers ignore its name.
                pairs["the metric's LLM"] = before, after
            else:
                pairs[f"the revision of {name}"] = before.get("revision"), after.get("revision")
        return [f"{name} was {before!r} and is {after!r}" for name, (before, after) in pairs.items() if before != after]


def scoring_differences(old: Mapping[str, Signature], new: Mapping[str, Signature]) -> list[str]:
    """Of two runs' signatures, by metric."""
    found = [f"the metrics were {sorted(old)} and are {sorted(new)}"] if old.keys() != new.keys() else []
    for label in sorted(old.keys() & new.keys()):
        found += [f"for {label}, {difference}" for difference in new[label].differences_from(old[label])]
    return found
