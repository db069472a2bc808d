"""All that is known of what earlier releases stored, where today's differs. It is applied on loading.

Release 0.1.0 wrote results of format 1, and 0.2.0 of format 2. tests/fixtures has files from both.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import regex

from sector_cli.bank.bank import Bank
from sector_cli.bank.formats import assertions, deepeval
from sector_cli.bank.lists import is_as_numpy_prints
from sector_cli.bank.reviews import HEADERS
from sector_cli.bank.tool_calls import results_in
from sector_cli.engine.evidence import EvidenceFile
from sector_cli.engine.storage.record import Head
from sector_cli.engine.verdicts.outcome import FORBIDDEN_TEXT, REQUIRED_TEXT, RESPONSE, REVIEW, Fault, Outcome
from sector_cli.engine.verdicts.text_rules import TextRules
from sector_cli.metrics.base import Status

if TYPE_CHECKING:  # These load numpy, which reading a bank or the settings does without.
    from sector_cli.engine.result import MetricResult, Result
    from sector_cli.engine.storage.stored import Stored

Part = TypeVar("Part", bound=Head)

#: Settings that 0.1.0 lacked, so that a metric could have one as its label.
_LATER_SETTINGS = ("judge", "ask", "draft")

# Format 1 kept its faults only as prose. This is that release's wording, and does not follow today's messages.
_JUDGES = ("correctness", "faithfulness")
_KINDS = (
    "refusal|wrong number|contradiction|missing|unsupported|empty|forbidden|threshold|"
    "no score|no claim|no context|no expected answer|no question|slow pattern|truncated|unreadable"
)
_CHECKS = {
    "empty:": RESPONSE,
    "forbidden: the response contains": FORBIDDEN_TEXT,
    "missing: the response must contain": REQUIRED_TEXT,
}
_UNREADABLE = regex.compile(r"(?:^|; )([^:;]+): the model cannot read this text")


def is_a_metrics_table(name: str, table: Mapping[str, Any], metrics: Any) -> bool:
    """Whether a table that is named as a setting holds the options of a metric. `metrics` is that setting, as given."""
    listed = metrics if isinstance(metrics, list | tuple) else [metrics]
    is_chosen = any(name in (one.split(",") if isinstance(one, str) else [getattr(one, "name", "")]) for one in listed)
    return name in _LATER_SETTINGS and (is_chosen or "metric" in table)


def are_review_headers(headers: Sequence[str]) -> bool:
    """Whether a file of reviews is one that we wrote. Those of 0.2.0 lack the key and the findings."""
    return headers in (HEADERS, HEADERS[:-2])


def lists_no_rows(record: Head) -> bool:
    return record.format_version == 1


def upgraded_record(record: Part) -> Part:
    if record.format_version == 1:  # It tells only that the run had a baseline.
        return record.model_copy(update={"is_baseline": record.changes is not None})
    return record


def upgraded(stored: "Stored", evidence: EvidenceFile | None) -> "Stored":
    """`stored` was read as if today's release had written it. `evidence` is the file that lies beside it."""
    if stored.record.sector_eval_version in ("0.1.0", "0.2.0"):
        stored = replace(stored, is_outdated=_has_cells_now_read_otherwise(stored.result.bank))
    if stored.record.format_version == 1:
        return _from_format_1(stored, evidence)
    return replace(stored, result=_with_overruled_faults(stored.result))


def read_texts_differently(one: "Stored", other: "Stored") -> bool:
    """Two results of one release had the same rule, even if it is not today's."""
    releases = {(stored.record.format_version, stored.record.sector_eval_version) for stored in (one, other)}
    return len(releases) > 1 and (one.is_outdated or other.is_outdated)


def _has_cells_now_read_otherwise(bank: Bank) -> bool:
    """Before 0.3.0, tools' results were no context, and assertions and some lists were taken as plain text."""
    headers, texts = bank.table.headers, [*bank.cells_of("expected"), *bank.cells_of("context")]
    is_an_export = bool(assertions.assertion_columns(headers) or deepeval.context_columns(headers))
    return is_an_export or any(map(is_as_numpy_prints, texts)) or any(map(results_in, bank.cells_of("tool_calls")))


