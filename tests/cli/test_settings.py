"""Flags win over the file, and a setting that does nothing says so."""

import codecs
from pathlib import Path

import pytest

from sector_cli import UsageError
from sector_cli.cli import flags as command_line
from sector_cli.workflows.common.settings.schema import load_settings
from sector_cli.workflows.common.setup import make_pipeline
from tests.support import write_bank


def configured(text, flags, assignments=()):
    Path("own.toml").write_text(text)
    return load_settings(Path("own.toml"), flags, assignments)


@pytest.mark.parametrize(
    ("text", "flags", "assignments"),
    [
        ('language = "en"', {}, ["correctness.language=hi"]),
        ('language = "en"\n[correctness]\nlanguage = "hi"', {}, []),
        ('[correctness]\nlanguage = "en"', {"language": "hi"}, []),
        ("", {"language": "en"}, ["correctness.language=hi"]),
    ],
)
def test_a_flag_and_then_a_metrics_own_option_choose_its_language(text, flags, assignments):
    (chosen,) = make_pipeline(configured(text, flags, assignments), ["expected", "response"], ["correctness"]).metrics
    assert chosen.metric.options.language == "hi"


def test_a_count_of_failures_displaces_the_files_whole_test():
    settings = configured('alpha = 0.05\ntest_output = "bleu.score"', {"max_new_failures": 2})
    assert (settings.alpha, settings.test_output, settings.max_new_failures) == (None, None, 2)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("ask = 3", {}, "ask must be a table"),
        ("[options]\nbleu = 3", {}, "options.bleu must be a table"),
        ("", {"columns": "Question"}, "columns must be a table"),
        ("[ask]\ntimeot = 3", {}, "Did you mean 'ask.timeout'"),
        ("[judge]\nurl = 'u'\nmodl = 'm'", {"judge": {"model": "m"}}, "Did you mean 'judge.model'"),
        ("[draft]\nrows = 0", {}, "draft.rows cannot be 0"),
        ("[judge]\nheaders = ['Key: hush']", {}, "^Your LLM needs --judge-url"),
    ],
)
def test_a_bad_table_is_named(text, flags, message):
    with pytest.raises(UsageError, match=message) as raised:
        configured(text, flags)
    assert "hush" not in str(raised.value)


def test_flags_complete_the_files_tables():
    text = "[judge]\nurl = 'u'\n[ask]\nheader = ['A: b']\nurl = 'v'"
    settings = configured(text, {"judge": {"model": "m"}, "ask": {"repeat": 2}}, ["judge.timeout=5"])
    assert settings.judge.given() == {"url": "u", "model": "m", "timeout": 5} and settings.options == {}
    assert (settings.ask.headers, settings.ask.url, settings.ask.repeat) == (["A: b"], "v", 2)


def test_a_flag_of_zero_counts_and_one_that_is_left_out_does_not():
    Path("sector-eval.toml").write_text("max_new_failures = 3\nforbid = ['x']\noffline = true\nsheet = 'a'")
    settings = command_line.settings_from({"max_new_failures": 0, "forbid": (), "offline": False, "sheet": None})
    assert (settings.max_new_failures, settings.forbid, settings.offline, settings.sheet) == (0, ["x"], True, "a")


def test_a_reference_that_faithfulness_cannot_take_gets_a_warning(caplog):
    make_pipeline(configured("", {}, ["faithfulness.against=expected"]), ["context", "response"], ["faithfulness"])
    assert "faithfulness.against has no effect" in caplog.text


def test_a_baseline_that_gates_nothing_gets_a_warning_even_with_quiet(cli):
    cli("run", write_bank([("Colour?", "deep red", "deep red")]), "-m", "bleu", "-o", "old.csv")
    gated = ("-m", "bleu", "--baseline", "old.csv", "--fail-under", "bleu.score=0", "--quiet")
    assert "fails no gate" in cli("run", write_bank([("Colour?", "deep red", "blue")]), *gated).err


@pytest.mark.parametrize(("encoding", "is_marked"), [("cp1252", True), ("utf-16", True), ("UTF8", False)])
def test_a_named_encoding_gives_the_mark_that_excel_needs(cli, encoding, is_marked):
    Path("bank.csv").write_text("Question,Expected Answer,Chatbot Response\nCafé?,Oui,Oui\n", encoding=encoding)
    cli("run", "bank.csv", "-m", "exact_match", "--encoding", encoding)
    assert Path("response.csv").read_bytes().startswith(codecs.BOM_UTF8) == is_marked


@pytest.mark.parametrize("name", ["", ".", "..", "folder"])
@pytest.mark.parametrize(
    "start",
    [
        *(f"run bank.csv -m exact_match {flag}" for flag in ("-o", "-c", "--history", "--responses", "--report")),
        *(f"run bank.csv -m exact_match --pass-if exact_match.score>=1 {flag}" for flag in ("--baseline", "--reviews")),
        "ask bank.csv --command echo -o",
        "compare bank.csv",
        "review",
    ],
)
def test_what_names_no_file_gets_a_message(cli, start, name):
    write_bank([("q", "a", "a")])
    Path("folder").mkdir()
    cli(*start.split(), name, code=2)


@pytest.mark.parametrize("label", ["causes", "confirm", "history", "max_latency", "sources", "draft"])
def test_a_metric_may_have_a_settings_name_for_its_label(label):
    settings = configured(f'metrics = ["{label}"]\n[{label}]\nmetric = "exact_match"', {})
    (chosen,) = make_pipeline(settings, ["expected", "response"], []).metrics
    assert (chosen.label, chosen.metric.name) == (label, "exact_match")


def test_a_metrics_table_is_known_in_any_case():
    settings = configured('[Personal_Data]\nregions = ["GB"]\n["hf:Mine.py"]', {}, ["PERSONAL_DATA.allow=[]"])
    assert settings.options == {"personal_data": {"regions": ["GB"], "allow": []}, "hf:Mine.py": {}}


@pytest.mark.parametrize("text", ["no_llm = true", 'log = "chats.jsonl"'])
@pytest.mark.parametrize("flags", [{"draft": {"llm_url": "http://llm"}}, {"judge": {"url": "http://llm"}}])
def test_a_flag_that_names_an_llm_wins_over_the_files_way_of_drafting(text, flags):
    draft = configured(f'[judge]\nurl = "http://other"\nmodel = "m"\n[draft]\n{text}', flags).draft
    assert not draft.no_llm and not draft.log


def test_a_slip_under_the_drafting_llm_is_told_at_once():
    with pytest.raises(UsageError, match=r"draft\.llm\.max_tokens"):
        configured("[draft.llm]\nmax_token = 5", {})
