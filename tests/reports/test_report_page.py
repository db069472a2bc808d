"""The report as its reader sees it, in Chromium at a desktop's and a phone's width."""

import datetime
import re
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.reports.shop import two_days, write_history
from tests.support import BY_WORDS, EXACT, HEADERS, chat_reply, write_bank

pytestmark = pytest.mark.browser


def show(page):
    page.goto(Path("report.html").resolve().as_uri())
    return page


@pytest.fixture
def report(screen, cli):
    two_days(cli)
    return show(screen)


def opened(page, question):
    row = page.locator(".row", has_text=question)
    row.locator("summary").click()
    return row


def part(row, heading):
    return row.get_by_role("heading", name=heading, exact=True).locator("..").locator(".text")


def marked(text, tone):
    expect(text).to_be_visible()
    return "".join(text.locator(f"mark.{tone}").all_text_contents())


def test_it_opens_with_plain_sentences(report):
    expect(report.locator("header .quiet")).to_have_text(re.compile(r"bank\.csv · scored on \d+ \w+ 20\d\d, \d\d:\d\d"))
    expect(report.locator("h1")).to_have_text("5 of 10 answers are right (50%)")
    expect(report.locator(".lead")).to_have_text(
        [
            "5 are wrong.",
            "Since the baseline of 2 March 2026 (monday.csv), 2 answers broke and 1 answer got fixed. "
            "The share that is right fell from 60% to 50%.",
            "1 topic fell: “Delivery” by 50 points. The weakest topic is “Returns”, at 33.3% right.",
            "A gate failed The run fails because more answers broke or got worse than is allowed.",
        ]
    )
    expect(report.locator("#gates")).to_be_in_viewport(ratio=1)
    details = [report.get_by_text("max-new-failures"), report.locator(".histogram")]
    assert not any(detail.is_visible() for detail in details)
    report.get_by_text("Gates and scores in detail").click()
    assert all(detail.is_visible() for detail in details)


def test_the_topic_table_has_the_change_and_filters_the_rows(report):
    table = report.locator(".topics")
    expect(table.locator("td:nth-child(4)")).to_have_text(["-50 points", "+33.3 points", "none"])
    expect(table.locator(".fell")).to_have_text("-50 points")
    table.scroll_into_view_if_needed()
    expect(table.locator(".fell")).to_be_in_viewport(ratio=0.95)
    table.get_by_role("button", name="Returns").click()
    expect(report.locator(".row summary bdi")).to_have_text(["Discount?", "Zips?", "Returns?"])
    report.get_by_label("Show").select_option("verdict:pass")
    report.reload()
    expect(report.locator(".row summary bdi")).to_have_text(["Returns?"])
    report.get_by_role("button", name="Show broken").click()
    expect(report.locator(".row summary bdi")).to_have_text(["Express?", "Fitting?"])


def test_many_topics_scroll_and_do_not_push_the_rows_away(screen, cli):
    rows = [(f"Question {n}?", "a", "a", f"Topic {n:03}") for n in range(100)]
    cli("run", write_bank(rows, headers=(*HEADERS, "Topic")), *EXACT, "--group-by", "topic", "--report", "report.html")
    assert show(screen).locator(".topics").bounding_box()["height"] < 500
    screen.get_by_role("button", name="Topic 099").click()
    expect(screen.locator(".row summary bdi")).to_have_text(["Question 99?"])


def test_search_reads_the_banks_own_columns_and_a_row_looks_as_if_it_opens(report):
    report.get_by_label("Search").fill("south")
    expect(report.locator(".row summary bdi")).to_have_text(["Zips?", "Weekend?", "Returns?"])
    summary, arrow = report.locator(".row summary").first, "node => getComputedStyle(node, '::after').rotate"
    assert summary.evaluate(arrow) == "45deg"
    expect(opened(report, "Zips?")).to_contain_text("Owner: south")
    assert summary.evaluate(arrow) == "225deg"


def test_the_fault_is_marked_in_the_response(report):
    row = opened(report, "Express?")
    assert marked(part(row, "response now"), "fail") == "Express costs £16."
    assert marked(part(row, "Expected answer"), "against") == "Express costs £6."
    assert marked(part(row, "Expected answer"), "fail") == ""
    assert marked(part(opened(report, "Zips?"), "response"), "fail") == "I cannot say more."
    assert marked(part(opened(report, "Discount?"), "response"), "fail") == "staff50"
    row = opened(report, "Dogs?")
    assert marked(part(row, "Expected answer"), "fail") == "Dogs may enter."
    assert [marked(part(row, "response"), tone) for tone in ("fail", "near")] == ["", "We look forward to you."]


