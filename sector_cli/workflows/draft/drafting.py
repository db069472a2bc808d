"""The steps of `draft`: read, write rows in one of three ways, and add them to the bank."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sector_cli.errors import ScoringError, UsageError
from sector_cli.metrics.llm import LlmOptions, with_shared_llm
from sector_cli.sources.documents import Documents, read_documents
from sector_cli.sources.sections import Section
from sector_cli.text.display import counted
from sector_cli.validation import validate
from sector_cli.workflows.common.bars import Bars
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.draft.bank_file import BankFile
from sector_cli.workflows.draft.by_llm import Writer
from sector_cli.workflows.draft.faqs import draft_faqs
from sector_cli.workflows.draft.from_logs import draft_from_logs
from sector_cli.workflows.draft.rows import Draft


@dataclass(frozen=True)
class Drafting:
    draft: Draft
    documents: Documents | None
    #: The sections that the bank's rows, old and new, were written from.
    covered: set[Section]
    rows_before: int
    #: Where the bank as it was is kept.
    copy: Path | None


def draft_bank(paths: Sequence[Path], settings: Settings, bars: Bars) -> Drafting:
    if not paths and not settings.draft.log:
        raise UsageError("Name the documents to draft from, as in 'sector-eval draft articles', or give --log FILE.")
    llm, file = _llm(settings), BankFile(settings)
    with bars("Reading", "documents") as progress:
        documents = read_documents(paths, progress) if paths else None
    sections, known = documents.sections if documents else [], file.known(documents)
    if settings.draft.log:
        draft = draft_from_logs(sections, known, settings, bars)
    elif llm:
        with bars("Writing", "rows") as progress:
            draft = Writer(sections, known, settings, llm).write(progress)
    else:
        draft = draft_faqs(sections, known, settings.draft.rows)
    if draft.failure:
        raise ScoringError(f"{draft.failure}\nNothing is written. Run again to resume: the other replies are cached.")
    if not draft.rows and not len(file):
        raise _nothing_drafted(draft, sections, settings, llm is not None)
    copy = file.add(draft.rows) if draft.rows else None
    covered = known.sections | {row.section for row in draft.rows if row.section}
    return Drafting(draft, documents, covered, len(file), copy)


def _llm(settings: Settings) -> LlmOptions | None:
    given = with_shared_llm(settings.draft.llm_options, settings.judge.for_metrics() if settings.judge else {})
    if settings.draft.no_llm or settings.draft.log or not given:
        return None
    if not (given.get("url") and given.get("model")):
        raise UsageError("An LLM that drafts needs both --llm-url and --llm-model.")
    return validate(LlmOptions, {"max_tokens": 4096, **given}, "draft.llm.")


def _nothing_drafted(draft: Draft, sections: Sequence[Section], settings: Settings, by_llm: bool) -> Exception:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in (+draft.left_out).most_common()) or "nothing"
    if settings.draft.log:
        return UsageError(f"No user asks anything in the log. Left out: {reasons}.")
    if by_llm:
        return ScoringError(f"The LLM wrote no row that could be kept. Left out: {reasons}. Try a larger model.")
    return UsageError(
        f"Of {counted(len(sections), 'section')}, none is a question with an answer, so no bank is written.\n"
        "Have an LLM write questions, with --llm-url and --llm-model; or take your users' own, with --log FILE."
    )
