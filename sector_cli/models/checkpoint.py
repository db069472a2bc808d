"""Find a model's files: in a local folder, on disk from an earlier download, or at Hugging Face."""

import hashlib
import json
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import regex

from sector_cli.errors import ModelError, first_line
from sector_cli.models.cache import Cache, digest

log = logging.getLogger(__name__)

PUBLISHED_ONNX = "onnx/model.onnx"
_TORCH_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_SMALL_FILES = ("*.json", "vocab.txt", "merges.txt", "*.model")
_TOKENIZERS = ("tokenizer.json", "vocab.*", "*.model", "0_*/tokenizer.json")
_REPOSITORY = regex.compile(r"[\w][\w.-]*(/[\w.-]+)?")
_SECONDS_TO_ANSWER = 10


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str
    is_local: bool = False

    def json(self, file: str) -> Any:
        """The content of one of the model's JSON files; empty where the file is absent."""
        path = self.folder / file
        try:
            return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot read {path} ({first_line(error)}). Fetch the model again.") from error

    @property
    def has_torch_weights(self) -> bool:
        return _has_torch_weights(self.folder)

    @property
    def identity(self) -> dict[str, str]:
        """What a signature says of the model. A folder is known by its content, so that it may move."""
        return {"name": "local folder" if self.is_local else self.name, "revision": self.revision}


def assets_folder() -> Path:
    """Where our own derived and downloaded model files live: beside Hugging Face's, so one folder holds all models."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "sector-eval"


def content_hash(path: Path, cache: Cache) -> str:
    """A hash of a file, or of a folder's files. It is remembered for as long as none of them is touched."""
    root = path if path.is_dir() else path.parent
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    files = [file for file in found if file.is_file() and (file == path or not _is_hidden(file.relative_to(root)))]
    stats = [(str(file.resolve()), file.stat()) for file in files]
    key = digest("content", [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for name, s in stats])
    if known := cache.get([key]):
        return known[key].decode()
    total = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            name = file.relative_to(root).as_posix() if path.is_dir() else ""
            total.update(name.encode() + hashlib.file_digest(stream, "sha256").digest())
    cache.put([(key, total.hexdigest().encode())])
    return total.hexdigest()


def locate(name: str, cache: Cache, *, offline: bool, onnx_will_do: bool) -> Checkpoint:
    """The model's files. What is on disk is never refreshed, so scores do not move when a publisher updates."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (
            _has_torch_weights(folder) or (folder / PUBLISHED_ONNX).is_file() or (folder / "saved_model.pb").is_file()
        ):
            raise ModelError(f"The folder {name} holds no model weights (such as model.safetensors).")
        return Checkpoint(name, folder, content_hash(folder, cache), is_local=True)
    if not _REPOSITORY.fullmatch(name):
        raise ModelError(f"There is no model folder at {name}.")
    snapshot = _snapshot_on_disk(name)
    if snapshot is None or not _is_complete(snapshot, onnx_will_do):
        snapshot = download(name, lambda files: _choose_weights(name, files, onnx_will_do), offline, _SMALL_FILES)
    return Checkpoint(name, snapshot, snapshot.name)


def download(
    name: str, choose: Callable[[Sequence[str]], list[str]], offline: bool, small_files: Sequence[str] = ()
) -> Path:
    """Fetch a repository's small files, then the large ones that `choose` picks, announcing their size."""
    from huggingface_hub import HfApi, constants, snapshot_download

    if offline or constants.HF_HUB_OFFLINE:
        raise ModelError(f"{name} is not on this machine, and downloads are off (offline).")
    try:
        info = _in_time(lambda: HfApi().model_info(name, files_metadata=True))
        sizes = {file.rfilename: file.size for file in info.siblings}
        large = choose(list(sizes))
        size = sum(sizes[file] or _size_of(name, file) for file in large)
        log.info(
            "Downloading %s (%s) from Hugging Face, once.", name, f"{size / 1e6:,.0f} MB" if size else "size unknown"
        )
        small = [file for file in sizes if any(fnmatch(file, pattern) for pattern in small_files)]
        # The weights come last, so that their presence means that the download was finished.
        if small:
            snapshot_download(name, allow_patterns=small, tqdm_class=_progress_bar(shown=False))
        return Path(snapshot_download(name, allow_patterns=large, tqdm_class=_progress_bar(shown=True)))
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"Cannot download {name} from Hugging Face ({first_line(error)}).") from error


def _in_time(call: Callable[[], Any]) -> Any:
    """A firewall that drops packets must not hold a run for the minutes that the client's retries take."""
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result(_SECONDS_TO_ANSWER)


def _progress_bar(shown: bool) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            # None lets tqdm hide the bar where stderr is no terminal.
            hidden = None if shown and log.isEnabledFor(logging.INFO) else True
            super().__init__(*args, **{**kwargs, "disable": hidden, "leave": False})

    return Bar


def _size_of(name: str, file: str) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    return get_hf_file_metadata(hf_hub_url(name, file)).size or 0


def _choose_weights(name: str, files: Sequence[str], onnx_will_do: bool) -> list[str]:
    if onnx_will_do and PUBLISHED_ONNX in files and not any("_Dense/" in file for file in files):
        return [file for file in files if file.startswith(PUBLISHED_ONNX)]
    for pattern in (r"(\d_\w+/)?model(-\d+-of-\d+)?\.safetensors", r"(\d_\w+/)?pytorch_model\.bin"):
        if chosen := [file for file in files if regex.fullmatch(pattern, file)]:
            return chosen
    raise ModelError(f"{name} has no safetensors or PyTorch weights.")


def _snapshot_on_disk(name: str) -> Path | None:
    # The hub's documented layout is read directly: importing its client takes a fifth of a cached run.
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except OSError:
        return None


def _is_complete(folder: Path, onnx_will_do: bool) -> bool:
    has_weights = _has_torch_weights(folder) or (onnx_will_do and (folder / PUBLISHED_ONNX).is_file())
    return has_weights and any(any(folder.glob(pattern)) for pattern in _TOKENIZERS)


def _has_torch_weights(folder: Path) -> bool:
    if (index := folder / "model.safetensors.index.json").is_file():
        return all((folder / shard).is_file() for shard in json.loads(index.read_bytes())["weight_map"].values())
    return any((place / file).is_file() for place in (folder, *folder.glob("0_*")) for file in _TORCH_WEIGHTS)


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)
