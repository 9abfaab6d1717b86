"""Finding the files to read, inside gzip and zip too, and telling their kind by their content."""

import gzip
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, cast

from islib_core.data.reading.limits import MAX_FILES, SUFFIXES, refuse_past
from islib_core.errors import ReadError

FilePath = str | os.PathLike[str]

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ABOUT = re.compile(r"readme|licen[cs]e|\.|~\$", re.IGNORECASE)
_PROBE_BYTES, _MOST_PROBES, _SURELY_FINE = 1 << 22, 64, 10**9
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """One table's bytes. `size` is their number once unpacked, estimated for gzip."""

    name: str
    size: int
    opener: Callable[[ExitStack], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                yield self.opener(stack)
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise ReadError(f"'{self.name}' cannot be read: {reason}.") from error

    @property
    def signature(self) -> bytes:
        with self.open() as stream:
            return stream.read(4)

    @property
    def kind(self) -> str:
        return {_ZIP: "workbook", _OLD_EXCEL: "workbook", _PARQUET: "parquet"}.get(
            self.signature, "text"
        )


def find_sources(path_or_paths: FilePath | Sequence[FilePath]) -> list[Source]:
    """Every table in these files."""
    several = isinstance(path_or_paths, list | tuple | Iterator) and not hasattr(
        path_or_paths, "read"
    )
    paths = list(cast(Iterable[object], path_or_paths)) if several else [path_or_paths]
    if not paths:
        raise ReadError("No file was given. Name at least one.")
    return [source for path in paths for source in _unpacked(_file(path))]


def _file(given: object) -> Source:
    if not isinstance(given, str | os.PathLike):
        raise ReadError(f"Expected the path of a file, not {type(given).__name__}.")
    path = Path(given)
    try:
        if path.is_dir():
            raise ReadError(f"'{path}' is a folder. Name the files in it.")
        if not path.is_file():
            raise ReadError(f"'{path}' {'is not a file' if path.exists() else 'does not exist'}.")
        size = path.stat().st_size
    except OSError as error:
        raise ReadError(f"'{path.name}' cannot be read: {error.strerror}.") from error
    return Source(path.name, size, lambda stack: stack.enter_context(path.open("rb")))


def _unpacked(source: Source, depth: int = 0) -> list[Source]:
    signature = source.signature
    if signature.startswith(_GZIP):
        inner = [_gunzipped(source)]
    elif signature == _ZIP:
        inner = _members(source)
    else:
        return [source]
    if inner == [source]:
        return inner
    if depth == 2:
        raise ReadError(f"'{source.name}' is packed too many times over. Unpack it first.")
    return [each for member in inner for each in _unpacked(member, depth + 1)]


def _gunzipped(packed: Source) -> Source:
    def opener(stack: ExitStack) -> IO[bytes]:
        return cast(IO[bytes], stack.enter_context(gzip.open(packed.opener(stack))))

    # Gzip states its size only modulo 4 GB, so go by how well the start was packed. A shutdown
    # packs far better than the rest, so an alarming estimate is checked further in.
    with packed.open() as stream, gzip.open(stream) as unpacker:
        for _ in range(_MOST_PROBES):
            unpacker.read(_PROBE_BYTES)
            size = packed.size * unpacker.tell() // max(stream.tell(), 1)
            if size < _SURELY_FINE:
                break
    return Source(packed.name, size, opener)


def _members(packed: Source) -> list[Source]:
    with packed.open() as stream, zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
    if _WORKBOOK_PARTS & {entry.filename for entry in entries}:
        return [packed]
    tables = [entry for entry in entries if _is_table(PurePosixPath(entry.filename))]
    if not tables:
        raise ReadError(f"'{packed.name}' holds no CSV, text, Excel or Parquet file.")
    if any(entry.flag_bits & 1 for entry in tables):
        raise ReadError(f"'{packed.name}' is protected by a password. Unpack it first.")
    refuse_past(MAX_FILES, len(tables), packed.name, "files")
    tables.sort(key=lambda entry: [part.zfill(12) for part in re.split(r"(\d+)", entry.filename)])
    return [_member(packed, entry) for entry in tables]


def _is_table(path: PurePosixPath) -> bool:
    return path.suffix.lower() in SUFFIXES and not _ABOUT.match(path.name)


def _member(packed: Source, entry: zipfile.ZipInfo) -> Source:
    def opener(stack: ExitStack) -> IO[bytes]:
        archive = stack.enter_context(zipfile.ZipFile(packed.opener(stack)))
        return stack.enter_context(archive.open(entry))

    return Source(entry.filename, entry.file_size, opener)
