"""Score a chatbot's answers against a question bank. Only the names below are public; docs/python.md describes them."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sector_cli.analysis.evaluation import Evaluation as Evaluation
    from sector_cli.bank.bank import Row as Row
    from sector_cli.errors import ModelError as ModelError
    from sector_cli.errors import ScoringError as ScoringError
    from sector_cli.errors import SectorError as SectorError
    from sector_cli.errors import UsageError as UsageError
    from sector_cli.metrics.base import Evidence as Evidence
    from sector_cli.metrics.base import Metric as Metric
    from sector_cli.metrics.base import Options as Options
    from sector_cli.metrics.base import Output as Output
    from sector_cli.metrics.base import Score as Score
    from sector_cli.metrics.base import Verdict as Verdict
    from sector_cli.workflows.compare import compare as compare
    from sector_cli.workflows.run.running import evaluate as evaluate
    from sector_cli.workflows.sector import extract_similar_sentences as extract_similar_sentences
    from sector_cli.workflows.sector import run_sector as run_sector

# Imported on first use, so that `--help` loads nothing heavy.
_EXPORTS = {
    "analysis.evaluation": ["Evaluation"],
    "bank.bank": ["Row"],
    "errors": ["ModelError", "ScoringError", "SectorError", "UsageError"],
    "metrics.base": ["Evidence", "Metric", "Options", "Output", "Score", "Verdict"],
    "workflows.compare": ["compare"],
    "workflows.run.running": ["evaluate"],
    "workflows.sector": ["extract_similar_sentences", "run_sector"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("sector-eval")
    if name not in _HOMES:
        raise AttributeError(f"module 'sector_cli' has no attribute '{name}'")
    return getattr(importlib.import_module(f"sector_cli.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
