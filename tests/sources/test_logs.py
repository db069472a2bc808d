import json

import pytest

from sector_cli.judge.parse.chunks import chunks_of
from sector_cli.judge.parse.lookup import Lookup
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings
from sector_cli.workflows.common.setup import default_metrics
from tests.judge.literal_model import LiteralModel
from tests.sources.documents import articles, chat, log, write
from tests.support import EXACT, kind_of, read_rows, write_bank

TALK = chat("Fee?", "Five.", "When?", "Today.")
TURNS = [("Fee?", "Five.", 0), ("When?", "Today.", 1)]
PARTS = [{"role": one["role"], "content": [{"type": "text", "text": one["content"]}]} for one in TALK]
FORMS = {
    "conversations": lambda: log(TALK),
    "a list of messages": lambda: write("log.json", json.dumps(TALK, indent=1)),
    "one request": lambda: write("log.json", json.dumps({"model": "m", "messages": TALK}, indent=1)),
    "a list of conversations": lambda: write("log.json", json.dumps([{"id": 7, "messages": TALK}], indent=1)),
    "a message on each line": lambda: log(*TALK),
    "parts": lambda: log(PARTS),
    "parts on each line": lambda: log(*PARTS),
    "sharegpt": lambda: log(
        {"conversations": [{"from": ("human", "gpt")[at % 2], "value": m["content"]} for at, m in enumerate(TALK)]}
    ),
    "calls": lambda: log(
        *(
            {"session_id": "s", "request": {"messages": TALK[:at]}, "response": {"choices": [{"message": TALK[at]}]}}
            for at in (1, 3)
        )
    ),
    "growing copies": lambda: log(*({"conversation_id": "c", "messages": TALK[:at]} for at in (2, 4))),
    "csv": lambda: write_bank(
        [("c", "Bot", "Welcome!"), *(("c", ("Customer", "Bot")[at % 2], m["content"]) for at, m in enumerate(TALK))],
        headers=("Session ID", "Sender", "Message"),
    ),
    "csv of conversations": lambda: write_bank([(1, TALK)], headers=("id", "messages")),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_log(form):
    assert [(row.question, row.response, len(row.history)) for row in load_bank(FORMS[form](), Settings())] == TURNS


def test_what_the_bot_looked_up_is_the_context():
    call = {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "1", "function": {"name": "fee", "arguments": "{}"}}],
    }
    records = [{"content": "One.", "title": "t"}, {"content": "Two."}]
    azure = {**TALK[1], "context": {"citations": records}}
    result = {"role": "user", "content": [{"type": "tool_result", "content": "It is 5."}]}
    bank = load_bank(
        log(
            [
                {"role": "system", "content": "Be kind."},
                TALK[0],
                call,
                {"role": "tool", "content": "It is 5."},
                *TALK[1:],
            ],
            [TALK[0], azure],
            [TALK[0], result, TALK[1]],
            {"messages": TALK[:2], "context": "Beside it.", "channel": "web"},
            TALK[:2],
        ),
        Settings(),
    )
    assert [row.context for row in bank] == ["It is 5.", "It is 5.", json.dumps(records), "It is 5.", "Beside it.", ""]
    assert [row.tool_calls for row in bank][:2] == ['[{"name": "fee", "arguments": {}}]', ""]
    assert bank.row(0).cells["System Message"] == "Be kind." and bank.row(4).cells["channel"] == "web"


SOURCES = [
    {"id": 2, "title": "BG-01", "url": "https://gym.example/lockers", "text": "Lockers cost $4."},
    {"id": 7, "title": "BG-02", "url": "https://gym.example/pool", "text": "The pool opens at 7 am."},
]
#: The places where a log may have what the bot looked up.
WITH_SOURCES = {
    "in the reply": lambda sources: log([TALK[0], {**TALK[1], "sources": sources}]),
    "in the reply's context": lambda sources: log([TALK[0], {**TALK[1], "context": {"citations": sources}}]),
    "beside the messages": lambda sources: log({"messages": TALK[:2], "citations": sources}),
    "as the context beside the messages": lambda sources: log({"messages": TALK[:2], "context": sources}),
    "on the reply's line": lambda sources: log(TALK[0], {**TALK[1], "documents": sources}),
    "in a csv": lambda sources: write_bank(
        [("user", "Fee?", ""), ("bot", "Five.", sources)], headers=("Role", "Content", "Sources")
    ),
}


@pytest.mark.parametrize("place", WITH_SOURCES)
def test_passages_keep_their_ids_titles_and_addresses(place):
    row = load_bank(WITH_SOURCES[place](SOURCES), Settings()).row(0)
    lookup = Lookup(chunks_of(row.context, row.passages))
    names = ("2", "7", "BG-01", "https://gym.example/pool", "9")
    assert [lookup.citation(name, name).places for name in names] == [{0}, {1}, {0}, {1}, set()]


