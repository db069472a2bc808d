"""Write a result, its run record, its evidence and its reports."""

import datetime
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from sector_cli.analysis.evaluation import Evaluation
from sector_cli.analysis.figures.oversight import count_reviews
from sector_cli.analysis.topics import with_topics
from sector_cli.bank.atomic import drafts
from sector_cli.bank.writing import Style, write_table
from sector_cli.engine.columns import VERDICT
from sector_cli.engine.storage.record import (
    FORMAT_VERSION,
    ConfirmationRecord,
    FileRecord,
    MetricRecord,
    Record,
    evidence_path,
    outcome_records,
    record_path,
    role_names,
    row_hashes,
)
from sector_cli.reports.formats import renderer_for
from sector_cli.workflows.common.settings.schema import Settings


def result_files(output: Path) -> list[Path]:
    return [output, record_path(output), evidence_path(output)]


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def save_result(evaluation: Evaluation, output: Path, settings: Settings, is_baseline: bool = False) -> None:
    result = evaluation.result
    headers, columns = result.headers(), result.columns()
    verdict_column = headers.index(columns[VERDICT][1]) if result.verdicts else None
    style = Style(result.bank.table.saved_by_excel, settings.raw_cells, verdict_column)
    with drafts() as draft_for:
        draft = draft_for(output)
        write_table(draft, output.suffix, headers, result.rows(settings.decimals), style)
        written = FileRecord(name=output.name, sha256=file_hash(draft))
        record = _record(evaluation, written, settings.decimals, is_baseline).model_dump_json(indent=2)
        draft_for(record_path(output)).write_text(record + "\n", encoding="utf-8")
        if result.evidence:
            result.evidence.copy_to(draft_for(evidence_path(output)))


def save_reports(evaluation: Evaluation, reports: Sequence[Path]) -> None:
    shown = with_topics(evaluation) if reports else evaluation
    with drafts() as draft_for:
        for path in reports:
            draft_for(path).write_text(renderer_for(path)(shown), encoding="utf-8", errors="replace")


def _record(evaluation: Evaluation, output: FileRecord, decimals: int, is_baseline: bool) -> Record:
    result, changes = evaluation.result, evaluation.changes
    verdicts = Counter(result.verdicts)
    return Record(
        format_version=FORMAT_VERSION,
        sector_eval_version=version("sector-eval"),
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        input=FileRecord(name=result.bank.table.name, sha256=result.bank.table.sha256),
        output=output,
        roles=role_names(result.bank),
        columns={key: header for key, (_, header) in result.columns().items()},
        decimals=decimals,
        counts={
            "rows": len(result),
            **{status: verdicts[status] for status in ("pass", "fail", "unscored") if verdicts},
        },
        pass_rule=result.pass_rule,
        pass_rate=result.pass_rate,
        metrics={
            m.label: MetricRecord(
                signature=m.signature, outputs=m.outputs, summary=m.summary, judges_facts=m.judges_facts
            )
            for m in result.metrics
        },
        intervals=evaluation.intervals,
        gates=[asdict(gate) for gate in evaluation.gates],
        changes={name: [index + 1 for index in rows] for name, rows in changes.row_groups.items()} if changes else None,
        groups=[group.as_record() for group in evaluation.groups],
        warnings=[*result.bank.table.remarks, *result.warnings],
        regressions=[
            {"row": index + 1, **asdict(regression)}
            for index, regressions in (changes.regressions.items() if changes else ())
            for regression in regressions
        ],
        confirmations=[
            ConfirmationRecord(row=index + 1, tries=list(confirmation.tries))
            for index, confirmation in (changes.confirmations.items() if changes else ())
        ],
        is_baseline=is_baseline,
        evidence_sha256=result.evidence.sha256 if result.evidence else "",
        reviews=asdict(reviews) if (reviews := count_reviews(result)) else None,
        causes=evaluation.failures_by_cause,
        latency={name: asdict(latency) for name, latency in evaluation.latency.items()},
        conversations={"all": len(whole), "pass": sum(whole)} if (whole := evaluation.conversations) else None,
        unstable=[{"rows": [i + 1 for i in one.rows], "pass_rate": one.pass_rate} for one in evaluation.unstable],
        llm_usage=[asdict(usage) for usage in evaluation.llm_usage],
        private=sorted(result.private),
        outcomes=outcome_records(result.outcomes),
        row_hashes=row_hashes(result.bank),
    )
