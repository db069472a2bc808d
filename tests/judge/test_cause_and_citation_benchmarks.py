"""The benchmarks of causes and citations make the rows that they say they make, and print only figures."""

import json
import logging
import re
import sys

import pytest

from benchmarks import causes, citations
from tests.judge.literal_model import LiteralModel
from training import contexts, topics


@pytest.fixture(scope="module")
def cases():
    return topics.cases("held_out")[:60]


def test_each_kind_of_row_changes_only_what_it_should(cases):
    for make, changed in ((contexts.kept, {"response"}), (contexts.updated, {"response", "context"})):
        rows = [(case.row, row) for case in cases if (row := make(case))]
        assert rows
        for old, new in rows:
            roles = ("question", "expected", "response", "context")
            assert {role for role in roles if getattr(old, role) != getattr(new, role)} == changed
    shorter = [len(row.context) < len(case.row.context) for case in cases if (row := contexts.cut(case))]
    assert shorter and all(shorter)


@pytest.mark.parametrize("passages_of", [citations.among_articles, citations.in_parts])
def test_one_citation_is_moved(cases, passages_of):
    pairs = list(filter(None, (citations.pair_of(case, passages_of) for case in cases)))
    assert pairs
    for pair in pairs:
        marks = [re.findall(r"\[(\d)\]", row.response) for row in (pair.right, pair.moved)]
        assert sum(one != other for one, other in zip(*marks, strict=True)) == 1
        assert int(max(marks[1])) <= len(json.loads(pair.right.context))


@pytest.mark.model
@pytest.mark.parametrize(("benchmark", "sets", "lines"), [(causes, [], 5), (citations, ["corpus"], 2)])
def test_they_print_a_table(monkeypatch, capsys, benchmark, sets, lines):
    LiteralModel(monkeypatch)
    english = [case for case in topics.cases("held_out") if case.row.question.isascii() and " the " in case.row.context]
    monkeypatch.setattr(topics, "cases", lambda part: english)
    monkeypatch.setattr(logging, "disable", lambda level: None)
    monkeypatch.setattr(sys, "argv", ["benchmark", *sets, "--rows", "2", "--part", "held_out"])
    benchmark.main()
    assert capsys.readouterr().out.count("%") >= lines
