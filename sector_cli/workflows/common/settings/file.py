"""Read a configuration file: TOML, or HubLink's JSON."""

import json
import tomllib
from pathlib import Path
from typing import Any

from sector_cli.errors import UsageError, first_line, unknown

_PRESETS = Path(__file__).parents[3] / "presets"


def read_configuration(config: Path) -> dict[str, Any]:
    path = _file_for(config)
    is_json = path.suffix.lower() == ".json"
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        content: dict[str, Any] = _as_table(json.loads(text)) if is_json else tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"Cannot read the configuration {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"The configuration {path} is not UTF-8. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Cannot read the configuration {path}: {first_line(error)}") from error
    if "evaluators" in content:
        content = {**_from_evaluators(content.pop("evaluators"), path), **content}
    return content


def _file_for(config: Path) -> Path:
    """A preset goes by its name, or by its path in a clone. The user's own file of that name comes first."""
    preset = _PRESETS / f"{config.stem}.toml"
    is_its_name = config.parent.as_posix() in (".", "configs") and config.suffix in ("", ".toml")
    return preset if is_its_name and preset.is_file() and not config.is_file() else config


def _as_table(content: Any) -> dict[str, Any]:
    return content if isinstance(content, dict) and "evaluators" in content else {"evaluators": content}


def _from_evaluators(entries: Any, path: Path) -> dict[str, Any]:
    """HubLink's list of evaluators."""
    options: dict[str, dict[str, Any]] = {}
    known = ("evaluator_type", "additional_params", "name")
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict) and (odd := [key for key in entry if key not in known]):
            raise unknown(f"key in {path}", odd[0], known)
        if (
            not isinstance(entry, dict)
            or "evaluator_type" not in entry
            or not isinstance(entry.get("additional_params") or {}, dict)
        ):
            raise UsageError(
                f'Each evaluator in {path} must look like {{"evaluator_type": "...", "additional_params": {{}}}}.'
            )
        label = str(entry.get("name") or entry["evaluator_type"])
        if label.casefold() in map(str.casefold, options):
            raise UsageError(f"{path} has '{label}' twice. Give each a \"name\" of its own.")
        options[label] = {**(entry.get("additional_params") or {}), "metric": entry["evaluator_type"]}
    if not options:
        raise UsageError(f"{path} lists no evaluators.")
    return {"metrics": list(options), "options": options}
