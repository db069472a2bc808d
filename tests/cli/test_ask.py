import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from sector_cli.cli.app import app
from sector_cli.cli.flags import READING
from sector_cli.workflows.common.settings.ask import AskSettings
from tests.support import COMMAND, EXACT, chat_reply, read_rows, wait_for, write_bank

AWKWARD = 'Say "hi"\\ {{id}}\n$(touch pwned); नमस्ते'


def bank(*questions):
    return write_bank([(question, "e") for question in questions], headers=("Question", "Answer"))


def answers():
    return [row["Chatbot Response"] for row in read_rows("answered.csv")]


def test_the_openai_protocol_and_then_run(cli, server):
    cli("ask", bank(AWKWARD, "Two?"), "--url", server.url, "--model", "m", "--system", "Be brief.")
    assert answers() == [f"Echo: {AWKWARD}", "Echo: Two?"]
    assert float(read_rows("answered.csv")[0]["Response Latency (s)"]) >= 0
    request = server.requests[0]
    assert (request.path, request.body["model"], request.body["messages"][0]["role"]) == (
        "/v1/chat/completions",
        "m",
        "system",
    )
    assert "authorization" not in request.headers and not Path("answered.csv.partial").exists()
    assert "expected = 'Answer'" in cli("run", "answered.csv", "-m", "bleu").out


def test_any_json_api(cli, server, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "key-0123456789")
    server.script = lambda request: (
        200,
        {"data": {"text": request.body["q"][0]}, "sources": [{"t": "One."}, {"t": "Two."}]},
    )
    shape = [
        "--template",
        '{"q": ["{{question}}"], "n": 1}',
        "--answer-path",
        "data.text",
        "--context-path",
        "sources[*].t",
    ]
    cli("ask", bank(AWKWARD), "--url", f"{server.url}/bot", *shape, "--header", "X-Key: ${BOT_KEY}")
    assert answers() == [AWKWARD] and read_rows("answered.csv")[0]["Context"] == '["One.", "Two."]'
    assert (server.requests[0].path, server.requests[0].headers["x-key"]) == ("/bot", "key-0123456789")


def test_a_command(cli):
    script = (
        "import sys, time; q = sys.stdin.read(); time.sleep(60 * (q == 'slow')); print(q.upper()); sys.exit(q == 'bad')"
    )
    command = shlex.join([sys.executable, "-X", "utf8", "-c", script])
    cli("ask", bank(AWKWARD, "bad", "slow"), "--command", command, "--timeout", "3", "--retries", "0", code=3)
    assert answers() == [AWKWARD.upper(), "", ""] and not Path("pwned").exists()
    assert [row["Ask Error"][:9] for row in read_rows("answered.csv")] == ["", "exit code", "timed out"]


def test_retry_after_is_honoured(cli, server):
    replies = iter([(429, {}, {"Retry-After": "1"}), (500, b""), chat_reply("At last")])
    server.script = lambda request: next(replies)
    cli("ask", bank("One?"), "--url", server.url)
    assert answers() == ["At last"] and server.requests[1].at - server.requests[0].at >= 1


def test_the_wait_for_a_try_that_timed_out_is_part_of_the_latency(cli, server):
    released = threading.Event()
    server.script = lambda request: (len(server.requests) == 1 and released.wait(60), chat_reply("e"))[1]
    cli("ask", bank("One?"), "--url", server.url, "--timeout", "1.1")
    released.set()
    assert float(read_rows("answered.csv")[0]["Response Latency (s)"]) >= 1.1
    assert "max-latency" in cli("run", "answered.csv", *EXACT, "--max-latency", "1", code=1).out


def test_a_quota_for_each_minute_is_waited_out(cli, server):
    replies = iter([(429, {"error": {"code": "insufficient_quota"}}, {"Retry-After": "0"})])
    server.script = lambda request: next(replies, chat_reply("Fine"))
    cli("ask", bank("One?", "Two?"), "--url", server.url, "--concurrency", "1")
    assert answers() == ["Fine", "Fine"]


def test_further_fields_of_the_request(cli, server):
    cli("ask", bank(AWKWARD), "--url", server.url, "--extra-body", '{"temperature": 1, "user": "{{question}}"}')
    Path("sector-eval.toml").write_text("[ask]\nextra_body = { top_p = 0.5 }\n")
    cli("ask", "bank.csv", "--url", server.url)
    first, second = (request.body for request in server.requests)
    assert (first["temperature"], first["user"], second["top_p"]) == (1, AWKWARD, 0.5)


