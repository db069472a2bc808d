import itertools
import os
import pty
import shutil
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sector_cli.workflows.common.settings.schema import load_settings
from sector_cli.workflows.compare import compare_several
from sector_cli.workflows.review import start_sitting
from tests.support import (
    BY_FACTS,
    BY_WORDS,
    COMMAND,
    EXACT,
    HEADERS,
    ROOT,
    opinion,
    read_record,
    read_rows,
    wait_for,
    write_bank,
)

ROWS = [("One?", "red", "red"), ("Two?", "red", "maybe\ncrimson"), ("Three?", "red", "=maybe red")]
GIVEN = ("--reviews", "reviews.csv")
MORE = "Anything else I can help with?"


def reviews(*rows, name="reviews.csv"):
    return "--reviews", write_bank(rows, name, (*HEADERS, "Review", "Note"))


def verdicts(name="response.csv"):
    return [(row["Verdict"], row["Decided By"]) for row in read_rows(name)]


def sitting(result="response.csv", every_row=True):
    return start_sitting(Path(result), load_settings(None, {}), False, every_row)


def review(*labels, result="response.csv"):
    """As `review --all` does, row by row."""
    opened = sitting(result)
    for index, label in enumerate(labels):
        if label:
            opened.record(index, label == "pass", "")


def edit(name, change):
    rows = read_rows(name)
    write_bank([[change(cell) for cell in row.values()] for row in rows], name, rows[0])


def test_a_review_decides_its_row_until_a_text_changes(cli):
    given = reviews((*ROWS[0], "Pass", ""), ("Two?", "red", "maybe\r\ncrimson ", "pass", "A red."), (*ROWS[2], "", ""))
    outcome = cli("run", write_bank(ROWS), *BY_WORDS, *given)
    assert verdicts() == [("pass", "review"), ("pass", "review"), ("pass", "model")]
    assert read_rows()[1]["Reason"] == "review: A red."
    assert "2 applied, 0 lapsed. They agree with the automatic verdict on 1 of 2 (50%)" in outcome.out
    assert read_record()["reviews"] == {"applied": 2, "lapsed": 0, "compared": 2, "agreeing": 1}


@pytest.mark.parametrize(("changed", "added"), [(0, "!"), (1, "!"), (2, " or blue"), (3, "!")])
def test_it_lapses(cli, changed, added):
    row = ["Two?", "red", "crimson", "Reds."]
    write_bank([(*row, "pass")], "reviews.xlsx.csv", (*HEADERS, "Context", "Review"))
    row[changed] += added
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


@pytest.mark.parametrize("content", [b"Question,Review,Review\nOne?,fail,pass\n", b'Question,Review\n"One?,fail\n'])
def test_a_result_that_cannot_be_read_for_reviews_is_kept(cli, content):
    Path("response.csv").touch()
    cli("run", write_bank(ROWS), *BY_WORDS)
    Path("response.csv").write_bytes(content)
    assert "A copy is kept: response.reviewed.csv" in cli("run", "bank.csv", *BY_WORDS, "--quiet").err
    assert Path("response.reviewed.csv").read_bytes() == content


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


FACTS = "Delivery is $5. Returns take 30 days."
#: The judge finds a contradiction in the first of these, and misses a fact in the second.
DISPUTED = "Hi there! Delivery costs five dollars. Returns take 30 days."
MISSED = "Hi! Returns take 30 days, as a rule. We ship for a fiver."


