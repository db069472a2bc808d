"""An evaluation in words and tables, the same in every format."""

from dataclasses import dataclass

import numpy as np

from sector_cli.analysis.baseline.changes import Regression
from sector_cli.analysis.evaluation import Evaluation, main_keys
from sector_cli.analysis.figures.oversight import count_reviews, doubt_in
from sector_cli.analysis.figures.statistics import Interval
from sector_cli.analysis.topics import topic_changes
from sector_cli.bank.table import name_rows
from sector_cli.engine.result import Result
from sector_cli.engine.tries import Try
from sector_cli.reports.wording import points
from sector_cli.text.display import counted, quoted, shorten
from sector_cli.text.split import comparable

_GROUPS_IN_WORDS = {
    "expected edited": "broke only because the expected answer was edited",
    "flaky": "flaky, which fails nothing",
    "lost background": "lost background, which fails nothing",
}


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    rows: list[list[str]]


def figure(value: float | None, style: str = ".4f") -> str:
    return "-" if value is None else format(value, style)


def span(interval: Interval | None, style: str = ".3f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}" if interval else ""


def headline(evaluation: Evaluation) -> str:
    verdicts, rows = evaluation.verdicts, len(evaluation.result)
    if not verdicts:
        return f"{counted(rows, 'row')} scored"
    interval = span(evaluation.intervals["pass_rate"], ".1%")
    line = f"{verdicts.count('pass'):,} of {rows:,} pass: {evaluation.pass_rate:.1%} (95% interval {interval})"
    line += f", {verdicts.count('fail'):,} fail"
    if unscored := verdicts.count("unscored"):
        line += f", {unscored:,} unscored"
    return line


def failure_line(evaluation: Evaluation) -> str:
    commonest = dict(list(evaluation.failures_by_kind.items())[:10])
    return f"Failures: {_counts(commonest)}" if commonest else ""


def summary_lines(evaluation: Evaluation) -> list[str]:
    """What follows the headline."""
    return [*_cause_lines(evaluation), *_bot_lines(evaluation), *_oversight_lines(evaluation)]


def _cause_lines(evaluation: Evaluation) -> list[str]:
    if not (causes := evaluation.failures_by_cause):
        return []
    unknown = evaluation.verdicts.count("fail") - sum(causes.values())
    return [f"Causes: {_counts({**causes, 'unknown': unknown})}"]


def _bot_lines(evaluation: Evaluation) -> list[str]:
    lines = []
    if questions := evaluation.questions:
        rates = [question.pass_rate for question in questions]
        lines.append(
            f"Repeats: of {counted(len(questions), 'question')}, {rates.count(1):,} always pass, {rates.count(0):,} "
            f"never do, and {len(evaluation.unstable):,} are unstable. Intervals count questions, not tries."
        )
    if whole := evaluation.conversations:
        lines.append(f"Conversations: {sum(whole):,} of {len(whole):,} pass whole ({sum(whole) / len(whole):.1%})")
    for name, latency in evaluation.latency.items():
        label = "Latency" if name == "response" else "Time to the first token"
        lines.append(f"{label}: median {latency.median:.2f} s, 95th percentile {latency.p95:.2f} s")
    return lines


def unstable_grid(evaluation: Evaluation) -> Grid:
    rows = [
        [
            title_of(evaluation.result, question.rows[0]),
            f"{question.passes} of {len(question.rows)} ({question.pass_rate:.0%})",
            name_rows([index + 1 for index in question.rows if evaluation.verdicts[index] != "pass"], 4),
        ]
        for question in evaluation.unstable
    ]
    return Grid(["Unstable question", "Tries that pass", "Not in"], rows)


def _oversight_lines(evaluation: Evaluation) -> list[str]:
    """On doubtful rows, the LLM and reviews."""
    lines = []
    if (doubt := doubt_in(evaluation.result)).rows:
        parts = {"settled by the LLM": doubt.settled_by_llm, "reviewed": doubt.settled_by_review, "open": doubt.open}
        settled = f" ({_counts(parts)})" if doubt.open < doubt.rows else ""
        lines.append(f"Doubtful: {doubt.rows:,} of {len(evaluation.result):,} verdicts{settled}")
    for usage in evaluation.llm_usage:
        more = _counts({"failed": usage.failed, "answered from the cache": usage.cached})
        tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens"
        tokens += f" ({usage.input_tokens:,} in, {usage.output_tokens:,} out)"
        line = f"LLM {usage.model}: {counted(usage.calls, 'call')}, {tokens}"
        lines.append(f"{line}; {more}" if more else line)
    if reviews := count_reviews(evaluation.result):
        line = f"Reviews: {reviews.applied:,} applied, {reviews.lapsed:,} lapsed"
        if reviews.compared:
            share = reviews.agreeing / reviews.compared
            line += (
                f". They agree with the automatic verdict on {reviews.agreeing:,} of {reviews.compared:,} ({share:.0%})"
            )
        lines.append(line)
    return lines


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def score_grid(evaluation: Evaluation) -> Grid:
    result, intervals = evaluation.result, evaluation.intervals
    changes = evaluation.changes.scores if evaluation.changes else {}
    headers = ["Score", "Mean", "95% interval", "Rows"]
    if changes:
        headers += ["Change", "95% interval"]
    rows = []
    for key, value in result.summary.items():
        scored = f"{np.count_nonzero(~np.isnan(result.scores[key])):,}" if key in result.scores else ""
        row = [key, figure(value), span(intervals.get(key)), scored]
        if key in changes:
            row += [f"{changes[key].change:+.4f}", span(changes[key].interval, "+.3f")]
        elif changes:
            row += ["", ""]
        rows.append(row)
    return Grid(headers, rows)


def group_grid(evaluation: Evaluation) -> Grid:
    changes, has_verdicts = topic_changes(evaluation), bool(evaluation.verdicts)
    keys = main_keys(evaluation.result)
    headers = ["Group", "Rows", *(["Pass rate", "95% interval"] if has_verdicts else []), *keys]
    rows = []
    for group in evaluation.groups:
        rate = [figure(group.pass_rate, ".1%"), span(group.interval, ".1%")] if has_verdicts else []
        rows.append([shorten(group.name, 40), f"{group.rows:,}", *rate, *map(figure, group.means.values())])
    if changes:  # It follows the figure that changed: the pass rate, or else the first score.
        headers.insert(3, "Change")
        for place, row in enumerate(rows):
            row.insert(3, _change(changes.get(place), has_verdicts))
    return Grid(headers, rows)


def _change(change: float | None, is_share: bool) -> str:
    if change == 0:
        return "none"
    if change is None or not is_share:
        return figure(change, "+.4f")
    return f"{'+' if change > 0 else '-'}{points(change)}"


def change_lines(evaluation: Evaluation) -> list[str]:
    if not (changes := evaluation.changes):
        return []
    lines = []
    for name, rows in changes.row_groups.items():
        if rows:
            whose = "baseline " if name == "removed" else ""
            numbers = name_rows([index + 1 for index in rows])
            lines.append(f"{len(rows):,} {_GROUPS_IN_WORDS.get(name, name)}: {whose}{numbers}")
    before = f"The baseline's pass rate was {changes.old.pass_rate:.1%}. " if changes.old.verdicts else ""
    quiet = "No verdict changed. " if changes.old.verdicts and not lines else ""
    return [f"{before}{quiet}{len(changes.partners):,} rows were paired.", *lines]


def describe(regression: Regression) -> str:
    kind = f" ({regression.kind})" if regression.kind else ""
    text, before, after = map(quoted, (regression.text, regression.before, regression.after))
    if regression.what == "background":
        return f"It no longer says {text}"
    if regression.what == "claim":
        return f"A new claim{kind}: {text}"
    if regression.what == "call":
        return f"A new fault in its tool calls{kind}: {text}"
    if regression.what == "check":
        subject = f": {text}" if regression.text else "."
        return f"The check on {regression.check} now fails{kind}{subject}"
    if not regression.after:
        return f"It no longer states the key fact {text}"
    was = f", where it said {before}" if regression.before else ""
    return f"Of {text} it now says {after}{kind}{was}"


def row_changes(evaluation: Evaluation) -> dict[int, list[str]]:
    """For each row that broke, got worse, is flaky or lost background: how."""
    if not (changes := evaluation.changes):
        return {}
    lines = {index: ["It passed in the baseline."] for index in changes.broken}
    for index, regressions in changes.regressions.items():
        ranked = sorted(regressions, key=lambda regression: not regression.fails)
        lines[index] = [f"{'Worse' if one.fails else 'Lost background'}: {describe(one)}" for one in ranked]
    only_edited = set(changes.expected_edited)
    for index in changes.new_failures:
        old, new = changes.old.bank.row(changes.partners[index]), evaluation.result.bank.row(index)
        before = old.expected
        if index in only_edited:
            lines[index].append(f"The response is the same. Only its expected answer was edited, from {quoted(before)}")
        elif comparable(before) != comparable(new.expected):
            lines[index].append(f"Its expected answer was edited too, from {quoted(before)}")
        if comparable(old.context) != comparable(new.context):
            lines[index].append("Its context changed.")
    for index, confirmation in changes.confirmations.items():
        outcome = "is flaky" if confirmation.is_flaky else "counts"
        tally = f"{confirmation.failures} of {len(confirmation.tries)} tries"
        lines.setdefault(index, []).append(f"It was asked again, and {outcome}: it broke or got worse in {tally}.")
    return lines


def try_status(one: Try) -> str:
    """A try may fail and yet be no worse than the baseline."""
    if one.fails:
        return "worse" if one.verdict == "pass" else one.verdict
    return "pass" if one.verdict == "pass" else "no worse"


def try_grid(evaluation: Evaluation, most_rows: int) -> Grid:
    """Every try of the first rows that were asked again."""
    confirmations = evaluation.changes.confirmations if evaluation.changes else {}
    rows = [
        [str(index + 1), str(number), try_status(one), shorten(one.reply, 160), shorten(one.reason, 160)]
        for index, confirmation in list(confirmations.items())[:most_rows]
        for number, one in enumerate(confirmation.tries, 1)
    ]
    return Grid(["Row", "Try", "Verdict", "Response", "Reason"], rows)


def title_of(result: Result, index: int) -> str:
    name, text = result.bank.cell(index, "id"), result.bank.cell(index, "question")
    if not text:
        row = result.bank.row(index)
        text = row.expected or row.response
    return f"[{name}] {text}" if name else text


def finding(evaluation: Evaluation, index: int) -> str:
    """Why a row is among the worst."""
    result = evaluation.result
    if result.verdicts:
        return result.reasons[index]
    key = main_keys(result)[0]
    return f"{key} {result.scores[key][index]:.4f}: {result.bank.row(index).response}"
