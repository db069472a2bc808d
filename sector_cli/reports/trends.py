"""A history in words, as line charts and as a table. A line is broken where two runs cannot be compared."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sector_cli.analysis.figures.history import Entry
from sector_cli.reports.overview import Grid, figure
from sector_cli.reports.wording import day, day_and_time, percent

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 320, 150, 42, 22, 10, 126
#: Between the middles of two dates under a chart.
_ROOM_FOR_A_DATE = 46
_MOST_RUNS = 200


@dataclass(frozen=True)
class Run:
    number: int
    entry: Entry
    #: Why it cannot be compared with the run before; empty where it can.
    change: str


@dataclass(frozen=True)
class Series:
    title: str
    #: Its name in a sentence.
    subject: str
    shown: Callable[[float], str]
    #: One for each run.
    values: Sequence[float | None]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    description: str
    lines: list[list[Point]]
    #: Where each is, and its label or cause.
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]
    breaks: list[tuple[float, str]]
    width: int = _WIDTH
    height: int = _HEIGHT
    left: int = _LEFT
    bottom: int = _BOTTOM


@dataclass(frozen=True)
class Trend:
    #: Empty for a first run.
    words: str
    charts: list[Chart]
    table: Grid


def trend_of(history: Sequence[Entry]) -> Trend | None:
    """The last of `history` is this run. The others may be in any order, as after two files were joined."""
    if not history:
        return None
    entries, latest = sorted(history, key=lambda entry: entry.created), history[-1]
    changes = ["", *(" and ".join(entry.differences_from(earlier)) for earlier, entry in pairwise(entries))]
    runs = list(map(Run, range(1, len(entries) + 1), entries, changes))[-_MOST_RUNS:]
    series = [one for one in _series_of(runs, latest) if any(value is not None for value in one.values)]
    words = " ".join(_sentences(runs, series[0])) if series else ""
    return Trend(words, [_chart(runs, one) for one in series], _table(runs, series))


def _series_of(runs: Sequence[Run], latest: Entry) -> Iterator[Series]:
    if latest.pass_rate is not None:
        yield Series("Pass rate", "the share of right answers", percent, [run.entry.pass_rate for run in runs])
    for key in latest.scores:
        yield Series(key, f"the mean of {key}", _number, [run.entry.scores.get(key) for run in runs])
    if latest.latency:
        seconds = [run.entry.latency.get("p95") for run in runs]
        yield Series("Slow replies in seconds (95th percentile)", "the time of slow replies", _number, seconds)


def _number(value: float) -> str:
    return f"{round(value, 3) + 0.0:g}"


def _sentences(runs: Sequence[Run], series: Series) -> Iterator[str]:
    known = [(value, run) for value, run in zip(series.values, runs, strict=True) if value is not None]
    if len(known) < 2:
        return
    shown = series.shown
    start = f"In {len(known):,} runs since {day(known[0][1].entry.created)}, {series.subject}"
    lowest = shown(min(value for value, _ in known))
    lows = [run for value, run in known if shown(value) == lowest]
    if len(lows) == len(known):
        yield f"{start} has stayed at {lowest}."
    else:
        first, last = shown(known[0][0]), shown(known[-1][0])
        yield f"{start} {f'is back at {last}' if first == last else f'went from {first} to {last}'}."
        days = list(dict.fromkeys(day(run.entry.created) for run in lows))
        if len(days) == 1:
            yield f"The lowest day was {days[0]}, at {lowest}."
        else:
            yield f"It was lowest, at {lowest}, on {len(days):,} days, most recently {days[-1]}."
    if changed := [run for run in runs[1:] if run.change]:
        when = day(changed[-1].entry.created)
        yield f"The questions or the scoring changed on {when}, so earlier runs are not like for like."


def _chart(runs: Sequence[Run], series: Series) -> Chart:
    name, shown = series.title, series.shown
    known = [value for value in series.values if value is not None]
    # The axis always holds 0 and 1, so that a small change looks small.
    low, high = min(0.0, *known), max(1.0, *known)
    places = _places(runs)

    def height_of(value: float) -> float:
        return round(_BOTTOM - (value - low) / (high - low) * (_BOTTOM - _TOP), 1)

    lines: list[list[Point]] = [[]]
    for x, run, value in zip(places, runs, series.values, strict=True):
        if run.change or value is None:
            lines.append([])
        if value is not None:
            label = f"Run {run.number}, {day_and_time(run.entry.created)}: {shown(value)}"
            lines[-1].append(Point(x, height_of(value), label))
    breaks = [
        (round((before + x) / 2, 1), f"Before run {run.number}, {run.change}.")
        for (before, x), run in zip(pairwise(places), runs[1:], strict=True)
        if run.change
    ]
    levels = [(height_of(level), shown(level)) for level in (low, (low + high) / 2, high)]
    description = f"{name} from {shown(known[0])} to {shown(known[-1])} over {len(known)} runs"
    return Chart(f"{name} over time", description, list(filter(None, lines)), levels, _dates(runs, places), breaks)


def _places(runs: Sequence[Run]) -> list[float]:
    """Across the chart, by time."""
    start, end = runs[0].entry.created, runs[-1].entry.created
    shares = [(run.entry.created - start) / (end - start) if end > start else 0.5 for run in runs]
    return [round(_LEFT + 8 + share * (_WIDTH - _LEFT - 8 - _RIGHT), 1) for share in shares]


def _dates(runs: Sequence[Run], places: Sequence[float]) -> list[tuple[float, str]]:
    """Under the first point, the last, and as many between as have room. Within one day they are times."""
    moments = [run.entry.created.astimezone(datetime.UTC) for run in runs]
    if moments[0].date() == moments[-1].date() and moments[0] < moments[-1]:
        labels = [f"{moment:%H:%M}" for moment in moments]
    elif moments[-1] - moments[0] < datetime.timedelta(days=365):
        labels = [f"{moment.day} {moment:%b}" for moment in moments]
    else:
        labels = [f"{moment:%b ’%y}" for moment in moments]
    dates = [(places[0], labels[0])]
    for x, label in zip(places, labels, strict=True):
        if min(x - dates[-1][0], places[-1] - x) >= _ROOM_FOR_A_DATE and label not in (dates[-1][1], labels[-1]):
            dates.append((x, label))
    return list(dict.fromkeys([*dates, (places[-1], labels[-1])]))


def _table(runs: Sequence[Run], series: Sequence[Series]) -> Grid:
    """The latest first."""
    rows = [
        [
            day_and_time(run.entry.created),
            *(figure(None) if (value := one.values[place]) is None else one.shown(value) for one in series),
            f"{run.entry.rows:,}",
            "" if run.entry.gates_hold else "failed",
            str(run.number),
            run.change,
        ]
        for place, run in enumerate(runs)
    ]
    return Grid(["When", *(one.title for one in series), "Rows", "Gates", "Run", "Since the run before"], rows[::-1])
