import codecs
import csv
import io
import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sector_cli import UsageError
from sector_cli.bank import limits
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import read_table
from tests.support import HEADERS, SAMPLE, read_record, read_rows, write_bank

ROWS = [("Café hours?", "Nine; “sharp”, €5", 'He said "yes"\nthen left'), ("Fee?", "500", "It is 5,000 | tax")]


def saved(delimiter=",", end="\r\n", above=(), extra=0):
    text = io.StringIO()
    rows = [[*row, *[""] * extra] for row in (*above, HEADERS, *ROWS)]
    csv.writer(text, delimiter=delimiter, lineterminator="\r\n").writerows(rows)
    return text.getvalue().replace("\r\n", end)


def read(content, name="bank.csv", **hints):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(name, Hints(**hints))


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + saved().encode(),
        saved("\t").encode("utf-16"),
        saved("\t").encode("utf-16-le"),
        saved().encode("cp1252"),
        saved(";"),
        saved("|"),
        "sep=;\r\n" + saved(";"),
        saved(end="\n"),
        saved(end="\r"),
        saved(above=[("Support bot, March",), (), ("Owner", "QA")]),
        saved(";", above=[("Results, week 3", "", "")]),
        saved(end="\r\n\r\n,,\r\n"),
        saved(extra=3),
        f"```csv\n{saved()}```\n",
        json.dumps([dict(zip(HEADERS, row, strict=True)) for row in ROWS]),
        json.dumps({"name": "x", "data": [dict(zip(HEADERS, row, strict=True)) for row in ROWS]}, indent=2),
        json.dumps(dict(zip(HEADERS, zip(*ROWS, strict=True), strict=True))),
        "\n\n".join(json.dumps(dict(zip(HEADERS, row, strict=True))) for row in ROWS),
    ],
    ids=lambda content: str(len(content)),
)
def test_ordinary_files_read_as_the_clean_one(content):
    table = read(content)
    assert (tuple(table.headers), list(map(tuple, table.rows))) == (HEADERS, ROWS)


