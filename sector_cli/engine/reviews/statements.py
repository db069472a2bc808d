"""The facts and claims in a metric's evidence. Reviews and the comparison with a baseline both start from these."""

from collections.abc import Iterable
from dataclasses import dataclass

from sector_cli.bank.findings import StoredCheck, StoredFinding
from sector_cli.bank.names import OF_TOOLS
from sector_cli.metrics.base import Evidence


@dataclass(frozen=True, slots=True)
class JudgedStatement:
    """A fact of the expected answer, or a claim of the response, as one metric judged it."""

    #: Its kind is empty where nothing is wrong, and where the evidence names none.
    finding: StoredFinding
    #: It is stated, or supported.
    is_met: bool
    #: Background that is left out, and a tip, are neither met nor at fault.
    is_at_fault: bool
    score: float
    #: For a claim, the sentence of the context that it was held against.
    source: str = ""
    #: It is a tool call, or an argument of one, and no part of the response's text.
    is_of_a_call: bool = False


def statements_in(check: StoredCheck, pieces: Iterable[Evidence]) -> list[JudgedStatement]:
    """A text with several matches has a piece for each, the best first."""
    first: dict[tuple[str, str], Evidence] = {}
    for piece in pieces:
        first.setdefault((piece.role, piece.text), piece)
    return [_statement(check, piece) for piece in first.values()]


def _statement(check: StoredCheck, piece: Evidence) -> JudgedStatement:
    is_met = bool(piece.found)
    is_at_fault = piece.found is False and piece.key is not False
    score = float(is_met) if piece.score is None else piece.score
    if piece.role == "response":
        return JudgedStatement(
            StoredFinding(check, piece.fault, "", piece.text), is_met, is_at_fault, score, source=piece.match
        )
    finding = StoredFinding(check, piece.fault, piece.text, piece.match)
    return JudgedStatement(finding, is_met, is_at_fault, score, is_of_a_call=piece.role in OF_TOOLS)
