"""An evaluation in words and tables, the same in every format."""

from dataclasses import dataclass

from sector_cli.analysis.evaluation import Evaluation, main_keys
from sector_cli.analysis.statistics import Interval
from sector_cli.bank.table import name_rows
from sector_cli.engine.result import Result
from sector_cli.text.display import shorten


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    rows: list[list[str]]


def figure(value: float | None, style: str = ".4f") -> str:
    return "-" if value is None else format(value, style)


def _span(interval: Interval | None, style: str = ".3f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}" if interval else ""


def headline(evaluation: Evaluation) -> str:
    verdicts, rows = evaluation.verdicts, len(evaluation.result)
    if not verdicts:
        return f"{rows:,} row{'s' * (rows != 1)} scored"
    unscored = verdicts.count("unscored")
    return (
        f"{verdicts.count('pass'):,} of {rows:,} pass: {evaluation.pass_rate:.1%} "
        f"(95% interval {_span(evaluation.intervals['pass_rate'], '.1%')}), {verdicts.count('fail'):,} fail"
        + f", {unscored:,} unscored"
        * bool(unscored)
    )


def score_grid(evaluation: Evaluation) -> Grid:
    result, intervals = evaluation.result, evaluation.intervals
    changes = evaluation.changes.scores if evaluation.changes else {}
    rows = []
    for key, value in result.summary.items():
        scored = f"{int((result.scores[key] == result.scores[key]).sum()):,}" if key in result.scores else ""
        change = [f"{changes[key].change:+.4f}", _span(changes[key].interval, "+.3f")] if key in changes else ["", ""]
        rows.append([key, figure(value), _span(intervals.get(key)), scored, *change[: 2 * bool(changes)]])
    return Grid(["Score", "Mean", "95% interval", "Rows", *["Change", "95% interval"] * bool(changes)], rows)


def group_grid(evaluation: Evaluation) -> Grid:
    judged = bool(evaluation.verdicts)
    rows = [
        [
            shorten(group.name, 40),
            f"{group.rows:,}",
            *[figure(group.pass_rate, ".1%"), _span(group.interval, ".1%")] * judged,
            *map(figure, group.means.values()),
        ]
        for group in evaluation.groups
    ]
    return Grid(["Group", "Rows", *["Pass rate", "95% interval"] * judged, *main_keys(evaluation.result)], rows)


def change_lines(evaluation: Evaluation) -> list[str]:
    if not (changes := evaluation.changes):
        return []
    lines = [
        f"{len(rows):,} {name}: {'baseline ' * (name == 'removed')}{name_rows([index + 1 for index in rows])}"
        for name, rows in changes.row_groups.items()
        if rows
    ]
    before = f"The baseline's pass rate was {changes.old.pass_rate:.1%}. " if changes.old.verdicts else ""
    quiet = "No verdict changed. " if changes.old.verdicts and not lines else ""
    return [f"{before}{quiet}{len(changes.partners):,} rows were paired.", *lines]


def title_of(result: Result, index: int) -> str:
    row = result.bank.row(index)
    return (f"[{row.id}] " if row.id else "") + (row.question or row.expected or row.response)


def finding(evaluation: Evaluation, index: int) -> str:
    """Why a row is among the worst."""
    result = evaluation.result
    if result.verdicts:
        return result.reasons[index]
    key = main_keys(result)[0]
    return f"{key} {result.scores[key][index]:.4f}: {result.bank.row(index).response}"
