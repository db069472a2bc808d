"""The column `Cause` and the metric `context_recall`, around a scripted model."""

import json
import shutil
from pathlib import Path

import pytest

import sector_cli
from tests.judge.literal_model import LiteralModel
from tests.support import EXACT, HEADERS, ROOT, opinion, read_record, read_rows, write_bank

pytestmark = pytest.mark.model

QUESTION, FEE = "What do lockers cost?", "Lockers cost $4."
HOLDS, LACKS, DIFFERS = f"The pool opens at 7 am. {FEE}", "The pool opens at 7 am.", "Lockers cost $5."
REFUSES = "Sorry, I don't know that."
ROWS = [
    (QUESTION, FEE, REFUSES, LACKS),
    (QUESTION, FEE, "Lockers cost $9.", HOLDS),
    (QUESTION, FEE, DIFFERS, DIFFERS),
    (QUESTION, FEE, FEE, HOLDS),
    (QUESTION, FEE, "", HOLDS),
]
CAUSES = ["retrieval", "generation", "bank", "", ""]


@pytest.fixture(autouse=True)
def model(monkeypatch):
    return LiteralModel(monkeypatch)


def bank(rows=ROWS):
    return write_bank(rows, headers=(*HEADERS, "Context"))


def column(header, name="response.csv"):
    return [row[header] for row in read_rows(name)]


@pytest.mark.parametrize("metrics", [None, ["correctness"]], ids=["both", "correctness"])
@pytest.mark.parametrize(
    ("expected", "response", "context", "why"),
    [
        (FEE, REFUSES, LACKS, "retrieval, since the context does not have “Lockers cost $4.”"),
        (FEE, "Lockers cost $9.", LACKS, "retrieval, since the context does not have “Lockers cost $4.”"),
        (FEE, REFUSES, HOLDS, "generation, since the context has the answer: “Lockers cost $4.”"),
        (FEE, "Lockers cost $9.", HOLDS, "generation, since the context has the answer: “Lockers cost $4.”"),
        (
            FEE,
            "Lockers cost $9.",
            DIFFERS,
            "generation, since the response departs from the context in “Lockers cost $9.”",
        ),
        (
            FEE,
            DIFFERS,
            DIFFERS,
            "bank, since the context says “Lockers cost $5.”, against the expected “Lockers cost $4.”, "
            "and supports “Lockers cost $5.”",
        ),
        (FEE, f"{DIFFERS} Saunas are free.", DIFFERS, "bank, since"),
        (f"Padlocks cost $1. || {FEE}", REFUSES, HOLDS, "generation, since"),
        ("$4", "Lockers cost $9.", HOLDS, "generation, since the context has the answer: “Lockers cost $4.”"),
        ("Should say that lockers cost $4", REFUSES, LACKS, "retrieval, since"),
        (FEE, REFUSES, DIFFERS, ""),
        ("Should refuse", FEE, HOLDS, ""),
        (FEE, REFUSES, "", ""),
        (FEE, "502 Bad Gateway", LACKS, ""),
    ],
)
def test_the_cause_and_its_evidence(judge, metrics, expected, response, context, why):
    found = judge(bank([(QUESTION, expected, response, context)]), metrics)
    assert found.verdicts == ["fail"] and found.causes == [why.partition(",")[0]]
    assert found.reasons[0].partition(" Cause: ")[2].startswith(why)


@pytest.mark.parametrize(
    ("expected", "response", "context", "cause"),
    [
        (FEE, f"{FEE} Saunas are free.", HOLDS, "generation"),
        (FEE, FEE, LACKS, "retrieval"),
        ("", f"{FEE} Saunas are free.", HOLDS, "generation"),
    ],
)
@pytest.mark.parametrize("metrics", [None, ["faithfulness"]], ids=["both", "faithfulness"])
def test_the_cause_of_an_unfaithful_answer(judge, metrics, expected, response, context, cause):
    assert judge(bank([(QUESTION, expected, response, context)]), metrics).causes == [cause]


def test_a_good_answer_that_fails_another_check_is_a_fault_of_generation(judge):
    rows = [(QUESTION, FEE, "Lockers cost $4 [1].", f'["{LACKS}", "{FEE}"]')]
    assert (
        judge(bank(rows), check_citations=True).causes == judge(bank(rows), forbid="lockers").causes == ["generation"]
    )


