"""What is measured is never trained on."""

import subprocess
import sys

import pytest

from tests.support import ROOT
from training import data, syllabus
from training.mixture import ROUNDS
from training.regression import Point, fit
from training.samples import of_each_label


def rows_in(folder):
    files = list((data.CORPUS / folder).glob("*.toml"))
    return {one.texts for case in data.corpus(files, "both") for one in case}


def test_the_parts_of_the_corpus_share_no_answer_and_no_context():
    train = rows_in("train") | rows_in("drills") | rows_in("long_drills") | rows_in("courtesies")
    held_out, sealed = rows_in("held_out"), rows_in("sealed")
    for first, second in ((train, held_out), (train, sealed), (held_out, sealed)):
        assert len(first & second) == 0
        assert len({texts[3] for texts in first} & {texts[3] for texts in second} - {""}) == 0


def test_no_sealed_or_held_out_row_of_a_public_set_is_taught(shared):
    drills = {own.drills for rounds in ROUNDS.values() for own in rounds}
    units = [*syllabus.units(0), *syllabus.units(1), *(unit for drill in drills for unit in drill())]
    taught = {one.texts for unit in units for one in unit.examples}
    assert len(taught) > 10_000
    for file in (shared / "labelled").glob("*.csv"):
        if file.stem not in ("factcg", "semrel_hindi"):
            kept = {one.texts for one in data.public(file.stem) if data.part_of(file.stem, one.row) != "train"}
            assert len(taught & kept) == 0, file.stem


@pytest.mark.parametrize("name", ["memerag_en", "memerag_hi", "expertqa_citations"])
def test_what_may_only_be_measured_is_all_sealed(shared, name):
    assert len(data.public(name, "sealed")) == len(data.public(name)) > 100


def test_a_larger_sample_holds_the_smaller_one():
    examples = sorted((one for case in data.cases("grounding") for one in case), key=lambda one: one.row.response)
    small, large = (of_each_label("", examples, most).examples for most in (10, 30))
    assert [one.label for one in small] == [True] * 5 + [False] * 5 and all(one in large for one in small)


def test_a_weight_keeps_to_its_sign():
    points = [Point({"up": number % 2, "down": -(number % 2)}, number % 2 == 1) for number in range(40)]
    weights = fit({"up": 1, "down": 1}, points)
    assert weights["up"] > 2 and "down" not in weights


def test_the_corpus_is_well_formed():
    files = sorted(data.CORPUS.glob("*/*.toml"))
    assert (
        subprocess.run([sys.executable, "-m", "training.check", *files], cwd=ROOT, capture_output=True).returncode == 0
    )
