"""Long work in a thread of its own, which a page can watch, leave and cancel."""

import logging
from collections.abc import Callable, Hashable
from threading import Thread
from typing import Generic, TypeVar

from islib_core.errors import IslibError
from islib_core.progress import Cancelled, Progress

T = TypeVar("T")


class Job(Generic[T]):
    """Starts at once. `key` says what it was started for, so that it is not started twice."""

    def __init__(self, key: Hashable, title: str, work: Callable[[Progress], T]) -> None:
        self.key = key
        self.message = title
        self.fraction = 0.0
        self.result: T | None = None
        self.error: IslibError | None = None
        self.cancelled = False
        self._progress = Progress(self._listen)
        self._thread = Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended, after waiting for it at most so long."""
        self._thread.join(seconds)
        return not self.running

    def cancel(self) -> None:
        self._progress.cancel()

    def _listen(self, fraction: float, message: str) -> None:
        self.fraction = max(self.fraction, fraction)
        self.message = message or self.message

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = work(self._progress)
        except Cancelled:
            self.cancelled = True
        except IslibError as error:
            # A traceback would keep the failed step's tables in memory.
            self.error = error.with_traceback(None)
        except MemoryError:
            self.error = IslibError("The machine ran out of memory. Use fewer rows or tags.")
        except Exception as error:
            logging.getLogger("islib").exception("%s failed", self.message)
            self.error = IslibError(
                f"{self.message} failed through a fault in ISLib ({type(error).__name__}). Your "
                "work is safe, and the details are in the terminal that runs the dashboard."
            )
