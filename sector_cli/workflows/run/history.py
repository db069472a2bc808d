"""A file with a line for each run."""

import datetime
import logging
from pathlib import Path

from pydantic import ValidationError

from sector_cli.analysis.evaluation import Evaluation, main_keys
from sector_cli.analysis.figures.history import Entry, bank_hash
from sector_cli.bank.writing import json_line
from sector_cli.errors import ScoringError, UsageError

log = logging.getLogger(__name__)


def read_history(path: Path) -> list[Entry]:
    if not path.is_file():
        return []
    entries = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        if not line.strip():
            continue
        try:
            entries.append(Entry.model_validate_json(line))
        except ValidationError:
            if not entries and not line.startswith('{"format_version"'):
                raise UsageError(f"{path} is not a history that sector-eval wrote. Name a new file.") from None
            log.warning("Line %d of the history %s is damaged, and is left out of the plots.", number, path)
    return entries


def entry_for(evaluation: Evaluation) -> Entry:
    result, latency = evaluation.result, evaluation.latency.get("response")
    return Entry(
        created=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
        bank=result.bank.table.name,
        bank_hash=bank_hash(result.bank),
        rows=len(result),
        pass_rate=result.pass_rate,
        interval=evaluation.intervals.get("pass_rate"),
        scores={key: result.summary[key] for key in main_keys(result)},
        latency={"median": latency.median, "p95": latency.p95} if latency else {},
        gates_hold=all(gate.passed for gate in evaluation.gates),
        pass_rule=result.pass_rule,
        signatures=result.signatures,
    )


def append(path: Path, entry: Entry) -> None:
    """In one write, so that runs can share the file."""
    line = json_line(entry.model_dump(mode="json")).encode(errors="replace") + b"\n"
    try:
        is_closed = not path.is_file() or path.read_bytes()[-1:] in (b"", b"\n")
        with path.open("ab", buffering=0) as stream:
            stream.write(line if is_closed else b"\n" + line)
    except OSError as error:
        raise ScoringError(f"The result is written, but the history {path} cannot be: {error.strerror}.") from error
