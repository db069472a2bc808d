"""Copies of a result that a run is about to write over, where the user would lose something with it."""

import shutil
from itertools import count
from pathlib import Path

from sector_cli.bank.atomic import drafts
from sector_cli.bank.reading import read_table
from sector_cli.bank.reviews import count_reviewed
from sector_cli.engine.result import Result
from sector_cli.engine.storage.reading import read_head
from sector_cli.errors import UsageError
from sector_cli.workflows.common.alerts import alert
from sector_cli.workflows.common.saving import file_hash, result_files


def keep_a_copy(output: Path, label: str) -> Path:
    """Of the result and the files beside it, under a name that is free."""
    names = (output.with_suffix(f".{label}{'' if n == 1 else f'-{n}'}{output.suffix}") for n in count(1))
    copy = next(name for name in names if not any(path.exists() for path in result_files(name)))
    with drafts() as draft_for:
        for source, target in zip(result_files(output), result_files(copy), strict=True):
            if source.is_file():
                shutil.copyfile(source, draft_for(target))
    return copy


def keep_reviews_in(output: Path, result: Result) -> None:
    """Someone may have filled in a Review column there."""
    if not output.is_file() or not output.stat().st_size or _is_as_written(output):
        return
    try:
        reviewed = count_reviewed(read_table(output))
    except UsageError:
        copy = keep_a_copy(output, "reviewed")
        alert(result, f"{output} cannot be read for reviews, and this run replaces it. A copy is kept: {copy}")
        return
    if reviewed:
        copy = keep_a_copy(output, "reviewed")
        alert(result, f"{output} has reviews, and this run replaces it. A copy is kept: use --reviews {copy}")


def _is_as_written(output: Path) -> bool:
    head = read_head(output)
    return head is not None and head.output.sha256 == file_hash(output)
