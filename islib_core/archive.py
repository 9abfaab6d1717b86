"""The container of saved models and projects: a zip with a versioned JSON manifest, no pickle."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from islib_core.errors import SettingsError, StorageError
from islib_core.files import Destination, replacing

MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 64 * 2**20
MAX_MEMBERS = 10_000
MAX_MODEL_BYTES = 2 * 2**30

# What reading a tampered manifest, array or zip directory can raise.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError, AttributeError, SettingsError),
)


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The two entries that open every stored JSON document."""
    return {"format": f"islib-{kind}", "version": version}


def unstamp(document: Any, versions: Mapping[str, int], name: str) -> tuple[str, dict[str, Any]]:
    """The kind and content of a stored document, if it is one of the kinds in `versions`."""
    kinds = {stamp(kind, version)["format"]: kind for kind, version in versions.items()}
    kind = kinds.get(str(document.get("format"))) if isinstance(document, dict) else None
    if kind is None or not isinstance(document.get("version"), int):
        raise StorageError(f"'{name}' is not an ISLib {' or '.join(versions)} file.")
    if document["version"] > versions[kind]:
        raise StorageError(
            f"'{name}' has {kind} format {document['version']}, from a newer ISLib; this one reads "
            f"up to format {versions[kind]}. Upgrade ISLib to open it."
        )
    return kind, {key: value for key, value in document.items() if key not in ("format", "version")}


@contextmanager
def refusing_damage(name: str, what: str) -> Iterator[None]:
    """Turn whatever a damaged file makes its loader raise into one clear refusal."""
    try:
        yield
    except FileNotFoundError:
        raise StorageError(f"There is no {what} file '{name}'.") from None
    except _DAMAGE as error:
        detail = f" {error}" if isinstance(error, SettingsError) else ""
        raise StorageError(
            f"'{name}' is damaged, or is not an ISLib {what} file.{detail}"
        ) from error


@contextmanager
def write_archive(
    destination: Destination, kind: str, version: int, content: Mapping[str, Any]
) -> Iterator[ZipFile]:
    """Write the manifest, and yield the zip for the members that go with it."""
    with (
        replacing(destination) as stream,
        ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps({**stamp(kind, version), **content}, indent=1))
        yield archive


@contextmanager
def open_archive(
    source: Destination, versions: Mapping[str, int], max_bytes: int = MAX_MODEL_BYTES
) -> Iterator[tuple[str, dict[str, Any], ZipFile]]:
    """Yield an archive's kind, manifest and zip. Build the object inside the `with` block.

    A `KeyError`, `ValueError` or the like raised there is reported as damage to the file. zipfile
    never unpacks more than a member declares, so the declared sizes bound the work.
    """
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the file")
    name = Path(path).name
    with refusing_damage(name, " or ".join(versions)), ZipFile(source) as archive:
        members = archive.infolist()
        if (
            len(members) > MAX_MEMBERS
            or sum(member.file_size for member in members) > max_bytes
            or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES
        ):
            raise StorageError(f"'{name}' unpacks past the limit of {max_bytes / 2**30:g} GB.")
        yield *unstamp(json.loads(archive.read(MANIFEST)), versions, name), archive


def write_arrays(archive: ZipFile, arrays: Mapping[str, Any]) -> None:
    """Add numeric arrays as `.npy` members."""
    import numpy as np

    for name, array in arrays.items():
        with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.save(member, array, allow_pickle=False)


def read_arrays(archive: ZipFile) -> dict[str, Any]:
    """Every `.npy` member, by the name it was written under."""
    import numpy as np

    return {
        name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }
