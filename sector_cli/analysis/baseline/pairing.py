"""Which row of an earlier result is which row of a later one, whatever their order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sector_cli.analysis.baseline.typos import PlainTexts, near_twins
from sector_cli.analysis.figures.repeats import describe_tries, pair_tries
from sector_cli.bank.bank import Bank
from sector_cli.bank.ids import comparable_id
from sector_cli.bank.roles import Role
from sector_cli.text.split import comparable

#: The roles that tell duplicates apart, as the columns with no role do.
_LABELS: tuple[Role, ...] = (
    "conversation", "must_contain", "must_not_contain", "rubric", "expected_tools", "relevant", "context",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class _Identity:
    """Hashes stand for the texts, to keep a large bank small."""

    id: str
    question: int | None
    expected: int | None
    context: int | None
    response: int
    earlier_questions: int

    @property
    def has_a_text(self) -> bool:
        return self.question is not None or self.expected is not None

    @property
    def subject(self) -> tuple[int | None, ...]:
        """What the row is about."""
        return (self.question,) if self.question is not None else (self.expected, self.context)


_KeyFunction = Callable[[_Identity], Hashable | None]
#: The indexes of some old rows, and of the new rows that they may pair with.
_Pairable = tuple[list[int], list[int]]


@dataclass(frozen=True)
class _Trait:
    """Something that tells duplicates apart: its value in each old row, and in each new one."""

    old: Sequence[Hashable]
    new: Sequence[Hashable]
    #: It counts only where one side has all the other's values, so not a time stamp, or a row number that moved.
    must_be_steady: bool = False


def _identities(bank: Bank) -> list[_Identity]:
    def short(text: str) -> int | None:
        return hash(comparable(text)) if text.strip() else None

    return [
        _Identity(
            comparable_id(row.id),
            short(row.question),
            short(row.expected),
            short(row.context),
            hash(comparable(row.response)),
            hash(tuple(question for question, _ in row.history)),
        )
        for row in bank
    ]


def _is_renumbered(old: Collection[_Identity], new: Collection[_Identity]) -> bool:
    """Whether an ID has passed from one question to another, and one of the two is on both sides."""
    subjects_of = defaultdict(set)
    for row in old:
        subjects_of[row.id].add(row.subject)
    on_both_sides = {row.subject for row in old} & {row.subject for row in new}
    return any(
        row.subject in on_both_sides or not on_both_sides.isdisjoint(subjects_of[row.id])
        for row in new
        if row.id and row.id in subjects_of and row.subject not in subjects_of[row.id]
    )


def pair_rows(old: Bank, new: Bank, old_verdicts: Sequence[str], new_verdicts: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of row indexes, in the new bank's order. With more repeats than before, an old row is in several."""
    if not old.tries and not new.tries:
        return _pair_questions(old, new, old_verdicts, new_verdicts)
    banks, verdicts = (old, new), (old_verdicts, new_verdicts)
    firsts = [[tries[0] for tries in bank.tries] or list(range(len(bank))) for bank in banks]
    pairs = []
    for before, after in _pair_questions(old.with_rows(firsts[0]), new.with_rows(firsts[1]), (), ()):
        tries = old.tries_of(firsts[0][before]), new.tries_of(firsts[1][after])
        old_tries, new_tries = (describe_tries(*side) for side in zip(banks, verdicts, tries, strict=True))
        pairs += pair_tries(old_tries, new_tries)
    return sorted(pairs, key=lambda pair: pair[1])


def _pair_questions(
    old: Bank, new: Bank, old_verdicts: Sequence[str], new_verdicts: Sequence[str]
) -> list[tuple[int, int]]:
    before, after = _identities(old), _identities(new)
    traits = _traits(old, new, before, after)
    if old_verdicts and new_verdicts:
        traits.append(_Trait(old_verdicts, new_verdicts))  # So that the order of duplicates breaks nothing.
    pairing = _Pairing(before, after, traits)
    if not _is_renumbered(pairing.old.values(), pairing.new.values()):
        pairing.match(lambda row: row.id or None)
    pairing.match(lambda row: (row.question, row.expected) if row.has_a_text else None)
    unique = _unique_questions(pairing.old.values()) & _unique_questions(pairing.new.values())
    pairing.match(lambda row: row.question if row.question in unique else None)
    pairing.match(lambda row: (row.id, row.expected) if row.id and row.expected is not None else None)
    # A reworded question is known by its context, unless several rows ask about that same document.
    both_ask = "question" in old.roles and "question" in new.roles
    uses = Counter(row.context for row in (*pairing.old.values(), *pairing.new.values()))
    pairing.match(lambda row: row.context if not both_ask or row.question is None or uses[row.context] == 2 else None)
    pairing.match(lambda row: row.response if not row.has_a_text and row.context is None else None)
    if pairing.old and pairing.new:
        old_wordings, new_wordings = _wordings(old, pairing.old), _wordings(new, pairing.new)
        twins = near_twins(old_wordings.values(), new_wordings.values())
        pairing.match_keys(old_wordings.items(), ((index, twins.get(one)) for index, one in new_wordings.items()))
    return sorted(pairing.pairs, key=lambda pair: pair[1])


