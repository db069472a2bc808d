"""The HTML report and `explore`, in a real Chromium."""

import os
import re
import subprocess
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

import sector_cli
from tests.judge.literal_model import LiteralModel
from tests.support import (
    BY_WORDS,
    COMMAND,
    HEADERS,
    MINILM,
    SHARED,
    free_port,
    is_listening,
    read_rows,
    wait_for,
    write_bank,
)

pytestmark = pytest.mark.browser

ATTACK = "</script><img src=x onerror=\"document.title='x'\"><b>hi</b>"


@pytest.fixture
def report(page):
    rows = [
        {
            "question": "Hours?",
            "expected": "We open at nine. Dogs are welcome.",
            "response": "We open at nine. Dogs are welcome.",
        },
        {"question": ATTACK, "expected": "Parking is free.", "response": ATTACK},
        {"question": "किराया?", "expected": "مرحبا بالعالم", "response": "مرحبا بالعالم"},
    ]
    settings = {
        "metrics": ["embedding"],
        "options": {"embedding": {"model": MINILM}},
        "pass_if": "embedding.recall>0.9",
    }
    sector_cli.evaluate(rows, **settings, output="old.csv")
    rows[0]["response"] = "We open at nine."
    sector_cli.evaluate(rows, **settings, baseline="old.csv", reports="report.html")
    page.goto(Path("report.html").resolve().as_uri())
    return page


def test_it_opens_on_the_verdict_and_marks_the_evidence(screen, report):
    expect(report.locator("h1")).to_contain_text("of 3 answers")
    expect(report.locator("#gates .tag")).to_have_text("A gate failed")
    report.get_by_role("button", name="Show broken").click()
    expect(report.locator(".row")).to_have_count(1)
    report.keyboard.press("Tab")
    report.keyboard.press("Tab")
    report.keyboard.press("Enter")
    expect(report.locator("mark.fail")).to_have_text("Dogs are welcome.")
    expect(report.locator("mark.pass")).to_have_text(["We open at nine."] * 2)
    expect(report.locator("mark.gone")).to_have_text("Dogs are welcome.")


def test_markup_stays_text_and_arabic_runs_right_to_left(screen, report):
    for summary in report.locator(".row summary").all():
        summary.click()
    expect(report.locator(".text", has_text=ATTACK)).to_have_count(1)
    assert report.locator("img, .text b, .why b").count() == 0
    assert report.locator(".text", has_text="مرحبا").first.evaluate("node => getComputedStyle(node).direction") == "rtl"
    report.get_by_label("Search").fill("किराया")
    expect(report.locator("#count")).to_have_text("1 of 3 rows")


def test_dark_mode_on_a_phone(report):
    light = report.evaluate("getComputedStyle(document.body).backgroundColor")
    report.emulate_media(color_scheme="dark")
    report.set_viewport_size({"width": 360, "height": 700})
    report.locator(".row summary").nth(1).click()
    assert report.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert report.evaluate("document.documentElement.scrollWidth") <= 360


def test_ten_thousand_rows_are_shown_a_page_at_a_time(screen):
    rows = [
        {"question": f"Question {n}?", "expected": "a b c", "response": "a b c" if n == 9000 else "a b x"}
        for n in range(10_000)
    ]
    sector_cli.evaluate(rows, ["bleu"], reports="report.html")
    screen.goto(Path("report.html").resolve().as_uri())
    screen.get_by_role("button", name="Show more").click()
    expect(screen.locator(".row")).to_have_count(100)
    screen.get_by_label("Sort").select_option(label="bleu.score, high to low")
    expect(screen.locator(".row").first).to_contain_text("Question 9000?")


def open_report(page, name="report.html"):
    page.goto(Path(name).resolve().as_uri())
    page.evaluate("document.querySelectorAll('details.row').forEach(row => row.open = true)")
    expect(page.locator(".row .body")).to_have_count(page.locator(".row").count())


def letters(text):
    return re.findall(r"[^\W_]+", text)


