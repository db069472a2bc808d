import shutil
import sqlite3
from pathlib import Path

import pytest

import sector_cli
from sector_cli.models.backends.hardware import cpu_allowance
from sector_cli.models.cache import Cache, cache_file
from sector_cli.models.encoder import Encoder
from sector_cli.models.store import Models
from tests.support import MINILM, score

pytestmark = pytest.mark.model

PAIR = ("The shop opens at nine.", "We open in the morning.")


def similarity(*pairs, model=MINILM):
    return score("embedding", *pairs, model=model).scores["embedding.similarity"]


@pytest.fixture
def computed(monkeypatch):
    """The texts that go through a model."""
    seen, compute = [], Encoder.compute

    def spy(self, batches):
        seen.extend(text for batch in batches for (text,) in batch)
        return compute(self, batches)

    monkeypatch.setattr(Encoder, "compute", spy)
    return seen


def test_each_distinct_text_is_computed_once_and_only_new_ones_later(computed):
    before = similarity(*[PAIR] * 100)
    assert sorted(computed) == sorted(PAIR)
    after = similarity(PAIR, (PAIR[0], "Edited."))
    assert computed[2:] == ["Edited."] and after[0] == before[0] != after[1]


def test_sentences_that_are_read_ahead_are_not_read_again_where_the_cache_is_off(computed):
    rows = [
        {
            "Question": "When do you open?",
            "Expected Answer": PAIR[0],
            "Chatbot Response": f"Hello, guest {n}! {PAIR[1]}",
        }
        for n in range(3)
    ]
    sector_cli.evaluate(rows, cache=False, language="en")
    assert [computed.count(text) for text in (*PAIR, "Hello, guest 2!")] == [1, 1, 1]


def test_what_was_held_is_let_go():
    cache = Cache(enabled=False)
    with cache.holding():
        cache.put([(b"key", b"value")])
        assert cache.get([b"key", b"other"]) == {b"key": b"value"}
    assert cache.get([b"key"]) == {}


def test_a_score_depends_on_its_row_alone():
    others = [(f"Long row {n}. " + "Filler words go here, " * n, "Other text") for n in range(50)]
    scores = []
    for rows, place in (([PAIR], 0), ([PAIR, *others], 0), ([*others[::-1], PAIR], -1)):
        Cache().clear()
        scores.append(similarity(*rows)[place])
    assert [*scores, similarity(PAIR)[0]] == pytest.approx([scores[0]] * 4, abs=1e-5)


def test_a_replaced_model_folder_gives_fresh_scores():
    shutil.copytree(Models().encoder(MINILM).checkpoint.folder, "model")
    first = similarity(PAIR, model="model")
    Path("model/1_Pooling/config.json").write_text('{"word_embedding_dimension": 384, "pooling_mode_cls_token": true}')
    second = similarity(PAIR, model="model")
    Cache().clear()
    assert second == similarity(PAIR, model="model") != first


def garbage():
    cache_file().write_bytes(b"not a database" * 1000)


def flipped_bytes():
    with sqlite3.connect(cache_file()) as db:
        db.execute("UPDATE outputs SET value = substr(value, 1, 20) || zeroblob(length(value) - 20)")


def unwritable():
    shutil.rmtree(cache_file().parent)
    cache_file().parent.write_text("Even root cannot write inside a file.")


@pytest.mark.parametrize("damage", [garbage, flipped_bytes, unwritable])
def test_a_broken_cache_costs_one_warning(caplog, damage):
    right = similarity(PAIR)
    with sqlite3.connect(cache_file()) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damage()
    assert similarity(PAIR) == pytest.approx(right, abs=1e-6)
    assert caplog.text.count("cannot be used") == 1


def test_a_read_only_cache_is_still_read(caplog):
    cache = Cache()
    cache.put([(b"old", b"1")])
    cache._db.execute("PRAGMA query_only = true")
    cache.put([(b"new", b"2")])
    assert cache.get([b"old", b"new"]) == {b"old": b"1"} and "readonly" in caplog.text


def test_threads_follow_the_containers_quota(tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    for quota, cores in (("250000 100000", 3), ("max 100000", 64)):
        (tmp_path / "cpu.max").write_text(quota)
        assert cpu_allowance(tmp_path) == cores