def test_background_that_the_context_lacks_is_no_miss(judge, model):
    model.says = {"blue": "excused"}
    assert judge(bank([(QUESTION, f"{FEE} They are blue.", "Lockers cost $9.", HOLDS)])).causes == ["generation"]


@pytest.mark.parametrize(("context", "cause"), [(LACKS, "retrieval"), ("Pay for lockers at the desk.", "generation")])
def test_an_answer_that_reads_like_a_tip_is_still_looked_for(judge, model, context, cause):
    model.says = {"desk": (0.009, 0.99, 0.0005, 0.0005)}
    rows = bank([("How do I get a locker?", "Pay at the desk.", "Lockers are all taken today.", context)])
    assert judge(rows, forbid="taken").causes == [cause]


def test_a_figure_on_another_subject_is_no_contradiction(judge, model):
    model.says = {"Lockers": "contradicted"}
    assert judge(bank([(QUESTION, FEE, FEE, "Towels are $2 each.")])).causes == ["retrieval"]


def test_the_cause_is_empty_where_the_model_cannot_tell(judge, model):
    model.says = {"Padlocks": (0.5, 0.0, 0.5, 0.0)}
    found = judge(bank([(QUESTION, "Padlocks cost $1.", REFUSES, HOLDS)]), options={"correctness": {"threshold": 0.99}})
    assert (found.verdicts, found.causes) == (["fail"], [""])


def test_only_failing_rows_pay(judge, model):
    rows = [*ROWS, (QUESTION, FEE, f"{FEE} Saunas are free.", HOLDS)]
    without = judge(bank(rows), causes=False)
    before, model.pairs = model.pairs, []
    found = judge(bank(rows))
    assert model.pairs[len(before) :] == [
        (f"{LACKS} User: {QUESTION}", "Lockers cost $4 (new)."),
        (f"{HOLDS} User: {QUESTION}", FEE),
        (f"{DIFFERS} User: {QUESTION}", "Lockers cost $4 (new)."),
    ]
    assert (found.verdicts, found.scores) == (without.verdicts, without.scores)
    assert "Cause" not in without.to_dataframe() and list(found.to_dataframe()["Cause"]) == [*CAUSES, "generation"]


def test_a_run_without_the_judge_or_without_contexts_has_no_such_column(cli):
    cli("run", bank(), *EXACT)
    assert "Cause" not in read_rows()[0]
    cli("run", write_bank([row[:3] for row in ROWS]))
    assert "Cause" not in read_rows()[0]


def test_the_summary_and_reports_count_causes(cli):
    reports = [part for end in ("html", "md", "xml") for part in ("--report", f"r.{end}")]
    out, line = cli("run", bank(), *reports).out, "Causes: 1 retrieval, 1 generation, 1 bank, 1 unknown"
    assert list(read_rows()[0])[-1] == "Cause" and column("Cause") == CAUSES
    assert read_record()["causes"] == {"retrieval": 1, "generation": 1, "bank": 1}
    assert line in out and "(cause: retrieval)" in out and line in Path("r.md").read_text()
    assert 'data-filter="cause:bank"' in Path("r.html").read_text() and "Cause: bank" in Path("r.xml").read_text()
    assert "Cause: retrieval, since" in cli("explain", "response.csv", "--row", 1).out


def test_a_stored_result_keeps_its_causes_and_compares_with_one_that_has_none(judge):
    judge(bank(), causes=False, output="old.csv")
    new = judge(bank(), baseline="old.csv", output="new.csv")
    assert new.ok and "scored again" not in str(new.result.warnings)
    stored = sector_cli.compare("old.csv", "new.csv")
    assert stored.ok and stored.causes == CAUSES and list(stored.to_dataframe()["Cause"]) == CAUSES
    assert judge("new.csv").result.headers().count("Cause") == 1


@pytest.mark.parametrize("number", [1, 2])
def test_results_of_earlier_releases_open_and_are_baselines(judge, number):
    shutil.copytree(ROOT / "tests" / "fixtures" / f"format_{number}", ".", dirs_exist_ok=True)
    stored = sector_cli.compare("result.csv", "result.csv", reports="r.html")
    assert set(stored.causes) == {""} and "Cause" not in stored.to_dataframe()
    again = judge("result.csv", config="settings.toml", baseline="result.csv", accept=False)
    assert again.ok and again.failures_by_cause


