"""Does the response meet the user's own criteria, such as a tone or a policy?"""

from collections.abc import Iterable, Sequence

from pydantic import Field

from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.errors import UsageError
from sector_cli.metrics.base import Output, Score, Verdict
from sector_cli.metrics.llm import LlmMetric, LlmOptions
from sector_cli.metrics.opinions import PROMPT_VERSION, as_data, opinion_on
from sector_cli.remote.calls import CallError

_CRITERIA = """\
The response passes only if it meets every rule in this list, which the team that runs the chatbot wrote. A rule that \
does not apply to the question is met. Judge nothing else.
{rules}"""
_NO_RUBRIC = "no rubric"


class RubricOptions(LlmOptions):
    criteria: str = Field("", description="What every response must meet. A row's 'Rubric' cell applies too.")


class Rubric(LlmMetric):
    """Whether the response meets criteria of your own, according to your LLM, with a verdict and a reason."""

    name = "rubric"
    version = PROMPT_VERSION
    Options = RubricOptions
    options: RubricOptions
    needs: Sequence[Role] = ("response",)
    outputs = (Output("score", "Rubric Score"),)
    gives_verdicts = True

    def adapt(self, roles: Iterable[Role]) -> None:
        if not self.options.criteria.strip() and "rubric" not in roles:
            raise UsageError("rubric needs criteria: a 'Rubric' column, or --set rubric.criteria='Is polite.'")

    def score_row(self, row: Row) -> Score:
        rules = [rule for rule in (self.options.criteria, row.rubric) if rule.strip()]
        if not rules:
            return Score(notes=[_NO_RUBRIC], verdict=Verdict("unscored", _NO_RUBRIC, abstains=True))
        references = {"expected_answer": row.expected, "context": row.context}
        try:
            opinion = opinion_on(row, references, _CRITERIA.format(rules=as_data({"rules": rules})), self.llm)
        except CallError as error:
            note = f"the LLM failed: {error}"
            return Score(notes=[note], verdict=Verdict("unscored", "no score", f"{note}.", llm_failed=True))
        verdict = Verdict("pass" if opinion.passes else "fail", self.name, opinion.reason, by_llm=True)
        return Score({"score": float(opinion.passes)}, verdict=verdict)
