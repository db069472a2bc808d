"""Bank, chunks of rows, scores, result."""

import math
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee

import numpy as np
from numpy.typing import NDArray

from sector_cli.bank.bank import Bank, Row
from sector_cli.bank.reviews import Reviews
from sector_cli.engine.evidence import EvidenceFile, evidence_in
from sector_cli.engine.result import MetricResult, Result
from sector_cli.engine.reviews.findings import Checks
from sector_cli.engine.reviews.holding import ReviewIndex
from sector_cli.engine.reviews.reviewing import with_reviews
from sector_cli.engine.scoring.plan import Chosen
from sector_cli.engine.scoring.rows import score_rows
from sector_cli.engine.scoring.signature import Signature
from sector_cli.engine.verdicts.causes import CauseFinder, with_causes
from sector_cli.engine.verdicts.checker import Checker
from sector_cli.engine.verdicts.escalation import Escalation
from sector_cli.engine.verdicts.outcome import Outcome
from sector_cli.metrics.base import Score
from sector_cli.metrics.llm import LlmMetric
from sector_cli.models.backends.hardware import may_use_gpu
from sector_cli.models.store import Models
from sector_cli.remote.llm import Usage, total_by_model

#: Called with the rows done and the rows in all.
Progress = Callable[[int, int], None]
#: For each row of a chunk, its scores by metric.
Scored = list[dict[str, Score]]
#: Scores chunks elsewhere, with metrics that must have these signatures, and gives them back in order.
Executor = Callable[[Sequence[Signature], Iterable[list[Row]]], Iterable[Scored]]

_ROWS_PER_CHUNK = {"cpu": 64, "gpu": 512}


def score_chunk(metrics: Sequence[Chosen], rows: Sequence[Row]) -> Scored:
    columns = [score_rows(chosen, rows) for chosen in metrics]
    return [
        {chosen.label: column[index] for chosen, column in zip(metrics, columns, strict=True)}
        for index in range(len(rows))
    ]


class _Tally:
    """One metric's values and counts, in flat arrays."""

    def __init__(self, chosen: Chosen, size: int) -> None:
        self.chosen = chosen
        self.values = {output.name: array("d") for output in chosen.metric.outputs}
        self.counts: dict[str, array[float]] = defaultdict(lambda: array("d", bytes(8 * size)))
        self.notes: Counter[str] = Counter()
        self._size = size

    def add(self, index: int, score: Score) -> None:
        for name, column in self.values.items():
            value = score.values.get(name)
            column.append(math.nan if value is None else value)
        for name, count in score.counts.items():
            self.counts[name][index] = count
        self.notes.update(note for note in score.notes if note not in self.chosen.metric.routine_notes)

    def __iter__(self) -> Iterator[Score]:
        for index in range(self._size):
            if values := {name: column[index] for name, column in self.values.items() if not math.isnan(column[index])}:
                yield Score(values, counts={name: column[index] for name, column in self.counts.items()})

    def summary(self) -> dict[str, float | None]:
        scored = {name: [value for value in column if not math.isnan(value)] for name, column in self.values.items()}
        figures: dict[str, float | None] = {
            name: math.fsum(some) / len(some) if some else None for name, some in scored.items()
        }
        if any(scored.values()):
            with self.chosen.blamed():
                own = self.chosen.metric.summarize(self)
                figures.update(
                    {name: float(v) if v is not None and math.isfinite(v) else None for name, v in own.items()}
                )
        return figures

    def scores(self) -> dict[str, NDArray[np.float64]]:
        outputs = self.chosen.metric.outputs
        return {self.chosen.key(output): np.frombuffer(self.values[output.name]) for output in outputs}

    def warnings(self, bank_name: str) -> Iterator[str]:
        for note, count in self.notes.most_common(5):
            advice = (self.chosen.metric.advice(note) or "").replace("{bank}", bank_name)
            yield f"{self.chosen.label}: in {count:,} of {self._size:,} rows, {note}. {advice}".strip()


