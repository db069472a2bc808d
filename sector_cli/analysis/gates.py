"""The conditions that decide a run's exit code."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sector_cli.analysis.changes import Changes
from sector_cli.analysis.statistics import bootstrap_drop, mcnemar
from sector_cli.bank.table import name_rows
from sector_cli.engine.result import Result
from sector_cli.engine.rules import find_output, parse_limit
from sector_cli.errors import UsageError
from sector_cli.metrics.base import Output
from sector_cli.text.split import comparable

_NEEDS_A_RULE = (
    "needs verdicts, and these metrics give none. Add -m correctness, or a rule such as --pass-if 'bleu.score>=0.5'"
)
_FEWEST_FOR_AN_OUTAGE = 3


class GateSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    min_pass_rate: float | None = Field(None, ge=0, le=1)
    fail_under: list[str] = []
    max_unscored: int = Field(0, ge=0)
    max_new_failures: int | None = Field(None, ge=0)
    alpha: float | None = Field(None, gt=0, lt=1)
    test_output: str | None = None
    allow_missing: bool = False


@dataclass(frozen=True)
class Gate:
    name: str
    passed: bool
    detail: str


class Gates:
    """Made before scoring, so that a gate that could never hold, or never fail, is refused at once."""

    def __init__(
        self,
        settings: GateSettings,
        outputs: Mapping[str, Output],
        has_verdicts: bool,
        compares: bool,
        must_gate: bool = True,
    ) -> None:
        self._settings = settings
        self._outputs = outputs
        self._floors = [parse_limit(text, ["="], outputs, "'bleu.score=0.5'") for text in settings.fail_under]
        self._tested = find_output(settings.test_output, outputs) if settings.test_output else None
        for name in ("max_new_failures", "alpha", "test_output"):
            if getattr(settings, name) is not None and not compares:
                raise UsageError(f"--{name.replace('_', '-')} needs --baseline.")
        if settings.test_output and settings.alpha is None:
            raise UsageError("--test-output needs --alpha, as in --alpha 0.05.")
        if settings.alpha is not None and settings.max_new_failures is not None:
            raise UsageError("--alpha replaces --max-new-failures. Give one or the other.")
        if not has_verdicts:
            if settings.min_pass_rate is not None:
                raise UsageError(f"--min-pass-rate {_NEEDS_A_RULE}.")
            asked = settings.alpha is not None or settings.max_new_failures is not None
            if compares and not self._tested and (asked or (must_gate and not self._floors)):
                raise UsageError(
                    f"A gate on a baseline {_NEEDS_A_RULE};\nor test a score: --alpha 0.05 --test-output bleu.score"
                )

    def apply(self, result: Result, changes: Changes | None) -> list[Gate]:
        gates = [*self._on_levels(result), *(self._on_changes(result, changes) if changes else ())]
        outage = _outage(result, changes.old if changes else None) if gates else None
        return [*gates, Gate("outage", False, outage)] if outage else gates

    def _on_levels(self, result: Result) -> Iterator[Gate]:
        least, rate = self._settings.min_pass_rate, result.pass_rate
        if least is not None and rate is not None:
            yield Gate("min-pass-rate", rate >= least, f"the pass rate is {rate:.1%}, and must be at least {least:.1%}")
        for key, _, limit in self._floors:
            mean = result.summary[key]
            higher = self._outputs[key].higher_is_better
            passed = mean is not None and (round(mean, 6) >= limit if higher else round(mean, 6) <= limit)
            shown = "unknown" if mean is None else f"{mean:.4f}"
            yield Gate(
                "fail-under",
                passed,
                f"the mean of {key} is {shown}, and must be at {'least' if higher else 'most'} {limit:g}",
            )
        for key in dict.fromkeys([*(key for key, _, _ in self._floors), *filter(None, [self._tested])]):
            unscored, most = result.unscored(key), self._settings.max_unscored
            if unscored:
                detail = (
                    f"{key} has no usable score in {name_rows([i + 1 for i in unscored])}; --max-unscored allows {most}"
                )
                yield Gate("max-unscored", len(unscored) <= most, detail)

    def _on_changes(self, result: Result, changes: Changes) -> Iterator[Gate]:
        alpha, broken = self._settings.alpha, changes.broken
        if alpha is not None and self._tested:
            yield self._test_score(self._tested, changes, alpha)
        elif alpha is not None:
            p = mcnemar(len(broken), len(changes.fixed))
            yield Gate(
                "alpha", p > alpha, f"{len(broken)} broken and {len(changes.fixed)} fixed: {_significance(p, alpha)}"
            )
        elif result.verdicts:
            most = self._settings.max_new_failures or 0
            rows = f" ({name_rows([index + 1 for index in broken])})" if broken else ""
            yield Gate(
                "max-new-failures",
                len(broken) <= most,
                f"{len(broken)} passed before and no longer{rows}; {most} allowed",
            )
        if not changes.partners:
            yield Gate("missing-rows", False, "no row of the baseline is in this bank, so nothing was compared")
        elif changes.removed:
            allowed = self._settings.allow_missing
            rows = name_rows([index + 1 for index in changes.removed])
            yield Gate(
                "missing-rows",
                allowed,
                f"the bank lacks the baseline's {rows}" + "; --allow-missing accepts that" * (not allowed),
            )

    def _test_score(self, key: str, changes: Changes, alpha: float) -> Gate:
        if key not in changes.scores:
            return Gate("alpha", False, f"no row has {key} in both results")
        score = changes.scores[key]
        p = bootstrap_drop(score.differences if self._outputs[key].higher_is_better else np.negative(score.differences))
        return Gate("alpha", p > alpha, f"{key} changed by {score.change:+.4f}: {_significance(p, alpha)}")


def _significance(p: float, alpha: float) -> str:
    return f"{'a' if p <= alpha else 'no'} significant drop (p = {p:.3g}, alpha {alpha:g})"


def _texts(result: Result, role: str) -> Sequence[str]:
    columns = {str(name): index for name, index in result.bank.roles.items()}
    return result.bank.table.column(columns[role]) if role in columns else []


def _outage(result: Result, old: Result | None) -> str | None:
    """Blank or identical responses fail every gate, even where the baseline was as bad or a score is easy to get."""
    responses = Counter(map(comparable, _texts(result, "response")))
    if not responses:
        return None
    text, count = responses.most_common(1)[0]
    if count == len(result) and not text:
        return "every response is empty"
    if count < _FEWEST_FOR_AN_OUTAGE:
        return None
    # One response to many rows is right where they expect one answer, as in a bank of questions to refuse.
    wanted = Counter(map(comparable, _texts(result, "expected") or _texts(result, "context")))
    deserved = max(wanted.values(), default=0) + (
        sum(v == "pass" for v in result.verdicts) if "verdicts_of" in result.pass_rule else 0
    )
    before = Counter(map(comparable, _texts(old, "response")))[text] if old else count
    if count > deserved and (count == len(result) or count - before > len(result) / 2):
        return f"{count} of {len(result)} responses are {'identical' if text else 'empty'}"
    return None
