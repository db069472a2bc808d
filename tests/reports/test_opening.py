"""The sentences that open a report."""

from pathlib import Path

import openpyxl
import pytest
from lxml import html

from sector_cli.reports.wording import percent
from tests.reports.shop import set_date
from tests.support import BY_WORDS, EXACT, HEADERS, read_record, write_bank


def bank(**topics):
    """For each topic a mark a question: 1 is right, 0 wrong, and - left out."""
    rows = [
        (f"{topic} {n}?", "yes", "yes" if mark == "1" else f"no, {topic} {'o' * n}", topic)
        for topic, marks in topics.items()
        for n, mark in enumerate(marks)
        if mark != "-"
    ]
    return write_bank(rows, headers=(*HEADERS, "Topic"))


def opening(cli, *arguments, code=0):
    cli(*arguments, "--group-by", "topic", "--report", "report.html", code=code)
    return " ".join(part.text_content() for part in html.fromstring(Path("report.html").read_text()).find(".//header"))


@pytest.fixture
def baseline(cli):
    cli("run", bank(A="11", B="10"), *EXACT, "-o", "old.csv")
    set_date("old.run.json", "2026-03-02T06:00:00+00:00")
    return "--baseline", "old.csv"


def test_a_new_hard_question_is_no_fall(cli, baseline):
    text = opening(cli, "run", bank(A="1100", B="10", C="0"), *EXACT, *baseline)
    assert "no answer broke, got worse or got fixed. 3 rows are new. No topic fell." in text
    assert "Every gate holds" in text


def test_a_topic_falls_on_the_questions_that_both_runs_have(cli, baseline):
    text = opening(cli, "run", bank(A="10111111", B="1-"), *EXACT, *baseline, code=1)
    assert "On the questions that both have, the share that is right fell from 100% to 66.7%." in text
    assert "1 row of the baseline is gone. 1 topic fell: “A” by 50 points." in text
    assert "than is allowed and questions of the baseline are missing." in text


def test_a_baseline_keeps_its_date_when_it_is_scored_again(cli, baseline):
    text = opening(cli, "run", bank(A="11", B="10"), *EXACT, "--forbid", "rude", *baseline)
    assert "scored again" in text and "Since the baseline of 2 March 2026 (old.csv), no answer broke" in text


def test_a_baseline_whose_date_is_unknown(cli, baseline):
    set_date("old.run.json", "last week")
    assert "Since the baseline (old.csv), no" in opening(cli, "run", "bank.csv", *EXACT, *baseline)
    Path("old.run.json").unlink()
    assert "Since the baseline (old.csv), no" in opening(cli, "run", "bank.csv", *EXACT, *baseline)


def test_a_comparison_has_the_dates_of_its_results(cli, baseline):
    cli("run", bank(A="11", B="11"), *EXACT)
    set_date("response.run.json", "2026-03-09T06:00:00+00:00")
    text = opening(cli, "compare", "old.csv", "response.csv")
    assert "scored on 9 March 2026, 06:00 UTC" in text and "of 2 March 2026 (old.csv), 1 answer got fixed." in text


def test_without_verdicts_it_tells_of_the_main_score(cli):
    cli("run", bank(A="11", B="10"), "-m", "exact_match", "-o", "old.csv")
    gate = ("--fail-under", "exact_match.score=0.1")
    text = opening(cli, "run", bank(A="10", B="10"), "-m", "exact_match", *gate, "--baseline", "old.csv")
    assert "4 answers scored No rule says which answers are right. The mean of exact_match.score is 0.500" in text
    assert "the mean fell from 0.750 to 0.500. 1 topic fell: “A” by 0.5." in text


def test_a_share_is_not_rounded_to_all_or_none():
    assert list(map(percent, (0, 0.00001, 0.5, 0.99999, 1))) == ["0%", "0.1%", "50%", "99.9%", "100%"]


@pytest.mark.parametrize(
    "command", [("run", "bank.csv", *EXACT, "--baseline", "old.csv"), ("compare", "old.csv", "new.csv")]
)
def test_a_topic_column_needs_no_flag_and_reaches_only_the_reports(cli, baseline, command):
    cli("run", bank(A="10", B="10"), *EXACT, "-o", "new.csv")
    out = cli(*command, "--report", "report.html", "--report", "report.md", code=1).out
    assert "1 topic fell: “A” by 50 points." in Path("report.html").read_text()
    assert "| A | 2 | 50.0% | -50 points |" in Path("report.md").read_text() and "Group" not in out
    assert all(read_record(record)["groups"] == [] for record in Path().glob("*.run.json"))


def test_three_results_are_compared_by_topic_with_no_flag(cli, baseline):
    for name, marks in {"b.csv": ("10", "11"), "c.csv": ("00", "10")}.items():
        cli("run", bank(A=marks[0], B=marks[1]), *EXACT, "-o", name)
    cli("compare", "old.csv", "b.csv", "c.csv", "--report", "report.md", code=1)
    assert "| A | 100% | 50% | 0% | 2 |" in Path("report.md").read_text()


def test_the_flag_wins_over_a_topic_column(cli):
    cli("run", bank(A="1", B="0"), *EXACT, "--group-by", "Question", "--report", "report.md")
    assert "### Groups" in (text := Path("report.md").read_text()) and "| A 0? | 1 |" in text and "| A |" not in text


@pytest.mark.parametrize(("topics", "is_hidden"), [(("", ""), False), (("A", "A"), False), (("A", "B"), True)])
def test_one_topic_or_a_hidden_column_gives_no_table(cli, topics, is_hidden):
    book = openpyxl.Workbook()
    for row in [(*HEADERS, "Topic"), *((f"Q{n}?", "yes", "yes", topic) for n, topic in enumerate(topics))]:
        book.active.append(row)
    book.active.column_dimensions["D"].hidden = is_hidden
    book.save("bank.xlsx")
    cli("run", "bank.xlsx", *EXACT, "--report", "report.md")
    assert "### Groups" not in Path("report.md").read_text()


def test_a_plugin_s_doubt_is_not_put_down_to_the_judge(cli):
    write_bank([("One?", "red", "maybe red", "hues")], headers=(*HEADERS, "Topic"))
    assert "The verdict is doubtful for 1 answer, which a person" in opening(cli, "run", "bank.csv", *BY_WORDS)
