"""A table whose columns have roles, and its rows as metrics see them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from sector_cli.bank.formats import assertions, deepeval, promptfoo
from sector_cli.bank.lists import as_list, joined
from sector_cli.bank.names import meaning_of
from sector_cli.bank.roles import Role, flag_for, own_header
from sector_cli.bank.table import Table
from sector_cli.bank.tool_calls import has_a_call, with_results
from sector_cli.errors import UsageError

_TURNS_REMEMBERED = 20
History = Sequence[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a bank. A role that the bank lacks is empty text."""

    question: str = ""
    expected: str = ""
    response: str = ""
    context: str = ""
    id: str = ""
    retrieved: str = ""
    relevant: str = ""
    must_contain: str = ""
    must_not_contain: str = ""
    #: Data rows count from 1.
    number: int = 1
    #: Every cell, by its header.
    cells: Mapping[str, str] = field(default_factory=dict)
    rubric: str = ""
    conversation: str = ""
    repeat: str = ""
    latency: str = ""
    first_token: str = ""
    #: The question and the response of each earlier turn of its conversation, oldest first.
    history: History = ()
    expected_tools: str = ""
    tool_calls: str = ""
    #: The items of a context that is a list: texts, or records that hold one. The results of tools are not among them.
    passages: Sequence[object] = ()

    @property
    def is_only_a_call(self) -> bool:
        """The bot called a tool and said nothing, which is an answer."""
        return not self.response.strip() and has_a_call(self.tool_calls)


@dataclass
class Bank:
    table: Table
    roles: dict[Role, int]
    #: Where it holds only some rows of a file: the history that each had there.
    histories: Sequence[History] = ()

    def __len__(self) -> int:
        return len(self.table.rows)

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))

    @property
    def mapping(self) -> dict[Role, str]:
        return {role: self.table.headers[index] for role, index in self.roles.items()}

    @property
    def unmasked(self) -> "Bank":
        """Itself, unless it is a report's copy with private values hidden."""
        return self

    @property
    def has_own_context(self) -> bool:
        """Without a column of contexts, that of the tool calls stands in for one, where it has results."""
        return self.roles.get("context") not in (None, self.roles.get("tool_calls"))

    def row(self, index: int, with_tool_results: bool = True) -> Row:
        cells, headers = self.table.rows[index], self.table.headers
        texts: dict[str, str] = {role: cells[column] for role, column in self.roles.items()}
        for role, column in self.roles.items():
            if column in self._joined_by_bars:
                texts[role] = deepeval.as_json_list(texts[role])
        passages = (as_list(texts["context"]) or ()) if self.has_own_context else ()
        if "context" in texts:
            context = texts["context"] if self.has_own_context else ""
            if with_tool_results and "tool_calls" in texts:
                context = with_results(context, texts["tool_calls"])
            texts["context"] = joined(context, "\n\n")
        if "response" in texts:
            texts["response"] = promptfoo.answer_in(texts["response"], headers[self.roles["response"]])
        if self._assertion_columns:
            texts.update(self._asserted(cells))
        # A list of expected answers is a list of alternatives, unless the bot is meant to answer with a list.
        if texts.get("expected", "").startswith("[") and as_list(texts.get("response", "")) is None:
            texts["expected"] = joined(texts["expected"], " || ")
        by_header = dict(zip(headers, cells, strict=True))
        return Row(**texts, number=index + 1, cells=by_header, history=self._history(index), passages=passages)

    @cached_property
    def _joined_by_bars(self) -> list[int]:
        return deepeval.context_columns(self.table.headers)

    @cached_property
    def _assertion_columns(self) -> list[int]:
        return assertions.assertion_columns(self.table.headers)

    def _asserted(self, cells: Sequence[str]) -> Iterator[tuple[str, str]]:
        """promptfoo's assertions add to the bank's own checks, but never to its own expected answer."""
        asserted = assertions.checks_in_row(self.table.headers, cells, self._assertion_columns).cells
        for role in self.roles.keys() & assertions.CHECKED_ROLES:
            if self.roles[role] in self._assertion_columns:
                yield role, asserted.get(role, "")
            elif role != "expected" and role in asserted:
                yield role, f"{cells[self.roles[role]]}\n{asserted[role]}".strip()

    def with_rows(self, indexes: Sequence[int]) -> "Bank":
        table = replace(self.table, rows=[self.table.rows[index] for index in indexes])
        return Bank(table, self.roles, [self._history(index) for index in indexes])

    def cell(self, index: int, role: Role) -> str:
        return self.table.rows[index][self.roles[role]] if role in self.roles else ""

    def cells_of(self, role: Role) -> list[str]:
        return self.table.column(self.roles[role]) if role in self.roles else [""] * len(self)

    @cached_property
    def conversations(self) -> list[list[int]]:
        """The rows of each, in the file's order. Each repeat of one is another, and a lone row is none."""
        turns: dict[tuple[str, str], list[int]] = {}
        for index, (name, repeat) in enumerate(
            zip(self.cells_of("conversation"), self.cells_of("repeat"), strict=True)
        ):
            if name.strip():
                turns.setdefault((name.strip(), repeat.strip() if self.has_repeats else ""), []).append(index)
        return list(turns.values())

    @cached_property
    def has_repeats(self) -> bool:
        """Whether a column numbers the tries from 1, as `ask --repeat` does."""
        numbers = {cell.strip() for cell in self.cells_of("repeat")}
        return len(numbers) > 1 and all(number.isdecimal() for number in numbers)

    @cached_property
    def tries(self) -> list[list[int]]:
        """The rows of each question; empty where there are no repeats."""
        if not self.has_repeats:
            return []
        roles: tuple[Role, ...] = ("repeat", "id", "conversation", "question", "expected")
        seen: Counter[tuple[str, ...]] = Counter()
        questions: dict[tuple[object, ...], list[int]] = {}
        for index, cells in enumerate(zip(*map(self.cells_of, roles), strict=True)):
            seen[cells] += 1  # A bank may have one question twice, as "Yes" within a conversation.
            questions.setdefault((*cells[1:], seen[cells]), []).append(index)
        return list(questions.values())

    def tries_of(self, index: int) -> Sequence[int]:
        return self._tries_by_row.get(index, (index,))

    def question_of(self, index: int) -> int:
        """A question is known by the row of its first try."""
        return self.tries_of(index)[0]

    @cached_property
    def _tries_by_row(self) -> dict[int, list[int]]:
        return {index: rows for rows in self.tries for index in rows}

    @cached_property
    def _turn_before(self) -> dict[int, int]:
        return {later: earlier for turns in self.conversations for earlier, later in pairwise(turns)}

    def _history(self, index: int) -> History:
        if self.histories:
            return self.histories[index]
        turns: list[tuple[str, str]] = []
        while index in self._turn_before and len(turns) < _TURNS_REMEMBERED:
            index = self._turn_before[index]
            turns.append((self.cell(index, "question"), self.cell(index, "response")))
        return tuple(reversed(turns))

    def require(self, role: Role, needed_by: str) -> None:
        if role in self.roles:
            return
        for other, header in self.mapping.items():
            if (meaning := meaning_of(header)) and meaning.role == role:
                raise UsageError(
                    f"{needed_by} needs a column for the {role}, and '{header}' was named with {flag_for(other)}.\n"
                    f"To use it for both, add {flag_for(role)} '{header}'."
                )
        headers = ", ".join(f"'{header[:40]}'" for header in self.table.headers[:20])
        raise UsageError(
            f"{needed_by} needs the column '{own_header(role)}', and {self.table.name} has only {headers}.\n"
            f"Rename a column, or name it with {flag_for(role)} NAME."
        )
