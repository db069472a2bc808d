"""A second opinion from the user's own LLM, on the verdicts that they choose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sector_cli.bank.bank import Row
from sector_cli.bank.tool_calls import described
from sector_cli.engine.scoring.plan import Chosen
from sector_cli.engine.scoring.signature import Signature
from sector_cli.engine.verdicts.checker import Checker
from sector_cli.engine.verdicts.llm_settings import LlmSettings
from sector_cli.metrics.base import LLM_KEY, Score, Verdict
from sector_cli.metrics.llm import connect
from sector_cli.metrics.opinions import PROMPT_VERSION, Opinion, opinion_on
from sector_cli.models.cache import Cache
from sector_cli.remote.calls import CallError, in_parallel
from sector_cli.remote.urls import chat_url, public_url

#: The kind of a failure that only the LLM found.
LLM = "llm"


@dataclass(frozen=True)
class _Referral:
    row: Row
    chosen: Chosen
    scores: dict[str, Score]


class Escalation:
    def __init__(self, settings: LlmSettings, metrics: Sequence[Chosen], checker: Checker, cache: Cache) -> None:
        self._settings, self._checker = settings, checker
        self.llm = connect(settings, cache)
        judging = checker.rule.verdicts_of if settings.escalate != "none" else ()
        #: The metrics whose verdicts may be sent.
        self.metrics = [chosen for chosen in metrics if chosen.label in judging and chosen.metric.criteria]

    def signed(self, chosen: Chosen, signature: Signature) -> Signature:
        if chosen not in self.metrics:
            return signature
        settings = self._settings
        # Many servers have one model, and ignore its name, so the address counts too.
        llm = {"model": settings.model, "url": public_url(chat_url(settings.url)), "escalate": settings.escalate}
        llm |= {"prompt": PROMPT_VERSION, **settings.signed_extras()}
        return replace(signature, options={**signature.options, LLM_KEY: llm})

    def settle(self, rows: Sequence[tuple[Row, dict[str, Score]]]) -> None:
        """Put the LLM's verdicts in the place of the metrics' own."""
        cases = [_Referral(row, chosen, scores) for row, scores in rows for chosen in self._to_send(row, scores)]
        for place, opinion in in_parallel(self._ask, cases, self._settings.concurrency):
            scores, label = cases[place].scores, cases[place].chosen.label
            if isinstance(opinion, CallError):
                scores[label] = _kept(scores[label], str(opinion))
            else:
                scores[label] = _overruled(scores[label], opinion)

    def _to_send(self, row: Row, scores: dict[str, Score]) -> Iterator[Chosen]:
        if not self.metrics or self._checker.fails_on_its_text(row):
            return
        is_doubtful = self._checker.outcome_of(row, scores).doubtful
        for chosen in self.metrics:
            verdict = scores[chosen.label].verdict
            if verdict is None or (verdict.status == "unscored" and not verdict.doubtful):
                continue  # There is nothing to judge.
            is_chosen = {"doubtful": is_doubtful and verdict.doubtful, "failed": verdict.status == "fail", "all": True}
            if is_chosen[self._settings.escalate]:
                yield chosen

    def _ask(self, case: _Referral) -> Opinion:
        row, metric = case.row, case.chosen.metric
        references = {"context": metric.context_for_llm(row)} if "context" in metric.needs else {}
        if "expected" in metric.needs or metric.shows_llm_the_expected_answer:
            references["expected_answer"] = case.chosen.reference.text_in(row)
        if "tool_calls" in metric.needs:
            references.update(expected_tools=described(row.expected_tools), tool_calls=described(row.tool_calls))
        return opinion_on(row, references, metric.criteria, self.llm)


def _kept(score: Score, error: str) -> Score:
    assert score.verdict
    note = f"the local verdict stands, since the LLM failed: {error}"
    return replace(score, notes=[*score.notes, note], verdict=replace(score.verdict, llm_failed=True))


def _overruled(score: Score, opinion: Opinion) -> Score:
    """The number stays the metric's own."""
    own, evidence = score.verdict, score.evidence
    assert own
    if opinion.passes:  # What the metric missed is no longer a fault, and cannot make the row worse.
        evidence = [replace(piece, found=None) if piece.found is False else piece for piece in evidence]
    kind = own.kind if own.status == "fail" and not opinion.passes else LLM
    reason = opinion.reason or "the LLM gave no reason."
    verdict = Verdict("pass" if opinion.passes else "fail", kind, reason, doubtful=own.doubtful, by_llm=True)
    return replace(score, verdict=verdict, evidence=evidence)
