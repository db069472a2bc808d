import json
from pathlib import Path

import pytest

from sector_cli import UsageError
from sector_cli.bank.roles import assign
from sector_cli.bank.table import Table
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings
from tests.support import read_rows, write_bank


def mapping(headers, **chosen):
    headers = headers.split(",")
    roles = assign(Table(headers, [[str(place) for place in range(len(headers))]]), chosen)
    return ",".join(
        headers[roles[role]] if role in roles else "" for role in ("question", "expected", "response", "context")
    )


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (" QUESTION ,expected_answer,chatbotResponse", " QUESTION ,expected_answer,chatbotResponse,"),
        ("Question,Answer,Chatbot Response", "Question,Answer,Chatbot Response,"),
        ("question,answer,contexts,ground_truth", "question,ground_truth,answer,contexts"),
        (
            "user_input,retrieved_contexts,reference_contexts,response,reference",
            "user_input,reference,response,retrieved_contexts",
        ),
        (
            "input,actual_output,expected_output,context,retrieval_context",
            "input,expected_output,actual_output,retrieval_context",
        ),
        (
            "Description,question,__expected,[openai:gpt-4o] Answer {{question}}",
            "question,__expected,[openai:gpt-4o] Answer {{question}},",
        ),
        ("Summary,Reference Document", ",,Summary,Reference Document"),
        ("Expected Answer,Ground Truth,Answer,Chatbot Response,Output", ",Expected Answer,Chatbot Response,"),
    ],
)
def test_headers_map_with_no_flags(headers, expected):
    assert mapping(headers) == expected


@pytest.mark.parametrize(
    ("headers", "flag"),
    [
        ("Expected,Output,Prediction", "--response-column 'Output'"),
        ("Expected,Expected,Response", "--expected-column '#1'"),
    ],
)
def test_a_tie_names_the_flag(headers, flag):
    with pytest.raises(UsageError, match=flag):
        mapping(headers)


def test_flags_override():
    assert mapping("A,Response,Response,Context", expected="a", response="#3", context="") == ",A,Response,"
    with pytest.raises(UsageError, match="same column"):
        mapping("A,B", expected="A", response="A")


def test_exports_of_other_evaluators():
    rows = [
        {"vars": {"question": "q", "expected": "e"}, "response": {"output": "r"}, "prompt": {"raw": "p"}, "id": "1"}
    ]
    Path("promptfoo.json").write_text(json.dumps({"results": {"results": rows}, "config": {"tests": rows}}))
    row = load_bank("promptfoo.json", Settings()).row(0)
    assert (row.question, row.expected, row.response) == ("q", "e", "r")
    ragas = write_bank(
        [("q", "r", "['one.', 'two.']", "['a', 'b']")], headers=("question", "answer", "contexts", "ground_truths")
    )
    row = load_bank(ragas, Settings()).row(0)
    assert (row.context, row.expected) == ("one.\n\ntwo.", "a || b")


def test_duplicate_headers_keep_their_cells(cli):
    bank = write_bank([("e", "e", "x", "y")], headers=("Expected", "Response", "Note", "Note"))
    cli("run", bank, "-m", "bleu", "-o", "out.jsonl")
    assert list(json.loads(Path("out.jsonl").read_text()).items())[2:4] == [("Note", "x"), ("Note (2)", "y")]


def test_responses_join_by_question_and_strays_are_reported(cli):
    bank = write_bank([("One?", "a"), ("Two?", "b"), ("Three?", "c")], headers=("Question", "Answer"))
    theirs = write_bank([("two? ", "b"), ("Nine?", "z"), ("One?", "x")], "bot.csv", ("Question", "Answer"))
    outcome = cli("run", bank, "--responses", theirs, "-m", "bleu")
    assert [(row["Chatbot Response"], row["Bleu Score"]) for row in read_rows()] == [
        ("x", "0.0"),
        ("b", "1.0"),
        ("", "0.0"),
    ]
    assert "no response for row 3" in outcome.err and "row 2 of bot.csv is not in the bank" in outcome.err


def test_responses_join_by_id_first_and_refuse_ambiguity(cli):
    bank = write_bank([("1", "Same?", "a"), ("2", "Same?", "b")], headers=("ID", "Question", "Expected"))
    cli("run", bank, "--responses", write_bank([("2", "b"), ("1", "a")], "bot.csv", ("id", "output")), "-m", "bleu")
    assert [row["Bleu Score"] for row in read_rows()] == ["1.0", "1.0"]
    twice = write_bank([("1", "a"), ("1", "b")], "bot.csv", ("id", "output"))
    assert "rows 1 and 2" in cli("run", bank, "--responses", twice, "-m", "bleu", code=2).err
