"""Delimited text: its encoding, its separator, its first rows and the rest in blocks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
from charset_normalizer import from_bytes

from islib_core.data.reading.limits import MAX_LINE_BYTES
from islib_core.data.reading.record import Record
from islib_core.data.reading.sources import Source
from islib_core.data.reading.spelling import Kind, kind_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "spaces": " "}
HEAD_ROWS = 60
_HEAD_CHARACTERS = 1 << 14
_ENCODING_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_ASCII = bytes(range(128, 256))
_NOT_TEXT = (
    "is not a table: it is not text, Excel or Parquet. If it is text in an unusual encoding, "
    "set the read option encoding."
)
_DOCUMENT = re.compile(r'\s*(?:<(?:\?xml|!|html|table)|\{\s*"|\[\s*[\[{]|[\[{]\s*$|%PDF)', re.I)


@dataclass(frozen=True)
class Grid:
    """Rows of cells, whatever file they came from.

    Attributes:
        head: The first rows, their cells stripped.
        size: About how many bytes all rows take.
        blocks: Given rows to skip and a size, the remaining rows as blocks of UTF-8 lines.
    """

    head: list[list[str]]
    separator: str
    size: int
    blocks: Callable[[int, int], Iterator[bytes]]


def open_text(source: Source, record: Record) -> Grid:
    encoding = record.options.encoding or _encoding(source, record)
    with _text(source, encoding, record) as stream:
        lines = _first_lines(stream, record)
    if not any(line.strip() for line in lines):
        raise record.error("is empty.")
    if _DOCUMENT.match(lines[0]):
        raise record.error("is not a table. Export the data as CSV, Excel or Parquet.")
    name = record.options.separator or _separator(lines)
    separator = SEPARATORS[name]
    record.decide(encoding=encoding, separator=name)

    def blocks(skip: int, size: int) -> Iterator[bytes]:
        with _text(source, encoding, record) as stream:
            list(islice(_rows(iter(stream.readline, ""), separator), skip))
            while block := _block(stream, size, record):
                yield _single_spaced(block) if separator == " " else block

    try:
        head = [list(map(str.strip, row)) for row in _rows(iter(lines), separator)]
    except csv.Error as error:
        raise record.error(f"is not a table that can be read: {error}.") from error
    if separator == " " and len(head) == len(lines):
        head = [
            _aligned(*each, len(head[len(head) // 2])) for each in zip(head, lines, strict=True)
        ]
    return Grid(head, separator, source.size, blocks)


def _encoding(source: Source, record: Record) -> str:
    with source.open() as stream:
        start = stream.read(_ENCODING_BYTES)
    whole_characters = start.rstrip(_NOT_ASCII) if len(start) == _ENCODING_BYTES else start
    # Tag names are not prose, so next to nothing is judged as prose, and valid bytes decide.
    match = from_bytes(
        whole_characters, steps=1, chunk_size=1, threshold=np.inf, cp_isolation=_ENCODINGS
    ).best()
    if match is None:
        raise record.error(_NOT_TEXT)
    return match.encoding


@contextmanager
def _text(source: Source, encoding: str, record: Record) -> Iterator[TextIO]:
    with source.open() as stream:
        try:
            yield io.TextIOWrapper(stream, encoding, errors="replace")
        except UnicodeError as error:
            raise record.error(
                f"is not {encoding} text. Check the read option encoding."
            ) from error


def _line(stream: TextIO, record: Record) -> str:
    line = stream.readline(MAX_LINE_BYTES)
    if len(line) == MAX_LINE_BYTES:
        raise record.error(f"is not a table: a line is over {MAX_LINE_BYTES:,} characters long.")
    return line


def _first_lines(stream: TextIO, record: Record) -> list[str]:
    lines = [_line(stream, record).removeprefix("\ufeff")]
    least, characters = HEAD_ROWS + (record.options.header_row or 0), 0
    while (len(lines) < least or characters < _HEAD_CHARACTERS) and (line := _line(stream, record)):
        lines.append(line)
        characters += len(line)
        if characters > 4 * MAX_LINE_BYTES:
            break
    if "\0" in lines[0]:
        raise record.error(_NOT_TEXT)
    return lines


def _block(stream: TextIO, size: int, record: Record) -> bytes:
    """Whole lines, going on while a quoted cell is open."""
    block = (stream.read(size) + _line(stream, record)).encode()
    if b'"' in block and block.count(b'"') % 2:
        more: list[str] = []
        while len(more) < HEAD_ROWS and (line := _line(stream, record)):
            more.append(line)
            if line.count('"') % 2:
                break
        block += "".join(more).encode()
    return block


def _rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    lines = (line.removeprefix("\ufeff") for line in lines)
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The separator that cuts lines into the most numbers and times."""
    filled = [line for line in lines if line.strip(" \t\n,;|")] or lines
    later = filled[len(filled) // 3 :][-30:]
    sample = [line[:300].strip(" \n") for line in later[:-3:7] + later[-3:]]

    def kinds(name: str) -> Counter[Kind]:
        rows = (next(_rows(iter([line]), SEPARATORS[name]), []) for line in sample)
        return Counter(kind_of(cell.strip()) for row in rows for cell in row)

    present = [
        name
        for name, separator in SEPARATORS.items()
        if sum(separator in line for line in sample) >= min(3, len(sample) / 2)
    ]
    if present == ["comma"] and _one_column_of_commas(filled):
        return "semicolon"
    # Spaces also stand inside dates and numbers, so they win only over decimal commas.
    if present == ["comma", "spaces"] and ", " not in "".join(sample):
        spaced = kinds("spaces")
        return "spaces" if spaced[Kind.NUMBER] > 10 * spaced[Kind.TEXT] else "comma"
    present = [name for name in present if name != "spaces"] or present or ["comma"]
    if len(present) == 1:
        return present[0]
    found = {name: kinds(name) for name in present}
    return max(present, key=lambda name: found[name][Kind.NUMBER] + found[name][Kind.TIME])


def _one_column_of_commas(lines: list[str]) -> bool:
    header, *body = (line.strip() for line in lines)
    return (
        "," not in header
        and kind_of(header) is Kind.TEXT
        and all(kind_of(line) is Kind.NUMBER for line in body)
    )


def _aligned(row: list[str], line: str, width: int) -> list[str]:
    """In aligned text, names with a space in them are told apart by the wider gaps."""
    if len(row) == width or '"' in line or Kind.NUMBER in map(kind_of, row[-1:]):
        return row
    names = re.split(r"\s{2,}|\t", line.strip())
    return names if max(width - 1, 2) <= len(names) <= width else row


def _single_spaced(block: bytes) -> bytes:
    """Lines with one space between cells and none at their ends."""
    data = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    keep = data != ord(" ")
    keep[1:] |= data[:-1] > ord(" ")
    return data[keep].tobytes().replace(b" \n", b"\n").removesuffix(b" ")
