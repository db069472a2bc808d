"""The metric, and its verdict with gates, baselines, reviews, second opinions and reports."""

import json
from pathlib import Path

import pytest

import sector_cli
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import load_settings
from sector_cli.workflows.common.setup import default_metrics
from sector_cli.workflows.review import start_sitting
from tests.support import BY_WORDS, chat_reply, data_in, opinion, read_record, read_rows, write_bank

COLUMNS = ("Question", "Chatbot Response", "Expected Tools", "Tool Calls")


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def cell(calls):
    return calls if isinstance(calls, str) else json.dumps(calls)


def judged(expected, made, response="Done.", **options):
    row = dict(zip(COLUMNS, ("One?", response, cell(expected), cell(made)), strict=True))
    sound = dict(zip(COLUMNS, ("Two?", "Hi.", "none", "[]"), strict=True))
    return sector_cli.evaluate([row, sound], options={"tool_calls": options})


def bank(expected, made, response="Done."):
    return write_bank([("One?", response, cell(expected), cell(made)), ("Two?", "Hi.", "none", "")], headers=COLUMNS)


FIND, WRONG, MAIL = call("find", id=7), call("find", id=8), call("mail")
ORDERED, NO_EXTRA = {"ordered": True}, {"allow_extra": False}


@pytest.mark.parametrize(
    ("expected", "made", "options", "kind"),
    [
        ([FIND], [call("find", id=7, language="en")], {}, ""),
        (FIND, [{"type": "function", "function": {"name": "find", "arguments": '{"id": 7}'}}], {}, ""),
        ([FIND], [{"type": "tool_use", "name": "find", "input": {"id": 7}}], {}, ""),
        ([FIND], "[{'name': 'find', 'args': {'id': 7}}]", {}, ""),
        ([{"name": "find", "input_parameters": {"id": 7}, "description": None}], [FIND], {}, ""),
        ("find, mail", [MAIL, FIND], {}, ""),
        ("find\nmail", [MAIL], {}, "missing call"),
        ("find, find", [FIND], {}, "missing call"),
        (["find", FIND], [FIND, WRONG], {}, ""),
        ([FIND], "", {}, "missing call"),
        ([FIND], [WRONG], {}, "wrong argument"),
        ([FIND], [call("find")], {}, "wrong argument"),
        ([FIND], [{"name": "find", "arguments": '{"id": 7'}], {}, "wrong argument"),
        ([FIND], [WRONG, FIND, MAIL], {}, ""),
        ([FIND], [FIND, FIND], NO_EXTRA, "extra call"),
        ([FIND], [FIND], NO_EXTRA, ""),
        ([FIND, MAIL], [MAIL, FIND], ORDERED, "wrong order"),
        ([FIND, MAIL], [MAIL, FIND, WRONG, MAIL], ORDERED, ""),
        ([FIND, MAIL], [MAIL], ORDERED, "missing call"),
        ("None", "", {}, ""),
        ("[]", "none", {}, ""),
        ("none", [MAIL], {}, "extra call"),
        *((said, "", {}, "") for said in ("None.", "NONE!", "(none)", '["None."]', "No", "No tool calls.")),
        ("None.", [MAIL], {}, "extra call"),
        ("none", "None.", {}, ""),
        ("find.\r\nmail.", [MAIL, FIND], {}, ""),
        ("shop.find, no_reply.", [call("shop.find"), call("no_reply")], {}, ""),
        ("notify", "", {}, "missing call"),
    ],
)
def test_a_verdict(expected, made, options, kind):
    evaluation = judged(expected, made, **options)
    assert (evaluation.verdicts[0], evaluation.kinds[0]) == ("fail" if kind else "pass", kind)


@pytest.mark.parametrize(
    ("wanted", "given", "agrees"),
    [
        (2, 2.0, True),
        (2, "2", True),
        ("2.5", 2.5, True),
        (2135, "02135", False),
        ("1.0", "1", False),
        (1, True, False),
        (10**17, 10**17 + 1, False),
        ("caf\u00e9", "cafe\u0301", True),
        ("Paris", "paris", False),
        ({"a": {"b": 1}}, {"c": 2, "a": {"b": 1, "d": 3}}, True),
        ([1, 2], [2, 1], False),
        ([1], [1, 2], False),
        (None, 0, False),
        (None, "None", False),
    ],
)
def test_arguments_are_compared_by_value(wanted, given, agrees):
    assert judged([call("f", x=wanted)], [call("f", x=given)]).verdicts[0] == ("pass" if agrees else "fail")


def test_the_scores_and_the_reason():
    evaluation = judged([FIND, MAIL], [WRONG, MAIL, call("a"), call("b")])
    assert [evaluation.scores[f"tool_calls.{name}"][0] for name in ("score", "precision", "recall")] == [0, 0.25, 0.5]
    assert evaluation.result.reasons[0] == "wrong argument: expected “id=7”, but the bot called “find(id=8)”."


