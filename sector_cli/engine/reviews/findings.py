"""A row's findings, in the form in which a review keeps them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sector_cli.bank.bank import Row
from sector_cli.bank.findings import Findings, StoredCheck, StoredFinding, check_of_calls
from sector_cli.bank.names import OF_TOOLS
from sector_cli.engine.evidence import RowEvidence
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.statements import statements_in
from sector_cli.engine.scoring.signature import Signature
from sector_cli.engine.verdicts.outcome import FORBIDDEN_TEXT, REQUIRED_TEXT, RESPONSE, REVIEW, Fault, Outcome
from sector_cli.engine.verdicts.pass_rule import PassRule
from sector_cli.engine.verdicts.text_rules import TextRules
from sector_cli.text.split import sentences


@dataclass(frozen=True)
class Checks:
    """Those of one run."""

    pass_rule: PassRule
    signatures: Mapping[str, Signature]
    #: The metrics whose evidence is a list of findings.
    judges_of_facts: Sequence[str]

    @classmethod
    def of(cls, result: Result) -> "Checks":
        return cls(result.pass_rule, result.signatures, result.judges_of_facts)

    def findings(self, row: Row, outcome: Outcome, evidence: RowEvidence) -> Findings:
        """What the checks found, whatever a review has made of it since."""
        faults = [fault for fault in outcome.faults + outcome.overruled if fault.check != REVIEW]
        if not faults and (outcome.before_review or outcome.verdict) != "pass":
            faults = [Fault("")]  # The verdict was edited, so its cause is unknown.
        pieces = {} if outcome.decided_by == "llm" else evidence  # The LLM names no sentence.
        found = frozenset(finding for fault in faults for finding in self._behind(fault, row, pieces))
        checks = [self._name(check, row) for check, _ in outcome.verdicts]
        of_calls = [label for label, some in evidence.items() if any(piece.role in OF_TOOLS for piece in some)]
        if row.expected_tools.strip() and any(fault.check == RESPONSE for fault in faults):
            of_calls.append(RESPONSE)  # An empty reply has the same texts as one that was only a call.
        if of_calls:
            checks.append(calls := check_of_calls(row))
            found = frozenset(one._replace(check=calls) if one.check.name in of_calls else one for one in found)
        return Findings(frozenset([*checks, *(finding.check for finding in found)]), found)

    def _name(self, check: str, row: Row, subject: str = "") -> StoredCheck:
        """A new version or threshold is the same check. Another forbidden text, or other criteria, is a new one."""
        if check in (FORBIDDEN_TEXT, REQUIRED_TEXT):
            return StoredCheck(check, subject)
        label = self.pass_rule.metric_behind(check)
        criteria = self.signatures[label].criteria if label in self.signatures else None
        return StoredCheck(label, "" if criteria is None else " ".join(f"{criteria} {row.rubric}".split()))

    def _behind(self, fault: Fault, row: Row, evidence: RowEvidence) -> list[StoredFinding]:
        check, label = self._name(fault.check, row, fault.subject), self.pass_rule.metric_behind(fault.check)
        if fault.check == FORBIDDEN_TEXT:
            holders = self._holding(fault.subject, row) if fault.kind == "forbidden" and fault.subject else []
            return [StoredFinding(check, fault.kind, "", sentence) for sentence in holders or [row.response]]
        statements = statements_in(check, evidence.get(label, [])) if label in self.judges_of_facts else []
        found = [statement.finding for statement in statements if statement.is_at_fault]
        is_condition = label != fault.check
        if found and (is_condition or fault.kind in {finding.kind for finding in found}):
            return found
        return [*found, StoredFinding(check, fault.kind)]  # A fault of the whole response, such as a refusal.

    def _holding(self, subject: str, row: Row) -> list[str]:
        is_pattern = subject in self.pass_rule.forbid_patterns
        rule = TextRules([], [subject]) if is_pattern else TextRules([subject], [])
        return [sentence for sentence in sentences(row.response) if any(rule.forbidden(Row(response=sentence)))]
