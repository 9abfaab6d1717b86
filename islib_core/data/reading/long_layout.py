"""The long layout: a row for each reading, which names its tag."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from islib_core.data.reading import spelling
from islib_core.data.reading.columns import Column, Part, Times
from islib_core.data.reading.counters import is_counter
from islib_core.data.reading.limits import MAX_TAGS, refuse_past
from islib_core.data.reading.quality import apply_quality, quality_kind
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.timeline import timed_rows
from islib_core.errors import listed
from islib_core.numerics.arrays import Ints
from islib_core.wording import counted

_LOGGER_EVENT = re.compile(r"\$RT_\w+\$")
_ABOUT_THE_TAG = (spelling.UNIT_NAME, spelling.DESCRIPTION_NAME)
_NEITHER = (*_ABOUT_THE_TAG, spelling.TIME_NAME)
_MOST_COLUMNS = 16
_SAMPLE_ROWS = 100_000


def is_long(sheet: Sheet) -> bool:
    """Whether the column names say so, or else the one text column takes turns as tags do."""
    if not sheet.stamps or len(sheet.columns) > _MOST_COLUMNS:
        return False
    names = sheet.body.header.names
    has_text = any(column.codes is not None for column in sheet.columns.values())
    if not (has_text or any(map(spelling.TAG_NAME.fullmatch, names))):
        return False
    texts, numeric = _candidates(sheet)
    if (found := _tag_and_value(names, texts, numeric)) is None:
        return False
    tag, value = found

    named = bool(spelling.TAG_NAME.fullmatch(names[tag]))
    if named and spelling.VALUE_NAME.fullmatch(names[value]):
        return True
    return set(numeric) <= {tag, value} and _takes_turns(sheet, sheet.columns[tag], named)


def _candidates(sheet: Sheet) -> tuple[list[int], list[int]]:
    """The text and the numeric columns that might name a tag or hold its value."""
    texts: list[int] = []
    numeric: list[int] = []
    for at, column in sheet.columns.items():
        name = sheet.body.header.names[at]
        wanted = spelling.TAG_NAME.fullmatch(name) or spelling.VALUE_NAME.fullmatch(name)
        if not wanted and any(each.fullmatch(name) for each in _NEITHER):
            continue
        if (filled := column.filled.sum()) and not quality_kind(name):
            if 2 * np.count_nonzero(~np.isnan(column.numbers)) < filled:
                texts.append(at)
            elif not (name or at == 0) or not is_counter(name, column):
                numeric.append(at)
    return texts, numeric


def _tag_and_value(
    names: list[str], texts: list[int], numeric: list[int]
) -> tuple[int, int] | None:
    named_values = [at for at in numeric + texts if spelling.VALUE_NAME.fullmatch(names[at])]
    named_tags = [
        at
        for at in texts + numeric
        if (found := spelling.TAG_NAME.fullmatch(names[at])) and (at in texts or found["id"])
    ]
    tag = next((at for at in named_tags + texts if at not in named_values), None)
    value = next((at for at in named_values + numeric if at != tag), None)
    return None if tag is None or value is None else (tag, value)


def _takes_turns(sheet: Sheet, tags: Column, named_as_tags: bool) -> bool:
    """A state lasts while time goes on. Tag names come round at each time, or time starts over."""
    if tags.codes is None or len(tags.words) < 3:
        return False
    times = sheet.stamps[0].fullest[:_SAMPLE_ROWS]
    times = times[~np.isnat(times)]
    changes = np.diff(tags.codes[:_SAMPLE_ROWS]) != 0
    restarts = min((times[1:] < times[:-1]).sum(), (times[1:] > times[:-1]).sum())
    repeats = len(np.unique(times)) <= 0.7 * len(times)
    in_turn = changes.mean() > 0.4
    in_blocks = restarts >= max(changes.sum() / 2, 1) and changes.sum() < 2 * len(tags.words)
    return bool(in_blocks or (in_turn and (repeats or named_as_tags)))


def long_parts(sheet: Sheet, times: Times) -> list[Part]:
    """A part for each tag, in the order in which they first appear."""
    record, names = sheet.body.record, sheet.body.header.names
    found = _tag_and_value(names, *_candidates(sheet))
    if found is None:
        raise record.error("lacks the column of tag names or of values that a long layout needs.")
    tag_at, value_at = found
    record.note(
        f"Each row is one reading: '{names[tag_at] or tag_at + 1}' names its tag and "
        f"'{names[value_at] or value_at + 1}' holds its value."
    )
    tags, codes, rows = _readings(sheet, sheet.columns[tag_at], sheet.columns[value_at], times)
    qualities = [at for at in sheet.columns if quality_kind(names[at])]
    owned = {} if record.options.use_quality is False else {at: [value_at] for at in qualities}
    columns = {at: sheet.columns[at].take(rows) for at in (value_at, *owned)}
    values = apply_quality(columns, dict(enumerate(names)), owned, record)[value_at]
    about = [
        next((at for at in sheet.columns if pattern.fullmatch(names[at])), None)
        for pattern in _ABOUT_THE_TAG
    ]
    used = (*found, *about, *owned)
    if unused := [names[at] for at in sheet.columns if names[at] and at not in used]:
        record.note(f"Left out {listed(unused)}.")

    by_tag = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    parts = []
    for own in sorted(filter(len, by_tag), key=lambda own: own[0]):
        unit, text = ("" if at is None else sheet.columns[at].word(rows[own[0]]) for at in about)
        column = replace(values.take(own), unit=unit, description=text)
        parts.append(Part({tags[codes[own[0]]]: column}, len(own), times[rows[own]]))
    return parts


def _spelled_alike(names: pd.Categorical) -> pd.Categorical:
    """Names that differ only in how a space or an accent is encoded take their commonest form."""
    forms = [unicodedata.normalize("NFKC", name) for name in names.categories]
    if len(set(forms)) == len(forms):
        return names
    commonest = {forms[code]: code for code in np.argsort(names.value_counts().to_numpy())}
    codes = np.array([*(commonest[form] for form in forms), -1])
    return pd.Categorical.from_codes(codes[names.codes], names.categories)


def _readings(
    sheet: Sheet, tag_names: Column, values: Column, times: Times
) -> tuple[list[str], Ints, Ints]:
    """The tags, and for each row that is a reading, its tag's position and its own."""
    record = sheet.body.record
    text = tag_names.text()
    tags = list(text.categories)
    refuse_past(MAX_TAGS, len(tags), record.name, "tags")
    text = _spelled_alike(text)
    events = [code for code, tag in enumerate(tags) if _LOGGER_EVENT.fullmatch(tag)]
    is_event = np.isin(text.codes, events)
    rows = timed_rows(sheet, sheet.stamps[0], times, ~np.isnan(values.numbers) & ~is_event)
    nameless = text.codes[rows] < 0
    if events:
        record.note(f"Left out the logger's own {listed(tags[code] for code in events)} rows.")
    if nameless.any():
        record.note(f"Left out {counted(nameless.sum(), 'row')} with no tag name.")
    rows = rows[~nameless & ~is_event[rows]]
    return tags, text.codes[rows], rows
