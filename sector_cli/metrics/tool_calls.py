"""Did the bot call the tools that it should have, with the right arguments?"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from sector_cli.bank import limits
from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role, own_header
from sector_cli.bank.tool_calls import ToolCall, UnreadableCallsError, as_json, expected_calls, made_calls
from sector_cli.metrics.base import Evidence, Metric, Options, Output, Score, Verdict
from sector_cli.metrics.call_matching import is_in_order, pair_calls, wrong_arguments
from sector_cli.text.display import quoted, shorten

MISSING_CALL, WRONG_ARGUMENT, WRONG_ORDER, EXTRA_CALL = "missing call", "wrong argument", "wrong order", "extra call"
_CRITERIA = """\
Judge only the tool calls. They pass when each call in expected_tools has a call of its own in tool_calls, with the \
same name and with each expected argument. An identifier, a number or a date must be the same. Free text, such as a \
search query, may be in other words. Further arguments do not matter. {order} {extra} \
Where expected_tools is none, any call fails."""


class ToolCallOptions(Options):
    ordered: bool = Field(False, description="The expected calls must come in their order.")
    allow_extra: bool = Field(True, description="Calls that were not expected do no harm, unless 'none' was expected.")


@dataclass(frozen=True)
class _Aspect:
    """A call, one of its arguments or the order of the calls, and whether it is right."""

    evidence: Evidence
    #: Empty unless it is a fault of its own.
    reason: str = ""
    #: Two texts differ that may mean the same, as two search queries may.
    is_doubtful: bool = False


class ToolCalls(Metric):
    """Whether the bot made the expected tool calls, with a verdict. The default where there are 'Expected Tools'."""

    name = "tool_calls"
    Options = ToolCallOptions
    options: ToolCallOptions
    needs: Sequence[Role] = ("expected_tools", "tool_calls")
    outputs = (Output("score"), Output("precision"), Output("recall"))
    gives_verdicts = True

    def adapt(self, roles: Iterable[Role]) -> None:
        if "response" in roles:  # A bot that is down calls no tool, and must not pass for that.
            self.needs = (*type(self).needs, "response")
        self.criteria = _CRITERIA.format(
            order="The calls must come in the expected order." if self.options.ordered else "Nor does the order.",
            extra="Further calls do no harm." if self.options.allow_extra else "Any further call fails.",
        )

    def score(self, rows: Sequence[Row]) -> list[Score]:
        return list(map(self._score, rows))

    def advice(self, note: str) -> str | None:
        is_unreadable = note.startswith("the '")
        return 'Write it as in [{"name": "find_order", "arguments": {"id": 7}}].' if is_unreadable else None

    def _score(self, row: Row) -> Score:
        try:
            return self._judge(_read(row, "expected_tools", expected_calls), _read(row, "tool_calls", made_calls))
        except UnreadableCallsError as error:
            note = str(error)
        except RecursionError:
            note = "a call is nested too deeply"
        return Score(notes=[note], evidence=[Evidence("tool_calls", shorten(row.tool_calls, 400), None)])

    def _judge(self, expected: Sequence[ToolCall], made: Sequence[ToolCall]) -> Score:
        partners = pair_calls(expected, made)
        others = [call for place, call in enumerate(made) if place not in partners.values()]
        labels = _numbered([call.name for call in (*expected, *others)])
        aspects: list[_Aspect] = []
        right = 0
        for place, call in enumerate(expected):
            partner = made[partners[place]] if place in partners else None
            aspects += _of_an_expected_call(labels[place], call, partner, made)
            right += partner is not None and not wrong_arguments(call, partner)
        if self.options.ordered and len(expected) > 1:
            aspects.append(_of_the_order(expected, made, all_are_right=right == len(expected)))
        for label, call in zip(labels[len(expected) :], others, strict=True):
            aspects.append(self._of_another_call(label, call, expected))
        faults = sorted((one for one in aspects if one.reason), key=lambda one: one.is_doubtful)
        values = {
            "score": float(not faults),
            "precision": right / len(made) if made else float(not expected),
            "recall": right / len(expected) if expected else 1.0,
        }
        return Score(values, evidence=[one.evidence for one in aspects], verdict=_verdict(faults))

    def _of_another_call(self, label: str, call: ToolCall, expected: Sequence[ToolCall]) -> _Aspect:
        piece = Evidence("tool_calls", label, None, detail=f"It was not expected: {shorten(str(call), 400)}")
        if expected and self.options.allow_extra:
            return _Aspect(piece)
        why = "which was not expected" if expected else "where no call was expected"
        return _Aspect(replace(piece, found=False, fault=EXTRA_CALL), f"the bot called {quoted(str(call))}, {why}.")


def _read(row: Row, role: Role, read: Callable[[str], list[ToolCall]]) -> list[ToolCall]:
    try:
        calls = read(getattr(row, role))
    except UnreadableCallsError as error:
        raise UnreadableCallsError(f"the '{own_header(role)}' cell {error}") from None
    if len(calls) > limits.TOOL_CALLS:
        raise UnreadableCallsError(f"the row is over the limit of {limits.TOOL_CALLS} calls")
    return calls


def _numbered(names: Sequence[str]) -> list[str]:
    """A baseline knows a finding by its text, so a tool's second call is "search (2)"."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels


