"""Progress reports and cancellation for long steps."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

T = TypeVar("T")


class Cancelled(BaseException):
    """The user stopped a step. Like Ctrl-C, it passes through `except Exception`."""


@dataclass(frozen=True)
class Progress:
    """Handed to a long function, which reports through it and is stopped through it.

    `listener` gets the fraction of the whole job that is done, and what is being done ("" when
    that has not changed).
    """

    listener: Callable[[float, str], None] | None = None
    _stop: Event = field(default_factory=Event)
    _start: float = 0.0
    _width: float = 1.0

    def update(self, fraction: float, message: str = "") -> None:
        """Report, and raise `Cancelled` if asked to stop. Call it at least once a second."""
        if self._stop.is_set():
            raise Cancelled
        if self.listener:
            self.listener(self._start + self._width * min(max(fraction, 0.0), 1.0), message)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a stage that spans `start` to `end` of this one."""
        return replace(
            self, _start=self._start + self._width * start, _width=self._width * (end - start)
        )

    def track(self, items: Collection[T], message: str = "") -> Iterator[T]:
        """Iterate over `items`, reporting before each."""
        for done, item in enumerate(items):
            self.update(done / len(items), message)
            yield item

    def cancel(self) -> None:
        """Make the next report raise `Cancelled`. Safe to call from any thread."""
        self._stop.set()


SILENT = Progress()
