"""Joining files and tags into one table, by time or by tag."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from islib_core.data.reading.columns import Column, Part, placed
from islib_core.data.reading.limits import MAX_CELLS, MAX_TAGS, refuse_past
from islib_core.data.reading.record import Record
from islib_core.errors import listed
from islib_core.numerics.arrays import Ints
from islib_core.wording import counted


def join_files(files: Sequence[Part], names: Sequence[str], record: Record) -> Part:
    """Files with the same tags follow each other, and files with other tags stand side by side."""
    if len(files) == 1:
        return files[0]
    untimed = [name for name, file in zip(names, files, strict=True) if file.times is None]
    if len(untimed) == len(files):
        return _join_untimed(files, record)
    if untimed:
        raise record.of(untimed[0]).error(
            "has no time column, so it cannot be joined to files that have one."
        )
    joined = join_by_time(files, record)
    spans = np.array([file.times[[0, -1]] for file in files if file.times is not None])
    takeovers = [
        start for start, _ in spans if not ((spans[:, 0] < start) & (start <= spans[:, 1])).any()
    ]
    record.note(f"{len(files)} files were joined by time.")
    return replace(joined, breaks=np.searchsorted(np.asarray(joined.times), takeovers))


def _join_untimed(files: Sequence[Part], record: Record) -> Part:
    tags = [name for file in files for name in file.columns]
    lengths = [file.length for file in files]
    if len(set(tags)) == len(tags) and len(set(lengths)) == 1:
        record.note(f"{len(files)} files without times were put side by side, row for row.")
        return Part(
            {name: column for file in files for name, column in file.columns.items()}, lengths[0]
        )
    numbered = any(name.startswith("column_") for name in tags)
    shared = set.intersection(*(set(file.columns) for file in files))
    if not shared or (numbered and len(shared) < len(set(tags))):
        raise record.error(
            "cannot be joined: the files have no times, and differ in their tags, such as "
            f"{listed(sorted(set(tags) - shared), 3)}."
        )
    starts = np.cumsum([0, *lengths])
    rows = [
        np.arange(start, start + length) for start, length in zip(starts, lengths, strict=False)
    ]
    record.note(f"{len(files)} files without times follow each other in the order given.")
    return Part(_merged(files, rows, starts[-1], record), starts[-1], breaks=starts[:-1])


def join_by_time(parts: Sequence[Part], record: Record) -> Part:
    """One row for each time. A time that a tag has twice gets two rows, so no reading is lost."""
    if len(parts) == 1:
        return parts[0]
    times = [np.asarray(part.times) for part in parts]
    tags = [name for part in parts for name in part.columns]
    distinct_tags = len(set(tags)) == len(tags)
    if distinct_tags and all(np.array_equal(times[0], each) for each in times):
        columns = {name: column for part in parts for name, column in part.columns.items()}
        return Part(columns, parts[0].length, times[0])
    distinct = np.sort(np.concatenate(times), kind="stable")
    distinct = distinct[np.append(True, distinct[1:] != distinct[:-1])]
    slots = [np.searchsorted(distinct, each) for each in times]
    turns = [np.arange(len(slot)) - np.searchsorted(slot, slot) for slot in slots]
    if not distinct_tags:
        _keep_disagreements(parts, slots, turns, record)
    depth = np.zeros(len(distinct), np.intp)
    for slot, turn in zip(slots, turns, strict=True):
        np.maximum.at(depth, slot, turn + 1)
    firsts = np.cumsum(depth) - depth
    rows = [firsts[slot] + turn for slot, turn in zip(slots, turns, strict=True)]
    length = int(depth.sum())
    return Part(_merged(parts, rows, length, record), length, np.repeat(distinct, depth))


def _keep_disagreements(
    parts: Sequence[Part], slots: list[Ints], turns: list[Ints], record: Record
) -> None:
    """Where files give a tag different values at one time, give the later file its own row."""
    agreed = disagreed = 0
    for later, part in enumerate(parts):
        for earlier in range(later):
            if slots[earlier][-1] < slots[later][0] or slots[later][-1] < slots[earlier][0]:
                continue
            shared = part.columns.keys() & parts[earlier].columns.keys()
            if not shared:
                continue
            new, old = ((slots[at] << 24) + turns[at] for at in (later, earlier))
            _, here, there = np.intersect1d(new, old, assume_unique=True, return_indices=True)
            differs = np.zeros(len(here), dtype=bool)
            for name in shared:
                ours, theirs = (
                    part.columns[name].numbers[here],
                    parts[earlier].columns[name].numbers[there],
                )
                differs |= np.abs(ours - theirs) > 1e-6 * np.abs(theirs)
            moved = np.isin(slots[later], slots[later][here[differs]])
            held = np.bincount(slots[earlier], minlength=slots[later][-1] + 1)
            turns[later][moved] += held[slots[later][moved]]
            agreed, disagreed = agreed + len(here) - differs.sum(), disagreed + differs.sum()
    if agreed:
        record.note(f"The files overlap. Kept {counted(agreed, 'shared row')} once.")
    if disagreed:
        record.note(
            f"At {counted(disagreed, 'time')} the files disagree on a value. Both rows were kept."
        )


def _merged(
    parts: Sequence[Part], rows: list[Ints], length: int, record: Record
) -> dict[str, Column]:
    pieces: dict[str, list[tuple[Ints, Column]]] = {}
    for part, own in zip(parts, rows, strict=True):
        for name, column in part.columns.items():
            pieces.setdefault(name, []).append((own, column))
    refuse_past(MAX_TAGS, len(pieces), record.name, "tags")
    refuse_past(
        MAX_CELLS, length * len(pieces), record.name, "cells once its tags share one time line"
    )
    for name, own_pieces in pieces.items():
        if len(units := {column.unit for _, column in own_pieces} - {""}) > 1:
            record.note(
                f"The files give '{name}' in {listed(sorted(units))}. Nothing was converted."
            )
    numbers = np.empty((len(pieces), length))
    return {name: placed(out, pieces[name]) for name, out in zip(pieces, numbers, strict=True)}
