"""Fetch and prepare metrics' models ahead of time."""

import shutil
from collections.abc import Iterator

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import ROLES
from sector_cli.engine.scoring.rows import score_rows
from sector_cli.models.backends.network import exports_folder
from sector_cli.models.files.forcing import fetching_again
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.setup import make_pipeline

_DEFAULTS = ("correctness", "faithfulness")
# Rows in English and in another language, so that metrics that choose a model by language fetch both.
_TRIAL = [
    Row("When do you open?", "We open at nine.", "The shop opens in the morning.", "We open early. We close late."),
    Row("दुकान कब खुलती है?", "दुकान नौ बजे खुलती है।", "दुकान सुबह खुलती है।", "दुकान जल्दी खुलती है।"),
]


def download(settings: Settings, force: bool = False) -> Iterator[tuple[str, list[str]]]:
    """Each metric and its models, as it becomes ready. `force` fetches and converts again what is on disk."""
    settings = settings.model_copy(update={"offline": False, "cache": False, "pass_if": [], "scheduler": None})
    if force:
        with fetching_again():
            for chosen in make_pipeline(settings, ROLES, _DEFAULTS).metrics:
                chosen.signature(_TRIAL)
        shutil.rmtree(exports_folder(), ignore_errors=True)  # Any of them may have been made from damaged weights.
    for chosen in make_pipeline(settings, ROLES, _DEFAULTS).metrics:
        signature = chosen.signature(_TRIAL)
        if signature.models and not signature.is_scored_by_llm:
            score_rows(chosen, _TRIAL)  # Running a model once converts it, and shows that it works.
        yield chosen.label, signature.local_models
