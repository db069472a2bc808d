"""Which review holds for a row. A review is a judgement of the findings that its reviewer saw."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sector_cli.bank.bank import Row
from sector_cli.bank.findings import CALLS, PERSONAL_DATA, Findings, StoredCheck, StoredFinding
from sector_cli.bank.reviews import Key, Review, Reviews, key_of
from sector_cli.engine.verdicts.outcome import FORBIDDEN_TEXT, RESPONSE
from sector_cli.text.courtesies import is_courtesy
from sector_cli.text.reading import plain, read
from sector_cli.text.split import comparable, words


class ReviewIndex:
    def __init__(self, reviews: Reviews) -> None:
        self._by_question: dict[str, dict[Key, Review]] = defaultdict(dict)
        for key, review in reviews.items():
            self._by_question[key[0]][key] = review

    def of_question(self, row: Row) -> Reviews:
        """Those of any response to the row's question and expected answer."""
        return self._by_question.get(key_of(row)[0], {})

    def deciding(self, row: Row, now: Findings) -> Key | None:
        """The review of these very texts; failing that, one of an earlier wording, a "fail" before a "pass"."""
        own, reviews = key_of(row), self.of_question(row)
        reviews = {key: review for key, review in reviews.items() if not _failed_other_calls(review, now)}
        if own in reviews:
            return None if unseen_checks(reviews[own], now) else own
        for key, review in sorted(reviews.items(), key=lambda item: (item[1].passes, item[0])):
            is_whole = key_of(review.row)[1] == key[1]  # Else a spreadsheet has changed the response or the context.
            if is_whole and not unseen_checks(review, now) and _Rewording(review, row).keeps_its_review(now):
                return key
        return None


def unseen_checks(review: Review, now: Findings) -> list[StoredCheck]:
    """Those that fail the row, and that a "pass" does not settle."""
    failing = {finding.check for finding in now.faults if review.passes and finding.check.name not in ("", RESPONSE)}
    return sorted(check for check in failing if not review.seen.has(check))


def _failed_other_calls(review: Review, now: Findings) -> bool:
    """A "fail" lapses with the tool calls that were at fault, or that were the whole reply."""
    checks = [fault.check for fault in review.seen.faults] if review.row.response else review.seen.checks
    calls = {check for check in checks if check.name == CALLS}
    return not review.passes and bool(calls) and calls.isdisjoint(now.checks)


class _Said(NamedTuple):
    """A sentence without its case, spacing, Markdown and closing stop."""

    text: str
    lead_in: str
    links: tuple[str, ...]


@dataclass(frozen=True)
class _Rewording:
    """A row whose response or context is not the one that was reviewed."""

    review: Review
    row: Row

    def keeps_its_review(self, now: Findings) -> bool:
        if not _lines(self.review.row.context) <= _lines(self.row.context):
            return False
        seen = self.review.seen.faults
        if not self._is_same_answer and not self._still_says(seen):
            return False
        if not self.review.passes:
            return self._is_same_answer or bool(now.faults) or not seen
        return (self._is_same_answer or bool(seen)) and not any(self._is_new(fault, seen) for fault in now.faults)

    def _still_says(self, seen: frozenset[StoredFinding]) -> bool:
        """What is left out, and what no check found, could be a matter of any sentence."""
        of_each = [_holding(fault, self._old) if fault.is_misstatement else [] for fault in seen]
        at_fault = {said for some in of_each or [[]] for said in some or self._old}
        return bool(at_fault) and at_fault <= set(self._new)

    def _is_new(self, fault: StoredFinding, seen: frozenset[StoredFinding]) -> bool:
        if _plain(fault) in set(map(_plain, seen)) and (fault.sentence or self._is_same_answer):
            return False
        if not self._is_in_its_wording(fault):
            return True
        # The reviewer read the whole answer, but no new context, and no new reasoning block that could leak a text.
        has_new_context = _lines(self.review.row.context) != _lines(self.row.context)
        is_a_leak = fault.check.name == FORBIDDEN_TEXT or fault.kind == PERSONAL_DATA
        return not self._is_same_answer or has_new_context or is_a_leak

    def _is_in_its_wording(self, fault: StoredFinding) -> bool:
        """A fault may quote what two wordings of one answer can differ in, such as a citation mark."""
        return not words(fault.sentence) or _spaced(fault.sentence) in _spaced(plain(self.row.response))

    @property
    def _is_same_answer(self) -> bool:
        return bool(self._old) and self._old == self._new

    @cached_property
    def _old(self) -> list[_Said]:
        return _sentences(self.review.row.response)

    @cached_property
    def _new(self) -> list[_Said]:
        return _sentences(self.row.response)


def _sentences(response: str) -> list[_Said]:
    """Without greetings and sign-offs, unless they are all that it has."""
    every = read(response)
    telling = [one for one in every if one.links or not is_courtesy(one.text)]
    return [_Said(_bare(one.text), comparable(one.lead_in), one.links) for one in telling or every]


def _holding(fault: StoredFinding, sentences: list[_Said]) -> list[_Said]:
    """The sentences that a fault stands in. A check may quote a clause, or several sentences."""
    if not fault.sentence:
        return []
    quoted = _spaced(fault.sentence)
    return [said for said in sentences if quoted in (own := _spaced(said.text)) or own in quoted]


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _bare(sentence: str) -> str:
    return comparable(sentence).rstrip(".!。। ")


def _plain(fault: StoredFinding) -> StoredFinding:
    """The judge may call the same sentence unsupported one night, and a contradiction the next."""
    return fault._replace(kind="" if fault.is_misstatement else fault.kind, sentence=_bare(fault.sentence))


def _lines(context: str) -> set[str]:
    return set(map(comparable, context.splitlines())) - {""}
