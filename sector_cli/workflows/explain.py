"""Score one row, to show its evidence."""

from collections.abc import Mapping
from pathlib import Path

from sector_cli.analysis.evaluation import Evaluation
from sector_cli.bank.bank import Bank
from sector_cli.bank.roles import assign
from sector_cli.bank.table import Table
from sector_cli.errors import UsageError
from sector_cli.workflows.common.loading import load_bank, load_reviews
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.setup import pipeline_for


def explain_row(source: str | Path, number: int, settings: Settings) -> Evaluation:
    bank = load_bank(source, settings)
    if not 1 <= number <= len(bank):
        raise UsageError(f"{bank.table.name} has no row {number}. Its data rows are 1 to {len(bank)}.")
    pipeline = pipeline_for(bank, settings)
    reviews = load_reviews(settings.reviews, settings) if settings.reviews else None
    return Evaluation(pipeline.run(bank.with_rows([number - 1]), reviews=reviews))


def explain_texts(texts: Mapping[str, str], settings: Settings) -> Evaluation:
    """`texts` are by role."""
    table = Table(list(texts), [list(texts.values())], "the command line")
    bank = Bank(table, assign(table, {}))
    return Evaluation(pipeline_for(bank, settings).run(bank))
