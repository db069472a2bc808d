"""The checks that ran on a row, and the faults that they found. A review keeps those that its reviewer saw."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from sector_cli.bank.bank import Row
from sector_cli.bank.tool_calls import described
from sector_cli.text.split import alternatives

FORBIDDEN_TEXT, REQUIRED_TEXT = "forbidden text", "required text"
#: The kinds of fault in which the response says nothing of a fact, or the context nothing of a claim.
MISSING, REFUSAL, UNSUPPORTED = "missing", "refusal", "unsupported"
#: The kind of fault whose "sentence" is the very value that was given away.
PERSONAL_DATA = "personal data"
#: The check of a row's tool calls, whichever metric made it.
CALLS = "the calls"


class StoredCheck(NamedTuple):
    """With another subject, it is another check."""

    name: str
    #: The text that is forbidden or required, a metric's criteria, or the calls that were made and expected.
    subject: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.subject}" if self.subject else self.name


#: Stands for the checks of a review that does not list them.
_ANY_METRIC = StoredCheck("any metric")


def check_of_calls(row: Row) -> StoredCheck:
    """A review's texts do not hold the tool calls, so other calls, or other expected ones, are another check."""
    return StoredCheck(CALLS, f"{described(row.tool_calls)} for {described(row.expected_tools)}")


class StoredFinding(NamedTuple):
    check: StoredCheck
    kind: str
    #: The fact of the expected answer that it concerns, if any.
    fact: str = ""
    #: The sentence of the response that is at fault; empty where the check names none.
    sentence: str = ""

    @property
    def is_misstatement(self) -> bool:
        """The fault is in its sentence. Where a fact is left out, that sentence is only the closest."""
        return bool(self.sentence) and not (self.fact and self.kind in (MISSING, REFUSAL, ""))


@dataclass(frozen=True)
class Findings:
    checks: frozenset[StoredCheck]
    faults: frozenset[StoredFinding]

    @classmethod
    def presumed(cls, row: Row) -> "Findings":
        """For a review that lists none: its reviewer judged the answer, and saw the rules in their file's own row."""
        cells = {FORBIDDEN_TEXT: row.must_not_contain, REQUIRED_TEXT: row.must_contain}
        lines = [(check, line) for check, cell in cells.items() for line in cell.splitlines()]
        rules = [StoredCheck(check, text) for check, line in lines for text in alternatives(line)]
        calls = [check_of_calls(row)] if row.expected_tools.strip() else []
        return cls(frozenset([_ANY_METRIC, *rules, *calls]), frozenset())

    def has(self, check: StoredCheck) -> bool:
        is_of_a_metric = check.name not in (FORBIDDEN_TEXT, REQUIRED_TEXT, CALLS)
        return check in self.checks or (is_of_a_metric and _ANY_METRIC in self.checks)

    def with_checks(self, checks: Iterable[StoredCheck]) -> "Findings":
        return Findings(self.checks.union(checks), self.faults)

    def as_cell(self) -> str:
        return json.dumps({"checks": sorted(self.checks), "faults": sorted(self.faults)}, ensure_ascii=False)

    @classmethod
    def from_cell(cls, cell: str) -> "Findings":
        """Raises ValueError for anything that `as_cell` does not write."""
        return _cell_reader().validate_python(json.loads(cell))


@cache
def _cell_reader() -> TypeAdapter[Findings]:
    return TypeAdapter(Findings)
