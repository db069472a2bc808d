from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sector_cli.cli import flags
from sector_cli.cli.command import Command
from sector_cli.cli.flags import file_flag, flag, switch

if TYPE_CHECKING:
    from sector_cli.workflows.check.checking import SourceCheck

_MOST_LINES = 50
_PARAMETERS = [
    flags.BANK,
    switch("--strict", help="Exit 1 if there is any warning; with --sources, if a row is stale."),
    flag(
        "--sources",
        type=flags.PATH,
        multiple=True,
        metavar="PATH",
        help="Check the expected answers against these documents; repeat for more.",
    ),
    file_flag("--output", "-o", help="With --sources: the bank, with 'Source Check'."),
    flags.RAW_CELLS,
    flags.CONFIG,
    *flags.READING,
    *flags.JOINING,
    *flags.MODELS,
]


@click.command("check", cls=Command, params=_PARAMETERS)
def command(bank: str, strict: bool, output: Path | None, **given: Any) -> int:
    """Find faults in a bank, with no model. With --sources, find its stale rows too."""
    from sector_cli.analysis.bank_faults import find_faults
    from sector_cli.cli.console import progress_bar, show
    from sector_cli.errors import UsageError
    from sector_cli.reports.terminal import mapping
    from sector_cli.text.display import counted
    from sector_cli.workflows.common.loading import load_bank

    settings = flags.settings_from(given)
    if output and not settings.sources:
        raise UsageError("-o writes what --sources finds. Name the documents, as in --sources articles")
    loaded = load_bank(bank, settings, warn=False)
    faults = find_faults(loaded)
    show([mapping(loaded), *(f"- {fault}" for fault in faults)])
    if not settings.sources:
        show([f"{counted(len(faults), 'warning')}. Data rows count from 1." if faults else "No faults found."])
        return int(strict and bool(faults))

    from sector_cli.workflows.check.checking import check_sources

    result = check_sources(loaded, bank, output, settings, lambda label, unit: progress_bar(label, unit=unit))
    show(["", *_uncovered(result), "", *_stale_rows(result), *([f"Wrote {output}."] if output else [])])
    return int(strict and any(row.status != "ok" for row in result.rows.values()))


def _stale_rows(result: "SourceCheck") -> Iterator[str]:
    from sector_cli.text.display import counted, shorten

    counts = Counter[str](row.status for row in result.rows.values())
    counts["with no expected answer"] = len(result.bank) - len(result.rows)
    totals = ", ".join(f"{count:,} {status}" for status, count in (+counts).most_common())
    yield f"{counted(len(result.bank), 'row')} against {counted(len(result.documents.files), 'document')}: {totals}"
    stale = [(number, row) for number, row in result.rows.items() if row.status != "ok"]
    for number, row in stale[:_MOST_LINES]:
        yield f"row {number}: {shorten(result.bank.row(number - 1).question, 160)}\n  {row.status}: {row.detail}"
    if len(stale) > _MOST_LINES:
        yield f"{len(stale) - _MOST_LINES:,} more are stale. -o FILE lists them all."


def _uncovered(result: "SourceCheck") -> Iterator[str]:
    from sector_cli.text.display import counted, shorten

    uncovered, total = result.uncovered, len(result.documents.sections)
    if uncovered:
        yield f"No row covers {len(uncovered):,} of {counted(total, 'section')}:"
        yield from (f"- {shorten(section.source, 200)}" for section in uncovered)
    else:
        yield "Every section has a row."
