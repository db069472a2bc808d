"""The user's LLM, which the [judge] table and the --judge flags name."""

from typing import Any, Literal

from pydantic import Field, model_validator

from sector_cli.errors import UsageError
from sector_cli.metrics.base import Options
from sector_cli.metrics.llm import LlmOptions


class LlmSettings(LlmOptions):
    """The [judge] table."""

    escalate: Literal["doubtful", "failed", "all", "none"] = "doubtful"
    max_tokens: int = Field(4096, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _names_an_llm(cls, values: Any) -> Any:
        if isinstance(values, dict) and not (values.get("url") and values.get("model")):
            # Not a ValueError, whose message would quote the table and any key in its headers.
            raise UsageError("Your LLM needs --judge-url and --judge-model, or url and model under [judge].")
        return values

    def given(self) -> dict[str, Any]:
        """What the user wrote. Some of it is no part of a signature, and `model_dump` leaves that out."""
        return {name: getattr(self, name) for name in type(self).model_fields if name in self.model_fields_set}

    def for_metrics(self) -> dict[str, Any]:
        """The options of a metric that asks an LLM and names no server of its own."""
        return {name: getattr(self, name) for name in LlmOptions.model_fields if name not in Options.model_fields}
