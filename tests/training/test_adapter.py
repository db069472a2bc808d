"""The trainer, on a tiny model of the real kind with the real tokenizer."""

import math
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from sector_cli.models import defaults
from sector_cli.models.cache import Cache
from sector_cli.models.files.checkpoint import ADAPTER_WEIGHTS
from sector_cli.models.runtime import Runtime
from sector_cli.models.store import Models
from training import adapter
from training.lessons import FAULTY, FINE, Lesson
from training.mixture import Round

pytestmark = pytest.mark.model

SAID, INVENTED = (
    ("The pool opens at seven.", statement) for statement in ("It opens at seven.", "Towels are free here.")
)
UNITS = [[Lesson([SAID], ["s"]), Lesson([INVENTED], ["u"])]] * 24
ROUND = Round(len(UNITS), 0.02, pairs_a_step=4)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder, real = tmp_path_factory.mktemp("tiny"), Models().entailment(defaults.ENGLISH_NLI).checkpoint.folder
    size = {"hidden_size": 16, "pooler_hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(real, **size, num_hidden_layers=7, initializer_range=0.3)
    AutoModelForSequenceClassification.from_config(config, dtype=torch.float32).save_pretrained(folder)
    AutoTokenizer.from_pretrained(real).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def train(tiny, monkeypatch):
    monkeypatch.setattr(adapter, "BASES", {"english": (tiny, "")})
    for name, value in (("_WARM_UP", 2), ("_SECONDS_BETWEEN_SAVES", -1)):
        monkeypatch.setattr(adapter, name, value)

    def train(name, **changes):
        trainer = adapter.Trainer("english", replace(ROUND, **changes), "cpu", 0)
        trainer.train(UNITS, Path(f"{name}.pt"))
        trainer.write(Path(name))
        return load_file(Path(name, ADAPTER_WEIGHTS))

    return train


def test_the_product_loads_what_was_learned(train, tiny):
    train("adapter")
    verifier = Models(Runtime(Cache(enabled=False), device="cpu", backend="torch")).verifier(tiny, Path("adapter"))
    said, invented = verifier.read([SAID, INVENTED]).values()
    assert said.supported > 0.7 and invented.faulty > 0.7


def test_a_round_on_more_layers_starts_where_the_last_one_ended(train, tiny):
    narrow = train("narrow")
    trainer = adapter.Trainer("english", replace(ROUND, layers=12), "cpu", 0)
    trainer.read(Path("narrow"))
    trainer.write(Path("wide"))
    assert load_file(Path("wide", ADAPTER_WEIGHTS)).keys() > narrow.keys()
    models = Models(Runtime(Cache(enabled=False), device="cpu", backend="torch"))
    before, after = (models.verifier(tiny, Path(name)).read([SAID, INVENTED]) for name in ("narrow", "wide"))
    assert after == before


def test_a_round_that_keeps_half_ends_halfway(train):
    start, half, end = (train(f"kept {kept}", kept=kept) for kept in (0.0, 0.5, 1.0))
    assert any(not torch.equal(start[name], end[name]) for name in start)
    torch.testing.assert_close(half, {name: (start[name] + end[name]) / 2 for name in start}, atol=1e-3, rtol=0)


def test_a_run_that_was_stopped_ends_with_the_same_weights(train, monkeypatch):
    whole, save = train("whole"), adapter.Trainer._save

    def save_and_stop(trainer, checkpoint, steps):
        save(trainer, checkpoint, steps)
        if steps == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(adapter.Trainer, "_save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    torch.testing.assert_close(train("stopped"), whole)


@pytest.mark.parametrize(("labels", "chance"), [([FINE], 0.5), (["euc"], 0.75), ([FAULTY, FAULTY], 0.75)])
def test_the_loss_is_of_all_that_the_labels_allow(labels, chance):
    assert adapter.loss_of(torch.zeros(len(labels), 4), labels).item() == pytest.approx(-math.log(chance), abs=1e-4)
