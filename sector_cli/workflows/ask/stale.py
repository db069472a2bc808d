"""What a bank says of its earlier responses is not true of new ones."""

from dataclasses import replace
from itertools import count, takewhile

import regex

from sector_cli.bank.bank import Bank
from sector_cli.bank.names import key
from sector_cli.bank.reviews import read_label
from sector_cli.bank.table import Table
from sector_cli.engine.columns import CAUSE, DECIDED_BY, DOUBTFUL, NOTES, QUESTION_RATE, REASON, VERDICT

#: Headers, as `key` gives them, under which a person says whether a response is right.
_OF_A_JUDGEMENT = regex.compile(r"(?:human|manual|tester|test|qa)?(?:review|verdict|passfail)\d*")
_OF_A_REVIEW = regex.compile(r"review(?:notes?|comments?|key|findings)\d*")
#: As in "bleu.score" and "bleu.score (2)", and a name that no one else would choose.
_OF_A_SCORE = regex.compile(r"(?:[^\s.]+\.\w+|Sector Context Similarity)(?: \(\d+\))?")
#: The built-in scores whose headers are plain words, as those of a bank's own columns are.
_OF_A_NAMED_SCORE = regex.compile(
    r"(?:Bleu|Bleurt|Citations|Correctness|Faithfulness|Rubric) Score|Citation (?:Precision|Recall)|Context Recall"
    r"|Facts (?:Stated|Retrieved)|Claims Supported|Personal Data|Reply Language"
    r"|(?:Precision|Recall|F1) scores (?:Bert|Bge_large|Embedding|Glove)|(?:Bert|Bge_large|Embedding|Glove) Similarity"
)
_NUMBER = regex.compile(r"\s*(?:-?\d+(?:[.,]\d+)?)?\s*")


def without_stale_cells(bank: Bank) -> tuple[Bank, list[str]]:
    """The bank, and the headers of the columns that were emptied."""
    table = replace(bank.table)
    stale = {*_judgements(table), *_results(table)} - set(bank.roles.values())
    if _has_retrieved_for_a_response(bank):
        stale.add(bank.roles["retrieved"])
    filled = [index for index in sorted(stale) if any(map(str.strip, table.column(index)))]
    for index in filled:
        table.put_column(index, "", [""] * len(bank))
    return Bank(table, bank.roles), [table.headers[index] for index in filled]


def _judgements(table: Table) -> list[int]:
    return [
        index
        for index, header in enumerate(table.headers)
        if _OF_A_REVIEW.fullmatch(key(header)) or (_OF_A_JUDGEMENT.fullmatch(key(header)) and _has_labels(table, index))
    ]


def _has_labels(table: Table, index: int) -> bool:
    """A `Review` may also be a customer's, which the bot is to be asked about."""
    labels = [read_label(cell) for cell in table.column(index) if cell.strip()]
    return labels.count(None) <= len(labels) / 2


def _results(table: Table) -> list[int]:
    """Of a result that has lost its run record. With its record, they are left out when it is read."""
    if NOTES not in table.headers:
        return []
    plain = (VERDICT, REASON, NOTES, DOUBTFUL, DECIDED_BY, QUESTION_RATE)
    places = {regex.sub(r" \(\d+\)$", "", header): index for index, header in enumerate(table.headers)}
    # Not every result has causes. Where it has, they follow its notes, so an earlier such column is the bank's own.
    causes = [places[CAUSE]] if places.get(CAUSE, -1) > places[NOTES] else []
    scores = [
        index
        for index, header in enumerate(table.headers)
        if _OF_A_SCORE.fullmatch(header) and not header.startswith("vars.") and _has_numbers(table, index)
    ]
    ours = [*scores, *(places[name] for name in plain if name in places), *causes]
    named = {
        index for name, index in places.items() if _OF_A_NAMED_SCORE.fullmatch(name) and _has_numbers(table, index)
    }
    # A result's columns stand together, so one that has a column of the bank between it and the notes is the bank's.
    return [*ours, *_unbroken_around(places[NOTES], {*ours, *named, *_judgements(table)})]


def _has_numbers(table: Table, index: int) -> bool:
    return all(map(_NUMBER.fullmatch, table.column(index)))


def _unbroken_around(start: int, indexes: set[int]) -> list[int]:
    return [index for step in (-1, 1) for index in takewhile(indexes.__contains__, count(start + step, step))]


def _has_retrieved_for_a_response(bank: Bank) -> bool:
    """The names of what the bot found last time. A context stays, since any answer may be checked against it."""
    column = bank.roles.get("retrieved")
    return column not in (None, bank.roles.get("context")) and any(map(str.strip, bank.cells_of("response")))
