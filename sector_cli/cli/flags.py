"""The flags that commands share. Each is named for the setting that it fills."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from sector_cli.workflows.common.settings.schema import Settings

PATH = click.Path(path_type=Path)


def flag(*names: str, metavar: str, help: str, type: Any = str, multiple: bool = False) -> click.Option:
    """A name without dashes is that of the setting, where the flag's own is not."""
    return click.Option(names, type=type, multiple=multiple, metavar=metavar, help=help)


def file_flag(*names: str, help: str, multiple: bool = False) -> click.Option:
    return flag(*names, type=PATH, multiple=multiple, metavar="FILE", help=help)


def switch(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)


BANK = click.Argument(["bank"], metavar="BANK", help="CSV, TSV, XLSX, JSON or JSON Lines; - for standard input.")
CONFIG = file_flag("--config", "-c", help="TOML or JSON; or the preset swiftchat. Default: sector-eval.toml.")
QUIET = switch("--quiet", "-q", help="Print nothing on success, except a warning that success may mislead.")
RAW_CELLS = switch("--raw-cells", help="Do not guard CSV cells that a spreadsheet would run as formulas.")

_ROLES = (
    "question expected response context id retrieved relevant must_contain must_not_contain rubric expected_tools "
    "tool_calls conversation repeat latency first_token"
).split()
_COLUMNS = [
    flag(
        f"--{role.replace('_', '-')}-column",
        multiple=True,
        metavar="NAME",
        help=f"The column for '{role.replace('_', ' ')}'.",
    )
    for role in _ROLES
]
#: How to read a bank.
READING = [
    *_COLUMNS,
    flag("--sheet", metavar="NAME", help="The workbook's sheet, by name or number."),
    flag("--encoding", metavar="NAME", help="Such as cp1252. Default: detect."),
    flag("--delimiter", metavar="CHAR", help="Such as ';' or tab. Default: detect."),
]
JOINING = [
    file_flag("--responses", help="Take the responses from here, by ID or question."),
]
#: How models are chosen and run.
MODELS = [
    flag("--language", metavar="CODE", help="The bank's language, such as en or hi. Default: detect."),
    switch("--offline", help="Use only the models that are on disk."),
    switch("--no-cache", help="Neither read nor write the cache of model outputs."),
    flag("--device", metavar="NAME", help="auto (default), cpu, cuda, cuda:N or mps."),
    flag("--backend", metavar="NAME", help="auto (default: ONNX Runtime on a CPU) or torch."),
]
#: Which metrics, and how they run.
SCORING = [
    flag("--metric", "-m", "metrics", multiple=True, metavar="NAME", help="A metric; repeat for more. See 'metrics'."),
    flag("--set", "assignments", multiple=True, metavar="METRIC.OPTION=VALUE", help="A metric's option."),
    file_flag("--plugin", "plugins", multiple=True, help="A Python file that defines metrics."),
    switch("--check-citations", help="Add 'citations' to the default metrics."),
    *MODELS,
]
RULES = [
    flag("--pass-if", multiple=True, metavar="RULE", help="Pass on a score instead, as in 'bleu.score>=0.5'."),
    flag("--forbid", multiple=True, metavar="TEXT", help="Fail any response that contains this text."),
]
JUDGE = [
    flag("--judge-url", metavar="URL", help="Your LLM's OpenAI-compatible server, for second opinions and 'rubric'."),
    flag("--judge-model", metavar="NAME", help="The model to ask for there."),
    flag("--escalate", metavar="ROWS", help="The rows that your LLM gets: doubtful (default), failed, all or none."),
]
REVIEWS = [
    file_flag("--reviews", multiple=True, help="Your own verdicts, in a 'Review' column."),
]
GATES = [
    flag("--min-pass-rate", type=float, metavar="SHARE", help="Gate: the least pass rate, from 0 to 1."),
    flag("--fail-under", multiple=True, metavar="METRIC.OUTPUT=VALUE", help="Gate: the least mean."),
    flag(
        "--max-latency",
        type=float,
        metavar="SECONDS",
        help="Gate: the most for the 95th percentile of the bot's latency.",
    ),
    flag("--max-unscored", type=int, metavar="N", help="Unscored rows that a gate on a score allows. Default: 0."),
    flag("--max-new-failures", type=int, metavar="N", help="Broken or worse rows allowed. Default: 0."),
    flag("--alpha", type=float, metavar="P", help="Fail only on a drop that is significant at this level."),
    flag("--test-output", metavar="METRIC.OUTPUT", help="With --alpha: test this score, not verdicts."),
    switch("--allow-missing", help="Accept that rows of the baseline are gone."),
    flag("--group-by", metavar="COLUMN", help="Break the summary down by this column."),
    file_flag("--report", "reports", multiple=True, help="Write .html, .md, or .xml for JUnit."),
]


def among(group: Iterable[click.Option], *names: str) -> list[click.Option]:
    return [option for option in group if option.name in names]


def take(group: Iterable[click.Option], flags: dict[str, Any]) -> dict[str, Any]:
    """Remove a group's values from `flags`, and return those that were given."""
    return _given({option.name: flags.pop(option.name) for option in group if option.name in flags})


def settings_from(flags: dict[str, Any], **tables: dict[str, Any]) -> "Settings":
    """The flags that were given win over the configuration file."""
    from sector_cli.workflows.common.settings.schema import DEFAULT_FILE, load_settings

    given = _given(flags)
    config = given.pop("config", DEFAULT_FILE if DEFAULT_FILE.is_file() else None)
    assignments = given.pop("assignments", ())
    columns = {role: _only(role, given.pop(f"{role}_column")) for role in _ROLES if f"{role}_column" in given}
    judge = {name.removeprefix("judge_"): value for name, value in take(JUDGE, given).items()}
    if given.pop("no_cache", False):
        given["cache"] = False
    return load_settings(config, {**given, "columns": columns, "judge": judge, **tables}, assignments)


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    """One that was left out is None; or False for a switch, and an empty tuple for one that repeats."""
    values = {name: list(value) if isinstance(value, tuple) else value for name, value in flags.items()}
    return {name: value for name, value in values.items() if value is not None and value is not False and value != []}


def _only(role: str, names: list[str]) -> str:
    from sector_cli.errors import UsageError

    if len(set(names)) > 1:
        raise UsageError(
            f"--{role.replace('_', '-')}-column is given more than once, and takes one column. To compare several "
            "bots, score each column with an -o of its own, and give those results to 'compare'."
        )
    return names[0]
