"""What a nightly job left with each release. Never write the fixtures again.

Beside bank.csv and settings.toml, 3f7c416 and 608c31d wrote them by these commands. Only the second has --history.

    run bank.csv -c settings.toml --baseline result.csv -o result.csv --history history.jsonl    (twice)
    calibrate bank.csv -c settings.toml --label-column Label
    run bank.csv -c calibrated.toml -o calibrated.csv

608c31d wrote each result in cells_0_2_0 by `run NAME.csv -c NAME.toml -o NAME.result.csv`.

608c31d wrote llm_0_2_0 against a loopback server with the script `bot_and_llm`, by these commands.

    ask bank.csv -c settings.toml
    run answered.csv -c settings.toml -o result.csv
"""

import json
import re
import shutil
from pathlib import Path

import pytest

import sector_cli
from tests.support import ROOT, opinion, read_record, read_rows

NIGHTLY = ("run", "bank.csv", "-c", "settings.toml", "--baseline", "result.csv", "-o", "result.csv")
#: All that is scored otherwise today.
SINCE_THEN = "for exact_match, version was '1' and is '2'"


def left_by(release, job="nightly"):
    shutil.copytree(ROOT / "tests" / "fixtures" / f"{job}_{release}", ".", dirs_exist_ok=True)


@pytest.fixture(params=["0_1_0", "0_2_0"])
def files(request):
    left_by(request.param)


def test_the_result_opens_whole(files):
    stored, rows = sector_cli.compare("result.csv", "result.csv"), read_rows("result.csv")
    assert stored.verdicts == [row["Verdict"] for row in rows] and stored.reasons == [row["Reason"] for row in rows]
    assert stored.faults == [[], [], ["forbidden"], ["threshold"], ["threshold"], ["empty"]]
    assert stored.scores["judge.score"] == [1.0, 0.937, 0.91, 0.123, 0.097, 0.0]


def test_the_job_goes_on_and_sees_a_break(cli, files):
    before = read_record("result.run.json")
    Path("bank.csv").write_text(Path("bank.csv").read_text().replace("weekday.,1", "weekday. T-7,1"))
    outcome = cli(*NIGHTLY, code=1)
    assert "1 broken: row 1" in outcome.out and f"again, since {SINCE_THEN}." in outcome.err
    now = read_record("result.failed.run.json")
    assert now["pass_rule"] == before["pass_rule"]
    assert now["metrics"]["judge"]["signature"] == before["metrics"]["judge"]["signature"]


@pytest.mark.parametrize(
    ("settings", "result"), [("settings.toml", "result.csv"), ("calibrated.toml", "calibrated.csv")]
)
def test_the_settings_give_the_same_cells(cli, files, settings, result):
    cli("run", "bank.csv", "-c", settings)
    assert read_rows() == read_rows(result)


def test_the_baseline_is_known_as_one_and_is_not_lost(cli, files):
    before = Path("result.csv").read_bytes()
    assert "was a baseline" in cli("run", "bank.csv", "-c", "settings.toml", "-o", "result.csv").err
    assert Path("result.baseline.csv").read_bytes() == before


def test_a_later_releases_baseline_is_not_lost_either(cli):
    left_by("0_2_0")
    head = {key: read_record("result.run.json")[key] for key in ("output", "is_baseline")}
    Path("result.run.json").write_text(json.dumps({"format_version": 99, **head}))
    assert "Upgrade" in cli(*NIGHTLY, code=2).err
    assert "was a baseline" in cli("run", "bank.csv", "-c", "settings.toml", "-o", "result.csv").err


def test_the_history_goes_on_and_marks_only_what_changed():
    left_by("0_2_0")
    before = Path("history.jsonl").read_bytes()
    first, second, today = sector_cli.evaluate("bank.csv", config="settings.toml", history="history.jsonl").history
    assert first.pass_rate == today.pass_rate == 2 / 6 and second.differences_from(first) == []
    assert today.differences_from(second) == [f"a signature changed: {SINCE_THEN}"]
    assert Path("history.jsonl").read_bytes().startswith(before)
    old, new = map(json.loads, Path("history.jsonl").read_text().splitlines()[1:])
    old["signatures"]["exact_match"]["version"] = "2"
    assert new == {**old, "created": new["created"]}