@pytest.mark.parametrize(
    ("reply", "error", "calls"),
    [
        ((500, b"down"), "HTTP 500: down", 2),
        ((400, b"bad"), "HTTP 400", 1),
        ((302, b"", {"Location": "/elsewhere"}), "HTTP 302", 1),
        ((429, b"", {"Retry-After": "86400"}), "HTTP 429", 1),
        ((200, b"<html>"), "not JSON", 1),
        ((200, {"choices": []}), "nothing at", 1),
        (chat_reply(None), "no text at", 1),
        (None, "timed out", 2),
    ],
)
def test_a_failed_call_is_an_error_and_only_it_is_retried_later(cli, server, reply, error, calls):
    server.script = lambda request: (
        chat_reply("Fine") if request.prompt == "One?" else reply or time.sleep(1.5) or chat_reply("Late")
    )
    arguments = ["ask", bank("One?", "Two?"), "--url", server.url, "--retries", "1", "--timeout", "1"]
    assert "row 2" in cli(*arguments, code=3).err
    assert answers() == ["Fine", ""] and error in read_rows("answered.csv")[1]["Ask Error"]
    assert len(server.requests) == 1 + calls
    server.script = lambda request: chat_reply("Mended")
    cli(*arguments)
    assert answers() == ["Fine", "Mended"]
    cli(*arguments)
    assert answers() == ["Mended", "Mended"], "a finished run is never reused"


def test_a_key_appears_in_no_file_or_message(cli, server, monkeypatch):
    monkeypatch.setenv("SECTOR_EVAL_API_KEY", "sk-very/secret")
    server.script = lambda r: (
        (401, {"error": r.headers["authorization"]}) if r.prompt == "One?" else chat_reply(r.headers["authorization"])
    )
    outcome = cli("ask", bank("One?", "Two?"), "--url", server.url, code=3)
    assert server.requests[0].headers["authorization"] == "Bearer sk-very/secret"
    assert "secret" not in outcome.out + outcome.err + "".join(file.read_text() for file in Path().iterdir())


def test_as_many_calls_as_allowed_run_at_once_and_no_more(cli, server):
    together, room, crowded = threading.Barrier(3), threading.Semaphore(3), []

    def in_threes(request):
        crowded.append(not room.acquire(blocking=False))
        together.wait(20)
        room.release()
        return chat_reply(request.prompt)

    server.script = in_threes
    cli("ask", bank(*map(str, range(21))), "--url", server.url, "--concurrency", "3", "--retries", "0")
    assert answers() == list(map(str, range(21))) and not any(crowded)


def test_a_dead_server_is_not_asked_every_question(cli, server):
    server.script = lambda request: (404, b"")
    cli("ask", bank(*map(str, range(100))), "--url", server.url, code=3)
    assert len(server.requests) < 15


def test_an_interrupted_run_resumes(cli, server):
    released = threading.Event()
    server.script = lambda request: (request.prompt == "2" and released.wait(60), chat_reply(request.prompt))[1]
    arguments = ["ask", bank(*"0123"), "--url", server.url, "--concurrency", "1"]
    with subprocess.Popen([*COMMAND, *arguments]) as asking:
        wait_for(lambda: len(server.requests) == 3 and Path("answered.csv.partial").read_text().count("answer") == 2)
        asking.send_signal(signal.SIGTERM)
    released.set()
    assert asking.returncode == 143 and "Resuming" in cli(*arguments).err
    assert answers() == list("0123") and [request.prompt for request in server.requests] == list("01223")


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--url", "localhost:8000"],
        ["--url", "http://me:password@127.0.0.1:1"],
        ["--url", "http://127.0.0.1:1", "--template", '{"q": "{{qestion}}"}'],
        ["--url", "http://127.0.0.1:1", "--key-env", "UNSET_KEY"],
        ["--url", "http://127.0.0.1:1", "--extra-body", "temperature=1"],
        ["--url", "http://127.0.0.1:1", "--extra-body", '{"messages": []}'],
        ["--url", "http://127.0.0.1:1", "--extra-body", '{"user": "{{usr}}"}'],
        ["--url", "http://127.0.0.1:1", "--extra-body", '{"n": 1}', "--template", '{"q": "{{question}}"}'],
        ["--command", "no-such-program"],
    ],
)
def test_bad_usage(cli, arguments):
    assert ":password" not in cli("ask", bank("One?"), *arguments, code=2).err


def fails_on_two(request):
    return (500, b"") if request.prompt == "Two?" else chat_reply(f"{request.path} {request.headers.get('x-bot')}")


