"""The units of a fleet, and the folders that their results go to."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from islib_core.archive import refusing_damage
from islib_core.errors import SettingsError
from islib_core.files import replacing

INDEX = ".folders.json"
_LONGEST_NAME = 48


@dataclass(frozen=True)
class Unit:
    """The files that are read as one table, and any that hold its test rows."""

    files: tuple[Path, ...]
    tests: tuple[Path, ...] = ()

    @property
    def name(self) -> str:
        more = f" and {len(self.files) - 1} more" if len(self.files) > 1 else ""
        return self.files[0].name + more

    @property
    def stem(self) -> str:
        return Path(self.files[0].name.removesuffix(".gz")).stem


def units_of(files: Sequence[Path], tests: Sequence[Path] = (), join: bool = False) -> list[Unit]:
    """A unit for each file, or one for all. Several units take the test files in order."""
    files, tests = ([path.absolute() for path in paths] for paths in (files, tests))
    if join or len(files) == 1:
        return [Unit(tuple(files), tuple(tests))]
    if tests and len(tests) != len(files):
        raise SettingsError(
            f"There are {len(files)} data files and {len(tests)} for testing. Give a test file for "
            "each data file, in the same order, or join the data files into one unit."
        )
    units = (Unit((file,), tuple(tests[at : at + 1])) for at, file in enumerate(files))
    return list(dict.fromkeys(units))


def result_folders(
    out: Path, units: Sequence[Unit], targets: Sequence[str | None]
) -> dict[Unit, dict[str | None, Path]]:
    """`out/UNIT/TARGET` for each pair. An index keeps a folder with its owner in later runs."""
    with refusing_damage(INDEX, "fleet index"):
        known = json.loads((out / INDEX).read_bytes()) if (out / INDEX).exists() else {}
        by_unit, by_target = (
            {owner: _safe(name, 2 * _LONGEST_NAME) for owner, name in known.get(part, {}).items()}
            for part in ("units", "targets")
        )
    owners = {
        unit: json.dumps([unit.files, unit.tests], default=os.path.realpath) for unit in units
    }
    stems = {owner: unit.stem for unit, owner in owners.items()}
    _assign(by_unit, stems, [path.name for path in out.iterdir()])
    _assign(by_target, {json.dumps(target): target or "all tags" for target in targets}, [])
    with replacing(out / INDEX) as stream:
        stream.write(json.dumps({"units": by_unit, "targets": by_target}, indent=1).encode())
    return {
        unit: {target: out / by_unit[owner] / by_target[json.dumps(target)] for target in targets}
        for unit, owner in owners.items()
    }


def _assign(folders: dict[str, str], wishes: dict[str, str], others: list[str]) -> None:
    """Give each new owner the name it wishes for, numbered if any file system would confuse it."""
    taken = {name.upper().casefold() for name in (*folders.values(), *others)}
    for owner, wish in wishes.items():
        if owner not in folders:
            base = _safe(wish, _LONGEST_NAME)
            names = (f"{base}-{number}" if number > 1 else base for number in count(1))
            folders[owner] = next(name for name in names if name.upper().casefold() not in taken)
            taken.add(folders[owner].upper().casefold())


def _safe(text: str, longest: int) -> str:
    name = re.sub(r"^-|[^\w-]+", "_", unicodedata.normalize("NFKC", text))[:longest] or "_"
    return f"{name}_" if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name) else name
