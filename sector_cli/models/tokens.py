"""Turn text into token ids, and notice what a model cannot read or has to cut."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import regex

from sector_cli.errors import ModelError, first_line
from sector_cli.models.files.checkpoint import Checkpoint
from sector_cli.text.scripts import script_of, scripts

# An English vocabulary holds a script's bare letters, or a few stray pieces (66 in Devanagari for BERT, 183 for
# DeBERTa); a multilingual one holds thousands. Chinese and Korean need more, since their letters alone are many.
_PIECES_OF_A_TRAINED_SCRIPT = 500
_PIECES_FOR = {"Han": 4000, "Hangul": 1200, "Cyrillic": 1000, "Hiragana": 150, "Katakana": 150}
_UNREADABLE_SHARE = 0.25
_MEANINGFUL = regex.compile(r"[\p{L}\p{M}\p{N}\p{S}]")


@dataclass(frozen=True, slots=True)
class Reading:
    """How well a model could read some text, in characters other than spaces and punctuation."""

    characters: int = 0
    unknown: int = 0
    truncated: bool = False

    @property
    def unreadable(self) -> bool:
        return self.unknown > _UNREADABLE_SHARE * self.characters

    @staticmethod
    def total(readings: Iterable["Reading"]) -> "Reading":
        parts = list(readings)
        return Reading(sum(p.characters for p in parts), sum(p.unknown for p in parts), any(p.truncated for p in parts))


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: Sequence[int]
    segments: Sequence[int]
    reading: Reading


class Vocabulary:
    """Tells which characters of a text a model has not been trained to read."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = pieces

    @cached_property
    def _pieces_by_script(self) -> Counter[str]:
        return Counter(script for piece in self._pieces if not piece.isascii() for script in scripts(piece))

    def _knows(self, script: str | None) -> bool:
        if script in (None, "Latin"):
            return True
        return self._pieces_by_script[script] >= _PIECES_FOR.get(script, _PIECES_OF_A_TRAINED_SCRIPT)

    def read(self, text: str, unknown_spans: Iterable[tuple[int, int]], truncated: bool) -> Reading:
        lost = {place for start, end in unknown_spans for place in range(start, end)}
        if not text.isascii():
            lost.update(place for place, letter in enumerate(text) if not self._knows(script_of(letter)))
        unknown = sum(1 for place in lost if _MEANINGFUL.match(text, place))
        return Reading(len(_MEANINGFUL.findall(text)), unknown, truncated)


class Tokenizer:
    def __init__(self, backend: Any, max_length: int, unknown_token: str | None = None) -> None:
        self._backend = backend
        self._max_length = max_length
        backend.no_padding()
        backend.no_truncation()
        self._unknown = {backend.token_to_id(token) for token in ("[UNK]", "<unk>", unknown_token or "[UNK]")}
        self._vocabulary = Vocabulary(self._pieces())

    @classmethod
    def load(cls, checkpoint: Checkpoint, max_length: int) -> "Tokenizer":
        import tokenizers

        try:
            if (file := checkpoint.folder / "tokenizer.json").is_file():
                return cls(tokenizers.Tokenizer.from_file(str(file)), max_length)
            if not any(checkpoint.folder.glob("vocab.*")) and not any(checkpoint.folder.glob("*.model")):
                raise FileNotFoundError("the folder has no tokenizer.json")
            from transformers import AutoTokenizer

            built: Any = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
            return cls(built.backend_tokenizer, max_length, built.unk_token)
        except Exception as error:
            raise ModelError(f"Cannot load the tokenizer of {checkpoint.name} ({first_line(error)}).") from error

    def _pieces(self) -> Iterable[str]:
        from tokenizers.decoders import ByteLevel

        if isinstance(self._backend.decoder, ByteLevel):  # Its pieces are bytes until they are decoded.
            yield from self._backend.decode_batch([[number] for number in range(self._backend.get_vocab_size())])
        else:
            yield from self._backend.get_vocab()

    def encode(self, texts: Sequence[str]) -> Tokens:
        """One text, or a pair. Where a pair is too long, the longer side loses its end; on a tie, the second."""
        parts = [self._backend.encode(text, add_special_tokens=False) for text in texts]
        budget = self._max_length - self._backend.num_special_tokens_to_add(len(parts) == 2)
        lengths = [len(part) for part in parts]
        readings = []
        for text, part, keep in zip(texts, parts, fit(lengths, budget), strict=True):
            spans = [span for token, span in zip(part.ids, part.offsets, strict=True) if token in self._unknown]
            readings.append(self._vocabulary.read(text, spans, keep < len(part)))
            part.truncate(keep)
        whole = self._backend.post_process(*parts)
        return Tokens(whole.ids, whole.type_ids, worst(readings))


def fit(lengths: Sequence[int], budget: int) -> list[int]:
    """The tokens that each of one or two texts keeps."""
    if len(lengths) == 1:
        return [min(lengths[0], budget)]
    first = min(lengths[0], max(budget - lengths[1], budget - budget // 2))
    return [first, min(lengths[1], budget - first)]


def worst(readings: Sequence[Reading]) -> Reading:
    """A pair is as unreadable as its worse side."""
    side = max(readings, key=lambda reading: reading.unknown / max(reading.characters, 1), default=Reading())
    return Reading(side.characters, side.unknown, any(reading.truncated for reading in readings))


def max_length_of(checkpoint: Checkpoint) -> int:
    config = checkpoint.json("config.json")
    positions = config.get("max_position_embeddings", 512)
    if "roberta" in config.get("model_type", "") or config.get("model_type") in ("mpnet", "camembert"):
        positions -= 2  # These count positions from after the padding id.
    return int(min(positions, checkpoint.json("tokenizer_config.json").get("model_max_length") or positions))
