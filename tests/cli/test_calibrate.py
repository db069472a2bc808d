"""`calibrate` loses nothing that the user has set or calibrated."""

import tomllib
from pathlib import Path

import pytest

from sector_cli.workflows.calibrate import calibration
from sector_cli.workflows.common.settings.schema import load_settings
from tests.support import HEADERS, read_rows, write_bank

CALIBRATED = Path("calibrated.toml")
# Odd rows are right.
ROWS = [(f"q{n}", f"the fee is {n}", f"the fee is {n}" if n % 2 else f"the fee was {n + 50}") for n in range(20)]
LABELS = ["--label-column", "Label"]
JUDGES = """
import sector_cli

class Threshold(sector_cli.Options):
    threshold: float = 0.5

class Agrees(sector_cli.Metric):
    name = "agrees"
    Options = Threshold
    gives_verdicts = True

    def value(self, row):
        return 0.9 if row.response == row.expected else 0.6

    def score(self, rows):
        values = [self.value(row) for row in rows]
        statuses = ["pass" if value >= self.options.threshold else "fail" for value in values]
        verdicts = [sector_cli.Verdict(status, self.name) for status in statuses]
        return [sector_cli.Score({"score": value}, verdict=verdict) for value, verdict in zip(values, verdicts)]

class Grounded(Agrees):
    name = "grounded"
    needs = ("context", "response")

    def value(self, row):
        return 0.1 if row.context == "nothing" else 0.8
"""


def written():
    return tomllib.loads(CALIBRATED.read_text())


def verdicts():
    return [row["Verdict"] for row in read_rows()]


@pytest.fixture
def bank():
    return write_bank([(*row, n % 2) for n, row in enumerate(ROWS)], headers=(*HEADERS, "Label"))


@pytest.fixture
def grounded_bank():
    """The second row is right, but its context does not support it."""
    Path("judges.py").write_text(JUDGES)
    rows = [(*row, "nothing" if n == 1 else f"{row[1]}. {row[2]}.", n % 2) for n, row in enumerate(ROWS)]
    return write_bank(rows, headers=(*HEADERS, "Context", "Label"))


def test_export_writes_only_the_rows_to_label(cli, bank):
    assert "calibrated.toml" not in cli("calibrate", bank, "-m", "bleu", "--export", "first.csv").out
    assert len(read_rows("first.csv")) == 20 and not CALIBRATED.exists()
    cli("calibrate", bank, "-m", "bleu", *LABELS)
    from_labels = CALIBRATED.read_bytes()
    cli("calibrate", bank, "-m", "bleu", "--export", "second.csv")
    assert CALIBRATED.read_bytes() == from_labels


def test_export_writes_a_configuration_that_is_asked_for_by_name(cli, bank):
    cli("calibrate", bank, "-m", "bleu", "--export", "rows.csv", "-o", "floor.toml")
    assert load_settings(Path("floor.toml"), {}).pass_if and Path("rows.csv").exists()


@pytest.mark.parametrize("flags", [[], ["--export", "rows.csv", "-o", "calibrated.toml"]])
def test_mismatched_pairs_never_replace_a_threshold_from_labels(cli, bank, flags):
    cli("calibrate", bank, "-m", "bleu", *LABELS)
    from_labels = CALIBRATED.read_bytes()
    assert "-o" in cli("calibrate", bank, "-m", "bleu", *flags, code=2).err
    assert CALIBRATED.read_bytes() == from_labels


def test_a_calibration_replaces_one_that_is_no_better_founded(cli, bank):
    for metric, flags in (("bleu", []), ("chrf", []), ("bleu", LABELS), ("chrf", LABELS)):
        cli("calibrate", bank, "-m", metric, *flags)
        assert written()["metrics"] == [metric]


def test_a_file_of_the_users_own_is_never_replaced(cli, bank):
    CALIBRATED.write_text("min_pass_rate = 0.9\n")
    assert "calibrate did not write it" in cli("calibrate", bank, "-m", "bleu", *LABELS, code=2).err


def test_the_file_of_responses_is_kept(cli):
    rows = [(question, expected, n % 2) for n, (question, expected, _) in enumerate(ROWS)]
    questions = write_bank(rows, headers=(*HEADERS[:2], "Label"))
    replies = write_bank([(question, response) for question, _, response in ROWS], "replies.csv", HEADERS[::2])
    cli("calibrate", questions, "--responses", replies, "-m", "bleu", *LABELS)
    cli("run", questions, "-c", CALIBRATED)
    assert verdicts() == ["fail", "pass"] * 10


