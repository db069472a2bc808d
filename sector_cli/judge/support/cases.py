"""Statements with the evidence on each: its passage, the words that are absent, and a mark on each new figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sector_cli.judge.exact.calculator import origins
from sector_cli.judge.exact.literals import literals_in, written
from sector_cli.judge.exact.numbers import respelled
from sector_cli.judge.support.passages import Passage, Source, Statement
from sector_cli.judge.toolkit import Toolkit
from sector_cli.models.verifier import Chances
from sector_cli.text.quantities import Quantity
from sector_cli.text.wording import Content, Text, joined

#: What the statements are held against.
SourceRole = Literal["context", "response"]


@dataclass(frozen=True, eq=False)
class Check:
    statement: Statement
    #: Its text, with each figure that the source has too as the source writes it.
    words: Text
    passage: Passage
    #: Its words and figures beyond the question's, and those of them that the source lacks.
    sought: Content
    absent: Content
    #: Those figures that no sum gives; and its links, addresses and identifiers that source and question lack.
    new_figures: Sequence[Quantity]
    new_literals: Sequence[str]
    #: What the trained model reads: "You save $60 (computed)."
    marked: str
    #: It is one sentence of several in an expected answer, so the question may not ask for it.
    may_be_background: bool = False

    @property
    def words_found(self) -> float:
        return 1 - self.absent.weight / self.sought.weight if self.sought.weight else 1.0


@dataclass(frozen=True, eq=False)
class Case:
    role: SourceRole
    question: Text
    source: Source
    #: The source's sentences that take up the question.
    on_the_question: Passage
    checks: Sequence[Check]

    def is_cut_short(self, chances: Sequence[Chances]) -> bool:
        checked = zip(self.checks, chances, strict=True)
        return any(own.reading.truncated and check.absent.telling for check, own in checked)


def case_of(
    role: SourceRole, question: Text, source: Source, statements: Sequence[Statement], toolkit: Toolkit
) -> Case:
    texts = [respelled(one.words, source.words, question.text) for one in statements]
    vectors = toolkit.encoder.embed(one.text for one in (question, *texts, *(one.words for one in source.statements)))
    sought = [text.content.absent_from(question) for text in texts]
    absent = [content.absent_from(source.words) for content in sought]
    new = [figure for content in absent for figure in content.numbers]
    known = "\n".join([question.text, *dict.fromkeys(written(one.sentence) for one in source.statements)])
    # A response may work a figure out from its context. What an expected answer has, it must state.
    marks: dict[Quantity, str] = dict.fromkeys(new, "new")
    if role == "context":
        marks = _worked_out(texts, new, question, source)
    checks = []
    for statement, text, own, lacking in zip(statements, texts, sought, absent, strict=True):
        distinct = {one.text: one for one in literals_in(written(statement.sentence))}
        literals = [one for one in distinct.values() if not one.is_in(known)]
        marked = text.text
        for figure in reversed(lacking.numbers):
            if not any(figure.text in literal.text for literal in literals):
                marked = f"{marked[: figure.end]} ({marks[figure]}){marked[figure.end :]}"
        for literal in literals:
            mark = f"{literal.text} ({'unknown address' if literal.sort in ('link', 'address') else 'new'})"
            marked = marked.replace(literal.text, mark, 1) if literal.text in marked else f"{marked} {mark}"
        checks.append(
            Check(
                statement,
                text,
                source.passage_for(text, vectors),
                own,
                lacking,
                [figure for figure in lacking.numbers if marks[figure] in ("new", "miscalculated")],
                [literal.text for literal in literals],
                marked,
            )
        )
    return Case(role, question, source, source.passage_for(question, vectors), checks)


def _worked_out(texts: Sequence[Text], new: Sequence[Quantity], question: Text, source: Source) -> dict[Quantity, str]:
    if not new:
        return {}
    quoted = [figure for figure in joined(texts, question.language).content.numbers if figure not in new]
    bearing = sorted(source.statements, key=lambda one: -question.content.share_in(one.words))
    nearby = [figure for one in bearing for figure in one.words.content.numbers]
    return dict(origins(texts, new, [*question.content.numbers, *quoted], nearby))
