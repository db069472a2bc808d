"""A baseline that is also the output: when a run replaces it, and what is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sector_cli.analysis.gating.gates import LLM_JUDGE, OUTAGE, Gate
from sector_cli.engine.result import Result
from sector_cli.engine.storage.reading import read_head
from sector_cli.workflows.common.alerts import alert
from sector_cli.workflows.run.keeping import keep_a_copy


def failed_output(output: Path) -> Path:
    return output.with_suffix(f".failed{output.suffix}")


@dataclass(frozen=True)
class Destination:
    path: Path
    remarks: list[str] = field(default_factory=list)
    #: It becomes the baseline although a gate failed.
    accepted: bool = False


def choose_output(gates: Sequence[Gate], output: Path, accept: bool) -> Destination:
    """The baseline survives a failed gate, so that the next run still sees what broke."""
    failed = {gate.name for gate in gates if not gate.passed}
    if not failed:
        return Destination(output)
    remark = f"The baseline {output} is unchanged." if output.exists() else f"There is still no baseline at {output}."
    if OUTAGE in failed:
        remark += " An outage never becomes the baseline, even with --accept."
    elif LLM_JUDGE in failed:
        remark += " A run that lacks some of the LLM's verdicts never becomes the baseline."
    elif accept:
        return Destination(output, [f"Accepted: {output} is the new baseline."], accepted=True)
    else:
        remark += " To make this run the baseline, add --accept."
    return Destination(failed_output(output), [remark])


def keep_replaced_baseline(output: Path, result: Result) -> None:
    """Before a run that was not compared with `output` writes over it."""
    if not _serves_as_baseline(output):
        return
    copy = keep_a_copy(output, "baseline")
    alert(
        result,
        f"{output} was a baseline, and this run replaces it without being compared with it, so the next gated run "
        f"will miss what broke since. A copy is kept: to see what broke, use --baseline {copy}",
    )


def _serves_as_baseline(output: Path) -> bool:
    if not output.is_file():
        return False
    failed = failed_output(output)
    if failed.is_file() and failed.stat().st_mtime_ns >= output.stat().st_mtime_ns:
        return True
    head = read_head(output)
    return head is not None and head.is_baseline and Path(head.output.name).suffix == output.suffix