def test_every_other_setting_is_kept(cli, bank):
    Path("sector-eval.toml").write_text(
        """
        metrics = ["bleu", "loose"]
        language = "en"
        refusal_phrases = ["ask an agent"]
        forbid = ["password"]
        min_pass_rate = 0.4
        fail_under = ["loose.score=0.1"]
        max_unscored = 1
        reports = ["report.md"]
        output = "scored.csv"
        decimals = 2
        cache = false
        [columns]
        response = "Chatbot Response"
        [bleu]
        weights = [1.0]
        [loose]
        metric = "chrf"
        """
    )
    cli("calibrate", bank, *LABELS)
    before, after = (load_settings(path, {}) for path in (Path("sector-eval.toml"), CALIBRATED))
    assert after.pass_if and after.model_copy(update={"pass_if": []}) == before


@pytest.mark.parametrize(
    ("metric", "pass_if"), [("agrees", None), ("exact_match", ["exact_match.score>=0.5", "grounded.score>=0.3"])]
)
def test_the_check_against_the_context_goes_on_failing_rows(cli, grounded_bank, metric, pass_if):
    metrics = ["--plugin", "judges.py", "-m", metric, "-m", "grounded", "--set", "grounded.threshold=0.3"]
    assert "must also pass grounded" in cli("calibrate", grounded_bank, *metrics, *LABELS).out
    assert written().get("pass_if") == pass_if
    cli("run", grounded_bank, "-c", CALIBRATED)
    assert verdicts() == ["fail", "fail"] + ["fail", "pass"] * 9


@pytest.mark.model
def test_default_metrics_are_kept_and_rivals_that_lose_are_not(cli, grounded_bank, monkeypatch):
    monkeypatch.setattr(calibration, "default_metrics", lambda bank, settings: ["agrees", "grounded"])
    cli("calibrate", grounded_bank, "--plugin", "judges.py", "--set", "embedding.model=all-MiniLM-L6-v2", *LABELS)
    assert written()["metrics"] == ["agrees", "grounded"] and 0.6 < written()["agrees"]["threshold"] < 0.9


@pytest.mark.model
def test_faithfulness_is_kept(cli):
    context = "The pool opens at 7 am. Parking costs $4 a day."
    rows = [
        ("When does the pool open?", "It opens at 7 am.", "The pool opens at 7 am.", context, 1),
        ("When does the pool open?", "It opens at 7 am.", "The pool opens at 9 am.", context, 0),
        ("What does parking cost?", "$4 a day.", "Parking costs $4 a day.", context, 1),
        ("What does parking cost?", "$4 a day.", "Parking costs $6 a day.", context, 0),
    ]
    headers = (*HEADERS, "Context", "Label")
    cli("calibrate", write_bank(rows, headers=headers), *LABELS)
    assert written()["metrics"][:2] == ["correctness", "faithfulness"]
    against_its_context = (*rows[0][:3], "The pool opens at 11 am.", "")
    cli("run", write_bank([rows[0], against_its_context], "new.csv", headers), "-c", CALIBRATED)
    assert verdicts() == ["pass", "fail"]


def test_only_rules_about_the_same_text_give_way_and_the_user_is_told(cli, grounded_bank):
    Path("sector-eval.toml").write_text(
        'plugins = ["judges.py"]\npass_if = ["chrf>=0.1", "Grounded.score >= 0.2"]\nfail_under = ["gleu.score=0.1"]\n'
    )
    out = cli("calibrate", grounded_bank, "-m", "agrees", "-m", "chrf", "-m", "grounded", *LABELS).out
    assert written()["pass_if"] == ["agrees.score>=0.8", "Grounded.score >= 0.2"]
    assert "Left out of the new file: chrf>=0.1, gleu.score=0.1." in out
    cli("run", grounded_bank, "-c", CALIBRATED)
    assert verdicts() == ["fail", "fail"] + ["fail", "pass"] * 9


def test_a_tiny_threshold_makes_a_rule_that_can_be_read(cli, grounded_bank):
    judges = ("--plugin", "judges.py", "-m", "bleu", "-m", "grounded", "--set", "grounded.threshold=0.00001")
    cli("calibrate", grounded_bank, *judges, *LABELS)
    assert written()["pass_if"][1:] == ["grounded.score>=1e-05"]
    for _ in range(2):
        cli("run", grounded_bank, "-c", CALIBRATED, "--baseline", "response.csv")
    assert verdicts() == ["fail", "pass"] * 10


def test_the_own_threshold_of_a_score_that_should_be_low_keeps_its_sign(cli, bank):
    low = JUDGES.replace("0.9 if", "0.2 if").replace("value >=", "value <=")
    outputs = "outputs = (sector_cli.Output('score', higher_is_better=False),)"
    Path("judges.py").write_text(low.replace("gives_verdicts = True", f"gives_verdicts = True; {outputs}"))
    cli("calibrate", bank, "--plugin", "judges.py", "-m", "agrees", *LABELS)
    assert written()["agrees"] == {"threshold": 0.4}
    cli("run", bank, "-c", CALIBRATED)
    assert verdicts() == ["fail", "pass"] * 10
