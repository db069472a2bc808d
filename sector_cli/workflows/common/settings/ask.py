"""The flags of `ask`, and the [ask] table."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from sector_cli.remote.endpoint import extra_fields, header_lines
from sector_cli.validation import File


class AskSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    url: str | None = None
    command: str | None = None
    model: str | None = None
    system: str | None = None
    stream: bool = False
    extra_body: Annotated[dict[str, Any], BeforeValidator(extra_fields)] = {}
    template: str | None = None
    answer_path: str | None = None
    context_path: list[str] = []
    retrieved_path: list[str] = []
    tool_calls_path: list[str] = []
    stream_end: str | None = None
    session_url: str | None = None
    session_template: str | None = None
    session_path: str | None = None
    key_env: str | None = None
    headers: Annotated[list[str], BeforeValidator(header_lines)] = []

    concurrency: int = Field(4, ge=1, le=256)
    timeout: float = Field(60, gt=0)
    retries: int = Field(3, ge=0, le=20)
    repeat: int = Field(1, ge=1, le=1000)
    output: File = Path("answered.csv")
    fresh: bool = False
    raw_cells: bool = False
    quiet: bool = False

    @field_validator("context_path", "retrieved_path", "tool_calls_path", mode="before")
    @classmethod
    def _as_paths(cls, given: Any) -> Any:
        paths = [given] if isinstance(given, str) or given is None else given
        return [path for path in paths if path] if isinstance(paths, list) else paths

    @field_validator("template", "session_template", mode="before")
    @classmethod
    def _as_json(cls, template: Any) -> Any:
        """A configuration may give it as a table."""
        return json.dumps(template, default=str) if isinstance(template, dict | list) else template


_HOW_TO_ASK = ("concurrency", "timeout", "retries", "repeat", "output", "fresh", "raw_cells", "quiet")
_PATHS = ("answer_path", "context_path", "retrieved_path", "tool_calls_path")
#: The settings that only a bot with a URL has.
HTTP_ONLY = frozenset(AskSettings.model_fields) - {"command", *_HOW_TO_ASK, *_PATHS}


def displaced_by(flags: dict[str, Any], table: dict[str, Any]) -> set[str]:
    """A flag that names another kind of bot displaces what the table says of the first."""
    displaced: set[str] = set()
    if "command" in flags:
        displaced |= HTTP_ONLY
    if "url" in flags:
        displaced.add("command")
    if ("command" in flags and "command" not in table) or ("url" in flags and "command" in table):
        displaced.update(_PATHS)
    if "template" in flags:
        displaced |= {"model", "system", "stream", "extra_body"}
    return displaced
