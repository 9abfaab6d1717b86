"""Timing a whole process, and watching its memory."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from time import perf_counter, sleep

import psutil

ISLIB = (sys.executable, "-m", "islib_core")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run(command: Sequence[object]) -> Run:
    """Run a command to its end. Its memory is sampled every 5 ms."""
    with TemporaryFile() as output:
        start, peak = perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=output)
        while process.poll() is None:
            peak = max(peak, memory(process))
            sleep(0.005)
        seconds = perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Run(seconds, peak, output.read().decode())


def memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0


def size(count: float) -> str:
    return f"{count / 1e9:.2f} GB" if count >= 1e9 else f"{count / 1e6:.3g} MB"
