"""How a program hears what a download is doing. The library itself prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int | None], None]
"""Told what is happening, how many bytes have come, and of how many. No text means it is over."""

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda *_: None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    previous = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(previous)


def current_watcher() -> Watcher:
    return _watcher.get()
