"""Rows that an LLM writes, and that the judge holds against their passages."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import regex

from sector_cli.metrics.llm import LlmOptions, connect
from sector_cli.remote.calls import CallError, in_parallel
from sector_cli.remote.endpoint import Rejection
from sector_cli.remote.llm import NoAnswer, Unparsable
from sector_cli.sources.passages import Excerpt, Index, passages_of
from sector_cli.sources.sections import Section
from sector_cli.text.display import counted
from sector_cli.text.language import detect
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.support import SourcedAnswer, SupportJudge
from sector_cli.workflows.draft.merging import leaders_of
from sector_cli.workflows.draft.prompts import Kind, Written, is_answered, write_question
from sector_cli.workflows.draft.rows import DEFAULT_ROWS, Draft, Drafted, InBank
from sector_cli.workflows.draft.spreading import spread

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")

#: As `correctness` reads it, a tester's note.
REFUSAL = "Should refuse"
_KINDS: tuple[Kind, ...] = ("fact", "case", "fact", "fact", "unanswerable")
#: A prompt that is too long, or that a content filter stops, gets one of these statuses.
_OF_ONE_PROMPT = (400, 413, 422)
_TRIES_FOR_A_ROW = 3
_TASKS_AT_ONCE = 32
_SHORTEST_PASSAGE = 20
_PASSAGES_SEARCHED = 4
_SPEAKS_OF_THE_TEXT = regex.compile(
    r"(?i)\b(?:(?:the|this) passage|this (?:section|text|article)|(?:according to|in) the (?:text|section|article))\b"
)


@dataclass(frozen=True)
class _Task:
    passage: Excerpt
    kind: Kind


class Writer:
    """The same documents and replies lead to the same calls, so a second run finds the first one's in the cache."""

    def __init__(self, sections: Sequence[Section], known: InBank, settings: Settings, options: LlmOptions) -> None:
        self._sections, self._known, self._settings = sections, known, settings
        self._support = SupportJudge(settings)
        self._llm, self._concurrency = connect(options, self._support.models.runtime.cache), options.concurrency
        self._asked: dict[Excerpt, list[str]] = defaultdict(list)
        self._draft = Draft()
        self._errors: list[CallError] = []

    def write(self, progress: Callable[[int, int], None] | None) -> Draft:
        draft, most = self._draft, self._settings.draft.rows or DEFAULT_ROWS
        passages = self._passages()
        # A model that is missing must stop it before any call is paid for.
        self._support.prepare([SourcedAnswer("", passage.text, passage.text) for passage in passages[:most]])
        for tasks in self._batches(passages, most):
            if progress:
                progress(len(draft.rows), most)
            self._add(self._sound(self._written(tasks)))
        places = {section: place for place, section in enumerate(self._sections)}
        draft.rows.sort(key=lambda row: places[row.section] if row.section else 0)
        usage = self._llm.usage
        draft.remarks.append(
            f"LLM {usage.model}: {counted(usage.calls, 'call')}, {usage.input_tokens + usage.output_tokens:,} tokens; "
            f"{usage.cached:,} answered from the cache."
        )
        if self._errors:
            draft.failure = f"{counted(len(self._errors), 'call')} to the LLM failed. The first: {self._errors[0]}"
        return draft

    def _passages(self) -> list[Excerpt]:
        """Every file has a turn before any has two, and every section before a long one has its second."""
        new = [section for section in self._sections if section not in self._known.sections]
        pieces = [passages_of(section) for section in spread(new, lambda section: section.file)]
        placed = sorted(((place, one) for own in pieces for place, one in enumerate(own)), key=lambda pair: pair[0])
        return [passage for _, passage in placed if len(passage.text) >= _SHORTEST_PASSAGE]

    def _batches(self, passages: Sequence[Excerpt], most: int) -> Iterator[list[_Task]]:
        """Round after round over the passages, and never more tasks than there are rows to fill."""
        tries_left = most * _TRIES_FOR_A_ROW
        for turn in range(len(_KINDS)):
            tasks = [_Task(passage, _KINDS[(place + turn) % len(_KINDS)]) for place, passage in enumerate(passages)]
            while tasks and not self._errors:
                size = min(_TASKS_AT_ONCE, most - len(self._draft.rows), tries_left, len(tasks))
                if not size:
                    return
                yield tasks[:size]
                tasks, tries_left = tasks[size:], tries_left - size

    def _written(self, tasks: Sequence[_Task]) -> list[tuple[_Task, Written]]:
        asked = {task.passage: list(self._asked[task.passage]) for task in tasks}
        found = []
        for task, written in self._each(
            lambda one: write_question(self._llm, one.passage, one.kind, asked[one.passage]), tasks
        ):
            if not written.question or (not written.answer and task.kind != "unanswerable"):
                self._draft.left_out["nothing to ask"] += 1
                continue
            self._asked[task.passage].append(written.question)
            if _SPEAKS_OF_THE_TEXT.search(written.question):
                self._draft.left_out["speaks of the document"] += 1
            else:
                found.append((task, written))
        return found

    def _sound(self, written: Sequence[tuple[_Task, Written]]) -> list[Drafted]:
        """An answer must rest on its passage. A question that is to have none must have none in any document."""
        answered = [(task, one) for task, one in written if task.kind != "unanswerable"]
        sourced = [SourcedAnswer(one.question, one.answer, task.passage.with_headings) for task, one in answered]
        rows = []
        for (task, one), support in zip(answered, self._support.judge(sourced), strict=True):
            if support.status == "supported":
                rows.append(Drafted(one.question, one.answer, task.passage.section, task.kind))
            else:
                self._draft.left_out["unsupported"] += 1
        doubts = [(task, one, self._near(task, one)) for task, one in written if task.kind == "unanswerable"]
        for (task, one, _), has_answer in self._each(
            lambda doubt: is_answered(self._llm, doubt[1].question, doubt[2]), doubts
        ):
            if has_answer:
                self._draft.left_out["answerable after all"] += 1
            else:
                rows.append(Drafted(one.question, REFUSAL, task.passage.section, task.kind))
        return rows

    @cached_property
    def _index(self) -> Index:
        return Index(self._sections, self._settings.language)

    def _near(self, task: _Task, written: Written) -> list[Excerpt]:
        hits = self._index.search(written.question, _PASSAGES_SEARCHED)
        return [task.passage, *(hit.passage for hit in hits if hit.passage.text != task.passage.text)]

    def _add(self, rows: Sequence[Drafted]) -> None:
        if not rows:
            return
        earlier = [*self._known.questions, *(row.question for row in self._draft.rows)]
        questions = [*earlier, *(row.question for row in rows)]
        language = self._settings.language or detect(" ".join(questions))
        leaders = leaders_of(questions, language, self._settings, self._support.models)
        for place, row in enumerate(rows, len(earlier)):
            if leaders[place] == place and not self._known.has(row.question):
                self._draft.rows.append(row)
            else:
                self._draft.left_out["twin"] += 1

    def _each(self, call: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[T, R]]:
        """In order, and without the calls that failed. What is wrong with one prompt or reply costs only its row."""
        outcomes = dict(in_parallel(call, items, self._concurrency))
        for place, item in enumerate(items):
            outcome = outcomes[place]
            if isinstance(outcome, Unparsable):
                self._draft.left_out["unreadable reply"] += 1
            elif isinstance(outcome, NoAnswer) or (isinstance(outcome, Rejection) and outcome.status in _OF_ONE_PROMPT):
                self._draft.left_out["no answer"] += 1
                if self._draft.left_out["no answer"] == 1:
                    log.warning("The LLM gave no answer for a passage: %s", outcome)
            elif isinstance(outcome, CallError):
                self._errors.append(outcome)
            else:
                yield item, outcome