def _traits(old: Bank, new: Bank, before: Sequence[_Identity], after: Sequence[_Identity]) -> list[_Trait]:
    """What the bank says of a row comes before the response, or a break would hide behind its twin's fix."""
    with_roles = {*old.mapping.values(), *new.mapping.values()}
    own = [header for header in old.table.headers if header in new.table.headers and header not in with_roles]
    columns = [(old.table.headers.index(header), new.table.headers.index(header)) for header in own]
    columns += [(old.roles[role], new.roles[role]) for role in _LABELS if role in old.roles and role in new.roles]
    # From left to right: what a run adds, such as an error, follows the response and stands at the end.
    labels = [(old.table.column(one), new.table.column(other)) for one, other in sorted(columns)]
    return [
        _Trait([row.earlier_questions for row in before], [row.earlier_questions for row in after]),
        *(_Trait(*sides, must_be_steady=True) for sides in labels),
        _Trait([row.response for row in before], [row.response for row in after]),
        *(_Trait(*sides) for sides in labels),
    ]


def _wordings(bank: Bank, indexes: Iterable[int]) -> dict[int, PlainTexts]:
    wordings = {row.number - 1: PlainTexts.of(row.question, row.expected) for row in map(bank.row, indexes)}
    return {index: wording for index, wording in wordings.items() if wording.question}


def _unique_questions(rows: Collection[_Identity]) -> set[int | None]:
    return {question for question, count in Counter(row.question for row in rows).items() if count == 1}


class _Pairing:
    """`old` and `new` hold the rows that have no partner yet, by index."""

    def __init__(self, old: list[_Identity], new: list[_Identity], traits: Sequence[_Trait]) -> None:
        self.old, self.new = dict(enumerate(old)), dict(enumerate(new))
        self._traits = traits
        self.pairs: list[tuple[int, int]] = []

    def match(self, key: _KeyFunction) -> None:
        """Pair the rows that have the same key. A row whose key is None takes no part."""
        old, new = (((index, key(row)) for index, row in rows.items()) for rows in (self.old, self.new))
        self.match_keys(old, new)

    def match_keys(self, old: Iterable[tuple[int, Hashable]], new: Iterable[tuple[int, Hashable]]) -> None:
        for key, (before, after) in _grouped(old, new).items():
            while key is not None and before and after:
                for partner, index in _likest((before, after), self._traits):
                    self.pairs.append((partner, index))
                    del self.old[partner], self.new[index]
                before, after = [i for i in before if i in self.old], [i for i in after if i in self.new]


def _grouped(old: Iterable[tuple[int, Hashable]], new: Iterable[tuple[int, Hashable]]) -> dict[Hashable, _Pairable]:
    groups: dict[Hashable, _Pairable] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((old, new)):
        for index, value in rows:
            groups[value][side].append(index)
    return groups


def _likest(duplicates: _Pairable, traits: Sequence[_Trait]) -> list[tuple[int, int]]:
    """At least one pair. Each trait splits the groups that the traits before it left."""
    groups = [duplicates]
    for trait in traits:
        if all(len(before) == len(after) == 1 for before, after in groups):
            break
        groups = [part for group in groups for part in _split(group, trait)]
    return [pair for before, after in groups for pair in zip(before, after, strict=False)]


def _split(group: _Pairable, trait: _Trait) -> Iterator[_Pairable]:
    """A group for each value that both sides have, and one for the other rows."""
    parts = _grouped(((i, trait.old[i]) for i in group[0]), ((i, trait.new[i]) for i in group[1])).values()
    only_old = [index for before, after in parts if not after for index in before]
    only_new = [index for before, after in parts if not before for index in after]
    if only_old and only_new and trait.must_be_steady:
        yield group
        return
    yield from (part for part in (*parts, (only_old, only_new)) if all(part))
