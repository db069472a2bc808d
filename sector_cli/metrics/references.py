"""The option `against`: which text stands for the expected answer."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.errors import UsageError
from sector_cli.metrics.base import Metric, ModelIdentities
from sector_cli.metrics.notes import supplied_by
from sector_cli.models.defaults import SPACY_PIPELINE
from sector_cli.text import split

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reference:
    """What one metric holds a response against."""

    metric: Metric

    @property
    def role(self) -> Role:
        """The column that it comes from."""
        return "expected" if self.metric.options.against == "expected" else "context"

    @property
    def needs(self) -> list[Role]:
        return [self.role if role == "expected" else role for role in self.metric.needs]

    @property
    def _is_an_extract(self) -> bool:
        return bool(self.metric.options.against == "extract" and "expected" in self.metric.needs)

    def text_in(self, row: Row) -> str:
        return row.expected if self.role == "expected" else row.context

    def check(self, label: str) -> None:
        is_given = "against" in self.metric.options.model_fields_set
        if is_given and {"expected", "context"}.isdisjoint(self.metric.needs):
            raise UsageError(f"{label}.against has no effect, since {label} uses no expected answer.")
        if is_given and self.metric.options.against != "context" and "expected" not in self.metric.needs:
            log.warning("%s.against has no effect, since %s always reads the whole context.", label, label)

    def models(self) -> ModelIdentities:
        if not self._is_an_extract:
            return {}
        with supplied_by("sector", "spacy_model"):
            return {"extract": self.metric.models.linguistics(SPACY_PIPELINE).identity}

    def variants(self, rows: Sequence[Row]) -> list[list[Row]]:
        """For each row, the rows that the metric sees: one for each acceptable answer."""
        if "expected" not in self.metric.needs:
            return [[row] for row in rows]
        if self.role == "expected":
            return list(map(self._alternatives, rows))
        texts = self._extracts(rows) if self._is_an_extract else [row.context for row in rows]
        return [[replace(row, expected=text)] for row, text in zip(rows, texts, strict=True)]

    def _alternatives(self, row: Row) -> list[Row]:
        if self.metric.reads_alternatives or "||" not in row.expected:
            return [row]
        return [replace(row, expected=answer) for answer in split.alternatives(row.expected)] or [row]

    def _extracts(self, rows: Sequence[Row]) -> list[str]:
        """For each row, the context's sentences that Sector's defaults match with the response; else all of it."""
        from sector_cli.sector.extractor import Extractor, SectorOptions

        extractor = Extractor(SectorOptions(), self.metric.models, compare=False)
        found = extractor.extract([(row.response, row.context) for row in rows])
        windows = (dict.fromkeys(sentence for match in one.matches for sentence in match.window) for one in found)
        return [" ".join(window) or row.context for window, row in zip(windows, rows, strict=True)]
