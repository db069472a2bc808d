"""Several bots side by side, in Chromium at a desktop's and a phone's width."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.reports.shop import three_bots
from tests.support import BY_FACTS, HEADERS, write_bank

pytestmark = pytest.mark.browser

UNEQUAL = {"live": "1100100000001", "next": "011111111111-11", "mini": "11x0100000001"}


def compare(page, cli, paths, code=1):
    cli("compare", *paths, "--group-by", "topic", "--report", "bots.html", code=code)
    page.goto(Path("bots.html").resolve().as_uri())


def test_it_says_which_is_best_on_the_questions_that_all_share(screen, cli):
    compare(screen, cli, three_bots(cli, UNEQUAL))
    expect(screen.locator("h1")).to_have_text("“next” is best")
    expect(screen.locator(".lead")).to_have_text(
        [
            "On the 12 questions that all share, the share of right answers is 91.7% for “next”, 25% for “live” and "
            "25% for “mini”. The lead over “live” and “mini” is too large to be chance.",
            "Even so, “next” does worse than “live” on 1 question. No other bot beats “next” in any topic.",
            "Not every bot has a result for every question, so these figures leave out 1 question of “live”, "
            "2 questions of “next” and 1 question of “mini”.",
        ]
    )
    expect(screen.locator("header .fail, .bots .fail, .fold .fail")).to_have_count(0)
    expect(screen.locator(".bots tbody th")).to_have_text(["live", "next", "mini"])
    rates = screen.locator(".bots td:nth-child(2)")
    expect(rates).to_have_text(["25.0%", "91.7%", "25.0%"])
    expect(rates.last).to_be_in_viewport(ratio=0.95)


def test_topics_filter_the_rows_and_a_row_shows_rendered_responses(screen, cli):
    compare(screen, cli, three_bots(cli, UNEQUAL))
    expect(screen.locator(".topics tbody tr").last.locator("td")).to_have_text(["50%", "75%", "50%", "4"])
    screen.get_by_role("button", name="Small").click()
    expect(screen.locator(".row:visible summary bdi")).to_have_text(["Size 0?", "Size 2?", "Size 3?"])
    row = screen.locator(".row", has_text="Size 2?")
    expect(row.locator("summary .tag")).to_have_text(["live: fail", "next: pass", "mini: fail, worse"])
    row.locator("summary").click()
    responses = ["Size 2 costs £16.", "Size 2 costs £6.", "Size 2 costs £26. Fitting is free."]
    expect(row.locator(".piece .text")).to_have_text(responses)
    expect(row.locator("strong mark.fail")).to_have_text(["£16", "£26"])


def test_markup_stays_text(screen, cli):
    markup = '"><img src=x><b>hi</b></script>'
    for name, response in {"a": "Yes.", "b": f"**No** {markup}", "c": markup}.items():
        bank = write_bank([(markup, "Yes.", response, markup)], headers=(*HEADERS, "Topic"))
        cli("run", bank, *BY_FACTS, "-o", f"{name}.csv")
    compare(screen, cli, ["a.csv", "b.csv", "c.csv"])
    screen.locator(".row summary").click()
    expect(screen.locator(".piece .text")).to_have_text(["Yes.", f"No {markup}", markup])
    expect(screen.locator("img, b")).to_have_count(0)


def test_the_reviews_of_one_result_apply_to_all_whatever_their_order(screen, cli):
    review = ("Size 1?", "Size 1 costs £6.", "Size 1 costs **£16**.", "pass")
    reviews = write_bank([review], "reviews.csv", (*HEADERS, "Review"))
    a, c = three_bots(cli, {"a": "1001", "c": "0001"})
    (b,) = three_bots(cli, {"b": "1000"}, "--reviews", reviews)
    for paths in ([a, b, c], [b, c, a], [c, a, b]):
        compare(screen, cli, paths)
        rates = screen.locator(".bots td:nth-child(2)")
        expect(rates).to_have_text([{a: "75.0%", b: "50.0%", c: "50.0%"}[path] for path in paths])
        expect(rates.last).to_be_in_viewport(ratio=0.95)
        expect(screen.locator("h1")).to_contain_text("“a”")
        assert sorted(screen.locator(".row summary bdi").all_text_contents()) == ["Size 0?", "Size 3?"]
