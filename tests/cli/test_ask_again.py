"""What `ask` reuses, clears and keeps of earlier runs."""

import json
import subprocess
import threading
import time
from pathlib import Path

import pytest

from sector_cli.metrics.item_match import ItemMatch
from sector_cli.metrics.registry import Registry
from tests.support import COMMAND, EXACT, HEADERS, chat_reply, read_record, read_rows, wait_for, write_bank


def ask(server, *more):
    bank = write_bank([(question, "right") for question in "1234"], headers=HEADERS[:2])
    return "ask", bank, "--url", server.url, "--retries", "0", "--concurrency", "1", *more


def column(header="Chatbot Response", name="answered.csv"):
    return [row[header] for row in read_rows(name)]


def says(text, but=""):
    return lambda request: (500, b"") if request.prompt in but else chat_reply(text)


def test_reused_answers_are_marked_and_told_of_even_when_quiet(cli, server):
    server.script = says("right", but="4")
    cli(*ask(server, "-q"), code=3)
    journal, an_hour_ago = Path("answered.csv.partial"), time.time() - 3600
    journal.write_text("\n".join(json.dumps({**json.loads(line), "at": an_hour_ago}) for line in lines_of(journal)))
    then = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(an_hour_ago))
    server.script = says("wrong")
    assert f"reused in rows 1, 2 and 3, the oldest from {then}" in cli(*ask(server, "-q")).err
    assert column() == ["right", "right", "right", "wrong"] and column("Reused From") == [then, then, then, ""]

    warning = f"reused answers in rows 1, 2 and 3, the oldest from {then}"
    gated = (*EXACT, "-q", "--min-pass-rate", "0.5")
    assert warning in cli("run", "bank.csv", "--responses", "answered.csv", *gated, "-o", "joined.csv").err
    assert warning in cli("run", "answered.csv", *gated).err and warning in str(read_record()["warnings"])
    assert warning in cli("compare", "joined.csv", "response.csv", "-q").err

    cli("ask", "answered.csv", "--url", server.url, "-o", "again.csv")
    assert column("Reused From", "again.csv") == [""] * 4
    assert cli("run", "again.csv", *EXACT, "-q").err == ""


def lines_of(path):
    return path.read_text().strip().splitlines()


def test_answers_that_were_passed_over_by_fresh_do_not_come_back(cli, server):
    server.script = says("old", but="4")
    cli(*ask(server), code=3)
    server.script = says("new", but="1")
    cli(*ask(server, "--fresh"), code=3)
    server.script = says("newest")
    cli(*ask(server))
    assert column() == ["newest", "new", "new", "new"]


@pytest.mark.parametrize("more", [(), ("--fresh",)])
def test_a_killed_run_and_then_one_without_its_key_lose_nothing(cli, server, monkeypatch, more):
    server.script = says("complete")
    cli(*ask(server))
    complete = Path("answered.csv").read_bytes()
    monkeypatch.setenv("SECTOR_EVAL_API_KEY", "key-0123456789")
    released = threading.Event()
    server.script = lambda request: (request.prompt == "3" and released.wait(60), chat_reply("kept"))[1]
    journal = Path("answered.csv.partial")
    with subprocess.Popen([*COMMAND, *ask(server)]) as asking:
        wait_for(lambda: journal.exists() and len(lines_of(journal)) == 2)
        assert "Another 'ask' is writing answered.csv" in cli(*ask(server), code=2).err
        asking.kill()
    released.set()

    server.script = lambda request: chat_reply("new") if "authorization" in request.headers else (401, b"")
    with monkeypatch.context() as without_the_key:
        without_the_key.delenv("SECTOR_EVAL_API_KEY")
        assert "answered.csv is left as it was" in cli(*ask(server, *more), code=3).err
    assert Path("answered.csv").read_bytes() == complete
    assert "HTTP 401" in column("Ask Error", "answered.failed.csv")[0]
    assert "did not finish" in cli("run", "answered.csv", *EXACT, "-q").err

    cli(*ask(server))
    assert column() == ["kept", "kept", "new", "new"] and not journal.exists() and not list(Path().glob(".*"))


@pytest.mark.parametrize(
    "damage", [{"answers": [{"text": None}]}, {"answers": [{"text": "a", "seconds": "slow"}]}, {"at": None}]
)
def test_a_damaged_line_of_the_journal_is_asked_again(cli, server, damage):
    server.script = says("kept", but="4")
    cli(*ask(server), code=3)
    journal = Path("answered.csv.partial")
    first, second, third = lines_of(journal)
    journal.write_text("\n".join([json.dumps({**json.loads(first), **damage}), second, third[:-5]]))
    server.script = says("new")
    cli(*ask(server))
    assert column() == ["new", "kept", "new", "new"]


