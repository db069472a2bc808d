import zipfile
from pathlib import Path

import openpyxl
import pytest

from tests.sources.documents import DELIVERY, RETURNS, articles, write
from tests.support import read_rows, write_bank

MORE = "\n## Can I exchange an item?\n\nYes, once.\n"


def questions(name="bank.csv"):
    return [row["Question"] for row in read_rows(name)]


def test_faqs_become_rows(cli):
    out = cli("draft", articles()).out
    first, second = read_rows("bank.csv")
    assert list(first) == ["ID", "Question", "Expected Answer", "Topic", "Source"] and first["ID"] != second["ID"]
    assert list(second.values())[1:] == [
        "What does a return cost?",
        "A return by post costs $5. Returns to a shop are free.",
        "Returns",
        "returns.md#What does a return cost?",
    ]
    assert "2 of 5 sections in 2 documents, which hold 38% of the text" in out


def test_a_bank_is_never_replaced(cli):
    write("bank.csv", "mine")
    assert "--update" in cli("draft", articles(), code=2).err
    cli("draft", articles(), "--update", code=2)
    assert Path("bank.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name the documents"),
        (("nowhere",), "no file or folder at nowhere"),
        (("delivery.md",), "none is a question"),
        (("empty.md",), "No text could be read"),
        (("delivery.md", "-o", "bank.pdf"), "Cannot tell the format"),
        (("delivery.md", "--rows", "0"), "draft.rows cannot be 0"),
        (("delivery.md", "--llm-model", "m"), "needs both"),
        (("--log", "delivery.md", "--llm-url", "x"), "no LLM is asked"),
    ],
)
def test_bad_usage_writes_nothing(cli, arguments, message):
    write("delivery.md", DELIVERY)
    write("empty.md", "")
    assert message in cli("draft", *arguments, code=2).err
    assert not list(Path().glob("bank*"))


def test_one_question_with_two_answers_names_its_topics(cli):
    for name, answer in (("Gift cards", "$1"), ("Repairs", "$8"), ("Repairs again", "$8")):
        write(f"a/{name}.md", f"# {name.removesuffix(' again')}\n## What does it cost?\n{answer}")
    assert "twin 1" in cli("draft", "a").out
    assert questions() == ["Gift cards: What does it cost?", "Repairs: What does it cost?"]


def test_a_long_answer_gives_its_opening_and_ends_on_no_colon(cli):
    opening = f"Yes.\n\n{'It takes a while. ' * 50}Do this:\n\n- Pay.\n- Wait."
    write("a.md", f"# Can I?\n{opening}\n\nThe history is long.")
    assert "the opening of a longer one" in cli("draft", "a.md").out
    assert read_rows("bank.csv")[0]["Expected Answer"] == opening


def test_rows_are_spread_and_text_stays_text(cli):
    for name in "ab":
        write(f"d/{name}.md", "".join(f"## Is {name}{number} free?\n=1+{number}\n" for number in range(8)))
    cli("draft", "d", "--rows", 4)
    assert questions() == ["Is a0 free?", "Is a4 free?", "Is b0 free?", "Is b4 free?"]
    assert read_rows("bank.csv")[0]["Expected Answer"] == "'=1+0"


def test_update_keeps_edits_additions_and_deletions(cli):
    cli("draft", articles())
    edited = {**read_rows("bank.csv")[0], "Question": "how long for returns", "Expected Answer": "30 days", "By": "QA"}
    own = ["", "Do you sell hats?", "No", "", "", ""]
    write_bank([edited.values(), own], headers=edited)
    before = Path("bank.csv").read_bytes()
    assert "Nothing is new" in cli("draft", "articles", "--update").out
    write("articles/returns.md", RETURNS.replace("30", "60") + MORE)
    assert "Added 1 row to the 2 of bank.csv" in cli("draft", "articles", "--update").out
    assert questions() == ["how long for returns", "Do you sell hats?", "Can I exchange an item?"]
    assert Path("bank.csv").read_bytes().startswith(before) and not list(Path().glob("*before*"))


def test_update_of_a_bank_of_ones_own_keeps_its_headers_and_a_copy(cli):
    own = "My tests\nQuery;Ground Truth\nwhat does a return cost;$5\n"
    write("bank.csv", own)
    assert "bank.before-1.csv" in cli("draft", articles(), "--update").out
    rows = read_rows("bank.csv")
    assert list(rows[0]) == ["Query", "Ground Truth", "Topic", "Source"]
    assert [row["Ground Truth"] for row in rows] == ["$5", "You have 30 days from delivery."]
    assert Path("bank.before-1.csv").read_text() == own


def test_update_of_a_workbook(cli):
    cli("draft", articles(), "-o", "bank.xlsx")
    write("articles/returns.md", RETURNS + MORE)
    cli("draft", "articles", "-o", "bank.xlsx", "--update")
    book = openpyxl.load_workbook("bank.xlsx")
    assert book.active["B4"].value == "Can I exchange an item?"
    book.create_sheet("Notes")
    book.save("bank.xlsx")
    assert "several sheets" in cli("draft", "articles", "-o", "bank.xlsx", "--update", code=2).err


def test_a_sheet_counts_wherever_the_workbook_keeps_it(cli):
    cli("draft", articles(), "-o", "usual.xlsx")
    book = openpyxl.load_workbook("usual.xlsx")
    book.create_sheet("Notes")
    book.save("usual.xlsx")
    with zipfile.ZipFile("usual.xlsx") as usual, zipfile.ZipFile("bank.xlsx", "w") as moved:
        for name in usual.namelist():
            content = usual.read(name).replace(b"worksheets/sheet2", b"notes")
            moved.writestr(name.replace("worksheets/sheet2", "notes"), content)
    assert "several sheets" in cli("draft", "articles", "-o", "bank.xlsx", "--update", code=2).err


def test_a_damaged_list_of_drafted_rows_is_named(cli):
    cli("draft", articles())
    write("bank.csv.drafted.json", "<<<<<<<")
    assert "bank.csv.drafted.json is damaged" in cli("draft", "articles", "--update", code=2).err


def test_flags_win_over_the_table(cli):
    write("sector-eval.toml", '[draft]\noutput = "faq.csv"\nrows = 5\n[judge]\nurl = "unused"\nmodel = "m"')
    cli("draft", articles(), "--rows", 1, "--no-llm")
    assert len(questions("faq.csv")) == 1
