"""What the page's script needs to write a review of a row. See assets/reviews.js."""

from sector_cli.bank.bank import Row
from sector_cli.bank.reviews import key_cell, key_of
from sector_cli.engine.evidence import RowEvidence
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.findings import Checks


def review_cells(result: Result, checks: Checks, row: Row, evidence: RowEvidence) -> dict[str, str]:
    index = row.number - 1
    key = key_of(row if result.bank.unmasked is result.bank else result.bank.unmasked.row(index))
    findings = checks.findings(row, result.outcomes[index], evidence)
    earlier = result.reviews.get(key) if result.reviews else None
    if earlier and earlier.passes:
        findings = findings.with_checks(earlier.seen.checks)
    return {"key": key_cell(key), "findings": findings.as_cell()}
