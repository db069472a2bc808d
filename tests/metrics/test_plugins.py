import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import sector_cli
from sector_cli.metrics.registry import GIVING_WAY, GROUP
from tests.support import ROOT, SAMPLE, read_record, read_rows, write_bank

EXAMPLE = ROOT / "examples" / "plugin"
ROWS = [("q", "e", "one two"), ("q", "e", "one two three four")]


def test_a_plugin_file_works_like_a_built_in(cli):
    plugin = ["--plugin", EXAMPLE / "brevity.py"]
    arguments = ["-m", "brevity", "--set", "brevity.limit=2", "--fail-under", "brevity.words=2", "--report", "r.md"]
    assert "must be at most 2" in cli("run", write_bank(ROWS), *plugin, *arguments, code=1).out
    assert [(row["brevity.score"], row["Reason"]) for row in read_rows()] == [
        ("1.0", ""),
        ("0.5", "too long: it has 4 words."),
    ]
    assert "1 too long" in Path("r.md").read_text()
    assert "The most words allowed" in cli("metrics", "brevity", *plugin).out


def test_an_installed_plugin_beside_a_broken_one(cli):
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--no-build-isolation",
            "--target",
            "site",
            EXAMPLE,
        ],
        check=True,
    )
    (broken := Path("site/broken-1.0.dist-info")).mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (broken / "entry_points.txt").write_text("[sector_eval.metrics]\nwobbly = nowhere:Metric\nbleu = nowhere:Bleu\n")
    cli.process("run", write_bank(ROWS), "-m", "brevity", "-m", "bleu", PYTHONPATH="site")
    assert read_rows()[1]["brevity.words"] == "4.0"
    listing = cli.process("metrics", PYTHONPATH="site")
    assert "brevity" in listing.out and "'wobbly' (nowhere:Metric) is broken" in listing.err


def plugin_named(name):
    header = f"from sector_cli import *\nclass Mine(Metric):\n    name = {name!r}\n    caution = 'Its own word'\n"
    return f"{header}    def score(self, rows):\n        return [Score({{'score': 0.25}}) for row in rows]\n"


@pytest.mark.parametrize("name", sorted(GIVING_WAY))
def test_a_plugin_keeps_a_name_that_a_later_built_in_has(cli, name):
    Path("mine.py").write_text(plugin_named(name))
    cli("run", write_bank(ROWS), "--plugin", "mine.py", "-m", name)
    assert read_rows()[0][f"{name}.score"] == "0.25"


def test_an_installed_plugin_keeps_such_a_name_too(cli):
    (installed := Path("site/mine-1.0.dist-info")).mkdir(parents=True)
    Path("site/mine.py").write_text(plugin_named("personal_data"))
    (installed / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text("[sector_eval.metrics]\npersonal_data = mine:Mine\n")
    cli.process("run", write_bank(ROWS), "-m", "personal_data", PYTHONPATH="site")
    assert read_rows()[0]["personal_data.score"] == "0.25"


def test_only_the_built_ins_of_the_first_release_reserve_their_names():
    first = """correctness faithfulness sector embedding bert glove bge_large bleu bleurt bleu_score rouge_score chrf
    meteor gleu bert_score exact_match hit_at_k mrr_at_k map_at_k basic_score instruction_following ragas
    Bert_metric Glove_metric Bge_large_metric"""
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"][GROUP]
    assert ours.keys() - GIVING_WAY == set(first.split())


@pytest.mark.parametrize("code", ["import nowhere", "def (", "raise SystemExit(1)", "x = 1"])
def test_a_broken_plugin_file_is_named_and_harms_no_other_metric(cli, code):
    Path("mine.py").write_text(code)
    assert "mine.py" in cli("run", SAMPLE, "--plugin", "mine.py", "-m", "bleu").err
    assert "mine.py" in cli("run", SAMPLE, "--plugin", "mine.py", "-m", "mine", code=2).err


def plugin_returning(expression):
    header = "from sector_cli import *\nclass Mine(Metric):\n    name = 'mine'\n"
    Path("mine.py").write_text(f"{header}    def score(self, rows):\n        return {expression}\n")
    return ["run", write_bank(ROWS), "--plugin", "mine.py", "-m", "mine"]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("[]", "0 scores for 2 rows"),
        ("[0.5, 0.5]", "Score was due"),
        ("[Score({'score': 7})] * 2", "outside the declared range"),
        ("[Score({'scor': 1})] * 2", "not among its outputs"),
    ],
)
def test_a_misbehaving_metric_exits_3(cli, expression, message):
    error = cli(*plugin_returning(expression), code=3).err
    assert "'mine'" in error and message in error


