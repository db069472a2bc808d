"""Lists, contexts and tables as other tools write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sector_cli.bank.lists import as_list
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings
from tests.support import HEADERS, read_rows, write_bank

LISTS = [
    ["Paris", "Lutetia"],
    ["it's", 'a "b" c', "both ' and \"", "", "back\\", "x' 'y", "1 2", "array(['a'])", "two\nlines"],
    [f"A passage that is long enough to wrap, number {n}." for n in range(5)],
    [3, -14, 15],
    [["Ada", "wrote", "Notes"], ["Ada", "met", "Charles"]],
]


@pytest.mark.parametrize("items", LISTS)
def test_a_list_as_numpy_or_python_prints_it(items):
    assert as_list(str(np.array(items, dtype=object))) == as_list(str(items)) == items


def test_an_array_of_arrays():
    nested = np.empty(2, object)
    nested[:] = [np.array(["a", "b"], dtype=object), np.array(["c"])]
    assert as_list(str(nested)) == [["a", "b"], ["c"]]


@pytest.mark.parametrize("cell", ["[see note 1 2]", "['open]", "[1] and [2]", "[1] [2]", "[" + "\\'" * 100_000 + "]"])
def test_what_is_no_list(cell):
    assert as_list(cell) is None


def test_hugging_faces_csv():
    cells = {"question": "Capital?", "ground_truths": np.array(["Paris", "Lutetia"]), "answer": "Lutetia"}
    pd.DataFrame([{**cells, "contexts": np.array(["One.", "Two."])}]).to_csv("bank.csv", index=False)
    row = load_bank("bank.csv", Settings()).row(0)
    assert (row.expected, row.context) == ("Paris || Lutetia", "One.\n\nTwo.")


TABLE = "|Plan|Fee|\n|---|---|\n| Basic | 5 |\n"


@pytest.mark.parametrize(
    ("cell", "context"),
    [
        ("We open at 9.|We close at 5.", "We open at 9.\n\nWe close at 5."),
        ("Opening hours\n|Closed on Sundays", "Opening hours\n\nClosed on Sundays"),
        (f"Home | Fees\n{TABLE}That is all.|More", f"Home | Fees\n{TABLE}That is all.\n\nMore"),
        ("['a|b', 'c']", "a|b\n\nc"),
        (TABLE, TABLE),
    ],
)
def test_deepevals_contexts(cell, context):
    headers = ("input", "actual_output", "expected_output", "retrieval_context", "context", "source_file")
    assert load_bank(write_bank([("q", "r", "e", cell, "", "")], headers=headers), Settings()).row(0).context == context


def test_deepevals_passages_are_ranked_and_come_back_unchanged(cli):
    write_bank([("q", "r", "doc1|doc2", "doc2")], headers=("input", "actual_output", "retrieval_context", "Relevant"))
    cli("run", "bank.csv", "-m", "mrr_at_k")
    assert [(row["retrieval_context"], row["mrr_at_k.score"]) for row in read_rows()] == [("doc1|doc2", "0.5")]


def test_a_bar_in_another_banks_context_stays():
    bank = write_bank([("q", "e", "r", "a|b")], headers=(*HEADERS, "context"))
    assert load_bank(bank, Settings()).row(0).context == "a|b"


@pytest.mark.parametrize("separator", ["|---|---|---|", "| :-- | :-: | --: |", "-|-|-", "------+------+-----"])
@pytest.mark.parametrize("frame", ["| {} |", "{}"])
def test_a_markdown_table(separator, frame):
    rows = [" | ".join(HEADERS), 'Size? | "Big", they say | a \\| b', "Fee?  | 5   | -"]
    header, *body = map(frame.format, rows)
    Path("bank.md").write_text("\n".join([header, separator, *body, ""]))
    table = load_bank("bank.md", Settings()).table
    assert (table.headers, table.remarks) == (list(HEADERS), [])
    assert table.rows == [("Size?", '"Big", they say', "a | b"), ("Fee?", "5", "-")]


@pytest.mark.parametrize("name", ["bank.csv", "bank.xlsx"])
def test_a_markdown_table_that_was_pasted_into_a_sheet(name):
    frame = pd.DataFrame([("---", ":---:", "-----"), ("Fee?", "5", "6")], columns=HEADERS)
    (frame.to_csv if name.endswith("csv") else frame.to_excel)(name, index=False)
    assert [row.question for row in load_bank(name, Settings())] == ["Fee?"]


def test_responses_whose_ids_pandas_gave_a_point():
    pd.DataFrame({"ID": [2, None, 1], "Response": ["Nine", "Hello", "Five"]}).to_csv("said.csv", index=False)
    write_bank([("1", "Fee?", "5"), ("2", "Hours?", "9")], headers=("ID", *HEADERS[:2]))
    assert [row.response for row in load_bank("bank.csv", Settings(responses="said.csv"))] == ["Five", "Nine"]


def test_a_code_fence_is_no_fault(cli):
    Path("bank.csv").write_text(f"```csv\n{','.join(HEADERS)}\nFee?,5,6\n```\n")
    assert "No faults" in cli("check", "bank.csv", "--strict").out


def test_the_passages_in_deepevals_file_of_responses_stay_apart():
    Path("replies.csv").write_text("input,actual_output,retrieval_context\nFee?,Five,It is five.|Pay by card.\n")
    bank = write_bank([("Fee?", "Five")], headers=("Question", "Expected Answer"))
    assert load_bank(bank, Settings(responses="replies.csv")).row(0).passages == ["It is five.", "Pay by card."]