def test_a_row_that_fails_again_leaves_the_others_marked(cli, server):
    server.script = says("right", but="4")
    for _ in range(2):
        cli(*ask(server), code=3)
    assert list(map(bool, column("Reused From"))) == [True, True, True, False]


def test_an_answer_too_long_for_a_workbook_is_kept(cli, server):
    server.script = lambda request: chat_reply("long " * 8000 if request.prompt == "2" else "right")
    assert "are in answered.xlsx.csv" in cli(*ask(server, "-o", "answered.xlsx"), code=2).err
    assert list(map(len, column(name="answered.xlsx.csv"))) == [5, 40_000, 5, 5]
    cli("run", "answered.xlsx.csv", *EXACT)
    assert column("Verdict", "response.csv") == ["pass", "fail", "pass", "pass"]


@pytest.mark.parametrize("has_its_record", [True, False])
def test_nothing_that_spoke_of_the_old_response_is_kept(cli, server, has_its_record):
    own = {"Retrieved IDs": "d1", "Pass/Fail": "Pass", "Notes": "From the FAQ", "Priority": "1"}
    cli("run", write_bank([("1", "right", "right", *own.values())], headers=(*HEADERS, *own)), *EXACT)
    reviewed = {**read_rows()[0], "Review": "pass", "Review Note": "Fine."}
    name = write_bank([reviewed.values()], "response.csv" if has_its_record else "copy.csv", reviewed)
    before = name.read_bytes()
    server.script = says("wrong")
    assert "'Review', 'Review Note'" in cli("ask", name, "--url", server.url).err
    filled = {header for header, cell in read_rows("answered.csv")[0].items() if cell}
    assert filled == {*HEADERS, "Notes", "Priority", "Response Latency (s)"} and name.read_bytes() == before
    cli("run", "answered.csv", *EXACT, "--reviews", "answered.csv", "--min-pass-rate", "1", "-o", "new.csv", code=1)


def filled_after_asking(cli, server, headers):
    write_bank([("Hello?", *["1"] * len(headers))], headers=("Question", *headers))
    cli("ask", "bank.csv", "--url", server.url)
    return [header for header in headers if column(header) != [""]]


def test_every_built_in_score_is_cleared_without_the_record(cli, server):
    metrics = [kind(kind.Options(), None) if issubclass(kind, ItemMatch) else kind for kind in Registry().all()]
    headers = [output.column for metric in metrics for output in metric.outputs if output.column]
    assert {"Correctness Score", "F1 scores Glove"} <= set(headers)
    assert filled_after_asking(cli, server, [*headers, "Verdict", "Reason", "Eval Notes"]) == []


@pytest.mark.parametrize(
    ("headers", "kept"),
    [
        (["Bleu Score"], ["Bleu Score"]),
        (["Priority Score", "Bleu Score", "Eval Notes"], ["Priority Score"]),
        (["Bleu Score", "Bleu Score (2)", "Eval Notes"], ["Bleu Score"]),
        (["Personal Data", "Priority", "Bleu Score", "Eval Notes"], ["Personal Data", "Priority"]),
        (["Bleu Score", "Review", "Verdict", "Eval Notes", "Doubtful", "Bert Similarity"], []),
    ],
)
def test_a_score_in_plain_words_is_cleared_only_if_it_is_ours(cli, server, headers, kept):
    assert filled_after_asking(cli, server, headers) == kept


def test_a_customer_s_review_stays(cli, server):
    reviews = ["It broke in a week.", "Good", "Too loud."]
    bank = write_bank([("Is it kind?", review) for review in reviews], headers=("Question", "Review"))
    cli("ask", bank, "--url", server.url)
    assert column("Review") == reviews


@pytest.mark.parametrize(("headers", "kept"), [(("Eval Notes", "Cause"), ""), (("Cause", "Eval Notes"), "bank")])
def test_a_cause_is_cleared_only_if_it_is_ours(cli, server, headers, kept):
    write_bank([("Hello?", "bank", "bank")], headers=("Question", *headers))
    cli("ask", "bank.csv", "--url", f"{server.url}/v1")
    assert read_rows("answered.csv")[0]["Cause"] == kept