def test_sources_keep_their_places():
    sources = ["", {"url": "https://gym.example"}, "Lockers cost $4."]
    talk = [TALK[0], {"role": "tool", "content": '{"locker": 12}'}, {**TALK[1], "sources": sources}]
    assert load_bank(log(talk), Settings()).row(0).passages == [*sources, {"locker": 12}]


@pytest.mark.model
def test_the_citations_of_a_log_are_checked(cli, monkeypatch):
    LiteralModel(monkeypatch)
    marks = ("(Source: BG-01)", "[lockers](https://gym.example/lockers)", "[2]", "(Source: BG-02)", "[7]", "[9]")
    replies = [{"role": "assistant", "content": f"Lockers cost $4 {mark}.", "sources": SOURCES} for mark in marks]
    cli("run", log(*([TALK[0], reply] for reply in replies)), "-m", "citations")
    kinds = [kind_of(row["Reason"]) if row["Verdict"] == "fail" else row["Verdict"] for row in read_rows()]
    assert kinds == ["pass", "pass", "pass", "wrong citation", "wrong citation", "unknown citation"]


@pytest.mark.parametrize("place", WITH_SOURCES)
@pytest.mark.parametrize(
    "named",
    [
        ["https://shop.example/fees"],
        "https://shop.example/fees, www.shop.example/returns",
        [{"url": "https://shop.example/fees", "title": "Our fees", "text": ""}],
        ["fees.md", "Returns policy.pdf", "BG-01", 7],
    ],
)
def test_sources_that_are_only_named_are_no_context(place, named):
    bank = load_bank(WITH_SOURCES[place](named), Settings())
    assert "context" not in bank.roles and "faithfulness" not in default_metrics(bank, Settings())


@pytest.mark.parametrize("text", ["退货需要三十天", "See https://shop.example/fees", "Free."])
def test_a_short_passage_is_a_context(text):
    reply = {**TALK[1], "context": [text], "citations": ["https://shop.example/fees"]}
    assert load_bank(log([TALK[0], reply]), Settings()).row(0).context == text


def test_a_turn_that_only_names_its_sources_does_not_take_the_last_context():
    address = "https://shop.example/track/7"
    talk = [TALK[0], {"role": "tool", "content": address}, *TALK[1:3], {**TALK[3], "citations": [address]}]
    assert [row.context for row in load_bank(log(talk), Settings())] == [address, ""]


@pytest.mark.model
def test_run_scores_a_log_and_its_result_opens_again(cli, judged):
    looked_up = {"role": "tool", "content": "The fee is 5."}
    talks = [[TALK[0], looked_up, {"role": "assistant", "content": f"The fee is {fee}."}] for fee in (5, 6)]
    done = cli("run", log(*talks, [*chat("Bye"), {"role": "moderator", "content": "Closed"}]))
    assert [row["Verdict"] for row in read_rows()] == ["pass", "fail"]
    assert "Left out 1 turn" in done.err and "'moderator'" in done.err
    cli("run", "response.csv", "-o", "again.csv")
    assert read_rows("again.csv") == read_rows()


def test_a_leak_in_a_log_fails_its_row(cli):
    cli("run", log(chat("Who has it?", "A neighbour, on +44 20 7946 0958.", "When?", "Today.")), "-m", "personal_data")
    assert [row["Verdict"] for row in read_rows()] == ["fail", "pass"]


@pytest.mark.parametrize(
    "command", [("run",), ("run", "--check-citations"), ("run", "-m", "faithfulness"), ("explain", "--row", "1")]
)
def test_a_log_with_no_context_says_what_can_be_scored(cli, command):
    assert cli(*command, log(TALK), code=2).err.splitlines() == [
        "Error: log.jsonl is a chat log with no expected answers and no text of what the bot looked up.",
        "It can be scored with -m personal_data. For faithfulness and citations, log each reply's passages.",
    ]


def test_the_advice_on_a_log_fits_what_it_has(cli):
    err = cli("run", log([{"role": "system", "content": "The fee is 5."}, *TALK]), code=2).err
    assert "add --context-column 'System Message'" in err
    err = cli("run", "log.jsonl", "--context-column", "System Message", *EXACT, code=2).err
    assert "with no expected answers.\nIt can be scored with -m faithfulness" in err


def test_a_bank_with_such_columns_is_no_log(cli):
    headers = ("Question", "Expected", "Response", "role", "content", "messages")
    cli("run", write_bank([("Q", "A", "A", "user", "x", json.dumps(TALK))], headers=headers), *EXACT)
    assert tuple(read_rows()[0])[:6] == headers


