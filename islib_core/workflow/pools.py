"""Where a fleet's tasks run: on this machine's cores, or on a Dask cluster."""

import logging
import signal
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from dataclasses import replace
from typing import Any

from islib_core.errors import IslibError
from islib_core.numerics.parallel import cores
from islib_core.progress import Progress
from islib_core.workflow.unit_run import Outcome, Task, run_task
from islib_core.workflow.units import Unit

_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS"),
)
_DIED = "The process that ran it died, most likely for lack of memory."
_WAIT_SECONDS = 30

# A worker's peak memory: the libraries, and a multiple of its files' size.
_LIBRARY_BYTES = 500 * 2**20
_TEXT_GROWTH, _PACKED_GROWTH = 6, 30
_TEXT = {".csv", ".tsv", ".txt", ".dat"}


def local_workers(units: Sequence[Unit], free_bytes: int) -> int:
    """As many as there are cores, if the largest units fit in memory together."""
    needs = sorted(map(_memory_needed, units), reverse=True)[: cores()]
    return max(sum(sum(needs[: at + 1]) <= free_bytes for at in range(len(needs))), 1)


def on_this_machine(
    tasks: Sequence[Task], workers: int | None, progress: Progress
) -> Iterator[list[Outcome]]:
    """Each worker is a pool of one, so that a process that dies takes only its own task with it."""
    import psutil

    if len(tasks) == 1:
        yield run_task(tasks[0], progress)
        return
    free_bytes = psutil.virtual_memory().available
    workers = min(workers or local_workers([task.unit for task in tasks], free_bytes), len(tasks))
    waiting = list(reversed(tasks))
    idle: list[Any] = []
    running: dict[Future[list[Outcome]], tuple[Task, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else _worker(threads=max(cores() // workers, 1))
                task = waiting.pop()
                running[pool.submit(run_task, task)] = (task, pool)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, pool = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    yield task.failed(_DIED)
                else:
                    idle.append(pool)
                    yield future.result()
    finally:
        for pool in (*idle, *(pool for _, pool in running.values())):
            pool.shutdown(kill_workers=pool not in idle)


def on_cluster(tasks: Sequence[Task], address: str) -> Iterator[list[Outcome]]:
    """Dask gives the task of a lost worker to another, where it resumes."""
    try:
        import distributed
    except ImportError:
        raise IslibError("A cluster needs Dask. Install ISLib with its 'cluster' extra.") from None

    # Dask logs a traceback for each lost connection, which the outcomes report in words.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise IslibError(f"No Dask scheduler answers at '{address}': {error}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise IslibError(
                f"'{address}' has no workers. Start some with `dask worker`."
            ) from None
        shares = -(-sum(client.nthreads().values()) // len(tasks))
        parts = [part for task in tasks for part in _divided(task, shares)]
        futures = {client.submit(run_task, part, pure=False): part for part in parts}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield futures[future].failed(_DIED)
            except CancelledError:
                yield futures[future].failed("The scheduler was lost. Run again to resume.")
            except Exception as error:
                yield futures[future].failed(f"The cluster could not run it: {error!r}.")


def _worker(threads: int) -> Any:
    """A process that leaves Ctrl-C to its parent, and ends soon after a parent that was killed."""
    from joblib.externals.loky import ProcessPoolExecutor

    # The pool replaces a worker that idled or grew, and loses no task by it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    return ProcessPoolExecutor(
        1,
        timeout=10,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=dict.fromkeys(_THREAD_LIMITS, str(threads)),
    )


def _divided(task: Task, shares: int) -> list[Task]:
    """With more workers than units, several take a share of one unit's targets."""
    pairs = list(task.folders.items())
    return [replace(task, folders=dict(pairs[at::shares])) for at in range(min(shares, len(pairs)))]


def _memory_needed(unit: Unit) -> int:
    return _LIBRARY_BYTES + sum(
        path.stat().st_size * (_TEXT_GROWTH if path.suffix.lower() in _TEXT else _PACKED_GROWTH)
        for path in (*unit.files, *unit.tests)
        if path.is_file()
    )
