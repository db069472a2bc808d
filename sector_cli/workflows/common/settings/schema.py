"""Flags and the configuration file fill one typed object. Flags win over the file, which wins over defaults."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_origin

from pydantic import Field, field_validator, model_validator

from sector_cli.analysis.gating.settings import GateSettings
from sector_cli.bank.roles import ROLES, Role
from sector_cli.engine.verdicts.llm_settings import LlmSettings
from sector_cli.errors import unknown
from sector_cli.validation import File, validate
from sector_cli.workflows.common.settings.ask import AskSettings
from sector_cli.workflows.common.settings.draft import DraftSettings
from sector_cli.workflows.common.settings.file import read_configuration
from sector_cli.workflows.common.settings.layers import from_file, from_flags, merged

DEFAULT_FILE = Path("sector-eval.toml")


class Settings(GateSettings):
    """docs/configuration.md describes each field."""

    #: Names; or, from Python, Metric classes.
    metrics: list[Any] = []
    options: dict[str, dict[str, Any]] = {}
    plugins: list[File] = []
    language: str | None = None
    refusal_phrases: list[str] = []
    check_citations: bool = False
    causes: bool = True

    columns: dict[Role, str] = {}
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    responses: File | None = None

    output: File | None = None
    decimals: int = Field(4, ge=0, le=12)
    raw_cells: bool = False
    reports: list[File] = []
    group_by: str | None = None
    wandb: str | None = None
    history: File | None = None

    pass_if: list[str] = []
    forbid: list[str] = []
    forbid_patterns: list[str] = []
    judge: LlmSettings | None = None
    reviews: list[File] = []
    baseline: File | None = None
    accept: bool = False
    confirm: int = Field(0, ge=0, le=20)

    offline: bool = False
    cache: bool = True
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    backend: Literal["auto", "torch"] = "auto"
    scheduler: str | None = None

    ask: AskSettings = AskSettings()
    draft: DraftSettings = DraftSettings()
    sources: list[Path] = []

    @model_validator(mode="before")
    @classmethod
    def _one_for_a_list(cls, values: dict[str, Any]) -> dict[str, Any]:
        lists = [name for name, field in cls.model_fields.items() if get_origin(field.annotation) is list]
        return {key: [v] if key in lists and isinstance(v, str | Path | type) else v for key, v in values.items()}

    @field_validator("metrics")
    @classmethod
    def _names_or_classes(cls, metrics: list[Any]) -> list[Any]:
        if not all(isinstance(metric, str | type) for metric in metrics):
            raise ValueError("it should be a list of names")
        return [part for one in metrics for part in (map(str.strip, one.split(",")) if isinstance(one, str) else [one])]

    @field_validator("columns", mode="before")
    @classmethod
    def _known_roles(cls, columns: Any) -> Any:
        if isinstance(columns, dict) and (odd := [role for role in columns if role not in ROLES]):
            raise unknown("role", str(odd[0]), ROLES)
        return columns


def load_settings(config: Path | None, flags: Mapping[str, Any], assignments: Sequence[str] = ()) -> Settings:
    """`assignments` are the values of --set."""
    file = from_file(read_configuration(config) if config else {})
    return validate(Settings, merged(file, from_flags(flags, assignments, file)))