def test_a_broken_row_has_both_responses_whole_and_tells_of_a_changed_context(report):
    row = opened(report, "Fitting?")
    old, new = part(row, "response in the baseline"), part(row, "response now")
    expect(old).to_have_text("Fitting costs £35.")
    expect(new).to_have_text("Fitting costs £39.")
    assert (marked(old, "gone"), marked(new, "come")) == ("£35", "£39")
    expect(new.locator("strong mark.come")).not_to_have_css("box-shadow", "none")
    assert (old.bounding_box()["y"] == new.bounding_box()["y"]) == (report.viewport_size["width"] > 1000)
    expect(row.locator("summary")).to_contain_text("Its context changed.")
    expect(part(row, "context in the baseline")).to_have_text("Price list 1.")
    expect(part(row, "context now")).to_have_text("Price list 2.")


def test_a_table_in_a_response_keeps_its_figures_whole_and_scrolls(report):
    table = opened(report, "Prices?").locator(".wide")
    expect(table.locator("td")).to_have_count(7)
    lines = """cells => cells.map(cell => {
        const range = document.createRange()
        range.selectNodeContents(cell)
        return range.getClientRects().length
    })"""
    assert table.locator("td").evaluate_all(lines) == [1] * 7
    table.locator("td").last.scroll_into_view_if_needed()
    expect(table.locator("td").last).to_be_in_viewport(ratio=0.95)


def days_ago(days):
    return datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=days)


def centres(page, axis):
    return (
        page.locator(".trend").first.locator("circle").evaluate_all(f"all => all.map(one => one.{axis}.baseVal.value)")
    )


def test_a_history_across_dates(screen, cli):
    start, low, later = days_ago(40), days_ago(30), days_ago(20)
    write_history(cli, {later: 0.7, start: 0.6, low: 0.3})  # Out of order, as after two files were joined.
    two_days(cli, "--history", "runs.jsonl")
    expect(show(screen).locator("header")).to_contain_text(
        f"In 4 runs since {start.day} {start:%B %Y}, the share of right answers went from 60% to 50%. "
        f"The lowest day was {low.day} {low:%B %Y}, at 30%."
    )
    chart = screen.locator(".trend").first
    expect(chart.locator(".date")).to_have_count(4)
    expect(chart.locator(".date")).to_contain_text([f"{one.day} {one:%b}" for one in (start, low, later)])
    boxes = [date.bounding_box() for date in chart.locator(".date").all()]
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(boxes))
    first, *_, last = places = centres(screen, "cx")
    assert [(x - first) / (last - first) for x in places] == pytest.approx([0, 0.25, 0.5, 1], abs=0.01)
    screen.get_by_text("Every run").click()
    runs = screen.get_by_role("region", name="Runs")
    expect(runs.locator("td:nth-child(2)")).to_have_text(["50%", "70%", "30%", "60%"])
    expect(runs.locator("tbody th").last).to_have_text(f"{start.day} {start:%B %Y, %H:%M} UTC")


def test_a_tiny_change_leaves_the_trend_flat(screen, cli):
    write_history(cli, {days_ago(2): 0.5 + 1e-10, days_ago(1): 0.5 - 1e-10})
    two_days(cli, "--history", "runs.jsonl")
    expect(show(screen).locator("header")).to_contain_text("the share of right answers has stayed at 50%.")
    expect(screen.locator(".trend").first.locator(".value")).to_have_text(["0%", "50%", "100%"])
    assert len(set(centres(screen, "cy"))) == 1


def test_a_flaky_row_shows_every_try(screen, cli, server):
    replies = iter(["At **9** sharp.", "At 9 <script>alert(1)</script>"])
    server.script = lambda request: chat_reply(next(replies))
    Path("sector-eval.toml").write_text(f'[ask]\nurl = "{server.url}"\n')
    cli("run", write_bank([("Open?", "9", "At 9."), ("Pets?", "No", "No.")]), *BY_WORDS, "-o", "old.csv")
    bank = write_bank([("Open?", "9", "At 10."), ("Pets?", "No", "No.")])
    cli("run", bank, *BY_WORDS, "--baseline", "old.csv", "--confirm", "2", "--report", "report.html")
    expect(show(screen).locator(".lead").nth(1)).to_contain_text("1 question went wrong by chance")
    row = opened(screen, "Open?")
    expect(row.locator("summary")).to_contain_text("is flaky: it broke or got worse in 1 of 3 tries")
    expect(row.locator(".try .tag")).to_have_text(["fail", "pass", "pass"])
    expect(row.locator(".try .text")).to_contain_text(["At 10.", "At 9 sharp.", "At 9"])


def test_it_says_that_the_reviews_of_the_baseline_were_set_aside(screen, cli):
    rows = [("Open?", "9", "At 9."), ("Colour?", "red", "crimson")]
    reviews = ("--reviews", write_bank([(*rows[1], "pass")], "reviews.csv", (*HEADERS, "Review")))
    cli("run", write_bank(rows), *BY_WORDS, *reviews, "-o", "old.csv")
    run = ("run", "bank.csv", *BY_WORDS, "--baseline", "old.csv", "--report", "report.html")
    cli(*run)
    told = "The reviews in the baseline old.csv were set aside for row 2, since this run was given no --reviews."
    expect(show(screen).get_by_text(told)).to_be_in_viewport(ratio=1)
    cli(*run, *reviews)
    expect(show(screen).locator("body")).not_to_contain_text("set aside")