@pytest.mark.parametrize("name", ["tool_results", "numpy_lists"])
def test_cells_that_are_now_read_otherwise_neither_break_nor_mend_a_row(cli, name):
    left_by("0_2_0", "cells")
    now = sector_cli.evaluate(f"{name}.csv", config=f"{name}.toml", baseline=f"{name}.result.csv", output="now.csv")
    assert now.verdicts != [row["Verdict"] for row in read_rows(f"{name}.result.csv")]
    assert not now.changes.broken and not now.changes.fixed
    assert "earlier release" in sector_cli.compare(f"{name}.result.csv", "now.csv").result.warnings[-1]


def test_two_columns_that_could_be_the_tool_calls_stop_nothing(cli):
    left_by("0_2_0", "cells")
    assert sector_cli.compare("tie.result.csv", "tie.result.csv").verdicts == ["pass", "fail"]
    assert "Neither is read" in cli("run", "tie.csv", "-c", "tie.toml", "--baseline", "tie.result.csv").err


def bot_and_llm(request):
    if request.path == "/bot":
        responses = {row["Question"]: row["Chatbot Response"] for row in read_rows("result.csv")}
        return 200, {"reply": {"text": responses[request.body["message"]]}}
    return opinion("pass", "Crimson is red.") if "crimson" in request.prompt else opinion("fail", "It hedges.")


@pytest.fixture
def llm_files(server, monkeypatch):
    """Only the server's port is changed."""
    shutil.copytree(ROOT / "tests" / "fixtures" / "llm_0_2_0", ".", dirs_exist_ok=True)
    for path in map(Path, ("settings.toml", "result.run.json")):
        path.write_text(re.sub(r"http://127\.0\.0\.1:\d+", server.url, path.read_text()))
    server.script = bot_and_llm
    monkeypatch.setenv("BOT_KEY", "key-of-the-bot")
    monkeypatch.setenv("LLM_KEY", "key-of-the-llm")


def test_a_result_that_the_llm_decided_opens_whole(server, llm_files):
    stored = sector_cli.compare("result.csv", "result.csv")
    assert stored.verdicts == ["pass", "fail", "pass", "fail"] and stored.faults == [[], ["llm"], [], ["missing"]]
    assert stored.decided_by == ["model", "llm", "llm", "model"] and stored.doubtful == [False, True, True, False]
    assert stored.reasons[1:3] == ["llm: It hedges.", "llm: Crimson is red."] and not server.requests


def test_the_ask_table_reaches_the_bot(cli, server, llm_files):
    cli("ask", "bank.csv", "-c", "settings.toml", "-o", "today.csv")
    assert [request.headers["x-api-key"] for request in server.requests] == ["key-of-the-bot"] * 4
    today, then = ([row["Chatbot Response"] for row in read_rows(name)] for name in ("today.csv", "answered.csv"))
    assert today == then


def test_the_judge_table_reaches_the_llm(cli, server, llm_files):
    cli("run", "answered.csv", "-c", "settings.toml")
    assert read_rows() == read_rows("result.csv")
    sent = [(one.body["model"], one.body["max_tokens"], one.headers["authorization"]) for one in server.requests]
    assert sent == [("big", 500, "Bearer key-of-the-llm")] * 2


def test_a_row_that_the_llm_passed_can_break(cli, llm_files):
    Path("answered.csv").write_text(Path("answered.csv").read_text().replace("crimson", "grey"))
    outcome = cli("run", "answered.csv", "-c", "settings.toml", "--baseline", "result.csv", code=1)
    assert "1 broken: row 3" in outcome.out and "again, since for by_words, the LLM was {" in outcome.err
    then, now = (read_record(name)["metrics"]["by_words"] for name in ("result.run.json", "response.run.json"))
    then["signature"]["options"]["judge"]["prompt"] = "2"
    assert now["signature"] == then["signature"]
