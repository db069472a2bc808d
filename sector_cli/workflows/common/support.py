"""Does a document support an answer? The metric `faithfulness` says, with the document as its context."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.engine.scoring.plan import Chosen, build
from sector_cli.engine.scoring.rows import score_rows
from sector_cli.metrics.base import Score
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.setup import make_models, make_plan

_ROWS_AT_ONCE = 16
_ROLES: tuple[Role, ...] = ("question", "response", "context")


@dataclass(frozen=True)
class SourcedAnswer:
    question: str
    answer: str
    context: str


@dataclass(frozen=True)
class SourceSupport:
    #: "no claim" is for an answer that asserts nothing, such as a refusal.
    status: Literal["supported", "contradicted", "unsupported", "no claim", "unscored"]
    #: The sentence of the answer that is at fault; or why it is unscored.
    fault: str = ""
    #: The sentences of the context that support it, or the one that says otherwise.
    sentences: Sequence[str] = ()


class SupportJudge:
    """It finds its models only once there is something to judge."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.models = make_models(settings)

    @cached_property
    def _chosen(self) -> Chosen:
        return build(make_plan(self._settings, ["faithfulness"], _ROLES), self.models)[0]

    def prepare(self, answers: Sequence[SourcedAnswer]) -> None:
        if answers:
            self._chosen.signature(map(_as_row, answers))

    def judge(
        self, answers: Sequence[SourcedAnswer], progress: Callable[[int, int], None] | None = None
    ) -> list[SourceSupport]:
        self.prepare(answers)
        found: list[SourceSupport] = []
        for start in range(0, len(answers), _ROWS_AT_ONCE):
            if progress:
                progress(start, len(answers))
            rows = [_as_row(one) for one in answers[start : start + _ROWS_AT_ONCE]]
            found += map(_support_in, score_rows(self._chosen, rows))
        return found


def _as_row(one: SourcedAnswer) -> Row:
    return Row(question=one.question, response=one.answer, context=one.context)


def _support_in(score: Score) -> SourceSupport:
    verdict = score.verdict
    if verdict is not None and verdict.abstains:
        return SourceSupport("no claim")
    if verdict is None or verdict.status == "unscored":
        return SourceSupport("unscored", "; ".join(score.notes) or (verdict.reason if verdict else ""))
    if verdict.status == "pass":
        return SourceSupport(
            "supported", sentences=[piece.match for piece in score.evidence if piece.found and piece.match]
        )
    faulty = [piece for piece in score.evidence if piece.found is False]
    opposed = [piece for piece in faulty if piece.fault == "contradiction"]
    worst = min(opposed or faulty, key=lambda piece: piece.score or 0.0, default=None)
    status: Literal["contradicted", "unsupported"]
    status = "contradicted" if opposed or verdict.kind == "contradiction" else "unsupported"
    return SourceSupport(status, worst.text, [worst.match] if worst.match else []) if worst else SourceSupport(status)
