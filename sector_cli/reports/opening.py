"""The plain sentences that open a report, for a reader who has never used the tool."""

from collections.abc import Iterator

from sector_cli.analysis.baseline.changes import Changes
from sector_cli.analysis.evaluation import Evaluation, main_keys
from sector_cli.analysis.figures.oversight import doubt_in
from sector_cli.analysis.topics import direction_of, fallen_topics
from sector_cli.reports.wording import a_few, day, listed, percent, points
from sector_cli.text.display import counted, quoted

_CAUSES = {
    "max-new-failures": "more answers broke or got worse than is allowed",
    "alpha": "the drop is too large to be chance",
    "min-pass-rate": "too few answers are right",
    "fail-under": "a score misses its target",
    "max-latency": "the bot is too slow",
    "max-unscored": "too many answers could not be scored",
    "missing-rows": "questions of the baseline are missing",
    "outage": "the bot seems to have been down",
    "llm-judge": "the LLM gave no verdict on some answers",
}
_AT_FAULT = {
    "retrieval": "the search for sources",
    "generation": "the writing of the answer",
    "bank": "an outdated expected answer or source",
}


def title(evaluation: Evaluation) -> str:
    rows, rate = len(evaluation.result), evaluation.pass_rate
    if rate is None:
        return f"{counted(rows, 'answer')} scored"
    right = evaluation.verdicts.count("pass")
    return f"{right:,} of {counted(rows, 'answer')} {_is(right)} right ({percent(rate)})"


def sentences(evaluation: Evaluation) -> list[str]:
    """A short paragraph each: what is wrong, what changed, and in which topic."""
    paragraphs = (
        _faults(evaluation) if evaluation.verdicts else _scores(evaluation),
        _since(evaluation, evaluation.changes) if evaluation.changes else (),
        _topics(evaluation),
    )
    return list(filter(None, map(" ".join, paragraphs)))


def gate_line(evaluation: Evaluation) -> str:
    causes = list(dict.fromkeys(_CAUSES.get(gate.name, gate.detail) for gate in evaluation.gates if not gate.passed))
    if not causes:
        return "The run meets the conditions that were set for it." if evaluation.gates else ""
    accepted = " It was accepted as the new baseline all the same." if evaluation.accepted else ""
    return f"The run fails because {listed(causes)}.{accepted}"


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _faults(evaluation: Evaluation) -> Iterator[str]:
    if wrong := evaluation.verdicts.count("fail"):
        yield f"{wrong:,} {_is(wrong)} wrong."
    if causes := evaluation.failures_by_cause:
        blamed = [f"{_AT_FAULT.get(cause, cause)} in {count:,}" for cause, count in causes.items()]
        yield f"The fault lies with {listed(blamed)}."
    if unscored := evaluation.verdicts.count("unscored"):
        yield f"{unscored:,} could not be judged."
    if unsure := doubt_in(evaluation.result).open:
        yield f"The verdict is doubtful for {counted(unsure, 'answer')}, which a person should check."


def _scores(evaluation: Evaluation) -> Iterator[str]:
    yield "No rule says which answers are right."
    key = main_keys(evaluation.result)[0]
    if (mean := evaluation.summary[key]) is not None:
        better = "higher" if direction_of(evaluation.result) > 0 else "lower"
        yield f"The mean of {key} is {mean:.3f}, and {better} is better."


def _since(evaluation: Evaluation, changes: Changes) -> Iterator[str]:
    date = f" of {day(changes.old.created)}" if changes.old.created else ""
    baseline, key = f"the baseline{date} ({changes.old.bank.table.name})", main_keys(evaluation.result)[0]
    if not changes.partners:
        yield f"No question is also in {baseline}, so nothing was compared."
        return
    where = "On the questions that both have, the" if changes.added or changes.removed else "The"
    if rate := changes.pass_rate:
        counts = {"broke": changes.broken, "got worse": changes.worse, "got fixed": changes.fixed}
        events = [f"{counted(len(rows), 'answer')} {event}" for event, rows in counts.items() if rows]
        yield f"Since {baseline}, {listed(events) or 'no answer broke, got worse or got fixed'}."
        if events:
            yield f"{where} share that is right {_moved(rate.change, percent(abs(rate.old)), percent(rate.new))}."
    elif score := changes.scores.get(key):
        yield f"Since {baseline}, {where.lower()} mean {_moved(score.change, f'{score.old:.3f}', f'{score.new:.3f}')}."
    if flaky := len(changes.flaky):
        yield f"{counted(flaky, 'question')} went wrong by chance, and did as well as before when asked again."
    if changes.added:
        yield f"{counted(len(changes.added), 'row')} {_is(len(changes.added))} new."
    if changes.removed:
        yield f"{counted(len(changes.removed), 'row')} of the baseline {_is(len(changes.removed))} gone."


def _moved(change: float, before: str, after: str) -> str:
    return f"stayed at {after}" if before == after else f"{'fell' if change < 0 else 'rose'} from {before} to {after}"


def _topics(evaluation: Evaluation) -> Iterator[str]:
    groups = evaluation.groups
    if len(groups) < 2:
        return
    if evaluation.changes and evaluation.changes.partners:
        falls = [
            f"{quoted(groups[place].name, 40)} by {points(fall) if evaluation.verdicts else f'{fall:g}'}"
            for place, fall in fallen_topics(evaluation).items()
        ]
        verb = "fell" if direction_of(evaluation.result) > 0 else "got worse"
        yield f"{counted(len(falls), 'topic')} {verb}: {a_few(falls)}." if falls else f"No topic {verb}."
    rates = {group.name: group.pass_rate for group in groups if group.pass_rate is not None}
    if rates and (lowest := min(rates.values())) < max(rates.values()):
        names = [quoted(name, 40) for name, rate in rates.items() if rate == lowest]
        subject = "topic is" if len(names) == 1 else "topics are"
        yield f"The weakest {subject} {a_few(names)}, at {percent(lowest)} right."