@pytest.mark.parametrize("width", [1200, 360])
def test_every_fault_of_a_chatty_bot_has_a_visible_mark(page, telecom, width):
    evaluation, report = telecom
    page.set_viewport_size({"width": width, "height": 700})
    open_report(page, report)
    marked = page.evaluate("""Object.fromEntries([...document.querySelectorAll('.row')].map(row => [
        row.querySelector('.quiet').textContent,
        [...row.querySelectorAll('mark.fail')].filter(mark => {
            const box = mark.getBoundingClientRect(), outer = mark.closest('.text').getBoundingClientRect()
            const within = mark.closest('.wide') ?? mark  // A table scrolls.
            return box.height && box.bottom <= outer.bottom + 1 && within.getBoundingClientRect().right <= innerWidth
        }).map(mark => mark.textContent).join(' ')]))""")
    faults = [
        (index, piece)
        for index in range(len(evaluation.verdicts))
        for pieces in evaluation.evidence(index).values()
        for piece in pieces
        if piece["found"] is False
    ]
    assert len(faults) > 10 and page.locator("mark.against").count() > 3
    for index, piece in faults:
        is_answered = piece.get("match_role") == "response" and piece.get("fault") in ("contradiction", "wrong number")
        at_fault = piece["match"] if is_answered and piece.get("match") else piece["text"]
        assert letters(at_fault)[-1] in letters(marked[f"#{index + 1}"]), piece
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture(scope="module")
def telecom(tmp_path_factory):
    if not SHARED.is_dir():
        pytest.skip("../shared, which holds other people's data, is absent")
    folder = tmp_path_factory.mktemp("telecom")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECTOR_EVAL_CACHE", os.environ.get("SECTOR_EVAL_CACHE", str(folder)))
        return sector_cli.evaluate(SHARED / "telecom_support.csv", reports=folder / "r.html"), folder / "r.html"


def test_a_review_made_in_the_page_decides_the_next_run(screen, cli):
    rows = [
        ("One?", "red", '=maybe "crimson",\r\n\x07😀 ', '["A.", "B."]'),
        ("Two?", "red", "red", ""),
        ("3?", "a", "b", ""),
    ]
    run = ("run", write_bank(rows, headers=(*HEADERS, "Context")), *BY_WORDS, "--report", "report.html")
    earlier = [(*rows[2], "pass"), ("Gone?", "a", "b", "", "fail")]
    cli(*run, "--reviews", write_bank(earlier, "earlier.csv", (*HEADERS, "Context", "Review")))
    open_report(screen)
    screen.locator(".row", has_text="One?").get_by_role("button", name="Pass").click()
    screen.locator(".row", has_text="One?").get_by_label("Note").fill("A red.")
    screen.locator(".row", has_text="Two?").get_by_role("button", name="Fail").click()
    screen.reload()
    with screen.expect_download() as download:
        screen.get_by_role("button", name="Download reviews.csv").click()
    download.value.save_as("reviews.csv")
    assert "3 applied, 1 lapsed" in cli(*run, "--reviews", "reviews.csv").out
    assert [row["Verdict"] for row in read_rows()] == ["pass", "fail", "pass"]
    assert read_rows()[0]["Reason"] == "review: A red." and "\"'=maybe" in Path("reviews.csv").read_text()


def test_markdown_is_rendered_and_script_in_it_stays_text(screen, cli):
    response = (
        "**Pay** $4**0** [here](javascript:alert(1)) or [there](https://a.example) ![x](https://b.example/x.png)\n\n"
    )
    response += "<script>document.title='x'</script> <javascript:alert(1)>\n\n" + "long " * 6000 + "end"
    cli("run", write_bank([("Q", "a", response[:200]), ("R", "a", response)]), *BY_WORDS, "--report", "report.html")
    open_report(screen)
    assert screen.locator(".text a, .text img, .text script").count() == 0 and screen.title() != "x"
    expect(screen.locator(".row").first).to_contain_text("https://b.example/x.png")
    expect(screen.locator(".row").first).to_contain_text("<script>document.title='x'</script>")
    expect(screen.locator(".text strong").first).to_have_text("Pay")
    expect(screen.locator(".row").last).to_contain_text("long end")
    screen.get_by_label("Search").fill("$40 pay")
    expect(screen.locator("#count")).to_have_text("1 of 2 rows")


def test_the_badge_the_order_and_the_filters_follow_the_checks_that_failed(screen, cli):
    rows = [
        ("One?", "a b c d", "a b c x"),
        ("Two?", "a b c d", "maybe a b c d no no"),
        ("Three?", "a b c d", "a b c d"),
    ]
    rules = ("--pass-if", "exact_match.f1>=0.6", "--pass-if", "bleu.score>=0.9", "--forbid", "maybe")
    cli("run", write_bank(rows), "-m", "exact_match", "-m", "bleu", *rules, "--report", "report.html")
    one, two = read_rows()[:2]
    # Both pass on exact_match, which is the first metric, and the second row is the worse on bleu.
    failed_on = float(two["Bleu Score"]), float(one["Bleu Score"])
    screen.goto(Path("report.html").resolve().as_uri())
    expect(screen.locator(".row .tag.fail")).to_have_text([f"fail {score:.2f}" for score in failed_on])
    screen.get_by_label("Show").select_option(label="reason: threshold")
    expect(screen.locator(".row")).to_have_count(2)
    screen.get_by_label("Search").fill("two")
    screen.goto("about:blank")
    screen.go_back()
    expect(screen.get_by_label("Search")).to_have_value("two")
    expect(screen.get_by_label("Show")).to_have_value("kind:threshold")
    expect(screen.locator(".row")).to_have_count(1)


