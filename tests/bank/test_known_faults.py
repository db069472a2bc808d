"""The files in ../shared that were once misread."""

import pytest

from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings

POSITIONS = {"question": "#1", "expected": "#2", "response": "#3"}


@pytest.mark.parametrize(
    ("name", "columns", "responses", "remark"),
    [
        ("bot_reply.csv", {}, ["Error 500", "I do not know."], None),
        ("summary_column.csv", {}, ["Lyon"], None),
        ("german_header.csv", {}, ["Lyon", "Milan", "3", "Madrid"], None),
        ("german_header.csv", POSITIONS, ["Lyon", "Milan", "3", "Madrid"], None),
        ("two_headers.csv", {}, ["x", "y"], "above the header"),
        ("hidden_column.xlsx", {}, ["new wrong"], "hidden"),
        ("promptfoo_scored_cell.csv", {}, ["Two moons.", "8"], None),
    ],
)
def test_the_responses_are_the_bots(shared, name, columns, responses, remark):
    bank = load_bank(shared / "faults" / "files" / name, Settings(columns=columns))
    assert [row.response for row in bank] == responses
    assert remark in bank.table.remarks[0] if remark else not bank.table.remarks


def test_the_open_quote_is_named(shared, cli):
    assert "row 1 of" in cli("check", shared / "faults" / "files" / "open_quote.csv", "--strict", code=1).out


def test_the_struck_fee_is_gone(shared):
    assert load_bank(shared / "faults" / "files" / "struck_through.xlsx", Settings()).row(1).expected == "Fee is 25"
