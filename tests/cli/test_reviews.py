import os
import pty
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.support import BY_WORDS, COMMAND, EXACT, HEADERS, opinion, read_record, read_rows, wait_for, write_bank

ROWS = [("One?", "red", "red"), ("Two?", "red", "maybe\ncrimson"), ("Three?", "red", "=maybe red")]


def reviews(*rows, name="reviews.csv"):
    return "--reviews", write_bank(rows, name, (*HEADERS, "Review", "Note"))


def verdicts(name="response.csv"):
    return [(row["Verdict"], row["Decided By"]) for row in read_rows(name)]


def test_a_review_decides_its_row_until_a_text_changes(cli):
    given = reviews((*ROWS[0], "Pass", ""), ("Two?", "red", "maybe\r\ncrimson ", "pass", "A red."), (*ROWS[2], "", ""))
    outcome = cli("run", write_bank(ROWS), *BY_WORDS, *given)
    assert verdicts() == [("pass", "review"), ("pass", "review"), ("pass", "model")]
    assert read_rows()[1]["Reason"] == "review: A red."
    assert "2 applied, 0 lapsed. They agree with the judge on 1 of 2 (50%)" in outcome.out
    assert read_record()["reviews"] == {"applied": 2, "lapsed": 0, "compared": 2, "agreeing": 1}


@pytest.mark.parametrize("changed", range(4))
def test_it_lapses(cli, changed):
    row = ["Two?", "red", "crimson", "Reds."]
    write_bank([(*row, "pass")], "reviews.xlsx.csv", (*HEADERS, "Context", "Review"))
    row[changed] += "!"
    bank = write_bank([row], headers=(*HEADERS, "Context"))
    assert "0 applied, 1 lapsed" in cli("run", bank, *BY_WORDS, "--reviews", "reviews.xlsx.csv").out
    assert verdicts() == [("fail", "model")]


def test_reviews_made_in_a_result_survive_the_next_run(cli):
    for _ in range(2):
        cli("run", write_bank(ROWS), *BY_WORDS)
    assert not list(Path().glob("*.reviewed*"))
    rows = read_rows()
    marked = [[*row.values(), review] for row, review in zip(rows, ["fail", "", ""], strict=True)]
    content = write_bank(marked, "response.csv", [*rows[0], "Review"]).read_bytes()
    assert "--reviews response.reviewed.csv" in cli("run", "bank.csv", *BY_WORDS, "--quiet").err
    assert Path("response.reviewed.csv").read_bytes() == content
    cli("run", "bank.csv", *BY_WORDS, "--reviews", "response.reviewed.csv")
    assert verdicts()[0] == ("fail", "review") and not Path("response.reviewed-2.csv").exists()


def test_it_holds_in_the_baseline_too(cli):
    cli("run", write_bank(ROWS), *BY_WORDS, "-o", "old.csv")
    given = reviews((*ROWS[0], "fail", ""), (*ROWS[1], "pass", ""))
    assert "No verdict changed" in cli("run", "bank.csv", *BY_WORDS, *given, "--baseline", "old.csv").out
    cli("compare", "old.csv", "response.csv")
    worse = write_bank([ROWS[0], ("Two?", "red", "blue"), ROWS[2]], "worse.csv")
    assert "1 broken: row 2" in cli("run", worse, *BY_WORDS, *given, "--baseline", "old.csv", "-o", "a.csv", code=1).out
    # Without the file, a row with the same texts is compared unreviewed, and the baseline's other reviews stand.
    cli("run", "bank.csv", *BY_WORDS, "--baseline", "response.csv", "-o", "a.csv")
    cli("run", worse, *BY_WORDS, "--baseline", "response.csv", "-o", "a.csv", code=1)


def test_a_result_with_a_review_column_and_a_rule_on_a_score(cli):
    cli("run", write_bank(ROWS), *EXACT, "-o", "old.csv")
    rows = read_rows("old.csv")
    write_bank([(*row.values(), "pass") for row in rows], "old.csv", (*rows[0], "Review"))
    cli("run", "bank.csv", *EXACT, "--reviews", "old.csv", "--min-pass-rate", "1")
    assert "also an input" in cli("run", "bank.csv", *EXACT, "--reviews", "old.csv", "-o", "old.csv", code=2).err


def test_a_reviewed_row_is_not_sent_to_the_llm(cli, server):
    server.script = lambda request: opinion("fail")
    judge = ("--judge-url", server.url, "--judge-model", "big")
    cli("run", write_bank(ROWS), *BY_WORDS, *judge, *reviews((*ROWS[1], "pass", "")))
    assert verdicts() == [("pass", "model"), ("pass", "review"), ("fail", "llm")] and len(server.requests) == 1


def test_bad_files_of_reviews(cli):
    run = ("run", write_bank(ROWS), *BY_WORDS)
    both = (*reviews((*ROWS[0], "pass", "")), *reviews((*ROWS[1], "", ""), (*ROWS[0], "fail", ""), name="b.csv"))
    assert "row 1 of reviews.csv says pass, and row 2 of b.csv says fail" in cli(*run, *both, code=2).err
    assert "'unsure'" in cli(*run, *reviews((*ROWS[0], "unsure", "")), code=2).err
    assert "no column 'Review'" in cli(*run, "--reviews", "bank.csv", code=2).err
    assert "no file of reviews" in cli(*run, "--reviews", "absent.csv", code=2).err


def test_calibrate_takes_them_as_labels(cli):
    right = [(f"Q{number}?", "a b c d", "a b c x", "pass", "") for number in range(6)]
    wrong = [(f"Q{number}?", "a b c d", "x y z d", "fail", "") for number in range(6)]
    outcome = cli("calibrate", write_bank([row[:3] for row in right]), "-m", "bleu", *reviews(*right, *wrong))
    assert "6 right and 6 wrong" in outcome.out
    assert tomllib.loads(Path("calibrated.toml").read_text())["reviews"] == ["reviews.csv"]


def test_review_goes_through_changed_and_doubtful_rows(cli):
    cli("run", write_bank(ROWS), *BY_WORDS, "-o", "old.csv")
    cli("run", write_bank([("One?", "red", "scarlet"), *ROWS[1:]]), *BY_WORDS, "--baseline", "old.csv", code=1)
    outcome = cli.process("review", "response.csv", stdin=b"fbnA red.\npsq")
    assert "1 of 3: row 1, broken" in outcome.out and "Reviewed 1 of 3" in outcome.out
    assert "1 of 2: row 2, doubtful" in cli.process("review", "response.csv", stdin=b"p\nf\n").out
    assert "No row is waiting" in cli("review", "response.csv").out
    cli("run", "bank.csv", *BY_WORDS, "--reviews", "reviews.csv")
    assert verdicts() == [("pass", "review"), ("pass", "review"), ("fail", "review")]
    assert read_rows()[0]["Reason"] == "review: A red."
    assert "more than reviews" in cli("review", "response.csv", "--reviews", "bank.csv", code=2).err


def test_in_a_terminal_one_key_press_is_saved_at_once(cli):
    cli("run", write_bank(ROWS), *BY_WORDS)
    ours, theirs = pty.openpty()
    with subprocess.Popen([*COMMAND, "review", "response.csv"], stdin=theirs, stdout=subprocess.DEVNULL) as reviewing:
        try:
            # A key that is pressed before the program reads any is discarded.
            wait_for(lambda: os.write(ours, b"p") and Path("reviews.csv").exists())
        finally:
            reviewing.kill()
    assert read_rows("reviews.csv")[0]["Review"] == "pass"
