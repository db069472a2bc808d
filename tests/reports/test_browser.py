"""The HTML report and `explore`, in a real Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import sector_cli
from tests.support import COMMAND, MINILM, SAMPLE_WITH_CONTEXT, free_port, is_listening, wait_for

ATTACK = "</script><img src=x onerror=\"document.title='x'\"><b>hi</b>"
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH, or in $CHROMIUM")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        # Nothing may be asked of any other machine.
        page.route(
            lambda url: not url.startswith(("file:", "http://127.0.0.1")),
            lambda r: (faults.append(r.request.url), r.abort()),
        )
        yield page
        assert not faults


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


def test_it_opens_on_the_verdict_and_marks_the_evidence(report):
    expect(report.locator("h1")).to_have_text("A gate failed")
    report.get_by_role("button", name="Show broken").click()
    expect(report.locator(".row")).to_have_count(1)
    report.keyboard.press("Tab")
    report.keyboard.press("Tab")
    report.keyboard.press("Enter")
    expect(report.locator("mark.fail")).to_have_text("Dogs are welcome.")
    expect(report.locator("mark.pass")).to_have_text(["We open at nine."] * 2)
    expect(report.get_by_text("Response in the baseline")).to_be_visible()


def test_markup_stays_text_and_arabic_runs_right_to_left(report):
    for summary in report.locator(".row summary").all():
        summary.click()
    expect(report.locator(".text", has_text=ATTACK)).to_have_count(1)
    assert report.locator("img, .row b").count() == 0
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


def test_ten_thousand_rows_are_shown_a_page_at_a_time(page):
    rows = [
        {"question": f"Question {n}?", "expected": "a b c", "response": "a b c" if n == 9000 else "a b x"}
        for n in range(10_000)
    ]
    sector_cli.evaluate(rows, ["bleu"], reports="report.html")
    page.goto(Path("report.html").resolve().as_uri())
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".row")).to_have_count(100)
    page.get_by_label("Sort").select_option(label="bleu.score, high to low")
    expect(page.locator(".row").first).to_contain_text("Question 9000?")


def test_explore(page):
    port = free_port()
    with subprocess.Popen([*COMMAND, "explore", "--port", str(port)]) as server:
        try:
            wait_for(lambda: is_listening(port))
            page.goto(f"http://127.0.0.1:{port}")
            page.get_by_role("textbox", name="Response").fill("<b>Refunds</b> take five **working** days.")
            page.keyboard.press("Control+Enter")
            expect(page.get_by_test_id("stText")).to_have_text(
                ["<b>Refunds</b> take five **working** days.", "Refunds take five working days."]
            )
            page.get_by_text("A bank", exact=True).click()
            page.locator("input[type=file]").set_input_files(SAMPLE_WITH_CONTEXT)
            expect(page.get_by_test_id("stText").first).to_contain_text("Standard delivery costs $6")
        finally:
            server.terminate()
    assert not is_listening(port)
