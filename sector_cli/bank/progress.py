"""How far a long file has been read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import fstat
from typing import TextIO, TypeVar

T = TypeVar("T")
#: It is told the share that is done, from 0 to 1.
Watcher = Callable[[float], None]


def watched(items: Sequence[T], watcher: Watcher | None) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        yield item
        if watcher:
            watcher(done / len(items))


def watched_lines(lines: Iterable[str], stream: TextIO, watcher: Watcher | None) -> Iterator[str]:
    """`lines` are read from `stream`, which is a file."""
    size = fstat(stream.fileno()).st_size
    for line in lines:
        yield line
        if watcher:
            watcher(stream.buffer.tell() / size)
