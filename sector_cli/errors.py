"""The failures that we expect, each with its exit code."""

import difflib
import importlib.util
from collections.abc import Iterable


class SectorError(Exception):
    """A failure whose message names the cause and the fix."""

    exit_code = 3


class UsageError(SectorError):
    """Bad usage, configuration or input file."""

    exit_code = 2


class ScoringError(SectorError):
    """The input was fine, but it could not be scored or the scores could not be written."""


class ModelError(ScoringError):
    """A model cannot be had or loaded."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a name that does not exist, with the nearest that does."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    choices = ", ".join(by_folded.values()) or "(none)"
    return UsageError(f"Unknown {kind} '{name}'.{hint}\nChoose from: {choices}")


def require_extra(module: str, extra: str) -> None:
    """Say how to install an optional extra that is needed and absent. Nothing is imported."""
    if importlib.util.find_spec(module) is None:
        raise ScoringError(
            f"This needs {module}, which comes with the optional extra '{extra}'.\n"
            f"Install it from a clone of sector-eval: pip install '.[{extra}]'"
        )


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0][:300]}" if lines else type(error).__name__
