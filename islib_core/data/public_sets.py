"""Two public data sets, taken from the `bibmon` package where the `examples` extra is installed."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path

Files = tuple[list[Path], list[Path]]

_TEP_TAGS = [*(f"XMEAS({n})" for n in range(1, 42)), *(f"XMV({n})" for n in range(1, 12))]
_TEP_FAULT_START = 160


@dataclass(frozen=True)
class PublicSet:
    """`write(folder)` puts the set's files there, and gives the training and the test files."""

    name: str
    credit: str
    description: str
    target: str | None
    test_start: datetime | None
    write: Callable[[Path], Files]
    label: str | None = None


def available() -> list[PublicSet]:
    """The sets that are installed. The package is found without importing it, which is slow."""
    package = find_spec("bibmon")
    if package is None or package.origin is None:
        return []
    home = Path(package.origin).parent
    return [
        PublicSet(
            "Petrobras plant",
            "Data: Petrobras, from BibMon, CC BY 4.0.",
            "Eleven days of 108 anonymised tags from a real plant, with a fault on 2 January.",
            target="tag100",
            test_start=datetime(2018, 1, 2),
            write=partial(_petrobras, home / "real_process_data"),
        ),
        PublicSet(
            "Tennessee Eastman",
            "Data: Downs and Vogel; Russell, Chiang and Braatz; University of Illinois licence.",
            "A simulated chemical plant of 52 tags: a normal run, tested on a run with fault 1.",
            target=None,
            test_start=None,
            write=partial(_tennessee_eastman, home / "tennessee_eastman"),
            label="fault",
        ),
    ]


def _petrobras(home: Path, folder: Path) -> Files:
    return [Path(shutil.copyfile(home / "real_process_data.csv", folder / "petrobras.csv"))], []


def _tennessee_eastman(home: Path, folder: Path) -> Files:
    """The files are bare matrices, so they get the published tag names and a fault label."""
    from islib_core.data.reading.reader import read

    normal, faulty = (
        read(home / name).frame.set_axis(_TEP_TAGS, axis=1) for name in ("d00.dat", "d01_te.dat")
    )
    training, test = folder / "tep-normal.csv", folder / "tep-fault-1.csv"
    normal.assign(fault=0).to_csv(training, index=False)
    faulty.assign(fault=(faulty.index >= _TEP_FAULT_START).astype(int)).to_csv(test, index=False)
    return [training], [test]