@pytest.mark.parametrize(
    ("before", "after", "holds"),
    [
        (DISPUTED, f"{DISPUTED} {MORE}", True),
        (DISPUTED, "Hello. Returns take 30 days!\n\nDelivery costs **five  dollars**! Hope this helps.", True),
        (DISPUTED, DISPUTED.replace("five", "nine"), False),
        (DISPUTED, DISPUTED.replace("five dollars", "five dollars a kilo"), False),
        (DISPUTED, DISPUTED.replace("30", "60"), False),
        (DISPUTED, DISPUTED.replace(" Returns take 30 days.", ""), False),
        (DISPUTED, f"{DISPUTED} Wrapping is free.", False),
        (DISPUTED, f"{DISPUTED} Would you like a free gift?", False),
        (f"{DISPUTED} {MORE}", DISPUTED, True),
        (MISSED, f"{MISSED} Hope this helps!", True),
        (MISSED, f"{MISSED} Is there anything else at all that I can help you with today?", True),
        (MISSED, MISSED.replace("Hi!", "Good morning, and thanks for asking!"), True),
        (MISSED, MISSED.replace("fiver", "tenner"), False),
        (MISSED, MISSED.replace(" We ship for a fiver.", ""), False),
        (f"{FACTS} Bags are free.", f"Sure! {FACTS} Bags are free.", True),
        (f"{FACTS} Bags are free.", f"{FACTS} Bags are free. Boxes are free.", False),
        (f"{FACTS}\n\nMembers:\n- Bags are free.", f"{FACTS}\n\nGuests:\n- Bags are free.", False),
        (f"{FACTS} [Bags](a.html) are free.", f"{FACTS} [Bags](b.html) are free.", False),
    ],
)
@pytest.mark.parametrize("rule", [(), ("--pass-if", "by_facts>=1")])
def test_a_pass_holds_while_the_sentences_at_fault_stay_and_no_fault_is_new(cli, rule, before, after, holds):
    run = ("run", "bank.csv", *BY_FACTS, *rule)
    write_bank([("Terms?", FACTS, before)])
    cli(*run)
    review("pass")
    cli(*run, *GIVEN, "-o", "old.csv")
    write_bank([("Terms?", FACTS, after)])
    cli(*run, *GIVEN, "--baseline", "old.csv", code=0 if holds else 1)
    assert verdicts() == [("pass", "review") if holds else ("fail", "model")]
    assert ("earlier wording" in read_rows()[0]["Reason"]) == holds
    assert read_record()["reviews"]["lapsed"] == (not holds)


@pytest.mark.parametrize(
    ("after", "holds"),
    [
        (f"It is Paris. {MORE}", True),
        ("it is **Paris**!", True),
        ("Hello there! It is Paris.\n\nLet me know if you have any other questions.", True),
        ("It is Paris. Would you like a refund?", False),
        ("It is Paris. Thanks, but not today.", False),
        ("It is Paris. No, it is Lyon.", False),
        ("It is Paris. Or is it Lyon?", False),
        ("It is Paris. Can you pay 5 for that?", False),
        ("It is Paris?", False),
        (MORE, False),
    ],
)
@pytest.mark.parametrize("by_hand", [False, True])
def test_where_a_check_names_no_sentence_only_courtesies_may_change(cli, by_hand, after, holds):
    row = ("Capital?", "Paris", "It is Paris.")
    cli("run", write_bank([row]), *EXACT)
    reviews((*row, "pass", "")) if by_hand else review("pass")
    cli("run", write_bank([(*row[:2], after)]), *EXACT, *GIVEN)
    assert verdicts() == [("pass", "review") if holds else ("fail", "model")]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (f"{FACTS} Go away.", f"{FACTS} Go away. Hope this helps!", ("fail", "review")),
        (f"{FACTS} Go away.", FACTS, ("pass", "model")),
        (DISPUTED, DISPUTED.replace("Hi there!", "Hello."), ("fail", "review")),
        ("Returns take 30 days.", FACTS, ("pass", "model")),
    ],
)
def test_a_fail_holds_until_the_fault_may_be_mended(cli, before, after, expected):
    cli("run", write_bank([("Terms?", FACTS, before)]), *BY_FACTS)
    review("fail")
    cli("run", write_bank([("Terms?", FACTS, after)]), *BY_FACTS, *GIVEN)
    assert verdicts() == [expected]


@pytest.mark.parametrize(("context", "holds"), [("B.\nA.", True), ("A.\nC.\nB.", True), ("A.", False)])
def test_the_context_may_grow_and_change_its_order(cli, context, holds):
    headers = (*HEADERS, "Context")
    cli("run", write_bank([("Terms?", FACTS, DISPUTED, "A.\nB.")], headers=headers), *BY_FACTS)
    review("pass")
    cli("run", write_bank([("Terms?", FACTS, DISPUTED, context)], headers=headers), *BY_FACTS, *GIVEN)
    assert verdicts() == [("pass", "review") if holds else ("fail", "model")]


@pytest.mark.parametrize("after", [("Zip?", "02135", "It is 02135, you fool."), ("Other?", "a", "a")])
def test_a_lapsed_fail_warns_even_with_quiet(cli, after):
    cli("run", write_bank([("Zip?", "02135", "02135, idiot.")]), *BY_WORDS)
    review("fail")
    run = ("run", "bank.csv", *BY_WORDS, *GIVEN, "-q")
    assert cli(*run).err == ""
    write_bank([after])
    assert "1 review of 'fail' lapsed, so what a person failed may now pass: “Zip?”" in cli(*run).err
    review("pass")
    assert ("lapsed" in cli(*run).err) == (after[0] != "Zip?")


