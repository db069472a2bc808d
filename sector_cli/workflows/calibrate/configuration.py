"""The file that `calibrate` writes: the user's settings, with the best score's threshold in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from sector_cli.engine.scoring.plan import Chosen
from sector_cli.engine.verdicts.pass_rule import Condition, split_limit
from sector_cli.errors import UsageError
from sector_cli.metrics.base import main_output
from sector_cli.workflows.common.settings.schema import Settings

_OUR_MARK = "# Written by sector-eval calibrate."
_MARK_OF_NO_LABELS = f"{_OUR_MARK} Its threshold comes from mismatched pairs, not from labels."
#: The roles that a response can be held against.
_REFERENCES = {"expected", "context", "retrieved", "relevant"}


@dataclass(frozen=True)
class Proposal:
    chosen: Chosen
    rule: Condition
    by_people: bool


@dataclass(frozen=True)
class Configuration:
    text: str
    #: The metrics and pass rules that a row must satisfy besides the proposed one.
    other_checks: list[str]
    #: The user's rules and gates that the file does not have.
    left_out: list[str]


def check_replaceable(path: Path, by_people: bool) -> None:
    if path.suffix != ".toml":
        raise UsageError(f"The configuration is TOML, so its name must end in .toml, unlike {path}.")
    if not path.is_file():
        return
    content = path.read_bytes()
    if not content.startswith(_OUR_MARK.encode()):
        raise UsageError(f"{path} exists, and calibrate did not write it. Choose another name with -o.")
    if not by_people and not content.startswith(_MARK_OF_NO_LABELS.encode()):
        raise UsageError(
            f"{path} may hold a threshold from your labels, and one from mismatched pairs passes more wrong answers. "
            "Give --label-column, or choose another name with -o."
        )


def configure(settings: Settings, metrics: Sequence[Chosen], proposal: Proposal) -> Configuration:
    """`metrics` are those that a run with the file is to have, the proposal's among them.

    The proposal takes the place of the checks that hold the response against the same text. All others stay.
    """
    content = settings.model_dump(mode="json", exclude={"metrics", "options", "pass_if"}, exclude_defaults=True)
    if settings.judge:
        content["judge"] = settings.judge.given()
    options = {chosen.label: _options_of(chosen, settings) for chosen in metrics}
    others = [chosen for chosen in metrics if _references(chosen) != _references(proposal.chosen)]
    judges = [chosen for chosen in others if chosen.metric.gives_verdicts and not settings.pass_if]
    rules = [rule for rule in settings.pass_if if _is_about(rule, others)]
    left_out = [rule for rule in settings.pass_if if rule not in rules]

    if _is_own_threshold(proposal) and not rules:
        # Without pass_if, every metric's own verdict counts, with its own reasons.
        judges = [chosen for chosen in metrics if chosen.metric.gives_verdicts and chosen is not proposal.chosen]
        other_checks = [chosen.label for chosen in judges]
        if proposal.by_people:  # Mismatched pairs are too easy a ground for moving it.
            options[proposal.chosen.label]["threshold"] = proposal.rule.value
    else:
        # pass_if turns metrics' own verdicts off, so each such metric that stays needs a rule.
        other_checks = [*rules, *(str(rule) for chosen in judges if (rule := _rule_of(chosen)))]
        left_out += [f"the verdict of {chosen.label}" for chosen in judges if not _rule_of(chosen)]
        content["pass_if"] = [str(_proposed_rule(proposal)), *other_checks]

    # A gate on a metric that --metric has displaced would make the file unusable.
    left_out += [gate for gate in settings.fail_under if not _is_about(gate, metrics)]
    content["fail_under"] = [gate for gate in settings.fail_under if _is_about(gate, metrics)]
    if settings.test_output and not _is_about(settings.test_output, metrics):
        left_out.append(f"test_output {content.pop('test_output')}")

    content = {"metrics": list(options), **content, **options}
    body = tomli_w.dumps({key: value for key, value in content.items() if value not in ([], {})})
    mark = _OUR_MARK if proposal.by_people else _MARK_OF_NO_LABELS
    return Configuration(f"{mark}\n{body}", other_checks, left_out)


def _references(chosen: Chosen) -> set[str]:
    return _REFERENCES.intersection(chosen.needs)


def _is_about(rule: str, metrics: Sequence[Chosen]) -> bool:
    """`rule` is a limit or an output's name as the user wrote it, and may be of a metric that this run lacks."""
    parts = split_limit(rule)
    name = (parts[0] if parts else rule).strip().casefold()
    return any(name == chosen.label or name.startswith(f"{chosen.label}.") for chosen in metrics)


def _rule_of(judge: Chosen) -> Condition | None:
    """A metric's own threshold as a pass rule; None where it has none."""
    threshold = getattr(judge.metric.options, "threshold", None)
    if threshold is None:
        return None
    output = main_output(judge.metric.outputs)
    return Condition.as_good_as(threshold, judge.key(output), output)


def _is_own_threshold(proposal: Proposal) -> bool:
    metric = proposal.chosen.metric
    has_one = metric.gives_verdicts and "threshold" in metric.Options.model_fields
    return has_one and proposal.rule.key == proposal.chosen.key(main_output(metric.outputs))


def _proposed_rule(proposal: Proposal) -> Condition:
    if _is_own_threshold(proposal) and not proposal.by_people:
        return _rule_of(proposal.chosen) or proposal.rule
    return proposal.rule


def _options_of(chosen: Chosen, settings: Settings) -> dict[str, Any]:
    """The options that the user set, less those that the file holds for all metrics."""
    metric = chosen.metric
    options = metric.options.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    for name, field in metric.Options.model_fields.items():
        if field.exclude and name in metric.options.model_fields_set and getattr(metric.options, name) is not None:
            options[name] = getattr(metric.options, name)
    if settings.judge and options.get("url") == settings.judge.url:
        shared = settings.judge.for_metrics()
        options = {name: value for name, value in options.items() if value != shared.get(name)}
    for name in ("language", "refusal_phrases"):
        if getattr(settings, name):
            options.pop(name, None)
    if source := getattr(metric, "source", None):
        options["metric"] = f"hf:{source}"
    elif chosen.label != metric.name.casefold():
        options["metric"] = metric.name
    return options