@pytest.mark.parametrize(("query", "header"), [("candidate", "a"), ("prod", "b")])
def test_resuming_takes_no_answers_of_another_bot(cli, server, query, header):
    server.script = fails_on_two
    questions = ["ask", bank("One?", "Two?"), "--retries", "0"]
    cli(*questions, "--url", f"{server.url}?bot=prod", "--header", "X-Bot: a", code=3)
    outcome = cli(*questions, "--url", f"{server.url}?bot={query}", "--header", f"X-Bot: {header}", code=3)
    assert "Resuming" not in outcome.err and answers()[0] == f"/v1/chat/completions?bot={query} {header}"


def test_a_tenant_or_a_long_query_value_stays_in_an_answer(cli, server, monkeypatch):
    monkeypatch.setenv("TENANT", "northwind-traders")
    server.script = lambda request: chat_reply("Welcome to northwind-traders, home of the premium-support-plan.")
    cli("ask", bank("One?"), "--url", f"{server.url}?plan=premium-support-plan", "--header", "X-Tenant: ${TENANT}")
    assert answers() == ["Welcome to northwind-traders, home of the premium-support-plan."]


KEY = "sk-live/secret+value"


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ("", ["--header", f"X-Api-Key: {KEY}"]),
        ("", ["--header", f"Authorization: Bearer {KEY}"]),
        ("", ["--header", f"Cookie: theme=dark; sid={KEY}"]),
        ("", ["--header", "X-Access: ${BOT_TOKEN}"]),
        (f"?api_key={quote(KEY, safe='')}", []),
    ],
)
def test_a_key_is_hidden_however_it_was_given_or_is_spelled(cli, server, monkeypatch, query, headers):
    monkeypatch.setenv("BOT_TOKEN", KEY)
    echo = " ".join([KEY, quote(KEY), quote(KEY, safe=""), quote(KEY, safe="").lower()])
    server.script = lambda request: (403, {"error": echo}) if request.prompt == "One?" else chat_reply(echo)
    outcome = cli("ask", bank("One?", "Two?"), "--url", server.url + query, *headers, code=3)
    assert answers() == ["", "[key] [key] [key] [key]"]
    assert "secret" not in outcome.err + "".join(file.read_text() for file in Path().iterdir())


def test_a_key_that_a_command_prints_is_hidden(cli, monkeypatch):
    monkeypatch.setenv("BOT_API_KEY", KEY)
    monkeypatch.setenv("KEYBOARD_LAYOUT", "international")
    script = "import os, sys; print(os.environ['BOT_API_KEY'], sys.argv[2], 'international')"
    cli("ask", bank("One?"), "--command", shlex.join([sys.executable, "-c", script, "--token", "another-secret"]))
    assert answers() == ["[key] [key] international"]


def test_a_command_that_never_stops_printing(cli):
    command = shlex.join([sys.executable, "-c", "while True: print('x' * 100_000)"])
    assert "over 20 MB" in cli("ask", bank("One?"), "--command", command, code=3).err


def test_the_configuration_holds_every_flag(cli, server):
    flags = {option.name for option in app.commands["ask"].params}
    assert flags - {"bank", "config", *(option.name for option in READING)} == set(AskSettings.model_fields)
    server.script = lambda request: (200, {"text": f"{request.body['q']} {request.headers['x-bot']}"})
    Path("sector-eval.toml").write_text(
        f'[ask]\nurl = "{server.url}"\ntemplate = {{ q = "{{{{question}}}}" }}\nanswer_path = "text"\n'
        'headers = { X-Bot = "prod" }\noutput = "mine.csv"\nrepeat = 2\n'
    )
    cli("ask", bank("One?"))
    assert [row["Chatbot Response"] for row in read_rows("mine.csv")] == ["One? prod"] * 2
    cli("ask", "bank.csv", "--header", "X-Bot: test", "--repeat", "1", "-o", "answered.csv")
    assert answers() == ["One? test"]
    cli("ask", "bank.csv", "--command", shlex.join([sys.executable, "-c", "print('local')"]), "-o", "answered.csv")
    assert answers() == ["local"] * 2
    Path("sector-eval.toml").write_text('[ask]\nur = "x"\n')
    assert "Did you mean 'ask.url'" in cli("ask", "bank.csv", code=2).err


@pytest.mark.parametrize("command", ["ask", "run", "check"])
def test_a_role_is_not_given_two_columns(cli, command):
    columns = ["--response-column", "Question", "--response-column", "Answer"]
    assert "more than once" in cli(command, bank("One?"), *columns, code=2).err
