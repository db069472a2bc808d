"""Compare two stored results, with no model."""

from pathlib import Path
from typing import Any

from sector_cli.analysis.changes import find_changes, why_unlike
from sector_cli.analysis.evaluation import Evaluation, group_rows
from sector_cli.analysis.gates import Gates
from sector_cli.bank.atomic import check_writable
from sector_cli.bank.roles import find_column
from sector_cli.engine.record import record_path
from sector_cli.engine.result import Result
from sector_cli.errors import UsageError
from sector_cli.reports.formats import renderer_for
from sector_cli.workflows.loading import load_result
from sector_cli.workflows.saving import result_files, save_reports
from sector_cli.workflows.settings import Settings, load_settings


def compare(old: str | Path, new: str | Path, **settings: Any) -> Evaluation:
    """What broke and what was fixed between two result files. The keywords are those of `evaluate`."""
    return compare_files(Path(old), Path(new), load_settings(None, settings))


def compare_files(old_path: Path, new_path: Path, settings: Settings) -> Evaluation:
    rescore = f"To score both alike: sector-eval run {new_path} --baseline {old_path} -o rescored.csv"

    def load(path: Path) -> tuple[Result, int]:
        _, result, record = load_result(path, settings)
        if result is None or record is None:
            raise UsageError(
                f"{path} has no run record ({record_path(path)}), so its scores cannot be compared.\n{rescore}"
            )
        return result, record.decimals

    (old, old_decimals), (new, new_decimals) = load(old_path), load(new_path)
    if differences := why_unlike(old, new):
        listed = "".join(f"\n  {difference}" for difference in differences)
        raise UsageError(f"{old_path} and {new_path} were not scored alike:{listed}\n{rescore}")
    gates = Gates(settings, new.outputs, bool(new.verdicts), compares=True, must_gate=False)
    for report in settings.reports:
        renderer_for(report)
    check_writable(settings.reports, [*result_files(old_path), *result_files(new_path)])
    changes = find_changes(old, new, min(old_decimals, new_decimals))
    groups = group_rows(new, find_column(new.bank.table, settings.group_by, "--group-by")) if settings.group_by else []
    evaluation = Evaluation(new, gates.apply(new, changes), changes, groups)
    if not new.verdicts and not (settings.test_output or settings.fail_under):
        evaluation.remarks.append(
            "These results have no verdicts, so no score was gated. See --alpha and --test-output."
        )
    save_reports(evaluation, settings.reports)
    return evaluation
