"""Any module of Hugging Face's `evaluate`, run on each row. Naming a module consents to running its code."""

import hashlib
import inspect
import numbers
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.errors import ModelError, first_line, require_extra
from sector_cli.metrics.base import Metric, ModelIdentities, Options, Output, Score

_ERROR_RATES = ("wer", "cer", "ter", "character", "charcut_mt")
_TRIAL = "The shop opens at nine every day.", "The shop opens at ten every day."


class HuggingFaceOptions(Options):
    config_name: str | None = Field(None, description="The module's configuration.")
    params: dict[str, Any] = Field({}, description="Keywords for the module's compute().")
    higher_is_better: bool | None = Field(None, description="Unset: true, except for error rates such as wer.")


class HuggingFaceMetric(Metric):
    Options = HuggingFaceOptions
    options: HuggingFaceOptions
    source: str

    @cached_property
    def _module(self) -> Any:
        require_extra("evaluate", "hf")
        import evaluate

        evaluate.config.HF_EVALUATE_OFFLINE |= self.models.runtime.offline
        evaluate.disable_progress_bar()
        path = Path(self.source).expanduser()
        try:
            return evaluate.load(
                str(path.resolve()) if path.exists() else self.source, self.options.config_name, keep_in_memory=True
            )
        except Exception as error:
            raise ModelError(
                f"Cannot load the evaluate module '{self.source}' ({first_line(error)}).\n"
                "A local copy works too: -m hf:FOLDER, where FOLDER holds a script of the same name."
            ) from error

    def _compute(self, expected: str, response: str) -> dict[str, float]:
        features = self._module.features
        reference = (features[0] if isinstance(features, list) else features).get("references")
        inputs: dict[str, Any] = {"predictions": [response]}
        if reference is not None:
            inputs["references"] = [[expected] if hasattr(reference, "feature") else expected]
        return dict(_numbers(self._module.compute(**inputs, **self.options.params), ""))

    def adapt(self, roles: Iterable[Role]) -> None:
        # A module does not declare its outputs, so one trial shows them.
        higher = self.options.higher_is_better
        higher = self.name.removeprefix("hf:") not in _ERROR_RATES if higher is None else higher
        self.outputs = [Output(name, low=None, high=None, higher_is_better=higher) for name in self._compute(*_TRIAL)]
        self.scores_empty_response = not higher
        if not self.outputs:
            raise ModelError(f"The evaluate module '{self.source}' returns no numbers.")

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        code = Path(inspect.getfile(type(self._module))).read_bytes()
        return {"module": {"name": self.name, "revision": hashlib.sha256(code).hexdigest()}}

    def score(self, rows: Sequence[Row]) -> list[Score]:
        found = (self._compute(row.expected, row.response) for row in rows)
        return [Score({output.name: values.get(output.name) for output in self.outputs}) for values in found]


def _numbers(value: Any, name: str) -> Iterator[tuple[str, float]]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, numbers.Real):
        yield name or "score", float(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _numbers(inner, f"{name}_{key}" if name else str(key))
    elif isinstance(value, list | tuple):
        for place, inner in enumerate(value, 1):
            yield from _numbers(inner, name if len(value) == 1 else f"{name or 'score'}_{place}")


@cache
def metric_for(source: str) -> type[Metric]:
    members = {"name": f"hf:{Path(source).stem}", "source": source, "__doc__": f"The evaluate module {source}."}
    return type("HuggingFace", (HuggingFaceMetric,), members)
