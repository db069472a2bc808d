"""Open a baseline, bring it to the same footing as the new result, and make sure that a gate on it can fail."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from sector_cli.analysis.baseline.changes import Changes
from sector_cli.analysis.baseline.comparing import can_get_worse, find_changes, why_unlike
from sector_cli.analysis.gating.gates import Gates
from sector_cli.analysis.gating.outage import outage_in
from sector_cli.bank.atomic import same_file
from sector_cli.bank.bank import Bank
from sector_cli.bank.names import OF_TOOLS, own_header
from sector_cli.bank.reviews import Reviews
from sector_cli.bank.table import name_rows
from sector_cli.engine.pipeline import Pipeline, Progress
from sector_cli.engine.result import Result
from sector_cli.engine.reviews.reviewing import applied_reviews, deciding_reviews, with_reviews
from sector_cli.engine.storage.stored import Stored
from sector_cli.errors import UsageError
from sector_cli.workflows.common.alerts import alert
from sector_cli.workflows.common.flaky import good_tries, with_good_tries
from sector_cli.workflows.common.results import load_result
from sector_cli.workflows.common.settings.schema import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Baseline:
    path: Path
    texts: Bank
    #: None where it has no run record.
    stored: Stored | None
    #: It is the very result that is being scored again.
    is_the_bank: bool


def open_baseline(path: Path, bank_path: Path | None, settings: Settings, rolling: bool) -> Baseline | None:
    if not path.exists():
        if not rolling:
            raise UsageError(
                f"There is no baseline at {path}. Make one with -o {path} and no --baseline.\n"
                "Only a baseline that is also the output may be missing, on a first run."
            )
        log.info("There is no baseline at %s yet, so this run makes it.", path)
        return None
    texts, stored = load_result(path, settings)
    if stored:
        texts = with_good_tries(texts, stored.record)
    responses = settings.responses or bank_path
    is_own = responses is not None and same_file(responses, path)
    if is_own and (stored is None or stored.is_edited):
        raise UsageError(
            f"{path} holds the responses that are being scored, so it cannot be its own baseline: nothing could "
            "break.\nGive --baseline the result of an earlier run."
        )
    return Baseline(path, texts, stored, is_own and not settings.responses)


def compare_with(baseline: Baseline, new: Result, pipeline: Pipeline, progress: Progress | None) -> Changes:
    if baseline.is_the_bank:
        alert(new, f"{baseline.path} is its own baseline, so nothing can have broken.")
    stored = baseline.stored
    reviews = _reviews_for(baseline, new)
    if stored is None:
        causes = ["it has no run record"]
    elif stored.is_edited:
        causes = ["it was edited after it was scored"]
    elif good_tries(stored.record):
        causes = ["each of its flaky rows is taken at a try that did not fail"]
    elif stored.is_outdated:
        causes = ["an earlier release read its texts otherwise"]
    elif stored.result.evidence is None and new.judges_of_facts:
        causes = ["its evidence file is missing, or is another run's"]
    elif any(outcome.llm_failed for outcome in stored.result.outcomes):
        causes = ["the LLM failed on some of its rows"]
    elif not (causes := why_unlike(stored.result, new) or _lacking(stored.result, new)):
        return find_changes(with_reviews(stored.result, reviews), new, stored.record.decimals)
    log.info("Scoring the baseline's texts again, since %s.", "; ".join(causes))
    old = replace(pipeline, find_causes=None).run(_with_tool_columns(baseline.texts, new.bank), progress, reviews)
    if stored:
        old = replace(old, created=stored.result.created, private=old.private | stored.result.private)
    new.warnings.append(f"The baseline's texts were scored again, since {'; '.join(causes)}.")
    return find_changes(old, new, decimals=12)


def _with_tool_columns(old: Bank, new: Bank) -> Bank:
    """A baseline from before the bot's calls were collected expects none, and has no results for a context."""
    wanted = [*OF_TOOLS] if new.has_own_context else [*OF_TOOLS, "context"]
    table, roles = replace(old.table, headers=list(old.table.headers)), dict(old.roles)
    for role in new.roles:
        if role in wanted and role not in roles:
            roles[role] = table.put_column(None, own_header(role), [""] * len(old))
    return Bank(table, roles)


def _lacking(old: Result, new: Result) -> list[str]:
    return [f"its run did not give {key}" for key in new.scores if key not in old.scores]


def _reviews_for(baseline: Baseline, new: Result) -> Reviews:
    """This run's; and the baseline's own, except those that hold for a row which this run did not review."""
    given = new.reviews or {}
    earlier = applied_reviews(baseline.stored.result, given) if baseline.stored else {}
    dropped = {index: key for index, key in deciding_reviews(new, earlier).items() if index not in new.reviewed}
    if dropped:
        rows = name_rows([index + 1 for index in dropped])
        cause = "no --reviews" if new.reviews is None else "no review that holds there"
        alert(
            new,
            f"The reviews in the baseline {baseline.path} were set aside for {rows}, since this run was given {cause}. "
            "Neither side uses a review there. To keep them, name their file with --reviews.",
        )
    set_aside = set(dropped.values())
    return {**{key: review for key, review in earlier.items() if key not in set_aside}, **given}


def check_baseline(path: Path, changes: Changes, new: Result, gates: Gates, settings: Settings) -> None:
    """Refuse a baseline in which nothing can break, and tell of one in which too little can."""
    if not changes.partners:
        return  # A gate fails for that.
    old = changes.old
    outage = outage_in(old)
    remedy = "Use the result of a run in which the bot worked; or, where the baseline is also the output, add --accept."
    if outage and not changes.passed_before:
        raise UsageError(f"Nothing in the baseline {path} can break: it is an outage, in which {outage}.\n{remedy}")
    if outage:
        alert(new, f"The baseline {path} is an outage, in which {outage}. Those rows cannot break.")
    if old.verdicts and not settings.test_output and not changes.passed_before:
        if not changes.worse and not can_get_worse(changes):
            raise UsageError(f"Nothing in the baseline {path} can break: none of its rows passed.\n{remedy}")
        alert(new, f"No row passed in the baseline {path}, so a row can get worse, but none can break.")
    if not new.verdicts and not settings.test_output:
        alert(new, f"These metrics give no verdicts, so a drop since {path} fails no gate. Add a rule with --pass-if.")
    if lenient := gates.why_too_lenient(changes):
        alert(new, lenient)
