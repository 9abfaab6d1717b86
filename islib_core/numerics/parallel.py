"""Spreading numpy work over the cores without oversubscribing them.

BLAS threads spin while they wait for each other. On small matrices, or beside any other busy
program, that makes them several times slower than one thread. So steps hold BLAS to one thread and
share out whole pieces of work instead.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from functools import lru_cache
from threading import Lock, current_thread
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from islib_core.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")
_WORKER = "islib-worker"


class _OneBlasThread(ContextDecorator):
    """The limit is the whole process's, so it is lifted when the last job that wants it ends."""

    def __init__(self) -> None:
        self.cores: int | None = None
        self._users = 0
        self._lock = Lock()
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self.cores = cores()
                self._limit.enter_context(_blas(len(sys.modules)).limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()
                self.cores = None


one_blas_thread = _OneBlasThread()
"""A context or decorator for work on many small matrices. `thread_map` still uses every core."""


def cores() -> int:
    """How many threads to use: as many as BLAS may, so one limit governs both."""
    libraries = _blas(len(sys.modules)).lib_controllers
    return one_blas_thread.cores or max((each.num_threads for each in libraries), default=1)


def thread_map(
    work: Callable[[T], R], items: Iterable[T], progress: Progress = SILENT, message: str = ""
) -> Iterator[R]:
    """`map` on every core, in order. One inside another runs in its caller's thread.

    Report through `progress` here, not in the loop over the results: a cancellation raised there
    would leave the threads at work.
    """
    items, threads = list(items), cores()
    if threads == 1 or len(items) == 1 or current_thread().name.startswith(_WORKER):
        yield from map(work, progress.track(items, message))
        return
    with one_blas_thread:
        pool = ThreadPoolExecutor(threads, _WORKER)
        try:
            results = pool.map(work, items)
            for _ in progress.track(items, message):
                yield next(results)
        finally:
            pool.shutdown(cancel_futures=True)


@lru_cache(maxsize=1)
def _blas(modules_loaded: int) -> ThreadpoolController:
    """Looked up again after an import, because scipy brings a BLAS of its own."""
    import numpy  # noqa: F401 (loads the BLAS that the controller looks for)

    return ThreadpoolController().select(user_api="blas")
