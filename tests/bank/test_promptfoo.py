import json
from pathlib import Path

import pytest

from sector_cli import UsageError
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings
from tests.support import EXACT, read_rows, write_bank

ANSWER = "(1) Pay.\n\nThen wait."


@pytest.mark.parametrize(
    ("cell", "answer"),
    [
        (f"[PASS] (1.00)\n\n{ANSWER}\n\nPass Reason: All assertions passed", ANSWER),
        (f"[FAIL] (0.50, tone (1-5): 1.00, facts: 0.00)\n\n{ANSWER}\n\nFail Reason: Too\n\nlong", ANSWER),
        ("[PASS] (1.00)\r\n\r\nFive\r\n\r\nPass Reason: No assertions", "Five"),
        (f"[PASS] (1.00)\n\n{ANSWER}", ANSWER),
        ("[PASS] (1.00) Five", "Five"),
        (f"[PASS] {ANSWER}", ANSWER),
        ("[FAIL] (0.00)\n\n\n\nFail Reason: Empty", ""),
        ("[ERROR] (0.00)\n\nHTTP 502", "HTTP 502"),
        (ANSWER, ANSWER),
    ],
)
def test_a_cell_is_the_answer_alone(cell, answer):
    bank = write_bank([("Fee?", "equals: Five", cell)], headers=("question", "__expected", "[My bot] {{question}}"))
    row = load_bank(bank, Settings()).row(0)
    assert (row.expected, row.response) == ("Five", answer)


def test_a_file_of_responses_gives_the_answer_alone():
    Path("replies.csv").write_text("question,[My bot] {{question}}\nFee?,[FAIL] Five\n")
    bank = write_bank([("Fee?", "Five")], headers=("Question", "Expected Answer"))
    assert load_bank(bank, Settings(responses="replies.csv")).row(0).response == "Five"


def test_another_bot_may_say_pass():
    assert load_bank(write_bank([("Build?", "ok", "[PASS] ok")]), Settings()).row(0).response == "[PASS] ok"


def result(question, output, *assertions, provider="first", prompt=0, **variables):
    variables["question"] = question
    return {
        "id": f"6f1c0b9e-{provider}-{question}",
        "promptIdx": prompt,
        "testCase": {"vars": variables, "assert": list(assertions)},
        "provider": {"id": provider, "label": ""},
        "prompt": {"raw": question, "label": "{{question}}"},
        "vars": variables,
        "response": None if output is None else {"output": output},
        "success": True,
    }


def asserting(kind, value):
    return {"type": kind, "value": value}


def load(*results, **columns):
    Path("out.json").write_text(json.dumps({"evalId": "e", "results": {"version": 3, "results": results}}))
    return load_bank("out.json", Settings(columns=columns))


@pytest.mark.parametrize(
    ("assertions", "expected"),
    [
        ([asserting("equals", "Five")], "Five"),
        ([asserting("equals", 5)], "5"),
        ([asserting("contains", "fee"), asserting("factuality", "It is five.")], "It is five."),
        ([asserting("similar", ["Five", "A fiver"])], "Five || A fiver"),
        ([asserting("icontains", "five"), asserting("contains-all", ["net", "monthly"])], "five, net, monthly"),
        ([asserting("contains-any", ["five", "5"])], "five || 5"),
        ([{"type": "assert-set", "assert": [asserting("equals", "{{ fee }} euros")]}], "Five euros"),
        ([asserting("not-contains", "Six"), asserting("llm-rubric", "Be kind"), asserting("equals", "file://a")], ""),
    ],
)
def test_the_expected_answer_comes_from_the_assertions(assertions, expected):
    row = load(result("Fee?", "Six", *assertions, fee="Five")).row(0)
    assert (row.question, row.expected, row.response) == ("Fee?", expected, "Six")


def test_a_variable_that_holds_the_expected_answer_wins():
    assert (
        load(result("Fee?", "Six", asserting("contains", "five"), answer="It is five")).row(0).expected == "It is five"
    )


def test_the_id_of_a_result_is_not_that_of_its_question():
    assert "id" not in load(result("Fee?", "Six")).roles
    assert load(result("Fee?", "Six", id="Q7")).row(0).id == "Q7"


