"""Model outputs in SQLite, keyed by the input and all that shapes the output.

The cache only ever saves time: any fault in it costs one warning, and the outputs are computed afresh.
"""

import hashlib
import json
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import platformdirs

log = logging.getLogger(__name__)
T = TypeVar("T")
_KEYS_PER_QUERY = 500


def cache_file() -> Path:
    folder = os.environ.get("SECTOR_EVAL_CACHE") or platformdirs.user_cache_dir("sector-eval")
    return Path(folder).expanduser() / "outputs.sqlite3"


def digest(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()


def _checksum(key: bytes, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(4, "little")


def _code_of(error: Exception) -> int:
    """SQLite's primary result code, which is the low byte. It is 0 for an error that SQLite did not raise."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Cache:
    def __init__(self, enabled: bool = True) -> None:
        self.path = cache_file()
        self._enabled = enabled
        self._warned = False
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._held: dict[bytes, bytes] | None = None

    def __reduce__(self) -> tuple[type["Cache"], tuple[bool]]:
        """Sent to a worker, it becomes that machine's own cache."""
        return Cache, (self._enabled,)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """What is put meanwhile stays in memory too, so that it can be computed ahead even where the cache is off."""
        self._held = {}
        try:
            yield
        finally:
            self._held = None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        held = self._held or {}
        found = {key: held[key] for key in keys if key in held}
        return found | self._stored([key for key in keys if key not in found])

    def _stored(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        def read(db: sqlite3.Connection) -> dict[bytes, bytes]:
            found = {}
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT key, CAST(value AS BLOB) FROM outputs WHERE key IN ({','.join('?' * len(some))})"
                for key, stored in db.execute(query, some):
                    # SQLite notices a damaged page structure, but not damaged bytes inside a value.
                    if stored and stored[:4] == _checksum(key, stored[4:]):
                        found[key] = stored[4:]
                    else:
                        self._warn("it has damaged entries")
            return found

        return self._attempt(read) or {}

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        fresh = dict(entries)
        if self._held is not None:
            self._held.update(fresh)

        def write(db: sqlite3.Connection) -> None:
            with db:
                rows = ((key, _checksum(key, value) + value) for key, value in fresh.items())
                db.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?)", rows)

        self._attempt(write)

    def count(self) -> int:
        return self._attempt(lambda db: db.execute("SELECT COUNT(*) FROM outputs").fetchone()[0]) or 0

    def files(self) -> list[Path]:
        return sorted(self.path.parent.glob(self.path.name + "*"))

    def clear(self) -> None:
        self.close()
        for file in self.files():
            file.unlink(missing_ok=True)

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        if not self._enabled:
            return None
        with self._lock:
            try:
                self._db = self._db or self._connect()
                return action(self._db)
            except (sqlite3.Error, OSError) as error:
                self._warn(str(error))
                # A cache that cannot be written may still be read.
                self._enabled = self._db is not None and _code_of(error) == sqlite3.SQLITE_READONLY
                return None

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
        for attempts_left in reversed(range(50)):
            try:
                db.execute("PRAGMA journal_mode=WAL")
                db.execute("PRAGMA synchronous=NORMAL")
                db.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
                break
            except sqlite3.Error as error:
                # Switching to WAL ignores the time-out when two runs create the file at once.
                if not attempts_left or _code_of(error) not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                    db.close()
                    raise
                time.sleep(0.1)
        return db

    def _warn(self, cause: str) -> None:
        if not self._warned:
            self._warned = True
            log.warning(
                "The cache at %s cannot be used in full (%s), so this run is slower. "
                "Run 'sector-eval cache --clear', or point SECTOR_EVAL_CACHE at a writable folder.",
                self.path,
                cause,
            )
