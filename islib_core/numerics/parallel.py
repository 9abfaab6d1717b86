"""Spreading numpy work over the cores without oversubscribing them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from islib_core.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")


@cache
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401 (loads the BLAS that the controller looks for)

    return ThreadpoolController().select(user_api="blas")


def cores() -> int:
    """How many threads to use: as many as BLAS may, so one limit governs both."""
    return max((library["num_threads"] for library in _blas().info()), default=1)


def thread_map(
    work: Callable[[T], R], items: Iterable[T], progress: Progress = SILENT, message: str = ""
) -> Iterator[R]:
    """`map` on every core, in order. BLAS is held to one thread meanwhile, so nesting is safe.

    Report through `progress` here, not in the loop over the results: a cancellation raised there
    would leave the threads at work.
    """
    items, threads = list(items), cores()
    if threads == 1 or len(items) == 1:
        yield from map(work, progress.track(items, message))
        return
    with _blas().limit(limits=1):
        pool = ThreadPoolExecutor(threads)
        try:
            results = pool.map(work, items)
            for _ in progress.track(items, message):
                yield next(results)
        finally:
            pool.shutdown(cancel_futures=True)
