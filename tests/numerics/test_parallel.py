from threading import current_thread

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from islib_core.numerics.parallel import cores, one_blas_thread, thread_map
from islib_core.progress import Cancelled, Progress


def blas_threads():
    return max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


def test_overlapping_jobs_restore_the_thread_count():
    cores()
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with one_blas_thread:
            assert list(thread_map(lambda _: blas_threads(), range(3))) == [1, 1, 1]
            assert (blas_threads(), cores()) == (1, before)
        assert blas_threads() == before


def test_a_map_inside_a_map_starts_no_more_threads():
    def inner(_):
        return set(thread_map(lambda _: current_thread(), range(4))) == {current_thread()}

    assert all(thread_map(inner, range(4)))


def test_a_cancelled_map_stops():
    progress = Progress()
    results = thread_map(abs, range(100), progress)
    next(results)
    progress.cancel()
    with pytest.raises(Cancelled):
        list(results)
