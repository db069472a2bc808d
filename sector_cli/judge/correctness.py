"""From the chances of a row's facts to its score. It is lenient on background and strict on conflicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from sector_cli.judge.exact.settlement import Settlement
from sector_cli.judge.findings import Finding, Flaw, Ruling
from sector_cli.judge.heads import log_odds_of, probability, shipped
from sector_cli.judge.parse.expectation import Fact
from sector_cli.judge.support.cases import Case, Check
from sector_cli.judge.support.reasons import detail_of, fault_of_fact
from sector_cli.judge.trials import Trial
from sector_cli.models.tokens import worst
from sector_cli.models.verifier import Chances
from sector_cli.text.display import quoted
from sector_cli.text.reading import Sentence

#: In words. Every key fact of a short expected answer is wanted; a long one is one of many good ways to answer.
_SHORT, _LONG = 35, 70
#: People go by how much of a long answer is covered. The model's word on the whole is what finds a conflict.
_WEIGHT_OF_A_LONG_WHOLE = 0.25
#: Set by hand. They shape the evidence and `require=all`, and not the default score.
_WEIGHT_OF_WORDS, _WORDS_OF_A_PARAPHRASE = 4, 0.4


@dataclass(frozen=True)
class CorrectnessFeatures:
    """The first two are log-odds of having no fault. As `is_long` goes from 0 to 1, `covered` takes their place."""

    whole: float
    weakest_fact: float
    #: A denial has all of a fact's words too, so they count only where it is not contradicted.
    words_found: float
    is_long: float
    covered: float


def row_features(trial: Trial, chances: Sequence[Chances]) -> CorrectnessFeatures:
    assert trial.case is not None
    facts = list(zip(trial.expectation.facts, trial.case.checks, chances, strict=False))
    weakest = max(_risk(fact, own) for fact, _, own in facts)
    forbidden = [own.supported for fact, _, own in facts if fact.is_forbidden]
    whole = max([chances[-1].faulty, *forbidden]) if trial.has_whole else weakest
    wanted = [(check, own) for fact, check, own in facts if not fact.is_forbidden]
    long = min(max((sum(check.words.length for check, _ in wanted) - _SHORT) / (_LONG - _SHORT), 0.0), 1.0)
    return CorrectnessFeatures(
        whole=(1 - long) * log_odds_of(1 - whole),
        weakest_fact=(1 - long) * log_odds_of(1 - weakest),
        words_found=max((check.words_found * (1 - own.contradicted) for check, own in wanted), default=1.0),
        is_long=long,
        covered=long * _covered(wanted, whole) if long else 0.0,
    )


def _risk(fact: Fact, chances: Chances) -> float:
    return chances.supported if fact.is_forbidden else chances.faulty


def _covered(facts: Sequence[tuple[Check, Chances]], risk_of_the_whole: float) -> float:
    """By facts, by meaning and by words, background aside. Too few long answers are wrong to fit each weight."""
    weights = [1.001 - own.excused for _, own in facts]
    stated = fmean([own.supported for _, own in facts], weights)
    similarity = fmean([check.passage.similarity for check, _ in facts], weights)
    words = fmean([check.words_found for check, _ in facts], weights)
    return stated + similarity + 2 * math.sqrt(words) + _WEIGHT_OF_A_LONG_WHOLE * log_odds_of(1 - risk_of_the_whole)


def rule_on(trial: Trial, chances: Sequence[Chances], reader: str, require_all: bool) -> Ruling:
    if trial.settlement:
        ruling = _settled(trial, trial.settlement)
    elif trial.case:
        ruling = _weighed(trial, trial.case, chances, reader, require_all)
    else:
        ruling = Ruling(None)
    notes = [f"the tester's note {quoted(text, 80)} cannot be checked" for text in trial.expectation.unchecked]
    return replace(ruling, fault=_overall_fault(trial, ruling) or ruling.fault, notes=notes)


def _settled(trial: Trial, settlement: Settlement) -> Ruling:
    score, text = float(not settlement.fault), trial.expectation.text
    fault = Flaw(settlement.fault, settlement.reason)
    matches = [settlement.sentence] if settlement.sentence else []
    detail = "" if settlement.fault else settlement.reason
    finding = Finding(
        "expected", Sentence(text, 0, len(text)), score, fault, 1 - score, True, "response", matches, detail
    )
    return Ruling(score, [finding], score)


def _weighed(trial: Trial, case: Case, chances: Sequence[Chances], reader: str, require_all: bool) -> Ruling:
    facts = zip(trial.expectation.facts, case.checks, chances, strict=False)
    findings = [
        _finding(case, fact, check, own, chances[-1] if trial.has_whole else own, require_all)
        for fact, check, own in facts
    ]
    score = probability(shipped().log_odds(f"correctness/{reader}", vars(row_features(trial, chances))))
    if require_all:
        score = min(score, *(finding.chance for finding in findings))
    # Each fact may be there and the whole still wrong, as with steps that are out of order.
    is_only_the_whole = trial.has_whole and max(finding.risk for finding in findings) < min(0.5, chances[-1].faulty)
    return Ruling(
        score,
        findings,
        sum(finding.chance >= 0.5 for finding in findings) / len(findings),
        fault_of_fact(case, case.checks[-1], chances[-1], chances[-1])[0]
        if is_only_the_whole and not require_all
        else None,
        reading=worst([own.reading for own in chances]),
        is_cut_short=case.is_cut_short(chances),
    )


def _finding(case: Case, fact: Fact, check: Check, chances: Chances, whole: Chances, require_all: bool) -> Finding:
    if check.may_be_background:
        chances = _stated_or_left_out(check, chances)
    fault, match = fault_of_fact(case, check, chances, whole)
    note = fact.instruction
    if note and note.is_forbidden:
        fault = Flaw("contradiction", f"the response must not {note.demand}, but it does: {quoted(match.text)}")
    elif note and note.action == "refuse":
        fault = Flaw(fault.kind, f"a refusal was expected, but the response says {quoted(match.text)}")
    elif note and note.action == "do":
        fault = Flaw(fault.kind, f"the response should {note.demand}, but it does not: {quoted(match.text)}")
    chance = 1 - chances.supported if fact.is_forbidden else chances.supported
    is_key = require_all or fact.is_forbidden or chances.excused < 0.5
    risk = 1 - chance if require_all else _risk(fact, chances)
    detail = detail_of(check, chances) if is_key else f"Background: {detail_of(check, chances)}"
    return Finding("expected", fact.sentence, chance, fault, risk, is_key, "response", [match], detail)


def _stated_or_left_out(check: Check, chances: Chances) -> Chances:
    """Most labels of good responses do not say whether background was stated, so the words help to tell."""
    no_fault = chances.supported + chances.excused
    odds = log_odds_of(chances.supported / no_fault) + _WEIGHT_OF_WORDS * (check.words_found - _WORDS_OF_A_PARAPHRASE)
    stated = no_fault * probability(odds)
    return replace(chances, supported=stated, excused=no_fault - stated)


def _overall_fault(trial: Trial, ruling: Ruling) -> Flaw | None:
    """Why a fact is missing, where the response as a whole tells: it declines, or takes its answer back."""
    answer = trial.answer
    riskiest = max(ruling.findings, key=lambda finding: finding.risk, default=None)
    wants_refusal = any(fact.instruction and fact.instruction.action == "refuse" for fact in trial.expectation.facts)
    if riskiest is None or wants_refusal:
        return None
    is_missing = riskiest.fault.kind == "missing"
    if answer.withdrawn and is_missing:
        return Flaw("contradiction", f"the response takes back {quoted(answer.withdrawn[-1].text)}")
    # A response that declines and then makes a real attempt is judged on the attempt.
    claims = sum(one.kind == "claim" for one in answer.sentences)
    comes_near = claims > len(answer.refusals) and sum(finding.chance for finding in ruling.findings) >= 0.5
    is_an_attempt = ruling.share or comes_near
    if answer.refusals and (not claims or (is_missing and not is_an_attempt)):
        return Flaw("refusal", quoted(answer.refusals[0].text))
    return None
