"""What a row must meet to pass, as a value that a result keeps. checker.py applies it."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import regex
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_serializer

from sector_cli.errors import UsageError, unknown
from sector_cli.metrics.base import Output
from sector_cli.validation import percent_hint

_OPERATORS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}
_LIMIT = regex.compile(r"\s*([^<>=]+?)\s*([<>=]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)\s*")


@dataclass(frozen=True)
class Condition:
    """A limit on a score, such as bleu.score>=0.5."""

    key: str
    operator: str
    value: float

    @classmethod
    def from_text(cls, text: str, outputs: Mapping[str, Output]) -> "Condition":
        """As a user gives it to `--pass-if`."""
        return cls(*parse_limit(text, list(_OPERATORS), outputs, "'bleu.score>=0.5'"))

    @classmethod
    def as_good_as(cls, threshold: float, key: str, output: Output) -> "Condition":
        return cls(key, ">=" if output.higher_is_better else "<=", threshold)

    @property
    def metric(self) -> str:
        return self.key.rpartition(".")[0]

    def is_met_by(self, score: float) -> bool:
        # Float noise must not decide: a recall of 3/5 meets ">=0.6", and a cosine of 0.9999999 meets ">=1".
        return bool(_OPERATORS[self.operator](round(score, 6), self.value))

    def __str__(self) -> str:
        """Its name as a check, and its form on disk."""
        return f"{self.key}{self.operator}{self.value!r}"


def _from_disk(given: Any) -> Any:
    parts = split_limit(given) if isinstance(given, str) else None
    return Condition(*parts) if parts and parts[1] in _OPERATORS else given


class PassRule(BaseModel):
    """Each part is sorted, so that equal rules are equal values. With no part it is false, and rows get no verdicts."""

    model_config = ConfigDict(frozen=True)

    #: The metrics whose own verdicts count.
    verdicts_of: tuple[str, ...] = ()
    pass_if: tuple[Annotated[Condition, BeforeValidator(_from_disk)], ...] = ()
    forbid: tuple[str, ...] = ()
    forbid_patterns: tuple[str, ...] = ()
    #: The bank's roles that hold a row's own required and forbidden texts.
    columns: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.verdicts_of or self.pass_if or self.forbid or self.forbid_patterns or self.columns)

    def condition_named(self, check: str) -> Condition | None:
        return next((condition for condition in self.pass_if if str(condition) == check), None)

    def metric_behind(self, check: str) -> str:
        """A condition on a score is a check by that score's metric."""
        condition = self.condition_named(check)
        return condition.metric if condition else check

    @model_serializer
    def as_record(self) -> dict[str, list[str]]:
        return {name: list(map(str, part)) for name, part in self if part}


def find_output(name: str, outputs: Mapping[str, Output]) -> str:
    """The key of the output that a user named as "metric.output"; "metric" alone will do for its score."""
    keys = {key.casefold(): key for key in outputs}
    for candidate in (name.casefold(), f"{name.casefold()}.score"):
        if candidate in keys:
            return keys[candidate]
    raise unknown("output (of the metrics in this run)", name, outputs)


def split_limit(text: str) -> tuple[str, str, float] | None:
    """The name, the operator and the number of "metric.output >= 0.5". None where it has another form."""
    match = _LIMIT.fullmatch(text)
    return (match[1], match[2], float(match[3])) if match else None


def parse_limit(
    text: str, operators: Sequence[str], outputs: Mapping[str, Output], example: str
) -> tuple[str, str, float]:
    """Read "metric.output >= 0.5", and check the number against the output's scale."""
    parts = split_limit(text)
    if not parts or parts[1] not in operators:
        raise UsageError(f"Cannot read '{text}'. Write it as in {example}, with the quotes.")
    name, sign, value = parts
    key = find_output(name, outputs)
    low, high = outputs[key].low, outputs[key].high
    if (low is not None and value < low) or (high is not None and value > high):
        hint = percent_hint(value) if high == 1 else ""
        raise UsageError(f"In '{text}', {value:g} is outside the range of {key}, {low} to {high}.{hint}")
    return key, sign, value