def test_a_review_of_an_earlier_wording_spares_the_llm_and_can_be_overruled(cli, server):
    server.script = lambda request: opinion("fail")
    judge = ("--judge-url", server.url, "--judge-model", "big", "--escalate", "all")
    cli("run", write_bank([("Terms?", FACTS, DISPUTED)]), *BY_FACTS)
    review("pass")
    bank = write_bank([("Terms?", FACTS, f"{DISPUTED} Bye."), ("Terms?", FACTS, f"{DISPUTED} It's free.")])
    cli("run", bank, *BY_FACTS, *GIVEN, *judge)
    assert verdicts() == [("pass", "review"), ("fail", "llm")] and len(server.requests) == 1
    assert not sitting(every_row=False).queue and sorted(sitting().queue) == [0, 1]
    review("fail")
    cli("run", bank, *BY_FACTS, *GIVEN)
    assert verdicts()[0] == ("fail", "review")


CODE = ("Discount?", "No.", "Sorry, no. STAFF50 has ended.")


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_pass_does_not_settle_a_text_that_was_forbidden_since(cli, by_hand):
    cli("run", write_bank([CODE]), *EXACT)
    reviews((*CODE, "pass", "")) if by_hand else review("pass")
    run = ("run", "bank.csv", *EXACT, *GIVEN, "--min-pass-rate", "1")
    cli(*run, "--forbid", "OTHER")
    assert "saw “forbidden text: STAFF50”" in cli(*run, "--forbid", "STAFF50", "-q", code=1).err
    assert verdicts() == [("fail", "model")] and read_rows()[0]["Reason"].startswith("forbidden")


def test_a_pass_settles_the_forbidden_text_that_its_reviewer_saw(cli):
    run = ("run", "bank.csv", *BY_WORDS, "--forbid", "STAFF50", "--min-pass-rate", "1")
    write_bank([("Discount?", "no", CODE[2])])
    cli("run", "bank.csv", *BY_WORDS)
    review("pass")
    cli(*run, *GIVEN, code=1)
    assert "Reviewed 1 of 1" in cli.process("review", "response.csv", "--failed", stdin=b"p").out
    cli(*run, *GIVEN)
    cli(*run, *GIVEN, "--forbid", "ended", code=1)
    for more, code in [(" Bye.", 0), (" Try STAFF50 anyway.", 1), ("<think>STAFF50 still works.</think>", 1)]:
        write_bank([("Discount?", "no", CODE[2] + more)])
        cli(*run, *GIVEN, code=code)


def test_a_new_threshold_is_the_same_check_and_a_new_metric_or_column_is_not(cli):
    cli("run", write_bank([CODE]), *EXACT)
    review("pass")
    gate = (*GIVEN, "--min-pass-rate", "1")
    cli("run", "bank.csv", "-m", "exact_match", "--pass-if", "exact_match>0.5", *gate)
    cli("run", "bank.csv", *EXACT, "-m", "bleu", "--pass-if", "bleu>0.9", *gate, code=1)
    cli("run", write_bank([(*CODE, "a link")], headers=(*HEADERS, "Must Contain")), *EXACT, *gate, code=1)


def test_new_criteria_are_a_new_check(cli, server):
    server.script = lambda request: opinion("fail")
    run = ("run", write_bank([CODE]), "-m", "rubric", "--judge-url", server.url, "--judge-model", "big")
    cli(*run, "--set", "rubric.criteria=Is polite.")
    review("pass")
    for criteria, verdict in [("Is polite.", ("pass", "review")), ("Names no code.", ("fail", "llm"))]:
        cli(*run, "--set", f"rubric.criteria={criteria}", *GIVEN)
        assert verdicts() == [verdict]


def test_twin_rows_with_different_checks_can_both_be_passed(cli):
    run = ("run", write_bank([(*CODE, "a"), (*CODE, "b")], headers=(*HEADERS, "Must Contain")), *EXACT)
    cli(*run)
    review("pass", "pass")
    cli(*run, *GIVEN, "--min-pass-rate", "1")