@dataclass
class Pipeline:
    metrics: Sequence[Chosen]
    checker: Checker
    models: Models
    executor: Executor | None
    escalation: Escalation | None
    find_causes: CauseFinder | None

    @property
    def llm_usage(self) -> list[Usage]:
        """Of each LLM that this process has called, in all the runs so far."""
        llms = [chosen.metric.llm for chosen in self.metrics if isinstance(chosen.metric, LlmMetric)]
        if self.escalation and self.escalation.metrics:
            llms.append(self.escalation.llm)
        return total_by_model(llm.usage for llm in llms)

    def check(self, bank: Bank) -> None:
        for chosen in self.metrics:
            for role in chosen.needs:
                bank.require(role, f"The metric '{chosen.label}'")

    def run(self, bank: Bank, progress: Progress | None = None, reviews: Reviews | None = None) -> Result:
        self.check(bank)
        signatures = {chosen.label: chosen.signature(bank) for chosen in self.metrics}
        checks, given = Checks(self.checker.rule, signatures, self._judges_of_facts), ReviewIndex(reviews or {})
        tallies = [_Tally(chosen, len(bank)) for chosen in self.metrics]
        notes: list[str] = []
        outcomes: list[Outcome] = []
        private: set[str] = set()
        evidence = EvidenceFile()
        report = progress or (lambda done, total: None)
        report(0, len(bank))
        for rows, scored in self._scored_chunks(bank, list(signatures.values())):
            if self.escalation:
                pairs = zip(rows, scored, strict=True)
                self.escalation.settle([pair for pair in pairs if not self._is_reviewed(*pair, checks, given)])
            for index, scores in enumerate(scored, len(outcomes)):
                for tally in tallies:
                    tally.add(index, scores[tally.chosen.label])
                notes.append(sys.intern(_notes(scores)))
                evidence.append(evidence_in(scores))
                private.update(_private_in(scores))
            outcomes += self._outcomes(rows, scored)
            report(len(outcomes), len(bank))
        result = Result(
            bank=bank,
            metrics=[self._metric_result(tally, signatures[tally.chosen.label]) for tally in tallies],
            scores={key: column for tally in tallies for key, column in tally.scores().items()},
            notes=notes,
            pass_rule=self.checker.rule,
            outcomes=outcomes,
            has_causes=self.find_causes is not None,
            warnings=[*(one for tally in tallies for one in tally.warnings(bank.table.name)), *self._cautions(bank)],
            evidence=evidence,
            reviews=reviews,
            private=frozenset(private),
        )
        return result if reviews is None else with_reviews(result, reviews)

    def _scored_chunks(self, bank: Bank, signatures: Sequence[Signature]) -> Iterator[tuple[list[Row], Scored]]:
        size = _ROWS_PER_CHUNK["gpu" if may_use_gpu(self.models.runtime.device) else "cpu"]
        starts = range(0, len(bank), size)
        chunks = ([bank.row(index) for index in range(start, min(start + size, len(bank)))] for start in starts)
        if self.executor is None:
            return ((rows, score_chunk(self.metrics, rows)) for rows in chunks)
        kept, sent = tee(chunks)
        return zip(kept, self.executor(signatures, sent), strict=True)

    def _outcomes(self, rows: Sequence[Row], scored: Scored) -> list[Outcome]:
        outcomes = list(map(self.checker.outcome_of, rows, scored))
        return with_causes(self.find_causes, rows, scored, outcomes) if self.find_causes else outcomes

    def _metric_result(self, tally: _Tally, signature: Signature) -> MetricResult:
        chosen = tally.chosen
        return MetricResult(
            chosen.label,
            self.escalation.signed(chosen, signature) if self.escalation else signature,
            [replace(output, column=chosen.column(output)) for output in chosen.metric.outputs],
            tally.summary(),
            judges_facts=chosen.label in self._judges_of_facts,
        )

    def _cautions(self, bank: Bank) -> list[str]:
        labels = defaultdict(list)
        for chosen in self.metrics:
            with chosen.blamed():
                if caution := chosen.metric.caution_about_bank(bank, bank.table.name):
                    labels[caution].append(chosen.label)
        return [f"{', '.join(some)}: {caution}" for caution, some in labels.items()]

    @property
    def _judges_of_facts(self) -> list[str]:
        deciding = self.checker.deciding_metrics
        return [chosen.label for chosen in self.metrics if chosen.metric.gives_verdicts and chosen.label in deciding]

    def _is_reviewed(self, row: Row, scores: dict[str, Score], checks: Checks, reviews: ReviewIndex) -> bool:
        """By the local verdicts, before the LLM is asked."""
        if not reviews.of_question(row):
            return False
        findings = checks.findings(row, self.checker.outcome_of(row, scores), evidence_in(scores))
        return reviews.deciding(row, findings) is not None


def _private_in(scores: dict[str, Score]) -> Iterator[str]:
    for piece in (piece for score in scores.values() for piece in score.evidence):
        yield from [piece.private] if isinstance(piece.private, str) else piece.private


def _notes(scores: dict[str, Score]) -> str:
    """Each note once, behind the metrics that gave it."""
    labels: dict[str, list[str]] = {}
    for label, score in scores.items():
        for note in score.notes:
            labels.setdefault(note, []).append(label)
    return "; ".join(f"{', '.join(some)}: {note}" for note, some in labels.items())
