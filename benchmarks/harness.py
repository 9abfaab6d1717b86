"""What every benchmark shares: a figure, a race against a peer, and the public data."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any


@dataclass(frozen=True)
class Figure:
    """One measured line of the results table. `met` is None where there is no goal."""

    name: str
    measured: str
    goal: str = ""
    met: bool | None = None


class NoPublicData(Exception):
    """The benchmark needs the folder that `ISLIB_DATA` names."""


def public_data() -> Path:
    folder = os.environ.get("ISLIB_DATA", "")
    if not folder or not Path(folder).is_dir():
        raise NoPublicData
    return Path(folder)


def timed(work: Callable[[], Any], budget: float = 2.0) -> tuple[float, Any]:
    """The best of up to five runs, and a result.

    It stops once `budget` seconds are spent, or thrice that before the third run: a first run
    also pays for memory that the system has yet to hand over.
    """
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget * (3 if len(times) < 3 else 1):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


def speed_up(name: str, ours: float, peer: float, peer_name: str, goal: float = 2) -> Figure:
    """How many times faster than the peer, from two times taken in the same run."""
    measured = f"{peer / ours:.3g}× {peer_name} ({ours:.3g} s against {peer:.3g} s)"
    return Figure(name, measured, f"≥ {goal:.3g}×", peer / ours >= goal)
