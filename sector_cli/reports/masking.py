"""Copies of results in which nothing that a metric marked as private can be read. Every report is made from one."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from sector_cli.analysis.baseline.changes import Changes
from sector_cli.analysis.evaluation import Evaluation
from sector_cli.analysis.side_by_side import SideBySide
from sector_cli.bank.bank import Bank, Row
from sector_cli.bank.findings import PERSONAL_DATA, Findings, StoredCheck, StoredFinding
from sector_cli.bank.reviews import Review
from sector_cli.engine.evidence import EvidenceFile
from sector_cli.engine.result import Result
from sector_cli.engine.tries import Confirmation
from sector_cli.engine.verdicts.outcome import Fault, Outcome
from sector_cli.metrics.base import Evidence
from sector_cli.text.mask import Mask

_T = TypeVar("_T")


def masked(evaluation: Evaluation) -> Evaluation:
    mask = mask_for(_results_in([evaluation]))
    return _evaluation(evaluation, mask) if mask else evaluation


def masked_comparison(comparison: SideBySide) -> SideBySide:
    """What one bot leaked is hidden for all."""
    mask = mask_for(_results_in(comparison.evaluations))
    if not mask:
        return comparison
    return replace(comparison, evaluations=[_evaluation(one, mask) for one in comparison.evaluations])


def mask_for(results: Iterable[Result]) -> Mask:
    """A review may be all that is left of an earlier response's leak."""
    values = set[str]()
    for result in results:
        faults = (fault for review in (result.reviews or {}).values() for fault in review.seen.faults)
        values.update(result.private, (fault.sentence for fault in faults if fault.kind == PERSONAL_DATA))
    return Mask(values)


def _results_in(evaluations: Iterable[Evaluation]) -> list[Result]:
    return [result for one in evaluations for result in (one.result, *([one.changes.old] if one.changes else []))]


class _MaskedBank(Bank):
    """Its rows are read, and grouped, as they were before."""

    def __init__(self, bank: Bank, mask: Mask) -> None:
        self._bank, self._mask = bank, lru_cache(maxsize=4096)(mask)
        rows = [tuple(map(self._mask, cells)) for cells in bank.table.rows]
        super().__init__(replace(bank.table, rows=list(rows)), bank.roles)

    @property
    def unmasked(self) -> Bank:
        return self._bank

    def row(self, index: int, with_tool_results: bool = True) -> Row:
        row = self._bank.row(index, with_tool_results)
        texts: dict[str, Any] = {role: self._mask(getattr(row, role)) for role in self.roles}
        history = [(self._mask(question), self._mask(response)) for question, response in row.history]
        cells = dict(zip(self.table.headers, self.table.rows[index], strict=True))
        return replace(row, **texts, history=history, cells=cells)

    @cached_property
    def conversations(self) -> list[list[int]]:
        return self._bank.conversations

    @cached_property
    def tries(self) -> list[list[int]]:
        return self._bank.tries


def _evaluation(evaluation: Evaluation, mask: Mask) -> Evaluation:
    return replace(
        evaluation,
        result=masked_result(evaluation.result, mask),
        changes=_changes(evaluation.changes, mask) if evaluation.changes else None,
        gates=[_with_masked_texts(gate, mask) for gate in evaluation.gates],
        groups=[_with_masked_texts(group, mask) for group in evaluation.groups],
        remarks=list(map(mask, evaluation.remarks)),
    )


def masked_result(result: Result, mask: Mask) -> Result:
    if not mask:
        return result
    responses = [row.response for row in result.bank]
    rule = result.pass_rule
    return replace(
        result,
        bank=_MaskedBank(result.bank, mask),
        notes=list(map(mask.in_remark, result.notes, responses)),
        outcomes=[_outcome(*pair, mask, rule.forbid_patterns) for pair in zip(result.outcomes, responses, strict=True)],
        pass_rule=rule.model_copy(update={"forbid": tuple(map(mask, rule.forbid))}),
        warnings=list(map(mask, result.warnings)),
        evidence=_evidence(result.evidence, responses, mask) if result.evidence else None,
        reviews=result.reviews and {key: _review(review, mask) for key, review in result.reviews.items()},
    )


def _with_masked_texts(value: _T, mask: Mask) -> _T:
    """Of a dataclass."""
    record: Any = value
    texts = {name: mask(field) for name, field in asdict(record).items() if isinstance(field, str)}
    copy: _T = replace(record, **texts)
    return copy


def _outcome(outcome: Outcome, response: str, mask: Mask, patterns: Sequence[str]) -> Outcome:
    def masked_fault(fault: Fault) -> Fault:
        """A forbidden text may be the very value. A pattern must still compile."""
        return fault if fault.subject in patterns else replace(fault, subject=mask(fault.subject))

    return replace(
        outcome,
        reason=mask.in_remark(outcome.reason, response),
        faults=tuple(map(masked_fault, outcome.faults)),
        overruled=tuple(map(masked_fault, outcome.overruled)),
    )


def _evidence(evidence: EvidenceFile, responses: list[str], mask: Mask) -> EvidenceFile:
    copy = EvidenceFile()
    for by_metric, response in zip(evidence, responses, strict=False):
        copy.append({label: [_piece(one, response, mask) for one in pieces] for label, pieces in by_metric.items()})
    return copy


def _piece(piece: Evidence, response: str, mask: Mask) -> Evidence:
    text, match, detail = (mask.in_remark(one, response) for one in (piece.text, piece.match, piece.detail))
    return replace(piece, text=text, match=match, detail=detail)


def _review(review: Review, mask: Mask) -> Review:
    def masked(check: StoredCheck) -> StoredCheck:
        return StoredCheck(*map(mask, check))

    faults = (StoredFinding(masked(one.check), *map(mask, one[1:])) for one in review.seen.faults)
    seen = Findings(frozenset(map(masked, review.seen.checks)), frozenset(faults))
    return replace(review, texts=tuple(map(mask, review.texts)), note=mask(review.note), seen=seen)


def _changes(changes: Changes, mask: Mask) -> Changes:
    return replace(
        changes,
        old=masked_result(changes.old, mask),
        regressions={
            index: [_with_masked_texts(one, mask) for one in some] for index, some in changes.regressions.items()
        },
        confirmations={index: _confirmation(one, mask) for index, one in changes.confirmations.items()},
    )


def _confirmation(confirmation: Confirmation, mask: Mask) -> Confirmation:
    tries = (replace(one, reason=mask.in_remark(one.reason, one.response)) for one in confirmation.tries)
    return Confirmation(tuple(_with_masked_texts(one, mask) for one in tries))