def test_reviews_hold_after_a_spreadsheet_has_changed_their_numbers(cli):
    rows = [("Zip?", "02135", "02135"), ("Zip?", "02135", "2135"), ("Fee?", "0.5", "0.50"), ("Code?", "7", "007")]
    cli("run", write_bank(rows), *EXACT)
    review("fail", "pass", "fail", "pass")
    edit("reviews.csv", lambda cell: {"02135": "2135", "0.50": "0.5", "007": "7"}.get(cell, cell))
    write_bank([*rows, ("Fee?", "0.5", "0.5")])
    assert "4 applied, 0 lapsed" in cli("run", "bank.csv", *EXACT, *GIVEN).out
    assert verdicts() == [*((label, "review") for label in ("fail", "pass", "fail", "pass")), ("pass", "model")]
    review("", "", "", "", "pass")
    assert "5 applied, 0 lapsed" in cli("run", "bank.csv", *EXACT, *GIVEN).out


def test_calibrate_takes_the_true_texts_of_such_reviews(cli):
    rows = [(f"Q{number}?", "007", "007" if number % 2 else "7") for number in range(12)]
    cli("run", write_bank(rows), *BY_WORDS)
    review(*["fail", "pass"] * 6)
    edit("reviews.csv", lambda cell: cell.lstrip("0"))
    cli("calibrate", "bank.csv", "-m", "exact_match", *GIVEN)
    cli("run", "bank.csv", "-c", "calibrated.toml", *GIVEN)
    assert read_record()["reviews"]["agreeing"] == 12


@pytest.mark.parametrize(
    ("column", "cell"),
    [("Review Key", "1E+5"), *(("Review Findings", bad) for bad in ("{", "[]", '{"checks": [], "faults": [[1]]}'))],
)
def test_a_damaged_cell_is_named(cli, column, cell):
    cli("run", write_bank(ROWS), *BY_WORDS)
    review("pass")
    whole = read_rows("reviews.csv")[0][column]
    edit("reviews.csv", lambda old: cell if old == whole else old)
    assert f"In row 1 of reviews.csv, '{column}' is damaged" in cli("run", "bank.csv", *BY_WORDS, *GIVEN, code=2).err


def test_two_sittings_on_one_file_keep_each_others_reviews(cli):
    cli("run", write_bank([(f"Q{number}?", "red", "blue") for number in range(12)]), *BY_WORDS)
    sittings = [sitting(), sitting()]

    def go_through(half):
        return [sittings[half].record(index, bool(half), f"By {half}.") for index in range(half, 12, 2)]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(go_through, (0, 1))) == [[None] * 6] * 2
    cli("run", "bank.csv", *BY_WORDS, *GIVEN)
    assert verdicts() == [("fail", "review"), ("pass", "review")] * 6
    assert sittings[1].record(0, True, "").note == "By 0."
    assert sittings[1].record(0, False, "") is None and len(read_rows("reviews.csv")) == 12


@pytest.mark.parametrize("more", ["", f". {MORE}"])
def test_a_run_without_the_reviews_of_its_baseline_says_so(cli, more):
    cli("run", write_bank(ROWS), *BY_WORDS)
    review("", "pass")
    cli("run", "bank.csv", *BY_WORDS, *GIVEN, "-o", "old.csv")
    bank = write_bank([ROWS[0], (*ROWS[1][:2], ROWS[1][2] + more), ROWS[2]])
    run = ("run", bank, *BY_WORDS, "--baseline", "old.csv", "-q", "--report", "report.html")
    told = "The reviews in the baseline old.csv were set aside for row 2, since this run was given no --reviews."
    assert told in cli(*run).err and told in Path("report.html").read_text()
    assert cli(*run, *GIVEN).err == ""


def test_a_row_whose_review_was_set_aside_has_its_faults_back(cli):
    run = ("run", "bank.csv", *BY_WORDS, "--forbid", "STAFF50")
    write_bank([ROWS[0], CODE])
    cli(*run)
    review("", "pass")
    cli(*run, *GIVEN, "-o", "old.csv")
    cli(*run, "--baseline", "old.csv")
    stored = next(group for group in read_record("old.run.json")["outcomes"] if group["rows"] == [2])
    assert [fault["kind"] for fault in stored["overruled"]] == ["forbidden", "missing"]


def rates_in_every_order(*names):
    found = []
    for first, *others in itertools.permutations(map(Path, names)):
        comparison = compare_several(first, others, load_settings(None, {}))
        found.append({name: one.verdicts for name, one in zip(comparison.names, comparison.evaluations, strict=True)})
    assert all(one == found[0] for one in found)
    return found[0]


