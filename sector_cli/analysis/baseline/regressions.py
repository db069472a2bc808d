"""How a row got worse although its verdict did not: the findings that it has, and that its baseline did not have."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from sector_cli.analysis.baseline.changes import Regression
from sector_cli.bank.bank import Row
from sector_cli.bank.findings import REFUSAL, UNSUPPORTED, StoredCheck
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.statements import JudgedStatement, statements_in
from sector_cli.engine.verdicts.non_answers import non_answer
from sector_cli.engine.verdicts.outcome import FORBIDDEN_TEXT, REQUIRED_TEXT, RESPONSE, Outcome
from sector_cli.engine.verdicts.pass_rule import PassRule
from sector_cli.text.reading import read
from sector_cli.text.split import comparable, words

#: The judge's score for a sentence moves by up to this much when the text around it changes.
_WOBBLE = 0.25
_DIGIT = regex.compile(r"\d")


@dataclass(frozen=True)
class Version:
    """A row as one result has it."""

    row: Row
    outcome: Outcome
    pass_rule: PassRule
    #: By each metric that judges facts; None where the evidence was not kept.
    statements: dict[str, list[JudgedStatement]] | None

    @classmethod
    def of(cls, result: Result, index: int) -> "Version":
        judges = result.judges_of_facts
        statements: dict[str, list[JudgedStatement]] | None = {}
        if judges:
            stored = result.evidence.of_row(index) if result.evidence else None
            statements = None
            if stored is not None:
                statements = {one: statements_in(StoredCheck(one), stored.get(one, [])) for one in judges}
        return cls(result.bank.row(index), result.outcomes[index], result.pass_rule, statements)

    @property
    def passes(self) -> bool:
        return self.outcome.verdict == "pass"

    def is_passed_by(self, metric: str) -> bool:
        statuses = {status for check, status in self.outcome.verdicts if self.pass_rule.metric_behind(check) == metric}
        return self.passes or statuses == {"pass"}

    def gets_wrong(self, fact: JudgedStatement) -> bool:
        """It says something else of the fact, which is worse than to say nothing."""
        return fact.finding.is_misstatement and REFUSAL not in self.outcome.kinds


@dataclass(frozen=True)
class RowComparison:
    old: Version
    new: Version

    def regressions(self) -> list[Regression]:
        if no_answer := non_answer(self.new.row):
            return [] if non_answer(self.old.row) else [Regression("check", no_answer.kind, RESPONSE)]
        found = list(self._in_statements())
        if not self.new.passes:
            named = {regression.check for regression in found if regression.fails}
            found += (regression for regression in self._in_checks() if regression.check not in named)
        return found

    def _in_checks(self) -> Iterator[Regression]:
        before, faults = dict(self.old.outcome.verdicts), self.new.outcome.faults
        for check, status in self.new.outcome.verdicts:
            if status == "fail" and before.get(check, "fail") != "fail":
                yield Regression("check", next((fault.kind for fault in faults if fault.check == check), ""), check)
        if not self.old.outcome.faults:
            return  # Its verdict was edited, so nothing is known of what it had.
        known = {(fault.check, fault.subject) for fault in self.old.outcome.faults}
        checks = [FORBIDDEN_TEXT] if non_answer(self.old.row) else [FORBIDDEN_TEXT, REQUIRED_TEXT]
        # Where the baseline does not say which text it was, it may have been any.
        checks = [check for check in checks if (check, "") not in known]
        for fault in faults:
            if fault.check in checks and fault.subject and (fault.check, fault.subject) not in known:
                yield Regression("check", fault.kind, fault.check, fault.subject)

    def _in_statements(self) -> Iterator[Regression]:
        old, new = self.old.statements, self.new.statements
        if old is None or not new:
            return
        is_reworded = comparable(self.old.row.response) != comparable(self.new.row.response)
        for metric, statements in new.items():
            earlier, can_fail = old.get(metric, []), not self.new.is_passed_by(metric)
            if any(one.is_of_a_call for one in statements):
                yield from _in_calls(earlier, statements) if can_fail else ()
                continue
            if not is_reworded:
                continue
            yield from self._in_facts(_facts(earlier), _facts(statements), can_fail)
            for claim in _new_claims(_claims(earlier), _claims(statements)) if can_fail else ():
                yield Regression("claim", claim.finding.kind, metric, claim.finding.sentence)

    def _in_facts(
        self, earlier: Sequence[JudgedStatement], facts: Sequence[JudgedStatement], can_fail: bool
    ) -> Iterator[Regression]:
        twins = {one.finding.fact: one for one in earlier}
        still_wanted = {one.finding.fact for one in facts}
        # Facts come and go when the expected answer is edited, and when another acceptable answer fits best.
        gone = [one for one in earlier if one.finding.fact not in still_wanted]
        stand_in = max(gone, key=lambda one: one.is_at_fault, default=None)
        for new in facts:
            check, kind, fact, sentence = new.finding
            old = twins.get(fact)
            before = old.finding.sentence if old else ""
            if new.is_at_fault and can_fail:
                if self._is_new_fault(old or stand_in, new):
                    after = sentence if self.new.gets_wrong(new) else ""
                    yield Regression("fact", kind, check.name, fact, before, after)
            elif old and old.is_met and not new.is_met and _fell(old, new):
                yield Regression("background", kind, check.name, fact, before)

    def _is_new_fault(self, old: JudgedStatement | None, new: JudgedStatement) -> bool:
        if old and not old.is_at_fault and _fell(old, new):
            return True
        was_wrong = old is not None and old.is_at_fault and (self.old.gets_wrong(old) or not old.finding.kind)
        return self.new.gets_wrong(new) and not was_wrong and _form_of(new.finding.sentence) not in self._said_before

    @cached_property
    def _said_before(self) -> set[str]:
        return {_form_of(sentence.text) for sentence in read(self.old.row.response)}


def _in_calls(earlier: Sequence[JudgedStatement], statements: Sequence[JudgedStatement]) -> Iterator[Regression]:
    """Calls are compared exactly, so no allowance is made for a score that wavers."""
    known = {one.finding.fact for one in earlier if one.is_at_fault}
    for check, kind, call, made in (one.finding for one in statements if one.is_at_fault):
        if call not in known:
            yield Regression("call", kind, check.name, call, after=made)


def _new_claims(earlier: Sequence[JudgedStatement], claims: Sequence[JudgedStatement]) -> list[JudgedStatement]:
    """Those at fault that were not before. One in other words may have taken the place of a fault that is gone."""
    twins = {one.finding.sentence: one for one in earlier}
    still_made = {one.finding.sentence for one in claims}
    gone: dict[str, list[JudgedStatement]] = defaultdict(list)
    for one in sorted(earlier, key=lambda one: one.is_at_fault):
        if one.finding.sentence not in still_made:
            gone[_form_of(one.finding.sentence)].append(one)
    found, in_other_words = [], []
    for new in (one for one in claims if one.is_at_fault):
        old = twins.get(new.finding.sentence)
        if old is None and (alike := gone.get(_form_of(new.finding.sentence))):
            old = alike.pop()
        if old is None:
            in_other_words.append(new)
        elif not old.is_at_fault and _fell(old, new):
            found.append(new)
    return found + _without_a_place(in_other_words, [one for some in gone.values() for one in some if one.is_at_fault])


def _without_a_place(claims: Sequence[JudgedStatement], gone: Sequence[JudgedStatement]) -> list[JudgedStatement]:
    """A claim takes the place of one about the same sentence of the context. One that is about none takes any."""
    places = Counter(one.source for one in gone)
    left = []
    for claim in claims:
        if places[claim.source]:
            places[claim.source] -= 1
        else:
            left.append(claim)
    about_none = [claim for claim in left if claim.finding.kind in (UNSUPPORTED, "")]
    placed = set(about_none[: places.total()])
    return [claim for claim in left if claim not in placed]


def _facts(statements: Sequence[JudgedStatement]) -> list[JudgedStatement]:
    return [one for one in statements if one.finding.fact]


def _claims(statements: Sequence[JudgedStatement]) -> list[JudgedStatement]:
    return [one for one in statements if not one.finding.fact]


def _fell(old: JudgedStatement, new: JudgedStatement) -> bool:
    return old.score - new.score >= _WOBBLE


def _form_of(sentence: str) -> str:
    """Its words without its figures: ticket numbers and the time of day change on every run."""
    return " ".join("0" if _DIGIT.search(word) else word for word in words(sentence))
