"""Does the response agree with the expected answer? docs/verdicts.md gives the method."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from pydantic import Field

from sector_cli.bank.bank import Row
from sector_cli.checks.facts import Comparison, Fact
from sector_cli.checks.speech import Speech, calls_for_refusal, is_bare_answer, parse, verbatim, yes_or_no
from sector_cli.checks.statements import Passage
from sector_cli.checks.weights import log_odds, probability
from sector_cli.metrics.base import Evidence, Output, Score, Verdict
from sector_cli.metrics.verdicts import VETO, Judgement, Judging, Route, VerdictOptions, asked, lacking, too_long
from sector_cli.text.display import quoted
from sector_cli.text.markup import plain
from sector_cli.text.split import alternatives, comparable

_CLOSEST_ALTERNATIVES = 3
#: In log-odds: about the most that the models take from a phrase that was found word for word.
_SAFE_MARGIN = 2.0


class CorrectnessOptions(VerdictOptions):
    skip_settled: bool = Field(True, description="Ask no model where a short answer is there word for word.")


@dataclass
class Case:
    """A row on its way to a verdict."""

    row: Row
    route: Route
    speech: Speech
    #: The acceptable answers that come closest to the response, best first.
    comparisons: list[Comparison] = field(default_factory=list)
    #: Where a rule decides the row, and there is nothing to weigh.
    decided: Score | None = None


class Correctness(Judging):
    """The probability that a person would accept the response, with a verdict and a reason. The default."""

    name = "correctness"
    Options = CorrectnessOptions
    options: CorrectnessOptions
    outputs = (Output("score", "Correctness Score"),)
    reads_alternatives = True
    language_roles = ("question", "expected", "response")

    def score(self, rows: Sequence[Row]) -> list[Score]:
        return [self.decide(case) for case in self.gather(rows)]

    def gather(self, rows: Sequence[Row]) -> list[Case]:
        cases = [self._open(row) for row in rows]
        self.consult_models(
            (case.route, one) for case in cases if not self._is_settled(case) for one in case.comparisons
        )
        return cases

    def _open(self, row: Row) -> Case:
        language, phrases = self.language_of(row), self.options.refusal_phrases
        answers = alternatives(row.expected) or [row.expected]
        case = Case(row, self.route(language), parse(row.response, phrases))
        said = comparable(plain(row.response) or row.response)
        if any(said == comparable(plain(answer) or answer) for answer in answers):
            case.decided = _accepted(row.response, "It is the expected answer.")
        elif case.speech.refusals and any(calls_for_refusal(answer, phrases) for answer in answers):
            case.decided = _accepted(case.speech.refusals[0], "The expected answer calls for a refusal.")
        elif any(is_bare_answer(one) and yes_or_no(one) is case.speech.answer for one in map(plain, answers)):
            case.decided = _accepted(case.speech.claims[0], "It is the expected yes or no.")
        else:
            if refused := too_long(row.expected, row.response):
                return replace(case, decided=refused)
            parsed = [parse(answer, phrases) for answer in answers]
            # An expected greeting or refusal is itself what must be said.
            wanted = [
                verbatim(a) if p.opens_with_refusal or not p.claims else p for a, p in zip(answers, parsed, strict=True)
            ]
            speech = case.speech if case.speech.claims or case.speech.refusals else verbatim(row.response)
            if not speech.claims:
                case.decided = _refused(speech, Score({"score": 0.0}))
                return case
            question, response = asked(row, language), Passage.of(speech.claims, language)
            ranked = sorted((Comparison.of(question, one, response, speech.answer) for one in wanted), key=_distance)
            is_found = ranked[0].is_phrase and ranked[0].claims[0].features["all_words_found"]
            case.comparisons = ranked[: 1 if is_found else _CLOSEST_ALTERNATIVES]
        return case

    def _is_settled(self, case: Case) -> bool:
        """Whether the words alone pass the row by a safe margin."""
        if not (self.options.skip_settled and case.comparisons and case.comparisons[0].is_phrase):
            return False
        fact = case.comparisons[0].claims[0]
        if fact.features["words_found"] < 1 or fact.features["negation_differs"]:
            return False
        odds = log_odds(self.weights(case.route, "phrase"), fact.features)
        return probability(odds - _SAFE_MARGIN) > self.options.threshold

    def decide(self, case: Case) -> Score:
        if case.decided:
            return case.decided
        options = [[self._judge(case.route, one, fact) for fact in one.claims] for one in case.comparisons]
        scores = [_row_score(judged) for judged in options]
        best = max(range(len(scores)), key=lambda place: round(scores[place], 3))
        score = self.conclude(options[best], scores[best], case.route, ("expected", "response"))
        fails = score.verdict is not None and score.verdict.status != "pass"
        if fails and calls_for_refusal(case.comparisons[best].expected.text, self.options.refusal_phrases):
            reason = f"a refusal was expected, but the response says {quoted(case.row.response)}"
            return replace(score, verdict=Verdict("fail", "missing", reason))
        is_evasive = case.speech.opens_with_refusal or (score.verdict is not None and score.verdict.kind == "missing")
        return _refused(case.speech, score) if fails and case.speech.refusals and is_evasive else score

    def _judge(self, route: Route, comparison: Comparison, fact: Fact) -> Judgement:
        chance = probability(log_odds(self.weights(route, comparison.form), fact.features))
        if fact.inference and comparison.proposition(fact):
            chance = probability(fact.inference.entailment)  # A bare yes or no has no words to find.
        chance *= VETO if comparison.rejects(fact) else 1
        wanted, said = quoted(fact.statement.text), quoted(fact.support[0].text)
        if comparison.opposite_answer and fact is comparison.claims[0]:
            expected, given = ("yes" if answer else "no" for answer in comparison.answers)
            opening = quoted(comparison.response.sentences[0].text)
            return Judgement(
                fact, chance, "contradiction", f"expected a {expected}, but the response is a {given}: {opening}"
            )
        if fact.conflict and (fact.has_wrong_number or fact.is_contradicted):
            expected, given = (quoted(number.text) for number in fact.conflict)
            return Judgement(fact, chance, "wrong number", f"expected {expected}, but the response has {given}: {said}")
        if fact.is_negated or fact.is_contradicted:
            return Judgement(fact, chance, "contradiction", f"expected {wanted}, but the response says {said}")
        words = f" It lacks {lacking(fact)}." if lacking(fact) and not comparison.is_phrase else ""
        return Judgement(
            fact, chance, "missing", f"the response does not say {wanted}{'.' * comparison.is_phrase}{words}"
        )


def _row_score(judged: Sequence[Judgement]) -> float:
    """A row is as good as its weakest fact. A paragraph that only leaves things out ranks, below 0.5, by its gist."""
    weakest = min(judged, key=lambda one: one.probability)
    if len(judged) == 1 or weakest.kind != "missing":
        return weakest.probability
    facts = [one.claim for one in judged]
    gist = (
        fmean(fact.features["nothing_else_said"] for fact in facts),
        fmean(fact.features["similarity"] for fact in facts),
        max(
            probability(fact.inference.entailment) if fact.inference else fact.features["words_found"] for fact in facts
        ),
    )
    return max(weakest.probability, 0.49 * fmean(gist))


def _distance(comparison: Comparison) -> tuple[float, str]:
    """The text breaks ties, so that the order of the alternatives does not matter."""
    closeness = sum(
        fact.features["words_found"] + 0.3 * fact.features["nothing_else_said"] for fact in comparison.claims
    )
    return -closeness / len(comparison.claims), comparison.expected.text


def _accepted(text: str, why: str) -> Score:
    return Score({"score": 1.0}, evidence=[Evidence("response", text, True, detail=why)], verdict=Verdict("pass"))


def _refused(speech: Speech, score: Score) -> Score:
    refusal = speech.refusals[0]
    evidence = [Evidence("response", refusal, False, detail="A refusal."), *score.evidence]
    return Score(score.values, score.notes, evidence=evidence, verdict=Verdict("fail", "refusal", quoted(refusal)))
