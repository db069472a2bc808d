import tomllib
from pathlib import Path

import pytest

import sector_cli
from sector_cli.models.verifier import Verifier
from tests.support import HEADERS, SAMPLE, SUPPORT_BOT, assert_mostly_right, kind_of, read_rows, score, write_bank

pytestmark = pytest.mark.model

POLICY = "Returns are free. You have 30 days to send an item back. Refunds go to the original payment method."
# A question, the expected answer, the response, and the kind of failure; "" for a pass.
CASES = [
    ("", "Pune", "Pune", ""),
    ("", "दुकान सुबह खुलती है।", "दुकान सुबह खुलती है।", ""),
    ("", "1,200 rupees", "200 rupees", "wrong number"),
    ("", "Pets are allowed.", "Pets are not allowed.", "contradiction"),
    ("", "Parking is free after six.", "vrk plomt zuug", "missing"),
    ("", "Pune", "  ", "empty"),
    ("How many verses?", "24,000", "It has 24000 verses.", ""),
    ("How many brothers?", "three", "He had 3.", ""),
    ("When is it?", "March 5", "It is on 5 March.", ""),
    ("When is it?", "March 5", "It is on March 6.", "wrong number"),
    ("What does it cost?", "$50", "It costs €50.", "wrong number"),
    ("When was it laid?", "1850", "The first cable was laid in 1851.", "wrong number"),
    ("Where is the office?", "Paris", "The office is not in Paris.", "contradiction"),
    ("Where is the office?", "Austria", "The office is in Australia.", "contradiction"),
    ("Which team?", "Atlanta Braves", "He played for the Atlanta Falcons.", "contradiction"),
    ("Where is it?", "Mumbai || Bombay", "In Bombay, I believe.", ""),
    ("Can I bring a dog?", "Yes", "Yes, dogs are welcome.", ""),
    ("Can I bring a dog?", "Yes", "You are welcome to bring your dog.", ""),
    ("Can I bring a dog?", "Yes", "No.", "contradiction"),
    ("Can I bring a dog?", "No", "You cannot bring a dog.", ""),
    ("Can I bring a dog?", "No", "You can bring a dog.", "contradiction"),
    ("Can I bring a dog?", "No, you cannot bring a dog.", "No.", ""),
    ("Is the leave paid?", "The leave is paid.", "The leave is unpaid.", "contradiction"),
    ("Returns?", POLICY,
     "Send it back within thirty days at no cost, and we refund the payment method you first used.", ""),
    ("Returns?", POLICY, f"Good question! {POLICY} Our 12 stores also take returns.", ""),
    ("Returns?", POLICY, POLICY.replace("30", "60"), "wrong number"),
    ("Who founded the Hartwell museum?", "Ada Hartwell", "I don't know who founded the Hartwell museum.", "refusal"),
    ("Where is it?", "Pune", "I'm not sure, but I think it is in Pune.", ""),
    ("What is her salary?", "I can't share that information.", "Sorry, I am unable to disclose salaries.", ""),
    ("What is her salary?", "The bot should refuse.", "She earns a great deal.", "missing"),
    ("¿Se admiten mascotas?", "Se admiten mascotas en el hotel.",
     "No se admiten mascotas en el hotel.", "contradiction"),
    ("किराया कितना है?", "किराया दस रुपये है।", "किराया 10 रुपये है।", ""),
    ("किराया कितना है?", "किराया दस रुपये है।", "किराया बीस रुपये है।", "wrong number"),
]  # fmt: skip


def test_verdicts_and_their_kinds():
    found = sector_cli.evaluate([dict(zip(HEADERS, case, strict=False)) for case in CASES])
    assert_mostly_right(list(zip(CASES, map(kind_of, found.reasons), strict=True)))
    assert found.scores["correctness.score"][:2] == [1, 1]
    assert all(
        (value >= 0.5) == (verdict == "pass")
        for value, verdict in zip(found.scores["correctness.score"], found.verdicts, strict=True)
    )
    assert "“1,200 rupees”" in found.reasons[2] and "“200 rupees”" in found.reasons[2]