def test_explore(page):
    port = free_port()
    with subprocess.Popen([*COMMAND, "explore", "--port", str(port)]) as server:
        try:
            wait_for(lambda: is_listening(port))
            page.goto(f"http://127.0.0.1:{port}")
            try_two_texts(page)
            page.get_by_role("tab", name="A bank").click()
            try_banks(page)
            try_a_workbook(page)
            page.get_by_role("tab", name="Two texts").click()
            expect(page.get_by_role("textbox", name="Response")).to_have_value(TYPED)
            try_a_phone(page)
        finally:
            server.terminate()
    assert not is_listening(port)


TYPED = "<b>Refunds</b> take five **working** days."


def try_two_texts(page):
    expect(page.get_by_test_id("stSidebar").get_by_test_id("stTooltipIcon")).to_have_count(6)
    # Its own example shows a match for each sentence.
    expect(page.get_by_test_id("stMetricValue")).to_have_text([re.compile(r"^(1\.0|0\.[1-9])")] * 2)
    expect(page.get_by_test_id("stText")).to_have_count(6)
    expect(page.get_by_text("(none)")).to_have_count(0)
    page.get_by_role("textbox", name="Response").fill(" ")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("The response is empty")).to_be_visible()
    page.get_by_role("textbox", name="Response").fill(TYPED)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_test_id("stText")).to_have_text([TYPED, "Refunds take five working days."])


def try_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.get_by_test_id("stText")).to_have_count(6)
    for part in [*page.get_by_test_id("stMetricValue").all(), *page.get_by_test_id("stText").all()]:
        part.scroll_into_view_if_needed()
        expect(part).to_be_in_viewport(ratio=0.95)
    assert page.get_by_test_id("stMain").evaluate("node => node.scrollWidth <= node.clientWidth")
    page.get_by_role("textbox", name="Response").click()  # The sidebar does not cover it.


def try_banks(page):
    panel = page.get_by_role("tabpanel", name="A bank")
    page.locator("input[type=file]").set_input_files(write_bank([("a", "b")], "wrong.csv", ("Question", "Context")))
    expect(panel.get_by_test_id("stText")).to_contain_text("wrong.csv has only")
    assert not re.search("--|tmp", panel.get_by_test_id("stText").inner_text())
    bank = write_bank(
        [("Parking is free.", '["We open at nine.", "Parking is free."]')], headers=("Response", "Context")
    )
    page.locator("input[type=file]").set_input_files(bank)
    in_the_table = sector_cli.evaluate(bank, ["sector"]).scores["sector.score"][0]
    expect(panel.get_by_test_id("stMetricValue").first).to_have_text(f"{in_the_table:.4f}")


def try_a_workbook(page):
    book, panel = openpyxl.Workbook(), page.get_by_role("tabpanel", name="A bank")
    book.remove(book.active)
    for name in ("March", "April"):
        sheet = book.create_sheet(name)
        sheet.append([*(f"Column {n}" for n in range(20)), "Response", "Context"])
        sheet.append([*range(20), f"We open in {name}.", f"The shop opens in {name}."])
    book.save("bank.xlsx")
    page.locator("input[type=file]").set_input_files("bank.xlsx")
    panel.get_by_role("combobox").click()
    page.get_by_role("option", name="April").click()
    expect(panel.get_by_test_id("stText")).to_have_text(["We open in April.", "The shop opens in April."])
    for width in (390, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        expect(panel.locator("[role=columnheader]").nth(1)).to_have_text("Sector Context Similarity")


def test_rows_are_filtered_by_their_cause(screen, monkeypatch):
    LiteralModel(monkeypatch)
    row = {"question": "What do lockers cost?", "expected": "Lockers cost $4.", "response": "Lockers cost $9."}
    rows = [{**row, "context": context} for context in ("The pool opens at 7 am.", "Lockers cost $4.")]
    sector_cli.evaluate(rows, reports="report.html")
    screen.goto(Path("report.html").resolve().as_uri())
    screen.click("[data-filter='cause:retrieval']")
    expect(screen.locator("#count")).to_have_text("1 of 2 rows")
    expect(screen.locator(".row .why")).to_contain_text("Cause: retrieval, since the context does not have")
