"""Hold a bank's expected answers against today's documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from sector_cli.bank.atomic import check_writable, drafts
from sector_cli.bank.bank import Bank
from sector_cli.bank.drafted_columns import SOURCE, SOURCE_CHECK, SOURCE_DETAIL, cells_under, column_named
from sector_cli.bank.writing import Style, check_format, write_table
from sector_cli.errors import UsageError
from sector_cli.sources.documents import Documents, read_documents
from sector_cli.sources.passages import PASSAGE_CHARACTERS, Excerpt, Index, passages_of
from sector_cli.sources.places import Place, Places
from sector_cli.sources.sections import Section
from sector_cli.text.display import quoted
from sector_cli.text.split import alternatives, comparable, sentences, words
from sector_cli.workflows.check.notes import stated_in
from sector_cli.workflows.common.bars import Bars
from sector_cli.workflows.common.loading import path_of
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.support import SourcedAnswer, SourceSupport, SupportJudge

SourceStatus = Literal["ok", "contradicted", "not found", "source gone"]
#: Of a row's acceptable answers, the one whose status comes first here counts.
STATUSES: tuple[SourceStatus, ...] = ("ok", "contradicted", "not found", "source gone")

_PASSAGES_READ = 3
#: A shorter answer, such as "Yes.", may stand word for word under another question.
_WORDS_THAT_ARE_NO_CHANCE = 6


@dataclass(frozen=True)
class Checked:
    status: SourceStatus
    detail: str = ""
    #: The sections that the row is about.
    sections: Sequence[Section] = ()


@dataclass(frozen=True)
class SourceCheck:
    bank: Bank
    documents: Documents
    #: By row number. A row with no expected answer has none.
    rows: dict[int, Checked]

    @property
    def uncovered(self) -> list[Section]:
        covered = {section for row in self.rows.values() for section in row.sections}
        return [section for section in self.documents.sections if section not in covered]


@dataclass(frozen=True)
class _Case:
    """One acceptable answer, and the passages that it is held against."""

    sourced: SourcedAnswer
    passages: Sequence[Excerpt]
    is_note: bool
    #: The sections that its Source names; or, where that names a part that is gone, the place.
    named: Sequence[Section]
    gone: Place | None


def check_sources(bank: Bank, source: str, output: Path | None, settings: Settings, bars: Bars) -> SourceCheck:
    """`source` is what the bank was read from."""
    bank.require("expected", "--sources")
    if output:
        check_format(output, bank.table)
        check_writable([output], filter(None, [path_of(source), settings.responses]))
    with bars("Reading", "documents") as progress:
        documents = read_documents(settings.sources, progress)
    finder = _Finder(documents, settings.language)
    found = {
        row.number: [finder.case_of(row.question, answer, cell) for answer in alternatives(row.expected)]
        for row, cell in zip(bank, cells_under(bank.table, SOURCE), strict=True)
        if alternatives(row.expected)
    }
    if not found:
        raise UsageError(f"No row of {bank.table.name} has an expected answer, so there is nothing to check.")
    answers = list(dict.fromkeys(one.sourced for own in found.values() for one in own if isinstance(one, _Case)))
    with bars("Judging", "answers") as progress:
        supports = dict(zip(answers, SupportJudge(settings).judge(answers, progress), strict=True))
    rows = {}
    for number, own in found.items():
        checked = (_concluded(one, supports[one.sourced]) if isinstance(one, _Case) else one for one in own)
        rows[number] = min(checked, key=lambda one: STATUSES.index(one.status))
    result = SourceCheck(bank, documents, rows)
    if output:
        _save(result, output, settings)
    return result


class _Finder:
    def __init__(self, documents: Documents, language: str | None) -> None:
        self._documents, self._language, self._places = documents, language, Places(documents)

    @cached_property
    def _index(self) -> Index:
        return Index(self._documents.sections, self._language)

    def case_of(self, question: str, answer: str, source: str) -> Checked | _Case:
        """What needs no judge is settled here."""
        stated, is_note = stated_in(answer)
        places = self._places.named_by(source)
        named = [section for place in places for section in place.sections]
        in_files = [section for place in places for section in place.in_file or ()]
        is_whole_file = len(named) > 1 and not any(place.part for place in places)
        own = () if is_whole_file else named
        if not stated.strip():
            return Checked("ok", sections=own)
        if places and not in_files:
            return Checked("ok") if is_note else self._gone(places[0], question, stated)
        passages = self._passages(f"{question} {stated}", (named or in_files) if places else None)
        if len(own) == 1 or len(words(stated)) >= _WORDS_THAT_ARE_NO_CHANCE:
            searched = named or [passage.section for passage in passages]
            if section := next((one for one in searched if _stands_in(answer, one)), None):
                return Checked("ok", "" if len(own) == 1 else f"in {section.source}", [section])
        if not passages:
            return Checked("ok" if is_note else "not found", "" if is_note else "no document has any of its words")
        context = "\n\n".join(passage.with_headings for passage in passages)
        return _Case(
            SourcedAnswer(question, stated, context),
            passages,
            is_note,
            own,
            places[0] if places and not named else None,
        )

    def _passages(self, query: str, within: Sequence[Section] | None) -> list[Excerpt]:
        if within is not None and sum(len(one.text) for one in within) <= _PASSAGES_READ * PASSAGE_CHARACTERS:
            return [Excerpt(section, section.text) for section in within]
        hits = self._index.search(query, _PASSAGES_READ, None if within is None else set(within))
        return [hit.passage for hit in hits] or (passages_of(within[0])[:1] if within else [])

    def _gone(self, place: Place, question: str, stated: str) -> Checked:
        if place.skipped:
            return Checked("not found", f"{place.file} is {place.skipped}")
        detail = f"there is no {place.file}" if place.in_file is None else f"{place.file} has no text"
        sections = (passage.section for passage in self._passages(f"{question} {stated}", None))
        moved = next((section for section in sections if _stands_in(stated, section)), None)
        return Checked("source gone", f"{detail}, but the same words are in {moved.source}" if moved else detail)


def _stands_in(answer: str, section: Section) -> bool:
    """Word for word, and as whole sentences: "Returns are free" does not stand in "Returns are free until May"."""
    return _as_lines(answer) in _as_lines(section.text)


@lru_cache(maxsize=10_000)  # Many rows may name one long file.
def _as_lines(text: str) -> str:
    return "\n".join(["", *map(comparable, sentences(text)), ""])


def _concluded(case: _Case, support: SourceSupport) -> Checked:
    sections = _sections_with(support.sentences, case.passages)
    where = sections[0].source if sections else case.passages[0].section.source
    if support.status == "contradicted":
        says = f"now says {quoted(support.sentences[0], 400)}" if support.sentences else "now says otherwise"
        return Checked("contradicted", f"{where} {says}", sections or case.named)
    if support.status == "supported":
        return Checked("ok", "" if len(case.named) == 1 else f"in {where}", sections or case.named)
    if support.status == "no claim" or case.is_note:
        return Checked("ok", sections=case.named)
    if support.status == "unscored":
        return Checked("not found", f"it could not be judged: {support.fault}", case.named)
    if case.gone:
        return Checked("source gone", f"{case.gone.file} has no {quoted(case.gone.part)}")
    nearest = f". The nearest, in {where}, is {quoted(support.sentences[0], 400)}" if support.sentences else ""
    return Checked("not found", f"nothing supports {quoted(support.fault or case.sourced.answer)}{nearest}", case.named)


def _sections_with(found: Sequence[str], passages: Sequence[Excerpt]) -> list[Section]:
    """By their words, since the judge quotes a sentence without its markup."""
    if len(passages) == 1:
        return [passages[0].section]
    vocabularies = {passage: set(words(passage.with_headings)) for passage in passages}
    sections = []
    for sentence in found:
        shared = {passage: len(own.intersection(words(sentence))) for passage, own in vocabularies.items()}
        quoting = [passage for passage in passages if sentence in passage.text]
        sections.append((quoting[0] if quoting else max(passages, key=shared.__getitem__)).section)
    return list(dict.fromkeys(sections))


def _save(result: SourceCheck, output: Path, settings: Settings) -> None:
    table = replace(result.bank.table, headers=list(result.bank.table.headers))
    rows = [result.rows.get(number) for number in range(1, len(result.bank) + 1)]
    table.put_column(column_named(table, SOURCE_CHECK), SOURCE_CHECK, [row.status if row else "" for row in rows])
    table.put_column(column_named(table, SOURCE_DETAIL), SOURCE_DETAIL, [row.detail if row else "" for row in rows])
    with drafts() as draft_for:
        style = Style(table.saved_by_excel, settings.raw_cells)
        write_table(draft_for(output), output.suffix, table.headers, table.rows, style)
