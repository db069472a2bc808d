"""Tell of the reviews whose lapse a user would not expect, or would not notice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sector_cli.bank.findings import StoredCheck
from sector_cli.bank.reviews import Key, Review, Reviews, key_of
from sector_cli.bank.table import name_rows
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.holding import unseen_checks
from sector_cli.engine.reviews.reviewing import findings_in
from sector_cli.reports.wording import a_few
from sector_cli.text.display import counted, quoted
from sector_cli.workflows.common.alerts import alert


def alert_on_lapses(result: Result, others: Sequence[Result] = ()) -> None:
    """A review that holds in one of `others`, the results of other bots, has not lapsed."""
    if not (result.reviews and result.verdicts):
        return
    if fails := _lapsed_fails(result.reviews, [result, *others]):
        questions = [quoted(review.row.question or review.row.expected or review.row.response, 60) for review in fails]
        alert(
            result,
            f"{counted(len(fails), 'review')} of 'fail' lapsed, so what a person failed may now pass: "
            f"{a_few(questions)}. Review the new response, or delete the old review from its file.",
        )
    if unsettled := _unsettled(result.reviews, result):
        checks = [quoted(str(check), 60) for check in sorted({check for some in unsettled.values() for check in some})]
        alert(
            result,
            f"A review of 'pass' does not decide {name_rows([index + 1 for index in unsettled])}: it does not show "
            f"that its reviewer saw {a_few(checks)}. To settle that too: sector-eval review RESULT --failed",
        )


def _lapsed_fails(reviews: Reviews, results: Iterable[Result]) -> list[Review]:
    """Not those that a later review has taken the place of, in every row of their question."""
    applied, is_reviewed = set[Key](), defaultdict(list)
    for result in results:
        applied.update(result.reviewed.values())
        for index, row in enumerate(result.bank):
            is_reviewed[key_of(row)[0]].append(index in result.reviewed)
    settled = {question for question, rows in is_reviewed.items() if all(rows)}
    return [one for key, one in reviews.items() if not one.passes and key not in applied and key[0] not in settled]


def _unsettled(reviews: Reviews, result: Result) -> dict[int, list[StoredCheck]]:
    """The rows that have a review of their very texts, and the checks that it does not settle."""
    return {
        index: unseen_checks(review, findings_in(result, index))
        for index, row in enumerate(result.bank)
        if index not in result.reviewed and (review := reviews.get(key_of(row))) and review.passes
    }
