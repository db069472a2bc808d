"""The flags of `draft`, and the [draft] table."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from sector_cli.errors import unknown
from sector_cli.metrics.llm import LlmOptions
from sector_cli.validation import File, Files


class DraftSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    output: File = Path("bank.csv")
    log: Files = []
    #: Unset: every FAQ, or 100 rows from an LLM or a log.
    rows: int | None = Field(None, ge=1)
    update: bool = False
    twins: Literal["meaning", "words"] = "meaning"
    no_llm: bool = False
    llm_url: str | None = None
    llm_model: str | None = None
    #: Further settings of that LLM, as under [judge].
    llm: dict[str, Any] = {}

    @field_validator("llm")
    @classmethod
    def _known_keys(cls, llm: dict[str, Any]) -> dict[str, Any]:
        if odd := [key for key in llm if key not in LlmOptions.model_fields]:
            raise unknown("option", f"draft.llm.{odd[0]}", [f"draft.llm.{key}" for key in LlmOptions.model_fields])
        return llm

    @property
    def llm_options(self) -> dict[str, Any]:
        """Only `draft` validates their values, since its flags may give what the file leaves out."""
        named = {"url": self.llm_url, "model": self.llm_model}
        return self.llm | {name: value for name, value in named.items() if value}