def test_failed_calls_and_structured_outputs_in_json_lines():
    results = [result("Fee?", None), result("Hours?", {"opens": 9}), result("Where?", "Here")]
    Path("out.jsonl").write_text("\n".join(map(json.dumps, results)))
    assert [row.response for row in load_bank("out.jsonl", Settings())] == ["", '{"opens": 9}', "Here"]


@pytest.mark.parametrize(
    ("other", "header"),
    [({"provider": "second"}, "[second] {{question}}"), ({"prompt": 1}, "[first] {{question}} (2)")],
)
def test_providers_and_prompts_are_never_pooled(other, header):
    fee, hours = asserting("equals", "Five"), asserting("equals", "Nine")
    results = [
        result("Fee?", "Five", fee),
        result("Hours?", "Ten", hours, **other),
        result("Fee?", "Six", fee, **other),
        result("Hours?", "Nine", hours),
    ]
    with pytest.raises(UsageError, match="--response-column"):
        load(*results)
    rows = [(row.question, row.expected, row.response) for row in load(*results, response=header)]
    assert rows == [("Fee?", "Five", "Six"), ("Hours?", "Nine", "Ten")]


def checks(row):
    return row.expected, row.must_contain, row.must_not_contain, row.rubric


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["Open: 9 to 5"], ("Open: 9 to 5", "", "", "")),
        (["not-contains: x"], ("", "", "x", "")),
        (["contains-any: 9,nine"], ("9 || nine", "", "", "")),
        (["icontains-all: 9, daily"], ("9, daily", "", "", "")),
        (["similar(0.8): About {{question}}"], ("About Hours?", "", "", "")),
        (["llm-rubric: Is kind: always"], ("", "", "", "Is kind: always")),
        (["not-icontains-any: x,y", "Nine", "contains: 9", "grade: Kind"], ("Nine", "9", "x\ny", "Kind")),
        *(([cell], ("", "", "", "")) for cell in ("is-json", "regex: ^9", "not-equals: 9", "file://check.py")),
    ],
)
def test_assertions_in_cells_become_our_checks(cells, wanted):
    headers = ["__expected"] if len(cells) == 1 else [f"__expected{n + 1}" for n in range(len(cells))]
    bank = write_bank([("Hours?", "Nine", *cells)], headers=("question", "output", *headers))
    assert checks(load_bank(bank, Settings()).row(0)) == wanted


def test_assertions_decide_verdicts_and_those_that_cannot_are_named(cli):
    cells = ["contains-any: 9,nine", "not-contains: nine", "is-json", "llm-rubric: Is kind"]
    rows = zip(("Hours?", "Price?", "As JSON?", "Hello?"), cells, ("nine", "nine", "{}", "Hi"), strict=True)
    write_bank(rows, headers=("question", "__expected", "output"))
    told = cli("run", "bank.csv", *EXACT).err
    assert "not checked, in row 3 of bank.csv: is-json." in told and "The rubric in row 4" in told
    verdicts = list(zip(cells, ["pass", "fail", "unscored", "unscored"], strict=True))
    assert [(row["__expected"], row["Verdict"]) for row in read_rows()] == verdicts
    gated = cli("run", "bank.csv", *EXACT, "--baseline", "response.csv", "-o", "new.csv")
    assert "scored again" not in gated.out + gated.err
    assert "row 3" in cli("check", "bank.csv", "--strict", code=1).out


def test_assertions_add_to_a_banks_own_checks():
    headers = ("Expected Answer", "Must Not Contain", "__expected", "output")
    bank = write_bank([("Nine", "ten", "not-contains: six", "Nine")], headers=headers)
    assert checks(load_bank(bank, Settings()).row(0)) == ("Nine", "", "ten\nsix", "")


def test_assertions_in_json_become_our_checks_too():
    listed = [("equals", "Five"), ("not-contains", "Six"), ("llm-rubric", "Be kind"), ("javascript", "true")]
    bank = load(result("Hours?", "Nine"), result("Fee?", "Six", *(asserting(*one) for one in listed)))
    assert checks(bank.row(1)) == ("Five", "", "Six", "Be kind")
    assert "not checked, in row 2 of out.json: javascript." in bank.table.remarks[0]
