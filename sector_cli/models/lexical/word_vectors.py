"""GloVe and word2vec text files: parsed once, memory-mapped afterwards."""

import json
import logging
import shutil
import zipfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from sector_cli.errors import ModelError
from sector_cli.models import defaults
from sector_cli.models.backends.network import Floats
from sector_cli.models.files.checkpoint import assets_folder, content_hash
from sector_cli.models.files.folders import draft_of
from sector_cli.models.files.forcing import is_wanted_again
from sector_cli.models.files.hub import download_file
from sector_cli.models.runtime import Runtime

log = logging.getLogger(__name__)

DEFAULT_FILE = "glove_data/glove.6B.100d.txt"


def _find(name: str, offline: bool) -> Path:
    path = Path(name).expanduser()
    if path.is_dir():
        path /= Path(DEFAULT_FILE).name
    if path.is_file():
        return path
    if name != DEFAULT_FILE:
        raise ModelError(f"There is no vectors file at {path}.")
    fetched = assets_folder() / "glove" / path.name
    again = is_wanted_again(defaults.GLOVE)
    if again or not fetched.is_file():
        archive = download_file(defaults.GLOVE, "glove.6B.zip", offline, again)
        shutil.rmtree(fetched.parent, ignore_errors=True)  # The folder may be there, damaged or incomplete.
        with draft_of(fetched.parent) as draft, zipfile.ZipFile(archive) as packed:
            packed.extract(path.name, draft)
    return fetched


class WordVectors:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self._file = _find(name, runtime.offline)
        self.identity = {"name": "word vectors", "revision": content_hash(self._file, runtime.cache)}

    @cached_property
    def _table(self) -> tuple[dict[str, int], Floats]:
        folder = assets_folder() / "vectors" / self.identity["revision"]
        try:
            tokens, matrix = json.loads((folder / "words.json").read_bytes()), np.load(folder / "matrix.npy", "r")
        except (OSError, ValueError, EOFError):
            tokens, matrix = _parse(self._file)
            _keep(folder, tokens, matrix)
        return {token: index for index, token in enumerate(tokens)}, matrix

    def __contains__(self, word: str) -> bool:
        return word in self._table[0]

    def mean(self, words: Iterable[str]) -> Floats:
        """The mean of the known words' vectors; zeros where none is known."""
        index, matrix = self._table
        rows = [index[word] for word in words if word in index]
        return np.asarray(matrix[rows].mean(axis=0)) if rows else np.zeros(matrix.shape[1], np.float32)


def _parse(file: Path) -> tuple[list[str], Floats]:
    tokens, vectors, size = [], [], 0
    with file.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            fields = line.rstrip().split(" ")
            if not line.strip() or (number == 1 and len(fields) == 2 and all(map(str.isdecimal, fields))):
                continue  # word2vec files start with their dimensions.
            size = size or len(fields) - 1
            try:
                vector = np.array(fields[-size:], np.float32)
            except ValueError:
                vector = np.array([np.nan], np.float32)
            if not size or len(fields) <= size or not np.isfinite(vector).all():
                raise ModelError(
                    f"Line {number} of {file} is not a word and {size or 'its'} numbers. Fetch the file again."
                )
            tokens.append(" ".join(fields[:-size]))  # Some GloVe tokens contain spaces.
            vectors.append(vector)
    if not vectors:
        raise ModelError(f"{file} holds no word vectors.")
    return tokens, np.stack(vectors)


def _keep(folder: Path, tokens: list[str], matrix: Floats) -> None:
    try:
        shutil.rmtree(folder, ignore_errors=True)
        with draft_of(folder) as draft:
            (draft / "words.json").write_text(json.dumps(tokens))
            np.save(draft / "matrix.npy", matrix)
    except OSError as error:
        log.debug("The parsed vectors could not be kept, so the next run parses them again: %s", error)