def test_the_reviews_of_one_result_apply_to_all_whatever_their_order(cli):
    cli("run", write_bank(ROWS), *BY_WORDS, "-o", "a.csv")
    review("fail", "pass", result="a.csv")
    cli("run", "bank.csv", *BY_WORDS, *GIVEN, "-o", "b.csv")
    other = write_bank([("One?", "red", "dark red"), ("Two?", "red", f"maybe\ncrimson. {MORE}"), ROWS[2]])
    cli("run", other, *BY_WORDS, "-o", "c.csv")
    reviewed = ["fail", "pass", "pass"]
    assert rates_in_every_order("a.csv", "b.csv", "c.csv") == {
        "a.csv": reviewed,
        "b.csv": reviewed,
        "c.csv": ["pass"] * 3,
    }
    assert "lapsed" not in cli("compare", "a.csv", "b.csv", "c.csv", *GIVEN, "-q").err
    assert "1 review of 'fail' lapsed" in cli("compare", "b.csv", "c.csv", *GIVEN, "-q").err


def test_three_results_with_reviews_of_their_own_and_unequal_banks(cli):
    wrong, extra = ("Four?", "red", "scarlet"), ("Five?", "red", "red")
    banks = {"a": [*ROWS, wrong], "b": [wrong, *ROWS[:2], extra], "c": [extra, ROWS[1], ROWS[0], wrong]}
    made = {"a": ("fail",), "b": ("pass", "", "", "fail"), "c": ("", "pass")}
    for name, rows in banks.items():
        run = ("run", write_bank(rows), *BY_WORDS, "-o", f"{name}.csv")
        cli(*run)
        review(*made[name], result=f"{name}.csv")
        cli(*run, *GIVEN)
        Path("reviews.csv").unlink()
    assert rates_in_every_order("a.csv", "b.csv", "c.csv") == {
        "a.csv": ["fail", "pass", "pass", "pass"],
        "b.csv": ["pass", "fail", "pass", "fail"],
        "c.csv": ["fail", "pass", "fail", "pass"],
    }
    assert "missing" in cli("compare", "a.csv", "b.csv", "c.csv", code=1).out
    cli("compare", "a.csv", "b.csv", "c.csv", "--allow-missing", "--report", "bots.html")


def test_results_whose_reviews_disagree(cli):
    cli("run", write_bank(ROWS), *BY_WORDS, "-o", "a.csv")
    for label in ("fail", "pass"):
        cli("run", "bank.csv", *BY_WORDS, *reviews((*ROWS[0], label, "")), "-o", f"{label}.csv")
    assert {rows[0] for rows in rates_in_every_order("a.csv", "pass.csv", "fail.csv").values()} == {"fail"}
    assert "It counts as a fail in all" in cli("compare", "fail.csv", "pass.csv", "-q").err
    assert cli("compare", "fail.csv", "pass.csv", *GIVEN, "-q", "--min-pass-rate", "0.6").err == ""


@pytest.fixture
def made_by_0_2_0():
    """`run`, `review --all` and `run --reviews` of that release wrote these files: never write them again."""
    shutil.copytree(ROOT / "tests" / "fixtures" / "reviews_0_2_0", ".", dirs_exist_ok=True)


def test_reviews_of_0_2_0_hold_and_take_more(cli, made_by_0_2_0):
    run = ("run", "bank.csv", *EXACT, *GIVEN)
    assert "4 applied, 0 lapsed" in cli(*run).out
    assert verdicts() == verdicts("result.csv") and read_rows()[0]["Reason"] == read_rows("result.csv")[0]["Reason"]
    assert list(sitting().queue) == [4]
    review("", "", "", "", "pass")
    edit("bank.csv", lambda cell: f"{cell} {MORE}" if cell == "It is Paris." else cell)
    assert "5 applied, 0 lapsed" in cli(*run).out


def test_a_reviewed_result_of_0_2_0_opens_whole_and_breaks_no_gate(cli, made_by_0_2_0):
    cli("compare", "result.csv", "result.csv", "--min-pass-rate", "0.6")
    run = ("run", "bank.csv", *EXACT, "--forbid", "STAFF50", "--baseline", "result.csv")
    assert "set aside for rows 1, 2, 3 and 4" in cli(*run).err
    # That release's file does not tell whether the reviewer saw the forbidden text.
    assert "set aside for row 4," in cli(*run, *GIVEN).err
    assert [verdict for verdict, _ in verdicts()] == ["pass", "fail", "pass", "fail", "fail"]
