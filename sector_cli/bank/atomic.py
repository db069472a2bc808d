"""Write files so that a reader, or a crash, sees the old content or the new and never a part."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sector_cli.errors import ScoringError, UsageError


def same_file(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))


def check_writable(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Find out before the work is done that its outputs cannot be written, or would replace an input."""
    taken = dict.fromkeys(inputs, "an input")
    for path in outputs:
        try:
            for other, what in taken.items():
                if same_file(path, other):
                    raise UsageError(
                        f"{path} is also {what}, and would be overwritten. Choose another name, as with -o."
                    )
            if path.exists() and not path.is_file():
                raise UsageError(f"Cannot write {path}: it is a folder or a device. Name a file.")
            path.resolve().parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
            if path.exists():
                path.open("ab").close()  # Fails on a read-only file, and on one that Excel has open.
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}. Close it, or choose another place.") from error
        taken[path] = "another output"


@contextmanager
def drafts() -> Iterator[Callable[[Path], Path]]:
    """Gives a draft path for each target. All drafts take their targets' places together, once all are written."""
    waiting: dict[Path, Path] = {}

    def draft_for(path: Path) -> Path:
        target = path.resolve()
        waiting[target] = target.with_name(f".{uuid.uuid4().hex}.tmp")
        return waiting[target]

    try:
        yield draft_for
        for target, draft in waiting.items():
            with draft.open("ab") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        for target, draft in waiting.items():
            draft.replace(target)
    except OSError as error:
        raise ScoringError(
            f"Cannot write {next(reversed(waiting), 'the output')}: {error.strerror or error}."
        ) from error
    finally:
        for draft in waiting.values():
            draft.unlink(missing_ok=True)