def _with_overruled_faults(result: "Result") -> "Result":
    """0.2.0 did not keep the faults that a review took away. All can be told but the metrics' kinds."""
    outcomes = list(result.outcomes)
    for index, outcome in enumerate(outcomes):
        was_passed = outcome.decided_by == REVIEW and outcome.verdict == "pass" and outcome.before_review != "pass"
        if was_passed and not outcome.overruled:
            rules, row = TextRules(result.pass_rule.forbid, result.pass_rule.forbid_patterns), result.bank.row(index)
            in_text = [fault for _, faults in (*rules.forbidden(row), *rules.required(row)) for fault in faults]
            of_metrics = [Fault("", check) for check, status in outcome.verdicts if status == outcome.before_review]
            outcomes[index] = replace(outcome, overruled=(*in_text, *of_metrics))
    return replace(result, outcomes=outcomes)


def _from_format_1(stored: "Stored", evidence: EvidenceFile | None) -> "Stored":
    """It has no hashes, so it cannot tell which rows were edited, nor which evidence is an edited file's."""
    old, is_edited = stored.result, stored.is_edited
    result = replace(
        old,
        metrics=[replace(metric, judges_facts=_judges_facts(metric, old)) for metric in old.metrics],
        outcomes=[_outcome(old, index, is_edited) for index in range(len(old))],
        evidence=evidence if evidence and not is_edited and evidence.rows == len(old) else None,
    )
    return replace(stored, result=result, edited_rows=[], is_outdated=stored.is_outdated or _is_outdated(result))


def _judges_facts(metric: "MetricResult", result: "Result") -> bool:
    is_tested = any(condition.metric == metric.label for condition in result.pass_rule.pass_if)
    return metric.label in result.pass_rule.verdicts_of or (is_tested and metric.signature.metric in _JUDGES)


def _outcome(result: "Result", index: int, is_edited: bool) -> Outcome:
    outcome, notes = result.outcomes[index], result.notes[index]
    return replace(
        outcome,
        faults=() if outcome.verdict == "pass" else _faults(outcome.reason, is_edited),
        verdicts=tuple(_verdicts(result, index).items()),
        unreadable=tuple(label for labels in _UNREADABLE.findall(notes) for label in labels.split(", ")),
    )


def _faults(reason: str, is_edited: bool) -> tuple[Fault, ...]:
    """A plugin may have any kind, but in an edited file an unknown one is more likely someone's remark."""
    faults = []
    for part in regex.sub(r"“[^”]*”", "", reason).split(" Also, "):
        kind = part.partition(":")[0]
        if kind and (not is_edited or regex.fullmatch(_KINDS, kind)):
            faults.append(Fault(kind, next((check for start, check in _CHECKS.items() if part.startswith(start)), "")))
    return tuple(dict.fromkeys(faults))


def _verdicts(result: "Result", index: int) -> dict[str, Status]:
    """Those that can be told. A plugin's own cannot, in a row that did not pass."""
    reason, verdicts = result.outcomes[index].reason, dict[str, Status]()
    if reason.startswith("empty:"):
        return verdicts
    for condition in result.pass_rule.pass_if:
        if not math.isnan(result.scores[condition.key][index]):
            verdicts[str(condition)] = "fail" if f"threshold: {condition.key} is " in reason else "pass"
    for metric in result.metrics:
        if metric.label in result.pass_rule.verdicts_of and metric.signature.metric in _JUDGES:
            score = result.scores[f"{metric.label}.score"][index]
            if not math.isnan(score):
                verdicts[metric.label] = "pass" if score >= metric.signature.options["threshold"] else "fail"
    return verdicts


def _is_outdated(result: "Result") -> bool:
    """In format 1, a short forbidden or required text matched inside a word, and an error page could pass."""
    from sector_cli.engine.verdicts.error_pages import error_in  # Other runs are spared compiling its patterns.

    if result.pass_rule.forbid or result.pass_rule.columns:
        return True
    passed = (index for index, verdict in enumerate(result.verdicts) if verdict == "pass")
    return any(error_in(result.bank.row(index)) for index in passed)
