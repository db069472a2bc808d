"""Compare two stored results, with no model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sector_cli.analysis.baseline.comparing import find_changes, why_unlike
from sector_cli.analysis.evaluation import Evaluation, group_rows
from sector_cli.analysis.gating.gates import Gates
from sector_cli.analysis.side_by_side import SideBySide
from sector_cli.analysis.topics import with_topics
from sector_cli.bank.atomic import check_writable, drafts, same_file
from sector_cli.bank.reading import file_name
from sector_cli.bank.reviews import Key, Review
from sector_cli.bank.roles import find_column
from sector_cli.bank.table import name_rows
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.reviewing import applied_reviews, with_reviews
from sector_cli.engine.storage.old_formats import read_texts_differently
from sector_cli.engine.storage.record import record_path
from sector_cli.engine.storage.stored import Stored
from sector_cli.errors import UsageError
from sector_cli.reports import side_by_side
from sector_cli.reports.formats import renderer_for
from sector_cli.text.display import quoted
from sector_cli.workflows.common.alerts import alert
from sector_cli.workflows.common.baseline import check_baseline
from sector_cli.workflows.common.flaky import good_tries
from sector_cli.workflows.common.lapses import alert_on_lapses
from sector_cli.workflows.common.loading import load_reviews
from sector_cli.workflows.common.old_answers import old_answers_in
from sector_cli.workflows.common.results import load_result
from sector_cli.workflows.common.saving import result_files, save_reports
from sector_cli.workflows.common.settings.schema import Settings, load_settings


def compare(old: str | Path, new: str | Path, **settings: Any) -> Evaluation:
    """What broke and what was fixed between two result files. The keywords are those of `evaluate`."""
    return compare_files(Path(old), Path(new), load_settings(None, settings))


def compare_files(old_path: Path, new_path: Path, settings: Settings) -> Evaluation:
    before, after = _load_alike([old_path, new_path], settings)
    alert_on_lapses(after.result)
    return _compare(old_path, before, new_path, after, settings)


def _load_alike(paths: Sequence[Path], settings: Settings) -> list[Stored]:
    """A review is of a response, so it holds in whichever result has that response."""
    loaded = []
    for place, path in enumerate(paths):
        _, stored = load_result(path, settings)
        if stored is None:
            raise UsageError(
                f"{path} has no run record ({record_path(path)}), so its scores cannot be compared.\n"
                f"{_how_to_rescore(paths[0], paths[place or 1])}"
            )
        loaded.append(stored)
    given = load_reviews(settings.reviews, settings) if settings.reviews else None
    reviews = {
        **_pooled([applied_reviews(one.result, given or {}) for one in loaded], loaded[-1].result),
        **(given or {}),
    }
    return [replace(one, result=replace(with_reviews(one.result, reviews), reviews=given)) for one in loaded]


def _pooled(of_each: Sequence[dict[Key, Review]], told: Result) -> dict[Key, Review]:
    """Where two results disagree, "fail" counts, so that their order does not."""
    passes: dict[Key, Review] = {}
    fails: dict[Key, Review] = {}
    for reviews in of_each:
        for key, review in reviews.items():
            side = passes if review.passes else fails
            side[key] = review.after(side.get(key))
    for key in sorted(passes.keys() & fails.keys()):
        row = fails[key].row
        alert(
            told,
            f"One result has a review of pass, and another of fail, for the same response to "
            f"{quoted(row.question or row.expected, 60)}. It counts as a fail in all. To settle it, use --reviews.",
        )
    return passes | fails


def _how_to_rescore(old_path: Path, new_path: Path) -> str:
    return f"To score both alike: sector-eval run {new_path} --baseline {old_path} -o rescored.csv"


def _compare(old_path: Path, before: Stored, new_path: Path, after: Stored, settings: Settings) -> Evaluation:
    old, new, rescore = before.result, after.result, _how_to_rescore(old_path, new_path)
    if differences := why_unlike(old, new):
        listed = "".join(f"\n  {difference}" for difference in differences)
        raise UsageError(f"{old_path} and {new_path} were not scored alike:{listed}\n{rescore}")
    gates = Gates(settings, new.outputs, bool(new.verdicts), compares=True, must_gate=False)
    if settings.max_latency is not None:
        new.bank.require("latency", "--max-latency")
    for report in settings.reports:
        renderer_for(report)
    check_writable(settings.reports, [*result_files(old_path), *result_files(new_path)])
    changes = find_changes(old, new, min(before.record.decimals, after.record.decimals))
    for path, stored in {old_path: before, new_path: after}.items():
        if stored.is_edited:
            alert(new, f"{_what_was_edited(path, stored)} Its verdicts and scores are taken as they stand. {rescore}")
    if read_texts_differently(before, after):
        alert(new, f"One of the results is from an earlier release, whose pass rule read texts otherwise. {rescore}")
    if flaky := [index + 1 for index in good_tries(before.record)]:
        alert(new, f"{old_path} is flaky in {name_rows(flaky)}, where a break would go unseen here. {rescore}")
    for warning in old_answers_in(new.bank.table):
        alert(new, warning)
    if changes.not_compared:
        rows = name_rows([index + 1 for index in changes.not_compared])
        alert(new, f"Evidence is missing, so {rows}, failing in both results, could be worse unseen. {rescore}")
    if same_file(old_path, new_path):
        alert(new, f"{old_path} is compared with itself, so nothing can have broken.")
    else:
        check_baseline(old_path, changes, new, gates, settings)
    groups = group_rows(new, find_column(new.bank.table, settings.group_by, "--group-by")) if settings.group_by else []
    remarks = []
    if not new.verdicts and not (settings.test_output or settings.fail_under):
        remarks.append("These results have no verdicts, so no score was gated. See --alpha and --test-output.")
    evaluation = Evaluation(new, gates.apply(new, changes), changes, groups, list(settings.reports), remarks)
    save_reports(evaluation, settings.reports)
    return evaluation


def compare_several(first: Path, others: Sequence[Path], settings: Settings) -> SideBySide:
    """Each of `others` is compared with `first` as two results are, under the same gates."""
    renderers = {report: side_by_side.renderer_for(report) for report in settings.reports}
    paths = [first, *others]
    check_writable(settings.reports, [file for path in paths for file in result_files(path)])
    before, *afters = loaded = _load_alike(paths, settings)
    alert_on_lapses(afters[-1].result, [one.result for one in loaded[:-1]])
    unreported = settings.model_copy(update={"reports": []})
    evaluations = [_compare(first, before, path, after, unreported) for path, after in zip(others, afters, strict=True)]
    assert evaluations[0].changes
    comparison = SideBySide(list(map(file_name, paths)), [Evaluation(evaluations[0].changes.old), *evaluations])
    by_topic = replace(comparison, evaluations=list(map(with_topics, comparison.evaluations)))
    with drafts() as draft_for:
        for report, render in renderers.items():
            draft_for(report).write_text(render(by_topic), encoding="utf-8", errors="replace")
    return comparison


def _what_was_edited(path: Path, stored: Stored) -> str:
    rows = f", in {name_rows([index + 1 for index in stored.edited_rows])}" if stored.edited_rows else ""
    return f"{path} was edited after it was scored{rows}."
