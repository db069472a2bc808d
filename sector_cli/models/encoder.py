"""Texts to vectors."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sector_cli.errors import ModelError, first_line
from sector_cli.models.backends.hardware import choose_device
from sector_cli.models.backends.network import Floats
from sector_cli.models.defaults import ENCODER_SETTINGS, EncoderSettings, Pooling
from sector_cli.models.files.checkpoint import Checkpoint
from sector_cli.models.runtime import Runtime
from sector_cli.models.tokens import Tokenizer, Tokens
from sector_cli.models.transformer import Batch, Encoded, Encodes, Transformer


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32)


class Encoder(Transformer):
    """One vector a text, made as sentence-transformers would make it.

    `pooling` sets that library's files aside. `if_unstated` is for a model that does not say how it pools.
    """

    head = "states"

    def __init__(
        self, checkpoint: Checkpoint, runtime: Runtime, pooling: Pooling | None = None, if_unstated: Pooling = "mean"
    ) -> None:
        super().__init__(checkpoint, runtime)
        config = {} if pooling else checkpoint.json("sentence_bert_config.json")
        known = None if pooling else _known_settings(checkpoint)
        self.max_length = known.max_length if known else config.get("max_seq_length") or self.max_length
        self._lower = bool(config.get("do_lower_case"))
        self.pooling = pooling or (plain_pooling(checkpoint) if states_its_pooling(checkpoint) else if_unstated)

    @property
    def identity(self) -> dict[str, str]:
        return {**self.checkpoint.identity, "pooling": self.pooling or "its own modules"}

    def embed(self, texts: Iterable[str]) -> dict[str, Encoded]:
        """Each distinct text's vector, of length 1."""
        distinct = list(dict.fromkeys(texts))
        inputs = [((text.lower() if self._lower else text).strip(),) for text in distinct]
        return dict(zip(distinct, self.run(inputs), strict=True))

    def recipe(self) -> tuple[object, ...]:
        return ("pooled", self.pooling)

    def reduce(self, output: Floats, tokens: Tokens) -> Floats:
        return unit(output[0] if self.pooling == "cls" else output[: len(tokens.ids)].mean(axis=0))


class PipelineEncoder(Encoder):
    """A model with more than plain pooling (dense layers, prompts), run by sentence-transformers itself."""

    @cached_property
    def _pipeline(self) -> Any:
        from sentence_transformers import SentenceTransformer

        import sector_cli.models.backends.torch_network  # noqa: F401  (It quiets transformers.)

        try:
            device = choose_device(self.runtime.device)
            return SentenceTransformer(str(self.checkpoint.folder), device=device, trust_remote_code=False).float()
        except Exception as error:
            raise ModelError(f"Cannot load the model {self.checkpoint.name} ({first_line(error)}).") from error

    @cached_property
    def tokenizer(self) -> Encodes:
        import tokenizers

        backend = getattr(self._pipeline.tokenizer, "backend_tokenizer", self._pipeline.tokenizer)
        length = int(min(self._pipeline.max_seq_length or 1e9, 1e9))
        return Tokenizer(tokenizers.Tokenizer.from_str(backend.to_str()), length)

    def compute(self, batches: Sequence[Batch]) -> Iterator[list[Floats]]:
        for batch in batches:
            yield list(unit(self._pipeline.encode([texts[0] for texts in batch], show_progress_bar=False)))


class TokenEncoder(Transformer):
    """One vector a token, special tokens included, from the states after a given layer."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, layer: int) -> None:
        super().__init__(checkpoint, runtime)
        self.head = layer
        config = checkpoint.json("config.json")
        self._size = config.get("hidden_size") or config.get("dim") or config["d_model"]
        layers = config.get("num_hidden_layers") or config.get("n_layers") or layer
        if layer > layers:
            raise ModelError(f"{checkpoint.name} has {layers} layers, so there is no layer {layer}.")

    def embed(self, texts: Iterable[str]) -> dict[str, Encoded]:
        distinct = list(dict.fromkeys(texts))
        outputs = self.run([(text.strip(),) for text in distinct])
        return {
            text: Encoded(out.values.reshape(-1, self._size), out.reading)
            for text, out in zip(distinct, outputs, strict=True)
        }

    def recipe(self) -> tuple[object, ...]:
        return ("tokens",)

    def reduce(self, output: Floats, tokens: Tokens) -> Floats:
        return unit(output[: len(tokens.ids)])


def _known_settings(checkpoint: Checkpoint) -> EncoderSettings | None:
    return None if checkpoint.is_local else ENCODER_SETTINGS.get(checkpoint.name)


def states_its_pooling(checkpoint: Checkpoint) -> bool:
    return bool(_known_settings(checkpoint) or checkpoint.json("modules.json"))


def plain_pooling(checkpoint: Checkpoint) -> Pooling | None:
    """How a sentence-transformers model pools; None where it does more than take the first token or the mean."""
    if known := _known_settings(checkpoint):
        return known.pooling
    modules = checkpoint.json("modules.json")
    if not modules:
        return "mean"
    kinds = [module["type"].rsplit(".", 1)[-1] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]) or modules[0]["path"]:
        return None
    settings = checkpoint.json("config_sentence_transformers.json")
    if settings.get("default_prompt_name") or settings.get("truncate_dim"):
        return None
    config = checkpoint.json(f"{modules[1]['path']}/config.json")
    modes = config.get("pooling_mode") or [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    if modes in ("cls", ["cls"], ["pooling_mode_cls_token"]):
        return "cls"
    return "mean" if modes in ("mean", ["mean"], ["pooling_mode_mean_tokens"]) else None
