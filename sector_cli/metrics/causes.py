"""The column `Cause`, from what `correctness` and `faithfulness` found. docs/causes.md gives the method."""

from collections.abc import Mapping, Sequence

from sector_cli.bank.bank import Row
from sector_cli.judge.cause import Cause, Known, cause_of
from sector_cli.metrics.base import Evidence, Metric, Score
from sector_cli.metrics.context_recall import look_for_facts
from sector_cli.metrics.correctness import Correctness
from sector_cli.metrics.faithfulness import Faithfulness, FaithfulnessOptions
from sector_cli.metrics.verdicts import JudgedMetric, JudgedOptions, too_long
from sector_cli.text.language import ENGLISH

Failure = tuple[Row, Mapping[str, Score]]


class Causes:
    """It uses the models of the run's own correctness or faithfulness, so a run that has neither gets no causes."""

    def __init__(self, metrics: Mapping[str, Metric]) -> None:
        self._judges: dict[str, Correctness | Faithfulness] = {
            label: metric
            for label, metric in metrics.items()
            if isinstance(metric, Faithfulness)
            or (isinstance(metric, Correctness) and metric.options.against == "expected")
        }

    @property
    def can_tell(self) -> bool:
        return bool(self._judges)

    def __call__(self, failures: Sequence[Failure]) -> list[Cause | None]:
        rows = [row for row, _ in failures]
        correctness = self._scores_of(Correctness, failures) or [Score() for _ in rows]
        faithfulness = self._scores_of(Faithfulness, failures) or self._stand_in(rows)
        known = list(map(_known, correctness, faithfulness))
        wanted = [place for place, row in enumerate(rows) if not too_long(row.expected, row.context)]
        searched = look_for_facts([(rows[place], self._reader_of(rows[place])) for place in wanted])
        found = dict(zip(wanted, searched, strict=True))
        causes = []
        for place, own in enumerate(known):
            answers = found.get(place, [])
            is_readable = not any(fact.reading.unreadable for facts in answers for fact in facts)
            causes.append(cause_of(own, answers) if is_readable else None)
        return causes

    def _scores_of(self, kind: type[Metric], failures: Sequence[Failure]) -> list[Score]:
        labels = [label for label, metric in self._judges.items() if isinstance(metric, kind)]
        return [scores[labels[0]] for _, scores in failures] if labels else []

    def _stand_in(self, rows: Sequence[Row]) -> list[Score]:
        """Where the run has no `faithfulness`, it is run on the failing rows alone."""
        judge = next(iter(self._judges.values()))
        shared = {name: getattr(judge.options, name) for name in JudgedOptions.model_fields}
        scores: dict[int, Score] = {}
        # Each row keeps its language, so that no further model has to be fetched.
        languages = [judge.language_of(row) for row in rows]
        for language in dict.fromkeys(languages):
            metric = Faithfulness(FaithfulnessOptions.model_construct(**{**shared, "language": language}), judge.models)
            metric.adapt(metric.needs)
            places = [place for place, own in enumerate(languages) if own == language]
            scores.update(zip(places, metric.score([rows[place] for place in places]), strict=True))
        return [scores[place] for place in range(len(rows))]

    def _reader_of(self, row: Row) -> JudgedMetric:
        """The models for English cannot read a row whose expected answer or context is in another language."""
        return min(self._judges.values(), key=lambda metric: metric.language_of(row) == ENGLISH)


def _known(correctness: Score, faithfulness: Score) -> Known:
    facts, claims = _best_pieces(correctness), _best_pieces(faithfulness)
    return Known(
        answers_to={piece.text: piece.match for piece in facts if piece.found is not None},
        missed=[piece.text for piece in facts if piece.found is False],
        is_correct=correctness.verdict is not None and correctness.verdict.status == "pass",
        supported={piece.text: piece.match for piece in claims if piece.found},
        invented=[piece.text for piece in claims if piece.found is False],
    )


def _best_pieces(score: Score) -> list[Evidence]:
    """A sentence with several matches has a piece for each, the best first."""
    first: dict[str, Evidence] = {}
    for piece in () if score.unreadable else score.evidence:
        first.setdefault(piece.text, piece)
    return list(first.values())
