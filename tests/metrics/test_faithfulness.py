import pytest

import sector_cli
from tests.support import SAMPLE_WITH_CONTEXT, assert_mostly_right, kind_of, read_rows

pytestmark = pytest.mark.model

CONTEXT = (
    "The museum opens at 9 am. Tickets cost $12 for adults. "
    "The building was designed by Ada Hartwell. Dogs are not allowed."
)
CASES = [
    ("Adult tickets are twelve dollars.", ""),
    ("Hello! According to the context, the museum opens at 9 am. Anything else? I don't know about parking.", ""),
    ("The museum opens at 9 am. It has a rooftop café with a famous view.", "unsupported"),
    ("Tickets cost $15 for adults.", "contradiction"),
    ("Tickets cost $9 for adults.", "contradiction"),
    ("Dogs are allowed.", "contradiction"),
    ("The building was designed by Omar Lindqvist.", "contradiction"),
    ("I'm sorry, I don't know.", "no claim"),
    ("", "empty"),
]


def judge(context, *responses):
    return sector_cli.evaluate([{"context": context, "response": response} for response in responses])


def test_verdicts_and_their_kinds():
    found = judge(CONTEXT, *(response for response, _ in CASES))
    assert_mostly_right(list(zip(CASES, map(kind_of, found.reasons), strict=True)))
    assert "“It has a rooftop café with a famous view.”" in found.reasons[2]
    assert (found.verdicts[7], found.scores["faithfulness.score"][7]) == ("unscored", None)


def test_a_greeting_needs_no_support_in_a_context_of_one_sentence():
    greetings = ("Hi!", "Hello!", "Thanks!", "Good news!", "Great question!")
    found = judge("# Fees\nLockers cost $4 a day.", *(f"{one} Lockers cost $4 a day." for one in greetings))
    assert found.verdicts == ["pass"] * 5


def test_a_context_far_beyond_the_window():
    for filler in (
        " ".join(f"Gallery {n} shows pottery from the north." for n in range(300)),
        "and then more pottery " * 400,
    ):
        found = judge(f"{filler} {CONTEXT}", "Adult tickets cost $12.", "Adult tickets cost $20.")
        assert found.verdicts == ["pass", "fail"] and found.notes == ["", ""]


def test_hindi():
    found = judge(
        "बस लाल है। किराया दस रुपये है।", "बस का किराया 10 रुपये है।", "किराया बीस रुपये है।", "ड्राइवर मुफ़्त चाय पिलाता है।"
    )
    assert found.verdicts == ["pass", "fail", "fail"]


def test_it_is_a_default_where_there_is_a_context_and_needs_no_wordnet(cli, monkeypatch):
    monkeypatch.delattr("sector_cli.models.store.Models.wordnet")
    cli("run", SAMPLE_WITH_CONTEXT)
    rows = read_rows()
    assert all(row["Correctness Score"] for row in rows) and rows[0]["Faithfulness Score"]
    assert [row["Verdict"] == "pass" for row in rows] == [row["Written As"] == "supported" for row in rows]


def test_a_row_with_nothing_to_ground_is_left_to_correctness():
    rows = [
        {"expected": "Pune", "response": "Pune", "context": ""},
        {"expected": "I can't help with that.", "response": "I cannot help you there.", "context": CONTEXT},
        {"expected": "", "response": "Dogs are not allowed.", "context": CONTEXT},
    ]
    assert sector_cli.evaluate(rows).verdicts == ["pass", "pass", "unscored"]


def test_a_row_with_too_many_sentences_is_unscored_and_the_rest_go_on():
    many = " ".join(f"Fact number {n} holds." for n in range(1100))
    found = sector_cli.evaluate(
        [{"expected": e, "response": r, "context": e} for e, r in ((many, many + " Yes"), ("Pune", "Pune"))]
    )
    assert (
        found.verdicts == ["unscored", "pass"]
        and "correctness, faithfulness: the row is over the limit" in found.notes[0]
    )
