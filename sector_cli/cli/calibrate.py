from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sector_cli.cli import flags
from sector_cli.cli.command import Command
from sector_cli.cli.flags import file_flag, flag, switch

if TYPE_CHECKING:
    from rich.console import RenderableType

    from sector_cli.workflows.calibrate.calibration import Calibration

_PARAMETERS = [
    flags.BANK,
    flag("--label-column", metavar="NAME", help="Your verdicts: 1 or 0, pass or fail."),
    switch("--search", help="With --metric sector: try Sector's settings."),
    file_flag("--output", "-o", help="Default: calibrated.toml; with --export, none."),
    file_flag("--export", help="With no labels: write 40 rows that are worth labelling."),
    flags.CONFIG,
    *flags.SCORING,
    *flags.REVIEWS,
    *flags.READING,
    *flags.JOINING,
]


@click.command("calibrate", cls=Command, params=_PARAMETERS)
def command(
    bank: str, label_column: str | None, search: bool, output: Path | None, export: Path | None, **given: Any
) -> None:
    """Choose a metric and a threshold from your labels.

    With no labels, it pairs responses with the wrong rows, to show what a wrong answer gets.
    """
    from sector_cli.cli.console import progress_bar, show
    from sector_cli.workflows.calibrate.calibration import calibrate

    if not output and not export:
        output = Path("calibrated.toml")
    with progress_bar("Scoring") as progress:
        calibration = calibrate(bank, flags.settings_from(given), label_column, search, output, export, progress)
    show(_describe(calibration))
    if configuration := calibration.configuration:
        if configuration.other_checks:
            show([f"A row must also pass {', '.join(configuration.other_checks)}, which these figures leave aside."])
        if configuration.left_out:
            show([f"Left out of the new file: {', '.join(configuration.left_out)}."])
        show([f"Wrote {output}. Use it with: sector-eval run {bank} -c {output}"])
    if export:
        column = calibration.label_column
        show([f"Wrote {len(calibration.exported)} rows to {export}. Put 1 or 0 under '{column}', then run:"])
        show([f"sector-eval calibrate {export} --label-column '{column}'"])


def _describe(calibration: "Calibration") -> Iterator["RenderableType"]:
    from sector_cli.reports.overview import Grid
    from sector_cli.reports.terminal import table

    labels, by_people = calibration.examples.labels, calibration.examples.by_people
    right, wrong = ("right", "wrong") if by_people else ("real", "mismatched")
    yield f"{labels.sum():,} {right} and {(~labels).sum():,} {wrong} answers.\n"
    if trials := calibration.trials:
        yield f"The best of {len(trials):,} settings. The winner's figures flatter it, as it was chosen on these rows."
        yield table(
            Grid([*trials[0].options, "AUC"], [[*map(str, t.options.values()), f"{t.auc:.3f}"] for t in trials[:10]])
        )
        yield f"Proposed combine_threshold: {trials[0].options['combine_threshold']}\n"
    errors = ["False passes", "False fails"] if by_people else ["Mismatched that pass", "Real that fail"]
    rows = [
        [
            str(one.rule),
            *(f"{value:.3f}" for value in (one.separation.auc, one.median_right, one.median_wrong)),
            f"{one.separation.false_passes} of {one.wrong}",
            f"{one.separation.false_fails} of {one.right}",
        ]
        for one in calibration.candidates
    ]
    yield table(Grid(["Score and threshold", "AUC", f"Median {right}", f"Median {wrong}", *errors], rows))
    best = calibration.candidates[0]
    yield f"\nBest: {best.rule}. Errors are cross-validated by question. An AUC of 0.5 is chance, and 1 is perfect."
    yield from calibration.warnings
    if best.separation.auc < 0.7:
        yield "No score separates these answers well: do not gate on this threshold."
    if not by_people:
        yield "A bot's own mistakes are harder to spot than these, so this is a floor. Labels do better: see --export."
    elif min(best.right, best.wrong) < 15:
        yield "With fewer than 15 labels of a class, the threshold is rough."
