"""What every transformer shares: each distinct input is computed once, in batches by length, and cached."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Protocol

import numpy as np

from sector_cli.errors import ModelError
from sector_cli.models.backends.hardware import choose_device
from sector_cli.models.backends.loading import Loader
from sector_cli.models.backends.network import Floats, Head, Inputs, Network, pad, run_each
from sector_cli.models.cache import digest
from sector_cli.models.files.checkpoint import Checkpoint
from sector_cli.models.runtime import Runtime
from sector_cli.models.tokens import Reading, Tokenizer, Tokens, max_length_of

#: Raise this when a change to tokenizing, pooling or `Reading` makes stored outputs wrong.
_CACHE_VERSION = 1
_READING = struct.Struct("<II?")

#: Inputs, each a text or a pair of texts, with their tokens.
Batch = dict[tuple[str, ...], Tokens]


@dataclass(frozen=True)
class _Budget:
    """The most tokens of a batch, and the most of them that may be padding."""

    tokens: int
    padding: int


# On a CPU, small batches are as fast as large ones, and one more batch costs no more than a little padding.
_CPU, _GPU = _Budget(512, 8), _Budget(16384, 16384)


@dataclass(frozen=True, slots=True)
class Encoded:
    values: Floats
    reading: Reading


class Encodes(Protocol):
    def encode(self, texts: Sequence[str]) -> Tokens: ...


class Transformer:
    """Loads nothing until the first input that the cache lacks."""

    head: Head = "logits"
    #: Where set, every batch is padded to this length.
    width = 0

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self.checkpoint = checkpoint
        self.runtime = runtime
        self.max_length = max_length_of(checkpoint)

    @cached_property
    def tokenizer(self) -> Encodes:
        return Tokenizer.load(self.checkpoint, self.max_length)

    @cached_property
    def network(self) -> Network:
        return self.load_network()

    def load_network(self) -> Network:
        loader = Loader(self.checkpoint, self.head, self.encode_batch, self.runtime.offline)
        return loader.load(self.runtime.device, self.runtime.backend)

    def encode_batch(self, inputs: Sequence[Sequence[str]]) -> Inputs:
        return self._padded([self.tokenizer.encode(texts) for texts in inputs])

    def recipe(self) -> tuple[object, ...]:
        """What shapes the output besides the checkpoint, the head and the length."""
        return ()

    def reduce(self, output: Floats, tokens: Tokens) -> Floats:
        """What is kept of the network's output for one input."""
        return output

    def compute(self, batches: Sequence[Batch]) -> Iterator[list[Floats]]:
        outputs = run_each(self.network, [self._padded(list(batch.values())) for batch in batches])
        for batch, output in zip(batches, outputs, strict=True):
            yield [self.reduce(row, tokens) for row, tokens in zip(output, batch.values(), strict=True)]

    def run(self, inputs: Sequence[tuple[str, ...]]) -> list[Encoded]:
        shape = digest(
            _CACHE_VERSION, self.checkpoint.weights_id, self.head, self.max_length, "float32", *self.recipe()
        )
        keys = {texts: digest(shape.hex(), texts) for texts in dict.fromkeys(inputs)}
        stored = self.runtime.cache.get(list(keys.values()))
        missing = {texts: self.tokenizer.encode(texts) for texts, key in keys.items() if key not in stored}
        batches = list(self.batches(missing))
        for batch, outputs in zip(batches, self.compute(batches) if batches else [], strict=True):
            if not all(np.isfinite(output).all() for output in outputs):
                raise ModelError(
                    f"{self.checkpoint.name} returned values that are not numbers; its weights may be damaged. "
                    f"{self.checkpoint.remedy}"
                )
            fresh = {keys[texts]: _pack(out, missing[texts].reading) for texts, out in zip(batch, outputs, strict=True)}
            self.runtime.cache.put(fresh.items())
            stored.update(fresh)
        unpacked = {texts: _unpack(stored[key]) for texts, key in keys.items()}
        return [unpacked[texts] for texts in inputs]

    def _padded(self, batch: Sequence[Tokens]) -> Inputs:
        pad_id = self.checkpoint.json("config.json").get("pad_token_id") or 0
        return pad([t.ids for t in batch], [t.segments for t in batch], pad_id, self.width)

    def batches(self, tokens: Batch) -> Iterator[Batch]:
        waiting = sorted(tokens, key=lambda texts: len(tokens[texts].ids), reverse=True)
        widths = [max(self.width, len(tokens[texts].ids), 1) for texts in waiting]
        start = 0
        while start < len(waiting):
            budget = _CPU if choose_device(self.runtime.device) == "cpu" else _GPU
            fitting = widths[start : start + max(1, budget.tokens // widths[start])]
            padding = accumulate(widths[start] - width for width in fitting)
            size = sum(so_far <= budget.padding for so_far in padding)
            yield {texts: tokens[texts] for texts in waiting[start : start + size]}
            start += size


def _pack(values: Floats, reading: Reading) -> bytes:
    return _READING.pack(reading.characters, reading.unknown, reading.truncated) + values.astype("<f4").tobytes()


def _unpack(stored: bytes) -> Encoded:
    return Encoded(np.frombuffer(stored, "<f4", offset=_READING.size), Reading(*_READING.unpack_from(stored)))