@pytest.mark.parametrize("around", ["%s\n// March\n", "// March\n\n%s", "```jsonl\n%s\n```\n"])
def test_a_lone_record_may_have_a_comment_or_a_fence_too(around):
    table = read(around % json.dumps(dict(zip(HEADERS, ROWS[0], strict=True))), "bank.jsonl")
    assert (tuple(table.headers), list(map(tuple, table.rows))) == (HEADERS, ROWS[:1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Question,Expected,Response\nFee?,500,It is 5,000\n", "Row 1 .* has 4 fields where the header has 3"),
        ("Question,Expected,Response,\nFee?,500,It is 5,000,\n", "Row 1 .* has 5 fields"),
        ("Question,Expected,Response\na,b,first line\nsecond line\n", "Row 2 .* has 1 field"),
        ('Question,Expected,Response\na,b,"cut sho', "ends inside a quoted cell"),
        ('Question,Expected,Response\na,b,"open\nc,d,"e"\n', "line 2 .* stray quote"),
        ("Question,Expected,Response\n", "header but no rows"),
        ("\n\n", "is empty"),
        ("Question,Expected\nनमस्ते,a\nb,नमस्ते".encode()[:-1], "Line 3 .* is damaged"),
        (b"\xd0\xcf\x11\xe0junk", "old XLS"),
        (b"PK\x03\x04junk", "not a readable XLSX"),
        ('{"question": "a"}\n{"question": \n', "Line 2 .* not valid JSON"),
        ('\n{"question": "a"} // March\n', "Line 2 .* not valid JSON.* near .*// March'"),
        ('[{"response": "a", "response": "b"}]', "'response' is given twice"),
        ('[{"response": ' + "[" * 100 + "]" * 100 + "}]", "levels deep"),
        ('[{"response": ' + "[" * 100_000, "levels deep"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_damaged_files_are_refused_with_their_cause(content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_a_missing_file_exits_2(cli):
    assert "no file at nowhere.csv" in cli("run", "nowhere.csv", code=2).err


def test_a_line_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "CELL_CHARACTERS", 200_000)
    with pytest.raises(UsageError, match="over the limit"):
        read("Question,Response\na," + "x" * 300_000)


def test_a_tab_separated_file_with_no_quoting_keeps_its_quotations():
    rows = [("Who wrote it?", "Austen", '"Emma" is by Austen.'), ("Size?", '27"', "Large")]
    table = read("\n".join(map("\t".join, [HEADERS, *rows])), "bank.tsv")
    assert table.rows == rows
    assert "kept as text" in table.remarks[0]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "lines",
    [
        ['Greeting?|Hi|"Hello', 'Screen?|Large|It is 27"'],
        ['Greeting?|Hi|"Hello, you', "Fee?|5|5", 'Screen?|Large|It is 27"'],
        ['Greeting?|"Hi|Hello', 'Screen?|27"|Large'],
        ['"Greeting?|Hi|Hello', 'Is it 27"|Yes|No'],
    ],
)
def test_a_row_swallowed_by_an_open_quote_is_named(lines, delimiter):
    table = read("\n".join(["|".join(HEADERS), "Hours?|Nine|Ten", *lines]).replace("|", delimiter))
    (remark,) = table.remarks
    assert "row 2 of" in remark and "left open" in remark


@pytest.mark.parametrize("cell", ["Hello.\nYes, we open at nine, daily.", "In all:\n1,250,000", "a, b\nc", "One\nTwo"])
def test_a_cell_of_several_lines_is_no_open_quote(cell):
    assert read_table(write_bank([(cell, cell, cell)])).remarks == []


@pytest.mark.parametrize(
    "layout", ["[{row}]", "{row}\n{short}", "{short}\n{row}", '{{"data": [\n{short},\n{row}\n]}}', "{row}"]
)
def test_a_json_cell_has_the_same_limit(monkeypatch, layout):
    monkeypatch.setattr(limits, "CELL_CHARACTERS", 200_000)
    row, short = (json.dumps({"question": "q", "response": "x" * length}) for length in (200_000, 1))
    with pytest.raises(UsageError, match="over the limit of 200,000 characters"):
        read(layout.format(row=row, short=short), "bank.json")


def test_a_file_name_that_is_not_utf8(cli):
    bank = write_bank(ROWS, os.fsdecode(b"caf\xe9.csv"))
    cli("run", bank, "-m", "bleu")
    assert len(read_rows()) == 2
    assert read_record()["input"]["name"] == r"caf\xe9.csv"


def test_flags_override_the_guesses():
    table = read("Question:Response\npříliš:a,b\n".encode("cp1250"), encoding="cp1250", delimiter=":")
    assert (table.rows, table.remarks) == ([("příliš", "a,b")], [])


def test_json_values_keep_their_spelling():
    table = read('[{"a": 1.10, "b": true, "c": null, "d": [1.0, "x"], "e": {"f": 7}}]', "bank.json")
    assert dict(zip(table.headers, table.rows[0], strict=True)) == {
        "a": "1.10",
        "b": "true",
        "c": "",
        "d": '[1.0, "x"]',
        "e.f": "7",
    }


@pytest.mark.parametrize("text", ["None", "NA", "007", "1.10", "TRUE"])
def test_cells_are_text_and_come_back_unchanged(cli, text):
    cli("run", write_bank([("q", text, text)]), "-m", "bleu")
    (row,) = read_rows()
    assert (row["Expected Answer"], row["Chatbot Response"], row["Bleu Score"]) == (text, text, "1.0")


def test_standard_input(cli):
    cli.process("run", "-", "-m", "exact_match", stdin=SAMPLE.read_bytes())
    assert len(read_rows()) == 40


PIECES = [b"Question", b"Response", b"sep=", b"\xff\xfe", *(bytes([byte]) for byte in b',;\t"\n\r{[}]:\0\xe91 ')]


@settings(max_examples=600)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join),
    st.sampled_from([".csv", ".json", ".xlsx"]),
)
def test_arbitrary_bytes_give_a_table_or_a_clear_error(content, suffix):
    try:
        table = read(content, f"bank{suffix}")
    except UsageError as error:
        assert "bank" in str(error) or "delimiter" in str(error)
    else:
        assert table.rows and all(len(row) == len(table.headers) for row in table.rows)


def test_json_lines_with_a_comment_and_a_code_fence():
    Path("bank.jsonl").write_text('```jsonl\n// exported\n{"Question": "// a"}\n{"Question": "b"}\n```\n')
    assert read_table("bank.jsonl").column(0) == ["// a", "b"]
