"""Tell twins, as the settings say."""

from collections.abc import Sequence

from sector_cli.models import defaults
from sector_cli.models.store import Models
from sector_cli.sources.twins import leaders_by_meaning, wording_of
from sector_cli.text.language import ENGLISH
from sector_cli.workflows.common.settings.schema import Settings


def leaders_of(questions: Sequence[str], language: str, settings: Settings, models: Models) -> list[int]:
    """For each question, the place of the earlier one whose twin it is; else its own."""
    first: dict[str, int] = {}
    by_words = [first.setdefault(wording_of(question, language), place) for place, question in enumerate(questions)]
    if settings.draft.twins == "words" or len(first) < 2:
        return by_words
    distinct = list(first.values())
    encoder = models.encoder(defaults.ENGLISH_ENCODER if language == ENGLISH else defaults.MULTILINGUAL_ENCODER)
    by_meaning = leaders_by_meaning([questions[place] for place in distinct], language, encoder)
    leaders = {place: distinct[leader] for place, leader in zip(distinct, by_meaning, strict=True)}
    return [leaders[place] for place in by_words]
