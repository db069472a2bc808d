"""From settings to a pipeline that is ready to score."""

from collections.abc import Sequence
from functools import partial

from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import Role
from sector_cli.bank.tool_calls import results_in
from sector_cli.engine.cluster import on_cluster
from sector_cli.engine.pipeline import Pipeline
from sector_cli.engine.scoring.plan import Chosen, Plan, build
from sector_cli.engine.verdicts.causes import CauseFinder
from sector_cli.engine.verdicts.checker import Checker
from sector_cli.engine.verdicts.escalation import Escalation
from sector_cli.errors import UsageError
from sector_cli.metrics.base import Metric
from sector_cli.metrics.registry import Registry
from sector_cli.models.cache import Cache
from sector_cli.models.runtime import Runtime
from sector_cli.models.store import Models
from sector_cli.sources.chat_log import SYSTEM
from sector_cli.workflows.common.settings.layers import SHARED_BY_METRICS
from sector_cli.workflows.common.settings.schema import Settings


def default_metrics(bank: Bank, settings: Settings) -> list[str]:
    def filled(role: Role) -> bool:
        return role in bank.roles and any(row[bank.roles[role]].strip() for row in bank.table.rows)

    metrics = ["correctness"] if filled("expected") else []
    if filled("context") or ("context" in bank.roles and any(map(results_in, bank.cells_of("tool_calls")))):
        metrics.append("faithfulness")
    if settings.check_citations or "citations" in settings.options:
        metrics.append("citations")
    if filled("expected_tools"):
        metrics.append("tool_calls")
    if settings.judge and (filled("rubric") or "rubric" in settings.options):
        metrics.append("rubric")
    if "personal_data" in settings.options:
        metrics.append("personal_data")
    return metrics or ["correctness"]


def pipeline_for(bank: Bank, settings: Settings) -> Pipeline:
    """One whose metrics have all the columns that they need."""
    pipeline = make_pipeline(settings, list(bank.roles), default_metrics(bank, settings))
    lacking = {role for chosen in pipeline.metrics for role in chosen.needs} - bank.roles.keys()
    if bank.table.is_chat_log and lacking & {"expected", "context"}:
        raise UsageError(_what_a_log_can_score(bank))
    pipeline.check(bank)
    return pipeline


def _what_a_log_can_score(bank: Bank) -> str:
    absent = {"expected": "expected answers", "context": "text of what the bot looked up"}
    lacks = " and no ".join(what for role, what in absent.items() if role not in bank.roles)
    lines = [f"{bank.table.name} is a chat log with no {lacks}."]
    if "context" in bank.roles:
        lines.append("It can be scored with -m faithfulness, -m citations or -m personal_data.")
    else:
        lines.append(
            "It can be scored with -m personal_data. For faithfulness and citations, log each reply's passages."
        )
        if SYSTEM in bank.table.headers:
            lines.append(f"If they are in the system message, add --context-column '{SYSTEM}'.")
    return "\n".join(lines)


def make_models(settings: Settings) -> Models:
    return Models(Runtime(Cache(settings.cache), settings.offline, settings.device, settings.backend))


def make_plan(settings: Settings, metrics: Sequence[str | type[Metric]], roles: Sequence[Role]) -> Plan:
    shared = {key: value for key in SHARED_BY_METRICS if (value := getattr(settings, key))}
    llm = settings.judge.for_metrics() if settings.judge else {}
    return Plan(metrics, settings.options, shared, settings.plugins, list(roles), llm)


def make_pipeline(settings: Settings, roles: Sequence[Role], defaults: Sequence[str]) -> Pipeline:
    """`defaults` are the metrics to use where the settings name none; those of plugin files join them."""
    models = make_models(settings)
    registry = Registry(settings.plugins)
    metrics: list[str | type[Metric]] = list(settings.metrics)
    if not metrics:
        registry.require_all_files()
        metrics = [*defaults, *registry.from_files]
    plan = make_plan(settings, metrics, roles)
    chosen = build(plan, models, registry)
    checker = Checker(chosen, roles, settings.pass_if, settings.forbid, settings.forbid_patterns)
    executor = escalation = None
    if settings.judge:
        escalation = Escalation(settings.judge, chosen, checker, models.runtime.cache)
    if settings.scheduler:
        executor = partial(on_cluster, settings.scheduler, plan, models.runtime)
    find_causes = _cause_finder(chosen) if settings.causes and "context" in roles else None
    return Pipeline(chosen, checker, models, executor, escalation, find_causes)


def _cause_finder(metrics: Sequence[Chosen]) -> CauseFinder | None:
    if not any(chosen.metric.gives_verdicts for chosen in metrics):
        return None  # Such a run is spared importing the judge.
    from sector_cli.metrics.causes import Causes

    causes = Causes({chosen.label: chosen.metric for chosen in metrics})
    return causes if causes.can_tell else None