def test_nan_becomes_an_empty_cell_and_an_edit_changes_the_signature(cli):
    cli(*plugin_returning("[Score({'score': float('nan')}), Score({'score': 1})]"))
    assert (read_rows()[0]["mine.score"], read_rows()[0]["Eval Notes"]) == ("", "mine: no value for score")
    before = read_record()["metrics"]["mine"]["signature"]
    cli(*plugin_returning("[Score({'score': 0})] * 2"))
    assert read_record()["metrics"]["mine"]["signature"] != before


def test_a_class_can_be_passed_from_python():
    class Topic(sector_cli.Metric):
        name = "topic"

        def score(self, rows):
            return [sector_cli.Score({"score": float(row.cells["Topic"] == "Delivery")}) for row in rows]

    assert sector_cli.evaluate(SAMPLE, [Topic]).summary == {"topic.score": 8 / 40}


MODULE = """
import datasets
import evaluate

class SharedWords(evaluate.Metric):
    def _info(self):
        text = datasets.Value("string")
        features = datasets.Features({"predictions": text, "references": datasets.Sequence(text)})
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions, references, times=1):
        shared = len(set(predictions[0].split()) & set(references[0][0].split()))
        return {"shared": times * shared, "lengths": [len(predictions[0]), len(references[0][0])], "label": "text"}
"""


@pytest.mark.model
def test_an_evaluate_module_from_a_folder(cli, tmp_path):
    Path("shared_words").mkdir()
    Path("shared_words/shared_words.py").write_text(MODULE)
    bank = write_bank([("q", "a b c", "b c d e"), ("q", "x || b", "b")])
    arguments = ["-m", "hf:./shared_words", "--set", 'hf:./shared_words.params={"times": 2}', "--offline"]
    cli.process("run", bank, *arguments, "--pass-if", "hf:shared_words.shared>=3", HF_HOME=str(tmp_path / "hf"))
    found = [(row["hf:shared_words.shared"], row["hf:shared_words.lengths_1"], row["Verdict"]) for row in read_rows()]
    assert found == [("4.0", "7.0", "pass"), ("2.0", "1.0", "fail")]


def test_weights_and_biases_offline(cli, tmp_path):
    folders = {f"WANDB_{name}DIR": str(tmp_path) for name in ("", "CACHE_", "CONFIG_", "DATA_")}
    cli.process("run", SAMPLE, "-m", "bleu", "--wandb", "checks", WANDB_MODE="offline", **folders)
    (run,) = Path("wandb").glob("offline-run-*")
    table = json.loads(next(run.rglob("*.table.json")).read_text())
    assert len(table["data"]) == 40 and "Bleu Score" in table["columns"]
    log = next(run.glob("*.wandb")).read_bytes()
    assert b"bleu.score" in log and b"pass_rule" in log and b"checks" in log


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("evaluate", ["run", SAMPLE, "-m", "hf:./absent"], "hf"),
        ("wandb", ["run", SAMPLE, "-m", "bleu", "--wandb", "x"], "wandb"),
        ("distributed", ["run", SAMPLE, "-m", "bleu", "--scheduler", "127.0.0.1:1"], "dask"),
        ("streamlit", ["explore"], "explore"),
    ],
)
def test_a_missing_extra_names_its_install_command(cli, monkeypatch, module, arguments, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install '.[{extra}]'" in cli(*arguments, code=3).err
