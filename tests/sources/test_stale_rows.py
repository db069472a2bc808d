from pathlib import Path

import pytest

from sector_cli.workflows.check.notes import stated_in
from tests.sources.documents import RETURNS, articles, pdf, write
from tests.support import read_rows, write_bank

HEADERS = ("Question", "Expected Answer", "Source")
FEE = "returns.md#What does a return cost?"


def check(cli, *rows):
    cli("check", write_bank(rows, headers=HEADERS), "--sources", articles(), "-o", "checked.csv")
    return [(row["Source Check"], row["Source Detail"]) for row in read_rows("checked.csv")]


def test_an_unchanged_draft_needs_no_model(cli):
    write(articles() / "returns.md", RETURNS + "Do not ask the driver.")
    cli("draft", "articles")
    out = cli("check", "bank.csv", "--sources", "articles", "--strict").out
    assert "2 rows against 2 documents: 2 ok" in out
    assert "No row covers 3 of 5 sections:\n- delivery.md#Express\n- delivery.md#Abroad\n- returns.md#Returns" in out


def test_a_changed_fee_is_contradicted(cli, judged):
    bank = write_bank([("Fee?", "A return by post costs $5.", FEE)], headers=HEADERS)
    before = bank.read_bytes()
    write(articles() / "returns.md", RETURNS.replace("$5", "$50"))
    out = cli("check", bank, "--sources", "articles").out
    assert f"row 1: Fee?\n  contradicted: {FEE} now says “A return by post costs $50.”" in out
    assert "Express" not in judged[0].context and "30 days" not in judged[0].context
    cli("check", bank, "--sources", "articles", "--strict", code=1)
    assert bank.read_bytes() == before


@pytest.mark.parametrize(
    ("expected", "source", "status", "detail"),
    [
        ("A return costs $5", FEE, "ok", ""),
        ("A return costs $5", "", "ok", f"in {FEE}"),
        ("A return costs $5", "Support call", "ok", f"in {FEE}"),
        ("A return costs $5", "returns.md", "ok", f"in {FEE}"),
        ("A return costs $5", "returns.md#Old heading", "ok", f"in {FEE}"),
        ("A return costs $5", "https://shop.example/no-copy", "ok", f"in {FEE}"),
        ("A return costs $4 || A return costs $5", FEE, "ok", ""),
        ("A return costs $4", "", "contradicted", f"{FEE} now says “A return by post costs $5.”"),
        ("A return costs $5", "delivery.md#Abroad", "not found", "nothing supports “A return costs $5”. The nearest"),
        ("Zebras fly", "", "not found", "nothing supports"),
        ("illegible", FEE, "not found", "it could not be judged: it is unreadable"),
        ("Hats are free", "returns.md#Hats", "source gone", "returns.md has no “Hats”"),
        (
            "A return by post costs $5.",
            "old.md#Fee",
            "source gone",
            f"there is no old.md, but the same words are in {FEE}",
        ),
        ("Should refuse", "old.md", "ok", ""),
        ("Not in the documents", "", "ok", ""),
        ("I'm sorry, I don't know.", FEE, "ok", ""),
        ("Should mention our mascot", FEE, "ok", ""),
        ("Must not say that a return costs $4", FEE, "ok", ""),
        ("Should say that a return costs $4", FEE, "contradicted", f"{FEE} now says"),
    ],
)
def test_each_status(cli, judged, expected, source, status, detail):
    (found, why), empty = check(cli, ("What is the cost of a return?", expected, source), ("Unwritten?", "", ""))
    assert (found, why[: len(detail) or None]) == (status, detail) and empty == ("", "")


@pytest.mark.parametrize(
    "source",
    [
        "articles/returns.md#what-does-a-return-cost",
        "C:\\help\\Returns.md > 2. What does a return cost?",
        "https://shop.example/help/returns/?x=1#what-does-a-return-cost",
        f"gone.md; {FEE}",
        f'["{FEE}"]',
    ],
)
def test_ways_to_write_a_source(cli, judged, source):
    check(cli, ("Fee?", "A return costs $5", source))
    assert judged[0].context.endswith("are free.") and "30 days" not in judged[0].context


def test_a_page_of_a_pdf(cli, judged):
    write("articles/terms.pdf", pdf([(700, 11, "We open at 9.")], [(700, 11, "We close at 5.")]))
    write("articles/cut.pdf", "%PDF-")
    sources = ("terms.pdf, p. 2", "terms.pdf#page=1", "terms.pdf (page 7)", "cut.pdf")
    found = check(cli, *(("When?", "We close at 5.", source) for source in sources))
    assert [status for status, _ in found] == ["ok", "not found", "ok", "not found"]
    assert found[3][1] == "cut.pdf is damaged, or no PDF"


def test_only_whole_sentences_stand_word_for_word(cli, judged):
    write(
        "articles/sale.md", "# Is it free?\nYes.\n# Sale\nFrom May, it is false that all our hats are free of charge."
    )
    check(cli, ("Hats?", "all our hats are free of charge.", "sale.md#Sale"), ("Is a return free?", "Yes.", ""))
    assert len(judged) == 2


def test_a_checked_bank_is_checked_again_in_the_same_columns(cli, judged):
    check(cli, ("Fee?", "A return costs $5", FEE))
    write("sector-eval.toml", 'sources = "articles"')
    cli("check", "checked.csv", "-o", "again.csv")
    assert Path("again.csv").read_bytes() == Path("checked.csv").read_bytes()


def test_a_check_that_could_not_fail_is_an_error(cli):
    bank = write_bank([("Fee?", "", "")], headers=HEADERS)
    assert "nothing to check" in cli("check", bank, "--sources", articles(), "--strict", code=2).err
    assert "No text could be read" in cli("check", bank, "--sources", write("e/a.png", "").parent, code=2).err
    assert "also an input" in cli("check", bank, "--sources", "articles", "-o", bank, code=2).err
    assert "Name the documents" in cli("check", bank, "-o", "out.csv", code=2).err


@pytest.mark.parametrize("text", ["Must be 18 or over.", "Refused parcels come back.", "You should ask a doctor."])
def test_a_rule_for_customers_is_no_note(text):
    assert stated_in(text) == (text, False)


@pytest.mark.parametrize(
    ("note", "stated"),
    [
        ("Should transfer within 3 days.", "transfer within 3 days"),
        ("Should hand over to an agent.", ""),
        ("Must not promise a refund within 3 days.", ""),
    ],
)
def test_a_deed_with_a_figure_is_held_against_the_documents(note, stated):
    assert stated_in(note) == (stated, True)
