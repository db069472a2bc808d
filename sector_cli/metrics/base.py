"""The contract between a metric and everything else. docs/plugins.md is its tutorial."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role

if TYPE_CHECKING:
    from sector_cli.models.store import Models

Status = Literal["pass", "fail", "unscored"]
#: For each model that a metric uses, by the name of the option that chose it: its name and revision.
ModelIdentities = Mapping[str, Mapping[str, str]]
#: The key under which a stored signature has the user's LLM: among its models, or for a second opinion its options.
LLM_KEY = "judge"


class Options(BaseModel):
    """A metric's options. All are part of its signature, except those declared with `Field(exclude=True)`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=())

    against: Literal["expected", "context", "extract"] = Field(
        "expected", description="What stands for the expected answer; 'extract' is Sector's extract of the context."
    )


@dataclass(frozen=True)
class Output:
    """One number that a metric gives for each row. A bound of None means that there is none."""

    name: str
    #: The column's header; by default "metric.output".
    column: str | None = None
    low: float | None = 0.0
    high: float | None = 1.0
    higher_is_better: bool = True
    #: Added to a released metric, it disturbs nothing: its column is last, and it does not choose among answers.
    is_extra: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    """A piece of one of the row's texts, and what was found for it in another."""

    role: Role
    text: str
    #: Whether the piece was matched or supported; None where the metric only reports a score.
    found: bool | None
    match_role: Role | None = None
    match: str = ""
    score: float | None = None
    detail: str = ""
    #: The offsets of `text` and of `match` in the row's own cells, markup included.
    span: tuple[int, int] | None = None
    match_span: tuple[int, int] | None = None
    #: The kind of fault that the piece has, such as "wrong number"; for background too, which fails nothing.
    fault: str = ""
    #: Whether a fault in it can fail the row: False for background and for a tip. None where the metric does not say.
    key: bool | None = None
    #: Texts that no report and no terminal may show, in this row or any other.
    private: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    #: A word or two by which failures are grouped, such as "refusal".
    kind: str = ""
    reason: str = ""
    #: With "unscored": the row has nothing for this metric to judge, so another metric's pass may stand.
    abstains: bool = False
    #: The metric is not sure of it. The user's LLM, where there is one, is asked.
    doubtful: bool = False
    #: It is an LLM's; or it would have been, but the call failed.
    by_llm: bool = False
    llm_failed: bool = False


@dataclass(slots=True)
class Score:
    """One metric's findings on one row. An output that is absent or None is unscored, and needs a note."""

    values: Mapping[str, float | None] = field(default_factory=dict)
    notes: Sequence[str] = ()
    #: Totals that `summarize` can pool for a micro average.
    counts: Mapping[str, float] = field(default_factory=dict)
    evidence: Sequence[Evidence] = ()
    verdict: Verdict | None = None
    #: The values stand, but no verdict may rest on them.
    unreadable: bool = False


class Metric:
    """Subclass this, and write `score`. A row's score must depend on that row alone."""

    name: ClassVar[str]
    #: Change it whenever the same row would get another score, so that baselines are scored again.
    version: str = "1"
    Options: ClassVar[type[Options]] = Options
    needs: Sequence[Role] = ("expected", "response")
    outputs: Sequence[Output] = (Output("score"),)
    #: Whether `score` gives each row a verdict.
    gives_verdicts: bool = False
    #: What passes, in words. The user's LLM is asked for a second opinion only where a metric says this.
    criteria: str = ""
    #: By default the LLM sees the expected answer only where the metric needs one.
    shows_llm_the_expected_answer: bool = False
    #: By default an empty response gets 0 without being shown to the metric.
    scores_empty_response: bool = False
    #: By default a row with no context is left to the other metrics, without being shown to this one.
    scores_empty_context: bool = False
    #: By default each acceptable answer is scored as a row of its own, and the best main output counts.
    reads_alternatives: bool = False
    #: Notes that ordinary rows get. They stay on the row, and raise no warning.
    routine_notes: Sequence[str] = ()

    def __init__(self, options: Any = None, models: "Models | None" = None) -> None:
        from sector_cli.models.store import Models  # Only here, so that reading settings loads no numpy.

        self.options = self.Options() if options is None else options
        self.models = models or Models()

    def adapt(self, roles: Iterable[Role]) -> None:
        """Told which roles the bank has, before `needs` and `outputs` are read."""

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        """Find the models that `rows` need, so that a missing one stops the run before any scoring."""
        return {}

    def score(self, rows: Sequence[Row]) -> Sequence[Score]:
        """One score for each row, in order. The roles in `needs` are not empty."""
        raise NotImplementedError

    def summarize(self, scores: Iterable[Score]) -> Mapping[str, float | None]:
        """Figures for the whole bank, from values and counts. An output that is left out gets its macro mean."""
        return {}

    def context_for_llm(self, row: Row) -> str:
        """The context as the LLM is shown it."""
        return row.context

    def caution_about_bank(self, rows: Iterable[Row], bank_name: str) -> str | None:
        """A warning that the metric does not suit this bank. Where several give the same one, it is told once."""
        return None

    def advice(self, note: str) -> str | None:
        """What to do about a note, for the summary. "{bank}" stands for the bank's name."""
        return None


def main_output(outputs: Sequence[Output]) -> Output:
    """The output named "score"; else the first F1; else the first."""
    return min(outputs, key=lambda output: (output.name != "score", not output.name.endswith("f1")))


def f_score(precision: float, recall: float, beta: float = 1.0) -> float:
    return (1 + beta**2) * precision * recall / (beta**2 * precision + recall) if precision and recall else 0.0