def _of_an_expected_call(
    label: str, call: ToolCall, partner: ToolCall | None, made: Sequence[ToolCall]
) -> Iterator[_Aspect]:
    """A finding for the call, and one for each of its arguments."""
    arguments = {key: f"{label}: {key}={as_json(value)}" for key, value in call.arguments.items()}
    if partner is None:
        instead = f"only {_names(made)}" if made else "no tool"
        reason = f"expected {quoted(str(call))}, but the bot called {instead}."
        yield _Aspect(Evidence("expected_tools", label, False, fault=MISSING_CALL), reason)
        for text in arguments.values():
            yield _Aspect(Evidence("expected_tools", text, False, fault=MISSING_CALL))
        return
    met = Evidence("expected_tools", label, True, "tool_calls", shorten(str(partner), 400))
    yield _Aspect(met)
    wrong = wrong_arguments(call, partner)
    for key, text in arguments.items():
        if key not in wrong:
            yield _Aspect(Evidence("expected_tools", text, True))
            continue
        wanted = call.arguments[key]
        given = partner.arguments.get(key) if isinstance(partner.arguments, dict) else None
        reason = f"expected {quoted(f'{key}={as_json(wanted)}', 80)}, but the bot called {quoted(str(partner))}."
        yield _Aspect(replace(met, text=text, found=False, fault=WRONG_ARGUMENT), reason, _may_agree(wanted, given))


def _may_agree(wanted: Any, given: Any) -> bool:
    """Texts of which one has several words, or that differ only in case."""
    if not (isinstance(wanted, str) and isinstance(given, str)):
        return False
    return wanted.casefold() == given.casefold() or len(wanted.split()) > 1 or len(given.split()) > 1


def _of_the_order(expected: Sequence[ToolCall], made: Sequence[ToolCall], all_are_right: bool) -> _Aspect:
    piece = Evidence("expected_tools", " → ".join(call.name for call in expected), is_in_order(expected, made))
    if piece.found or not all_are_right:  # A call that is missing or wrong has a finding of its own.
        return _Aspect(piece)
    wanted, given = (quoted(", ".join(map(str, calls))) for calls in (expected, made))
    return _Aspect(replace(piece, fault=WRONG_ORDER), f"expected {wanted}, but the bot called {given}.")


def _names(calls: Sequence[ToolCall]) -> str:
    return quoted(", ".join(call.name for call in calls))


def _verdict(faults: Sequence[_Aspect]) -> Verdict:
    """The sure faults come first."""
    if not faults:
        return Verdict("pass")
    first, more = faults[0], f" ({len(faults) - 1} more in its calls.)" if len(faults) > 1 else ""
    return Verdict("fail", first.evidence.fault, first.reason + more, doubtful=first.is_doubtful)
