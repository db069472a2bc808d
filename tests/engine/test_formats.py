"""Stored results. Never write the fixtures again.

3f7c416 and 608c31d wrote judged_0_1_0 and judged_0_2_0, by `run bank.csv -c settings.toml -o result.csv`.
format_1 and format_2 have the same rows, from the first commits with each format.
"""

import json
import shutil
from pathlib import Path

import pytest

import sector_cli
from sector_cli import Metric, Score, Verdict
from tests.support import ROOT, read_record, read_rows, write_bank

FAULTS = [[], ["forbidden", "unsupported"], ["wrong number", "contradiction"], [], [], ["contradiction"]]


def fixture(number):
    shutil.copytree(ROOT / "tests" / "fixtures" / f"format_{number}", ".", dirs_exist_ok=True)


def rewrite(change, name="result.csv"):
    rows = read_rows(name)
    change(rows)
    write_bank([row.values() for row in rows], name, rows[0])


@pytest.mark.parametrize("name", ["format_1", "format_2", "judged_0_1_0", "judged_0_2_0"])
def test_every_format_opens_whole(cli, name):
    shutil.copytree(ROOT / "tests" / "fixtures" / name, ".", dirs_exist_ok=True)
    stored = sector_cli.compare("result.csv", "result.csv", reports="report.html")
    rows = read_rows("result.csv")
    assert stored.verdicts == [row["Verdict"] for row in rows] and stored.reasons == [row["Reason"] for row in rows]
    assert stored.scores["correctness.score"] == [float(row["Correctness Score"]) for row in rows]
    assert stored.pass_rate == read_record("result.run.json")["pass_rate"]
    assert len(list(stored.result.evidence)) == len(rows) and stored.faults == FAULTS
    assert [dict(outcome.verdicts) for outcome in stored.result.outcomes[:3]] == [
        {"correctness": "pass", "faithfulness": "pass"},
        {"correctness": "pass", "faithfulness": "fail"},
        {"correctness": "fail", "faithfulness": "fail"},
    ]
    cli("run", "result.csv", "-c", "settings.toml", "-m", "bleu", "--pass-if", "bleu>0.2", "--baseline", "result.csv")
    assert "Correctness Score" not in read_rows()[0]


def test_an_edited_result_of_format_1_gets_no_invented_kind():
    fixture(1)
    rewrite(lambda rows: rows[0].update(Verdict="fail", Reason="Asha says: too long"))
    stored = sector_cli.compare("result.csv", "result.csv")
    assert stored.failures_by_kind == {"forbidden": 1, "wrong number": 1, "contradiction": 1}


@pytest.mark.parametrize("spelled", [" {} ".format, str.upper, str.title])
def test_a_verdict_may_have_any_case_and_spaces_around_it(spelled):
    fixture(2)
    before = sector_cli.compare("result.csv", "result.csv")
    rewrite(lambda rows: [row.update(Verdict=spelled(row["Verdict"])) for row in rows])
    stored = sector_cli.compare("result.csv", "result.csv")
    assert stored.verdicts == before.verdicts and stored.faults == FAULTS


def test_another_word_is_no_verdict(cli):
    fixture(2)
    rewrite(lambda rows: rows[0].update(Verdict="Passed"))
    assert "has the verdict 'Passed'" in cli("compare", "result.csv", "result.csv", code=2).err


def as_format_1(name):
    """Take from a run record what format 2 added."""
    record = read_record(name)
    for key in ("regressions", "is_baseline", "evidence_sha256", "outcomes", "row_hashes"):
        del record[key]
    for metric in record["metrics"].values():
        del metric["judges_facts"]
    Path(name).write_text(json.dumps({**record, "format_version": 1}))


class Blind(Metric):
    name = "blind"
    note = "the model cannot read this text"

    def score(self, rows):
        return [Score({"score": 1.0}, [self.note] * (r.response == "?"), unreadable=r.response == "?") for r in rows]