@pytest.mark.parametrize("response", ["Done.", ""])
@pytest.mark.parametrize(
    ("expected", "made", "note"),
    [
        ("find", "find(7)", "the 'Tool Calls' cell is not a JSON list of calls"),
        ("none", '[{"name": "find"', "the 'Tool Calls' cell is not a JSON list of calls"),
        ("find", [{"arguments": {}}], "the 'Tool Calls' cell has a call with no name"),
        ("find", "[" * 5_000 + "null" + "]" * 5_000, "the 'Tool Calls' cell is not a JSON list of calls"),
        ("It should look it up", [FIND], "the 'Expected Tools' cell is not a JSON list of calls"),
        ([{"name": "find", "argumets": {"id": 8}}], [FIND], 'has the key "argumets"'),
        ([{"name": "find", "arguments": "id=7"}], [FIND], "has arguments that are no JSON object"),
        ("find", [FIND] * 201, "over the limit of 200 calls"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_leaves_its_row_unscored(expected, made, note, response):
    evaluation = judged(expected, made, response)
    assert evaluation.verdicts == ["unscored", "pass"] and note in evaluation.result.notes[0]


def test_check_names_a_cell_that_cannot_be_read(cli):
    out = cli("check", bank("find", "find(7)")).out
    assert "In row 1, 'Tool Calls' is not a JSON list of calls." in out and "There is no" not in out


def test_expected_tools_need_a_column_of_calls(cli):
    rows = write_bank([("One?", "Done.", "none")], headers=COLUMNS[:3])
    assert "needs the column 'Tool Calls'" in cli("run", rows, code=2).err


def test_a_row_may_expect_an_answer_or_calls_and_a_call_alone_is_an_answer(cli):
    rows = [
        ("1?", "", "find", cell([FIND]), ""),
        ("2?", "red", "", "", "red"),
        ("3?", "", "find", cell([FIND]), "red"),
        ("4?", "", "none", "[]", ""),
        ("5?", "red", "", "", ""),
    ]
    cli("run", write_bank(rows, headers=(*COLUMNS, "Expected Answer")), *BY_WORDS, "-m", "tool_calls")
    found = [(row["Verdict"], row["Reason"].partition(":")[0]) for row in read_rows()]
    assert found[:4] == [("pass", ""), ("pass", ""), ("fail", "missing"), ("fail", "empty")]
    assert found[4][0] == "unscored"


def test_replies_that_are_only_calls_are_no_outage(cli):
    rows = [(f"{n}?", "", cell([call("find", id=min(n, 1))]), cell([call("find", id=n)])) for n in range(6)]
    cli("run", write_bank(rows, headers=COLUMNS), "--min-pass-rate", "0.3")
    assert "Gate FAILED" in cli("run", "bank.csv", "--min-pass-rate", "0.4", code=1).out


RESULT = cell([{**FIND, "result": '{"status": "shipped", "items": ["hat", "map"]}'}])
LINE = "status: shipped, items: hat, map"


@pytest.mark.parametrize(
    ("context", "whole"),
    [
        (None, LINE),
        ("", LINE),
        ("We ship daily.", f"We ship daily.\n\n{LINE}"),
        ('["One.", "Two."]', f"One.\n\nTwo.\n\n{LINE}"),
        ('{"plan": "Team"}', json.dumps([{"plan": "Team"}, LINE])),
    ],
)
def test_results_count_as_context(context, whole):
    settings, own = load_settings(None, {}), {} if context is None else {"Context": context}
    rows = load_bank([{"Question": "One?", "Response": "Shipped.", "Tool Calls": RESULT, **own}], settings)
    assert rows.row(0).context == whole and default_metrics(rows, settings) == ["faithfulness"]


def test_calls_and_results_come_with_the_responses_of_another_file():
    write_bank([("One?", "Shipped.", RESULT)], "today.csv", ("Question", "Response", "Tool Calls"))
    settings = load_settings(None, {"responses": Path("today.csv")})
    rows = load_bank([{"Question": "One?", "Expected Tools": "find"}], settings)
    assert (rows.row(0).tool_calls, rows.row(0).context) == (RESULT, LINE)
    assert default_metrics(rows, settings) == ["faithfulness", "tool_calls"]


BOTH = [call("find", id=7, zip="N1"), MAIL]


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (BOTH, [MAIL], "broken"),
        ([FIND, MAIL], [WRONG, MAIL], "worse"),
        ([FIND, MAIL], [FIND], "worse"),
        ([FIND, MAIL], [MAIL], "worse"),
        ([FIND, MAIL, call("a")], [FIND, MAIL, call("b")], "worse"),
        ([WRONG, MAIL], [call("find", id=9), MAIL], None),
        ([MAIL], [WRONG, MAIL], None),
        ([WRONG], [FIND, MAIL], None),
    ],
)
def test_a_row_breaks_or_gets_worse_by_its_calls_alone(cli, before, after, change):
    strict = ("--set", "tool_calls.allow_extra=false")
    cli("run", bank(BOTH, before), *strict, "-o", "old.csv")
    out = cli("run", bank(BOTH, after), *strict, "--baseline", "old.csv", code=1 if change else 0).out
    changes = read_record()["changes"]
    assert [name for name in ("broken", "worse") if changes[name]] == ([change] if change else [])
    assert ("Worse: A new fault in its tool calls" in out) == (change == "worse")


def test_a_result_that_took_the_column_for_the_bank_s_own_still_opens_whole(cli):
    rows = write_bank([("One?", "red", "find", cell([FIND]), "red")], headers=(*COLUMNS, "Expected Answer"))
    cli("run", rows, *BY_WORDS, "--expected-tools-column", "", "--tool-calls-column", "", "-o", "old.csv")
    Path("old.csv").write_bytes(Path("old.csv").read_bytes() + b"\n")  # As a spreadsheet saves it again.
    result = start_sitting(Path("old.csv"), load_settings(None, {}), False, True).result
    assert result.outcomes[0].verdicts == (("by_words", "pass"),)


def test_a_baseline_from_before_the_calls_were_collected_serves(cli):
    headers, row = ("Question", "Chatbot Response", "Expected Answer"), ("One?", "red", "red")
    cli("run", write_bank([row], headers=headers), *BY_WORDS, "-o", "old.csv")
    rows = write_bank([(*row, "mail", RESULT)], headers=(*headers, *COLUMNS[2:]))
    cli("run", rows, *BY_WORDS, "-m", "tool_calls", "--baseline", "old.csv", code=1)
    assert read_record()["changes"]["broken"] == [1]


def test_confirm_collects_the_calls_of_each_try(cli, server):
    Path("sector-eval.toml").write_text(f'[ask]\nurl = "{server.url}"\n')
    server.script = lambda request: chat_reply(None, "tool_calls", tool_calls=[{"function": FIND}])
    cli("run", bank([FIND], [FIND], ""), "-o", "old.csv")
    out = cli("run", bank([FIND], [WRONG], ""), "--baseline", "old.csv", "--confirm", "1", "-o", "new.csv").out
    assert read_record("new.run.json")["changes"]["flaky"] == [1] and "(Called find(id=7))" in out
    cli("run", bank([FIND], [WRONG], ""), "--baseline", "new.csv", code=1)


@pytest.mark.parametrize("response", ["Done.", ""])
@pytest.mark.parametrize(
    ("reviewed", "passes", "expected", "made", "outcome"),
    [
        ([WRONG], True, [FIND], '[ {"arguments": {"id": 8}, "name": "find"} ]', ("pass", "review")),
        ([WRONG], True, [FIND], [call("find", id=9)], ("fail", "model")),
        ([WRONG], True, [MAIL], [WRONG], ("fail", "model")),
        ([FIND], True, [FIND], [], ("fail", "model")),
        ([FIND], True, [FIND], "find(7)", ("unscored", "model")),
        ([WRONG], False, [FIND], [WRONG], ("fail", "review")),
        ([WRONG], False, [FIND], [FIND], ("pass", "model")),
        ([FIND, MAIL], False, [FIND], [FIND, MAIL], ("fail", "review")),
    ],
)
def test_a_review_holds_for_the_calls_that_were_seen(cli, response, reviewed, passes, expected, made, outcome):
    cli("run", bank([FIND], reviewed, response))
    start_sitting(Path("response.csv"), load_settings(None, {}), False, True).record(0, passes, "")
    cli("run", bank(expected, made, response), "--reviews", "reviews.csv")
    assert (read_rows()[0]["Verdict"], read_rows()[0]["Decided By"]) == outcome


@pytest.mark.parametrize(("made", "verdict"), [([WRONG], "pass"), ([MAIL], "fail")])
def test_so_does_a_review_in_a_column_of_the_bank(cli, made, verdict):
    write_bank([("One?", "Done.", cell([FIND]), cell([WRONG]), "pass")], "mine.csv", (*COLUMNS, "Review"))
    cli("run", bank([FIND], made), "--reviews", "mine.csv")
    assert read_rows()[0]["Verdict"] == verdict


@pytest.mark.parametrize(
    ("made", "verdict", "asked"),
    [(call("search", q="when do you open", page=1), "pass", 1), (call("search", q="when do you open"), "fail", 0)],
)
def test_an_llm_is_asked_where_only_free_text_differs(cli, server, made, verdict, asked):
    server.script = lambda request: opinion("pass")
    rows = bank([call("search", q="opening hours", page=1)], [made], "")
    cli("run", rows, "--judge-url", server.url, "--judge-model", "big")
    assert read_rows()[0]["Verdict"] == verdict and len(server.requests) == asked
    for data in (data_in(request.prompt) for request in server.requests):
        assert data["expected_tools"] == 'search(page=1, q="opening hours")'
        assert data["tool_calls"] == 'search(page=1, q="when do you open")'


def test_reports_have_the_fault_as_text(cli):
    reports = ["report.html", "report.md", "report.xml"]
    rows = bank([FIND], [call("find", id="</script><b>")], "")
    cli("run", rows, *(part for name in reports for part in ("--report", name)))
    for name in reports:
        text = Path(name).read_text()
        assert "wrong argument" in text and "</script><b>" not in text, name
    assert "MISSED expected_tools: find: id=7" in cli("explain", rows, "--row", "1").out