def test_the_reply_to_a_picture_is_a_turn_of_its_own():
    bank = load_bank(log(chat("Fee?", "Five.", [{"type": "image_url"}], "A hat.")), Settings())
    assert [(row.question, row.response) for row in bank] == [("Fee?", "Five."), ("", "A hat.")]


def test_speakers_that_are_not_known_are_named(cli):
    write_bank([("Kunde", "Fee?"), ("Bot", "Five.")], headers=("Role", "Content"))
    assert "neither 'user' nor 'assistant': 'Kunde'" in cli("run", "bank.csv", code=2).err


def test_a_damaged_log_names_its_row(cli):
    assert "In row 2 of log.jsonl" in cli("run", log(TALK, {"messages": "oops"}), code=2).err


def drafted(cli, *more):
    out = cli("draft", "--log", "log.jsonl", "--twins", "words", *more).out
    return read_rows("bank.csv"), out


def test_the_most_asked_come_first_without_small_talk_or_personal_data(cli):
    log(
        chat("Do you sell hats?", "Old reply"),
        chat("Hi there!", "Hello", "What does a return cost?", "Old reply", "and abroad?", "Old reply", "ok thanks"),
        chat("Hello. What does a return cost? Thanks!", "Old reply", "12345", "Old reply"),
        chat("what do returns cost", "Old reply", "x " * 600),
        chat("what does the return cost"),
        chat("Write to jo@mail.example or call +44 7700 900461 about my order"),
        chat("Write to al@mail.example or call +44 7700 900462 about my order"),
    )
    rows, out = drafted(cli, "--rows", 3)
    assert [(row["Question"], row["Times Asked"], row["Expected Answer"]) for row in rows] == [
        ("What does a return cost?", "3", ""),
        ("Write to [e-mail address] or call [phone number] about my order", "2", ""),
        ("Do you sell hats?", "1", ""),
    ]
    assert all(part in out for part in ("6 of the 12 turns", "small talk 3", "follow-up 1", "too long 1"))


def test_masking_knows_the_configured_countries(cli):
    write("sector-eval.toml", '[personal_data]\nregions = ["BR"]')
    log(chat("Is my CPF 390.533.447-05 on file?"))
    assert drafted(cli)[0][0]["Question"] == "Is my CPF [national ID] on file?"


def test_a_passage_is_proposed_and_never_the_bots_reply(cli):
    log(chat("how much is express delivery", "It is $99."), chat("Do you repair bicycles?", "Yes."))
    (first, second), _ = drafted(cli, articles())
    assert (first["Source"], first["To Confirm"]) == ("delivery.md#Express", "yes") and "$12" in first[
        "Expected Answer"
    ]
    assert (second["Expected Answer"], second["Source"], second["To Confirm"]) == ("", "", "")
    assert "only proposed in row 1" in cli("check", "bank.csv").out


def test_update_adds_only_new_questions(cli):
    cli("draft", articles())
    log(chat("what does a return cost"), chat("Do you sell hats?"))
    rows, _ = drafted(cli, "--update")
    assert [row["Times Asked"] for row in rows] == ["", "", "1"]


def test_a_table_of_questions_is_a_log_too(cli):
    write_bank([("Any hats?", "No"), ("any hats", "No")], "asked.csv", ("Typed", "Bot Reply"))
    assert "--question-column" in cli("draft", "--log", "asked.csv", code=2).err
    cli("draft", "--log", "asked.csv", "--question-column", "Typed")
    assert [row["Times Asked"] for row in read_rows("bank.csv")] == ["2"]


@pytest.mark.model
def test_twins_by_meaning(cli):
    twins = [
        ("How much is express delivery?", "What does express delivery cost?"),
        ("How do I reset my password?", "how can I reset my password"),
        ("Can I cancel my order?", "Is it possible to cancel my order?"),
    ]
    others = [
        "How much is standard delivery?",
        "Can I return it after 30 days?",
        "Can I return it after 60 days?",
        "Why can't I reset my password?",
        "Can I change my order?",
        "How do I enable notifications?",
        "How do I disable notifications?",
        "Do you deliver to Canada?",
        "Do you deliver to Mexico?",
        "How do I upgrade my plan?",
        "How do I downgrade my plan?",
    ]
    cli("draft", "--log", log(*map(chat, [*(text for pair in twins for text in pair), *others])))
    counts = {row["Question"]: row["Times Asked"] for row in read_rows("bank.csv")}
    assert counts == {first: "2" for first, _ in twins} | dict.fromkeys(others, "1")