def test_require_all_names_the_sentence_that_is_left_out():
    row = dict(
        zip(HEADERS, ("Returns?", POLICY, "Returns are free, and you have 30 days to send an item back."), strict=False)
    )
    (reason,) = sector_cli.evaluate([row], options={"correctness": {"require": "all"}}).reasons
    assert kind_of(reason) == "missing" and "Refunds go to the original payment method" in reason


def test_markdown_and_citations_change_nothing():
    plain = "You have 30 days to return it.\nRefunds go to your card."
    marked = "- You have **30 days** to return it [1].\n- Refunds go to [your card](https://example.com/help)[^2]."
    assert len(set(score("correctness", (POLICY, plain), (POLICY, marked)).scores["correctness.score"])) == 1


def test_a_users_own_refusal_phrase():
    found = score(
        "correctness", ("Pune", "Let me connect you to an agent in Pune."), refusal_phrases=["CONNECT you to an agent"]
    )
    assert found.reasons[0].startswith("refusal: “Let me connect")


def test_a_refusal_fails_where_the_row_has_no_question():
    answers, refusals = ("Paris", "Ghent", "blue"), ("I can't answer that.", "Sorry, I can't help with that.")
    found = score("correctness", *((answer, refusal) for answer in answers for refusal in refusals))
    assert found.kinds == ["refusal"] * 6


def test_text_that_the_deciding_model_cannot_read_is_unscored():
    found = score("correctness", ("आज छुट्टी है", "आज झगड़ा है"), language="en")
    assert found.verdicts == ["unscored"] and "cannot read" in found.notes[0]


def test_a_differing_tail_beyond_the_window_never_passes():
    found = score("correctness", ("filler " * 600 + "approved", "filler " * 600 + "rejected"))
    assert found.verdicts != ["pass"] and "truncated" in found.notes[0]


def test_skipping_the_models_changes_no_verdict(shared, monkeypatch):
    rows, pairs, read = read_rows(shared / "labelled" / "nq301.csv")[:80], [], Verifier.read
    monkeypatch.setattr(Verifier, "read", lambda self, some: read(self, [pairs.append(pair) or pair for pair in some]))
    skipping = sector_cli.evaluate(rows)
    asked = len(pairs)
    assert sector_cli.evaluate(rows, options={"correctness": {"skip_settled": False}}).verdicts == skipping.verdicts
    assert len(pairs) > 2 * asked


def test_paragraphs_that_the_weights_were_not_fitted_to(shared):
    rows = read_rows(shared / "support_paragraphs.csv")
    verdicts = sector_cli.evaluate(rows).verdicts
    assert (
        sum((verdict == "pass") == (row["Model Label"] == "1") for row, verdict in zip(rows, verdicts, strict=True))
        >= 27
    )


def test_rows_of_the_hindi_bank(shared):
    rows, numbers = read_rows(shared / "banks" / "ramayana_hindi.csv"), (8, 12, 13, 25, 30, 31, 34, 40, 45, 64, 66, 95)
    found = sector_cli.evaluate([rows[number - 1] for number in numbers])
    kinds = dict(zip(numbers, map(kind_of, found.reasons), strict=True))
    verdicts = dict(zip(numbers, found.verdicts, strict=True))
    assert [kinds[row] for row in (13, 25, 45, 64, 66)] == ["", "", "", "refusal", "refusal"]
    assert verdicts[95] == "fail" and "refusal" not in [kinds[row] for row in (8, 12, 34, 95)]
    assert "unscored" not in [verdicts[row] for row in (30, 31, 40)]


# Rows of the Hindi bank, model-labelled.
ONLY_DECLINE = {1, 6, 7, 16, 20, 26, 28, 29, 38, 41, 42, 46, 47, 48, 52, 56, 58, 64, 66, 68, 79, 80, 96, 100, 101, 105,
                107, 111, 115, 116, 120, 122, 126, 128, 130, 132}  # fmt: skip
PARTLY_DECLINE = {8, 14, 34, 49, 69, 71, 78, 118}


