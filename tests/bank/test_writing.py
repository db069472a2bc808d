import os
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sector_cli.bank.reading import read_table
from sector_cli.bank.writing import FORMATS, Style, write_table
from tests.support import HEADERS, SAMPLE, read_rows, write_bank

TRICKY = [
    "=1+1",
    "'=x",
    "''",
    "-5",
    "\r\n",
    '"',
    "_x000D_",
    "<r>a</r>",
    "\x00",
    "\x1a",
    "\u2028",
    " ",
    ",",
    "\t",
    "\ufeff",
    "\ufffe",
]
CELLS = st.text() | st.lists(st.sampled_from(TRICKY), max_size=3).map("".join)
ROWS = st.lists(st.tuples(CELLS, CELLS, CELLS).filter(lambda row: "".join(row).strip()), min_size=1, max_size=4)


@pytest.mark.parametrize("suffix", FORMATS)
@given(ROWS, st.booleans())
def test_any_text_survives_writing_and_reading(suffix, rows, bom):
    write_table(file := Path(f"table{suffix}"), suffix, HEADERS, rows, Style(bom))
    table = read_table(file)
    assert (tuple(table.headers), list(map(tuple, table.rows))) == (HEADERS, rows)


FORMULAS = ["=1+1", "@SUM(A1)", "- first point", "-5"]


def test_csv_guards_formulas_and_our_reader_removes_the_guard(cli):
    bank = write_bank([("q", "e", text) for text in FORMULAS])
    cli("run", bank, "-m", "bleu")
    assert [row["Chatbot Response"] for row in read_rows()] == ["'=1+1", "'@SUM(A1)", "'- first point", "-5"]
    assert read_table("response.csv").column(2) == FORMULAS
    cli("run", bank, "-m", "bleu", "--raw-cells")
    assert [row["Chatbot Response"] for row in read_rows()] == FORMULAS


def test_the_workbook_is_ready_to_read(cli):
    cli(
        "run",
        write_bank([("q", "=1+1", text) for text in FORMULAS]),
        "-m",
        "bleu",
        "--pass-if",
        "bleu>0.5",
        "-o",
        "out.xlsx",
    )
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["C2"].value, sheet["C2"].data_type, sheet["D2"].value) == ("=1+1", "s", 1)
    assert sheet.freeze_panes == "A2" and sheet["C2"].alignment.wrap_text
    assert (sheet["E2"].value, sheet["E3"].value) == ("pass", "fail")
    assert sheet["E2"].fill.fgColor.rgb != sheet["E3"].fill.fgColor.rgb


@pytest.mark.parametrize(
    ("encoding", "bom"), [("utf-8", False), ("utf-8-sig", True), ("cp1252", True), ("utf-16", True)]
)
def test_a_bom_follows_an_input_from_excel(cli, encoding, bom):
    Path("bank.csv").write_text("Expected,Response\ncafé,café\n", encoding=encoding)
    cli("run", "bank.csv", "-m", "bleu")
    assert Path("response.csv").read_bytes().startswith(b"\xef\xbb\xbf") == bom
    assert read_rows()[0]["Response"] == "café"


@pytest.mark.parametrize("output", ["bank.csv", "link.csv", "folder.csv", "bank.csv/x.csv", "out.docx", "long.xlsx"])
def test_a_bad_output_is_found_before_any_model_is_looked_for(cli, output):
    before = write_bank([("q", "e", "r" * 40_000)]).read_bytes()
    os.symlink("bank.csv", "link.csv")
    os.mkdir("folder.csv")
    cli("run", "bank.csv", "-m", "bert", "--set", "bert.model=./absent", "-o", output, code=2)
    assert Path("bank.csv").read_bytes() == before


def test_a_failed_write_leaves_the_earlier_output_and_no_litter(cli, monkeypatch):
    cli("run", SAMPLE, "-m", "bleu")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def full_disk(*unused):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("sector_cli.engine.evidence.EvidenceFile.copy_to", full_disk)
    assert "No space left" in cli("run", SAMPLE, "-m", "chrf", code=3).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