def test_the_migration_gives_what_format_2_stores():
    rows = [{"expected": "a b", "response": response} for response in ("a b", "a c", "z", "?", "")]
    rule = ["exact_match>=1", "exact_match.f1>=0.5", "blind>=1"]
    now = sector_cli.evaluate(rows, ["exact_match", Blind], pass_if=rule, output="result.csv")
    as_format_1("result.run.json")
    stored = sector_cli.compare("result.csv", "result.csv")
    assert stored.faults == now.faults and stored.result.unscored("blind.score") == [3]
    assert [dict(o.verdicts) for o in stored.result.outcomes[:3]] == [dict(o.verdicts) for o in now.result.outcomes[:3]]


def test_format_1_is_a_baseline_as_it_stands_unless_its_rule_now_reads_otherwise(cli):
    rule = ["-m", "exact_match", "--pass-if", "exact_match>=1", "--pass-if", "exact_match.f1>=0.5"]
    for flags in ([], ["--forbid", "AI"]):
        cli("run", write_bank([("a?", "x", "x"), ("b?", "$4", "Pay $4")]), *rule, *flags, "-o", "old.csv")
        as_format_1("old.run.json")
        write_bank([("a?", "x", "y"), ("b?", "$4", "Pay $5")])
        outcome = cli("run", "bank.csv", *rule, *flags, "--baseline", "old.csv", code=1)
        assert "1 broken: row 1" in outcome.out and "1 worse: row 2" in outcome.out
        compared = cli("compare", "old.csv", "response.csv", code=1)
        assert ["earlier release" in err for err in (outcome.err, compared.err)] == [bool(flags)] * 2


def test_no_wording_decides_a_kind_or_an_exit_code():
    class Reworded(Blind):
        name = "reworded"
        note = "this script is unknown to the model"
        gives_verdicts = True

        def score(self, rows):
            scores = super().score(rows)
            for score, row in zip(scores, rows, strict=True):
                score.verdict = (
                    Verdict("fail", "tone: rude", "a. Also, b: c") if row.response == "!" else Verdict("pass")
                )
            return scores

    rows = [{"expected": "a", "response": response} for response in "a?!"]
    now = sector_cli.evaluate(rows, [Reworded], fail_under="reworded=0.5", output="result.csv")
    Path("result.evidence.jsonl").unlink()
    for found in (now, sector_cli.compare("result.csv", "result.csv", fail_under="reworded=0.5")):
        assert found.faults == [[], ["no score"], ["tone: rude"]]
        assert [gate.name for gate in found.gates if not gate.passed] == ["max-unscored"]


def test_a_record_from_a_later_release_is_not_misread(cli):
    cli("run", write_bank([("q", "a", "a")]), "-m", "bleu")
    Path("response.run.json").write_text(
        json.dumps({**read_record(), "format_version": 99, "changes": {"new": "shape"}})
    )
    assert "Upgrade" in cli("compare", "response.csv", "response.csv", code=2).err


@pytest.mark.parametrize(
    "damage",
    [
        {"outcomes": []},
        {"counts": {}},
        {"pass_rule": {"pass_if": ["bleu.score=>1"]}},
        {"output": None},
        {"pass_rule": {"pass_if": ["bleu.score=1"]}},
        {"changes": {"broken": ["first"]}},
    ],
)
def test_a_record_that_lacks_a_row_or_cannot_be_read_is_damaged(cli, damage):
    cli("run", write_bank([("q", "a", "a")]), "-m", "bleu")
    Path("response.run.json").write_text(json.dumps({**read_record(), **damage}))
    assert "damaged" in cli("compare", "response.csv", "response.csv", code=2).err


def test_a_record_that_may_not_be_read_is_not_called_damaged(cli, monkeypatch):
    def refusing(path, read=Path.read_bytes):
        if path.name == "response.run.json":
            raise PermissionError(13, "Permission denied")
        return read(path)

    cli("run", write_bank([("q", "a", "a")]), "-m", "bleu")
    monkeypatch.setattr(Path, "read_bytes", refusing)
    err = cli("compare", "response.csv", "response.csv", code=2).err
    assert "response.run.json cannot be read (Permission denied)" in err and "is damaged" not in err