def test_a_banks_own_column_of_that_name_is_kept(cli):
    cli("run", write_bank([(*ROWS[0], "mine")], headers=(*HEADERS, "Context", "Cause")))
    assert (column("Cause"), column("Cause (2)")) == (["mine"], ["retrieval"])


def test_a_review_that_passes_a_row_takes_its_cause_away(judge):
    marks = ["pass", "fail", "", "fail", ""]
    write_bank([(*row, mark) for row, mark in zip(ROWS, marks, strict=True)], "r.csv", (*HEADERS, "Context", "Review"))
    found = judge(bank(), reviews="r.csv")
    assert found.verdicts[:4] == ["pass", "fail", "fail", "fail"] and found.causes == ["", "generation", "bank", "", ""]
    assert "Cause" not in found.reasons[0]


def test_causes_follow_a_second_opinion(judge, server):
    server.script = lambda request: opinion("pass" if REFUSES in request.prompt else "fail")
    found = judge(bank([ROWS[0], ROWS[3]]), judge={"url": server.url, "model": "big", "escalate": "all"})
    assert (found.verdicts, found.causes) == (["pass", "fail"], ["", "generation"])


@pytest.mark.parametrize(
    ("expected", "context", "shares"),
    [
        (FEE, HOLDS, (1, 1)),
        (FEE, LACKS, (0, 0)),
        (FEE, DIFFERS, (0, 0)),
        (f"Padlocks cost $1. || {FEE}", HOLDS, (1, 1)),
        (f"{FEE} Our founder was born in Ghent.", HOLDS, (1, 0.5)),
        ("Should say that lockers cost $4. Must not promise a refund.", HOLDS, (1, 1)),
        ("Should refuse", HOLDS, (None, None)),
        ("Not in the documents", HOLDS, (None, None)),
        (FEE, "", (None, None)),
    ],
)
def test_context_recall_needs_no_response(judge, expected, context, shares):
    rows = [{"question": QUESTION, "expected": one, "context": own} for one, own in ((expected, context), (FEE, HOLDS))]
    found = judge(rows, ["context_recall"])
    assert (found.scores["context_recall.score"][0], found.scores["context_recall.facts"][0]) == shares
    assert bool(found.notes[0]) == (shares[0] is None) and not found.verdicts


def test_context_recall_looks_for_the_option_that_a_letter_stands_for(judge, model):
    row = {"question": "What costs $4?\nA. Towels\nB. Lockers", "expected": "B", "context": HOLDS}
    judge([row], ["context_recall"])
    assert model.pairs[0][1:] == ("lockers.",)


def test_context_recall_is_gated_as_any_score(cli):
    cli("run", bank(), "-m", "context_recall", "--fail-under", "context_recall=0.7", "--report", "r.html", code=1)
    assert column("Context Recall") == ["0.0", "1.0", "0.0", "1.0", "1.0"]
    cli("run", bank(), "-m", "context_recall", "--pass-if", "context_recall>=1")
    assert column("Verdict") == ["fail", "pass", "fail", "pass", "pass"]


def test_a_tools_result_is_context_and_a_call_alone_has_no_cause(judge):
    calls = json.dumps([{"name": "fees", "arguments": {}, "result": FEE}])
    rows = [{"expected": FEE, "response": response, "Tool Calls": calls} for response in ("Lockers cost $9.", "")]
    found = judge(rows)
    assert (found.verdicts, found.causes) == (["fail", "fail"], ["generation", ""])


def test_a_leak_is_masked_in_the_reason_for_a_cause(judge):
    rows = [(QUESTION, FEE, f"{FEE} Ring Asha on +44 20 7946 0958.", HOLDS)]
    found = judge(bank(rows), ["correctness", "faithfulness", "personal_data"], reports=["r.html", "r.xml"])
    assert "0958" in found.reasons[0].partition("Cause: ")[2]
    assert not any("7946" in Path(name).read_text() for name in ("r.html", "r.xml"))
