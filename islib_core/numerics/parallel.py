"""Spreading numpy work over the cores without oversubscribing them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


@cache
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401 (loads the BLAS that the controller looks for)

    return ThreadpoolController().select(user_api="blas")


def cores() -> int:
    """How many threads to use: as many as BLAS may, so one limit governs both."""
    return max((library["num_threads"] for library in _blas().info()), default=1)


def thread_map(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on every core, in order. BLAS is held to one thread meanwhile, so nesting is safe."""
    threads = cores()
    if threads == 1:
        yield from map(work, items)
        return
    with _blas().limit(limits=1):
        pool = ThreadPoolExecutor(threads)
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)
