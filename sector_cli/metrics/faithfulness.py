"""Does every sentence of the response rest on the context? docs/verdicts.md gives the method."""

from collections.abc import Sequence
from dataclasses import replace

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.checks.grounding import Grounding, claims_in
from sector_cli.checks.speech import parse
from sector_cli.checks.statements import Claim
from sector_cli.checks.weights import log_odds, probability
from sector_cli.metrics.base import Output, Score, Verdict
from sector_cli.metrics.verdicts import VETO, Judgement, Judging, Route, VerdictOptions, asked, lacking, too_long
from sector_cli.text.display import quoted

_NO_CLAIM = "the response makes no claim"


class Faithfulness(Judging):
    """The probability that the context supports every claim of the response. The default where there is a context."""

    name = "faithfulness"
    Options = VerdictOptions
    needs: Sequence[Role] = ("context", "response")
    outputs = (Output("score", "Faithfulness Score"),)
    language_roles = ("question", "context", "response")

    def score(self, rows: Sequence[Row]) -> list[Score]:
        refused = [too_long(row.response, row.context) for row in rows]
        gathered = iter(self.gather([row for row, score in zip(rows, refused, strict=True) if score is None]))
        return [score or self.decide(*next(gathered)) for score in refused]

    def gather(self, rows: Sequence[Row]) -> list[tuple[Route, Grounding]]:
        found = []
        for row in rows:
            language, claims = self.language_of(row), claims_in(parse(row.response, self.options.refusal_phrases))
            found.append((self.route(language), Grounding.of(asked(row, language), row.context, claims, language)))
        self.consult_models((route, grounding) for route, grounding in found if grounding.claims)
        return found

    def decide(self, route: Route, grounding: Grounding) -> Score:
        if not grounding.claims:
            return Score(notes=[_NO_CLAIM], verdict=Verdict("unscored", "no claim", f"{_NO_CLAIM}.", abstains=True))
        judged = [self._judge(route, grounding, claim) for claim in grounding.claims]
        score = self.conclude(judged, _row_score([one.probability for one in judged]), route, ("response", "context"))
        further = [
            replace(piece, match=sentence.text, score=None, detail="Also part of its evidence.")
            for piece, claim in zip(score.evidence, grounding.claims, strict=True)
            for sentence in claim.support[1:]
            if piece.found
        ]
        return replace(score, evidence=[*score.evidence, *further])

    def _judge(self, route: Route, grounding: Grounding, claim: Claim) -> Judgement:
        if grounding.quotes(claim):
            return Judgement(claim, 1.0, "", "")
        chance = probability(log_odds(self.weights(route, "sentence"), claim.features))
        chance *= VETO if claim.is_refuted else 1
        said, source = quoted(claim.statement.text), quoted(claim.support[0].text)
        # The NLI model also calls unrelated sentences contradictory, so the two must be about one thing.
        is_related = claim.features["words_together"] >= 0.4
        if claim.conflict and claim.has_wrong_number and is_related:
            return Judgement(
                claim,
                chance,
                "contradiction",
                f"{said}, but the context has {quoted(claim.conflict[1].text)}: {source}",
            )
        if is_related and (claim.is_negated or claim.is_contradicted):
            return Judgement(claim, chance, "contradiction", f"{said}, but the context says {source}")
        words = f" The context lacks {lacking(claim)}." * bool(lacking(claim))
        return Judgement(claim, chance, "unsupported", f"nothing in the context supports {said}{words}")


def _row_score(probabilities: Sequence[float]) -> float:
    """A row is as good as its weakest sentence. One that fails ranks, below 0.5, by how much else is right."""
    weakest = min(probabilities)
    if weakest >= 0.5 or len(probabilities) == 1:
        return weakest
    rest = (sum(probabilities) - weakest) / len(probabilities)
    return weakest + (0.5 - weakest) * rest
