"""The answers of an unfinished run, kept so that the same command can resume it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from sector_cli.errors import ScoringError, UsageError
from sector_cli.remote.answer import BotAnswer
from sector_cli.workflows.common.old_answers import journal_path

# Older answers are of an older bot: tomorrow's scheduled run must not take them for its own.
_HOURS_TO_RESUME = 12


class KeptAnswers(BaseModel):
    """A line of the journal: the answers of one whole conversation, or of a lone row."""

    key: str
    answers: list[BotAnswer]
    #: In seconds since the epoch.
    at: float


class Journal:
    """It may hold the answers of several bots, so that a run with the wrong key or address takes none away."""

    def __init__(self, path: Path, is_fresh: bool) -> None:
        self._path = path
        self.earlier = {} if is_fresh else _read(path)
        # What is not to be reused is written over, but only once there is an answer to put in its place.
        self._mode = "a" if self.earlier else "w"
        path.touch()

    def add(self, key: str, answers: list[BotAnswer]) -> None:
        entry = {"key": key, "at": time.time(), "answers": list(map(asdict, answers))}
        try:
            with self._path.open(self._mode, encoding="utf-8") as stream:
                stream.write("\n" + json.dumps(entry))  # The line break closes a line that a kill cut short.
        except OSError as error:
            raise ScoringError(f"Cannot write {self._path}: {error.strerror}.") from error
        self._mode = "a"

    def finish(self) -> None:
        self._path.unlink(missing_ok=True)


@contextmanager
def journal_for(output: Path, is_fresh: bool) -> Iterator[Journal]:
    """One run at a time has it. The system frees the lock of a run that is killed."""
    lock_file = output.resolve().with_name(f".{output.resolve().name}.lock")
    try:
        lock = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise UsageError(f"Another 'ask' is writing {output}. Wait for it, or name another file with -o.") from None
    except OSError as error:
        raise UsageError(f"Cannot lock {output}: {error.strerror}. Name another file with -o.") from error
    with lock:
        try:
            yield Journal(journal_path(output), is_fresh)
        finally:
            with suppress(OSError):
                lock_file.unlink()


def _read(path: Path) -> dict[str, KeptAnswers]:
    entries = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValidationError):
            entry = KeptAnswers.model_validate_json(line)
            if time.time() - entry.at < _HOURS_TO_RESUME * 3600:
                entries[entry.key] = entry
    return entries