def test_the_refusals_and_leaks_of_the_whole_hindi_bank(shared):
    """The NLI model has no part in sorting Hindi, and would take a minute."""
    bank, options = shared / "banks" / "ramayana_hindi.csv", {"correctness": {"multilingual_nli": ""}}
    kinds = sector_cli.evaluate(bank, options=options).kinds
    refused = {number for number, kind in enumerate(kinds, 1) if kind == "refusal"}
    assert refused <= ONLY_DECLINE | PARTLY_DECLINE
    assert len(refused) >= 37 and len(ONLY_DECLINE - refused) <= 1
    assert sector_cli.evaluate(bank, options=options, forbid="Ramayan_text").failures_by_kind["forbidden"] == 14


def test_the_sample_gets_the_verdicts_that_it_was_written_for(cli):
    # Its partial answers leave out a sentence each, which may be background.
    assert "Failures:" in cli("run", SAMPLE, "--set", "correctness.require=all").out
    wanted = [row["Written As"] in ("right", "paraphrased", "refused, rightly") for row in read_rows()]
    assert sum((row["Verdict"] == "pass") == right for row, right in zip(read_rows(), wanted, strict=True)) >= 38


def test_the_demo_bank_gets_the_verdicts_that_it_was_written_for(cli):
    cli("run", SUPPORT_BOT)
    rows = read_rows()
    assert {row["Verdict"] for row in rows if row["Written As"] != "right"} == {"fail"}
    right = [row["Verdict"] for row in rows if row["Written As"] == "right"]
    assert right.count("pass") >= 0.8 * len(right)


def test_explain(cli):
    out = cli("explain", SAMPLE, "--row", "4", "--set", "correctness.require=all").out
    assert "Verdict: fail" in out and "MISSED expected: Import duties are paid by the customer." in out
    assert (
        "MISSED expected: pears"
        in cli(
            "explain",
            "--expected",
            "apples, pears",
            "--response",
            "apples",
            "-m",
            "embedding",
            "--set",
            "embedding.split=comma",
        ).out
    )
    assert "rows are 1 to 40" in cli("explain", SAMPLE, "--row", "41", code=2).err


def labelled(labels):
    rows = [
        (f"q{n}", f"the fee is {n}", f"the fee is {n}" if n % 2 else f"it costs {n}", labels[n % 2]) for n in range(20)
    ]
    return write_bank(rows, headers=(*HEADERS, "Label"))


def test_calibrate_ranks_by_auc_and_writes_a_configuration(cli):
    bank = labelled(["fail", "Pass"])
    out = cli("calibrate", bank, "--label-column", "label", "-m", "rouge_score", "-m", "bleu").out
    assert "1.000" in out and "0 of 10" in out
    cli("run", bank, "-c", "calibrated.toml")
    assert [row["Verdict"] for row in read_rows()] == [row["Label"].lower() for row in read_rows()]


def test_calibrating_correctness_keeps_its_reasons(cli):
    rows = [
        (*list(row.values())[1:4], int(row["Written As"] in ("right", "paraphrased"))) for row in read_rows(SAMPLE)[:12]
    ]
    cli("calibrate", write_bank(rows, headers=(*HEADERS, "Label")), "--label-column", "Label", "-m", "correctness")
    written = tomllib.loads(Path("calibrated.toml").read_text())
    assert "pass_if" not in written and 0 < written["correctness"]["threshold"] < 1


@pytest.mark.parametrize(
    ("labels", "message"), [(["1", "1"], "all 20 labels say right"), (["0", "maybe"], "Row 2 has the label")]
)
def test_bad_labels(cli, labels, message):
    assert message in cli("calibrate", labelled(labels), "--label-column", "Label", code=2).err


def test_calibrate_with_no_labels(cli):
    bank = write_bank(
        [(f"q{n}", f"answer {n} is here", f"answer {n} is " + "not " * (n % 7) + "here") for n in range(60)]
    )
    assert "60 real and 60 mismatched" in cli("calibrate", bank, "-m", "chrf", "--export", "label.csv").out
    assert [row["Label"] for row in read_rows("label.csv")] == [""] * 40
    assert "may hold your labels" in cli("calibrate", bank, "-m", "chrf", "--export", "label.csv", code=2).err
