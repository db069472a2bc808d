"""Train one family's LoRA adapter. A checkpoint is written every few minutes, and a second call goes on from it."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import transformers
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import load_file, save_file
from torch import Tensor

from sector_cli.judge.support.passages import length_of
from sector_cli.judge.toolkit import BASES, Family, adapter_of
from sector_cli.models.backends.deberta import Deberta
from sector_cli.models.backends.hardware import choose_device, cpu_allowance
from sector_cli.models.backends.network import INPUT_NAMES
from sector_cli.models.files.checkpoint import ADAPTER_WEIGHTS
from sector_cli.models.store import Models
from training.lessons import CLASSES, FAULTY, FINE, Lesson
from training.mixture import Round

_LORA = {
    "r": 16,
    "lora_alpha": 32,
    "target_modules": ["query_proj", "key_proj", "value_proj", "dense"],
    "layers_pattern": "layer",
    "modules_to_save": ["classifier"],
}
_LAYERS = 12
#: The lessons of this many units are sorted by length, so that a batch has little padding.
_UNITS_SORTED = 60
_WARM_UP = 15
#: Telling a fault from none is the task. Which class of the two sides it is only words the evidence.
_WEIGHT_OF_THE_CLASS = 0.3
_SECONDS_BETWEEN_SAVES = 240


class Trainer:
    def __init__(self, family: Family, own_round: Round, device: str, seed: int) -> None:
        torch.manual_seed(seed)
        self.family, self.round, self.device = family, own_round, choose_device(device)
        self.lora = {**_LORA, "layers_to_transform": list(range(_LAYERS - own_round.layers, _LAYERS))}
        self.verifier = Models().verifier(BASES[family][0], adapter_of(family))
        base = transformers.AutoModelForSequenceClassification.from_pretrained(
            self.verifier.checkpoint.folder, dtype=torch.float32
        )
        self.network = Deberta(base)
        base.classifier = _classifier_from(base.classifier)
        self.model = get_peft_model(base, LoraConfig(**self.lora))
        self.network.to(self.device).eval()  # No dropout: each lesson is seen once or twice.
        self.weights = [weights for weights in self.network.parameters() if weights.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, betas=(0.9, 0.98), weight_decay=0.0)
        self.is_bfloat16 = self.device != "cpu" or _has_bfloat16()
        if self.is_bfloat16:
            self._narrow_frozen_weights()

    def _narrow_frozen_weights(self) -> None:
        for module in self.network.modules():
            is_frozen = not any(weights.requires_grad for weights in module.parameters())
            if is_frozen and isinstance(module, torch.nn.Linear):
                module.bfloat16()

    def train(self, units: Sequence[Sequence[Lesson]], checkpoint: Path) -> None:
        steps = list(_steps(units, self.round.pairs_a_step))
        before = [weights.detach().clone() for weights in self.weights]
        done, losses, saved_at = self._resume(checkpoint), [], time.monotonic()
        # Cores that share a small matrix wait for each other, so each takes pairs of its own.
        workers = cpu_allowance() if self.device == "cpu" else 1
        with ThreadPoolExecutor(workers, initializer=_on_one_core) as pool, disable_input_dtype_casting(self.model):
            for number in range(done, len(steps)):
                self.optimizer.param_groups[0]["lr"] = self.round.rate * _schedule(number, len(steps))
                losses.append(self._step(steps[number], pool, workers))
                if len(losses) % 25 == 0:
                    print(f"step {number + 1} of {len(steps)}: loss {sum(losses[-25:]) / 25:.3f}", flush=True)
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES or number + 1 == len(steps):
                    self._save(checkpoint, number + 1)
                    saved_at = time.monotonic()
        for weights, earlier in zip(self.weights, before, strict=True):
            weights.detach().lerp_(earlier, 1 - self.round.kept)

    def _step(self, lessons: Sequence[Lesson], pool: ThreadPoolExecutor, workers: int) -> float:
        losses, gradients = zip(*pool.map(self._learn, _shares(lessons, workers)), strict=True)
        for weights, own in zip(self.weights, zip(*gradients, strict=True), strict=True):
            weights.grad = sum(own[1:], own[0])
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        self.optimizer.step()
        return sum(losses) / len(lessons)

    def _learn(self, share: Sequence[Lesson]) -> tuple[float, Sequence[Tensor]]:
        batch = self.verifier.encode_batch([pair for lesson in share for pair in lesson.pairs])
        inputs = [torch.from_numpy(batch[name]).to(self.device) for name in INPUT_NAMES]
        with torch.autocast(inputs[0].device.type, torch.bfloat16, enabled=self.is_bfloat16):
            logits = self.network(*inputs).float().split([len(lesson.pairs) for lesson in share])
        loss = torch.stack([loss_of(own, lesson.labels) for own, lesson in zip(logits, share, strict=True)]).sum()
        return loss.item(), torch.autograd.grad(loss / self.round.pairs_a_step, self.weights)

    def _resume(self, checkpoint: Path) -> int:
        if not checkpoint.is_file():
            return 0
        state = torch.load(checkpoint, weights_only=True, map_location=self.device)
        set_peft_model_state_dict(self.model, state["adapter"])
        self.optimizer.load_state_dict(state["optimizer"])
        return state["steps"]

    def _save(self, checkpoint: Path, steps: int) -> None:
        adapter = get_peft_model_state_dict(self.model, save_embedding_layers=False)
        draft = checkpoint.with_suffix(".draft")
        torch.save({"adapter": adapter, "optimizer": self.optimizer.state_dict(), "steps": steps}, draft)
        draft.replace(checkpoint)

    def read(self, folder: Path) -> None:
        set_peft_model_state_dict(self.model, load_file(folder / ADAPTER_WEIGHTS))

    def write(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        adapter = get_peft_model_state_dict(self.model, save_embedding_layers=False)
        save_file({name: weights.half().cpu() for name, weights in adapter.items()}, folder / ADAPTER_WEIGHTS)
        (folder / ADAPTER_WEIGHTS).chmod(0o644)  # safetensors makes it private.
        config = {"peft_type": "LORA", "base_model_name_or_path": BASES[self.family][0], **self.lora}
        (folder / "adapter_config.json").write_text(json.dumps(config, indent=1) + "\n")


def _steps(units: Sequence[Sequence[Lesson]], pairs: int) -> Iterator[list[Lesson]]:
    """Lessons that differ in a word are of one length, so they are learned side by side."""
    chance = random.Random(0)
    for start in range(0, len(units), _UNITS_SORTED):
        steps: list[list[Lesson]] = [[]]
        for lesson in sorted((one for unit in units[start : start + _UNITS_SORTED] for one in unit), key=_length):
            if sum(len(one.pairs) for one in steps[-1]) >= pairs:
                steps.append([])
            steps[-1].append(lesson)
        yield from chance.sample(steps, len(steps))


def _length(lesson: Lesson) -> int:
    return max(length_of(source) + length_of(statement) for source, statement in lesson.pairs)


def _shares(lessons: Sequence[Lesson], workers: int) -> list[list[Lesson]]:
    shares: list[list[Lesson]] = [[] for _ in range(workers)]
    for lesson in sorted(lessons, key=lambda one: -len(one.pairs)):
        min(shares, key=lambda share: sum(len(one.pairs) for one in share)).append(lesson)
    return [share for share in shares if share]


def loss_of(logits: Tensor, labels: Sequence[str]) -> Tensor:
    """At least one pair should have its label. A label allows several classes, and it is their sum that counts."""
    chances = logits.softmax(1)

    def surprise(wanted: Sequence[str]) -> Tensor:
        places = [[CLASSES.index(letter) for letter in label] for label in wanted]
        none_has_it = torch.stack([1 - own[some].sum() for own, some in zip(chances, places, strict=True)]).prod()
        return -torch.log(1 - none_has_it + 1e-6)

    sides = [next((side for side in (FINE, FAULTY) if label in side), label) for label in labels]
    return (1 - _WEIGHT_OF_THE_CLASS) * surprise(sides) + _WEIGHT_OF_THE_CLASS * surprise(labels)


def _classifier_from(nli: torch.nn.Linear) -> torch.nn.Linear:
    """Both `excused` and `unsupported` begin as the NLI model's neutral. It is too sure of itself for this task."""
    rows, classifier = [0, 1, 1, 2], torch.nn.Linear(nli.in_features, len(CLASSES))
    with torch.no_grad():
        classifier.weight.copy_(nli.weight[rows] / 2)
        classifier.bias.copy_(nli.bias[rows] / 2)
    return classifier


def _schedule(step: int, steps: int) -> float:
    """Up, level, and down to nothing over the last three fifths."""
    return min((step + 1) / _WARM_UP, 1.0, (steps - step) / (0.6 * steps))


def _has_bfloat16() -> bool:
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16") or abilities.get("bf16"))


def _on_one_core() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
