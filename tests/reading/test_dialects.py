"""Random tables, written in random dialects, read back as they were."""

import csv
import gzip
import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import islib_core as il

DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%Y/%m/%d", "%b %d, %Y"]
CLOCKS = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%H:%M:%S.%f"]
NAMES = ["FI101.PV", "Top temp °C", "dP", "A", "12-PT-004", "Niveau cuve", "x, y", "pH;1", "T2"]
STATES = ["Bad", "I/O Timeout", "Arrêt", "#N/A", "[-11059] No Good Data", "NULL", ""]


@dataclass
class Dialect:
    separator: str
    marks: tuple[str, str]
    date: str
    clock: str
    clock_apart: bool
    layout: str
    quoting: int
    line_end: str
    encoding: str
    titles: bool
    units: bool
    trailer: bool
    newest_first: bool
    packed: bool

    def number(self, value):
        decimal, thousands = self.marks
        return f"{value:,.2f}".translate({ord("."): decimal, ord(","): thousands})

    def time(self, time):
        parts = [time.strftime(self.date), time.strftime(self.clock)]
        return parts if self.clock_apart else [" ".join(parts)]

    def rows(self, times, names, cells):
        head = ["Date", "Time"] if self.clock_apart else ["Timestamp"]
        stamped = [(self.time(time), row) for time, row in zip(times, cells, strict=True)]
        stamped = stamped[:: -1 if self.newest_first else 1]
        if self.layout == "long":
            pairs = ((time, pair) for time, row in stamped for pair in zip(names, row, strict=True))
            return [[*head, "Tag", "Value"], *([*time, *pair] for time, pair in pairs)]
        units = [([""] * len(head), ["m3/h"] * len(names))] if self.units else []
        rows = [(head, names), *units, *stamped]
        if self.layout == "wide":
            return [[*time, *row] for time, row in rows]
        return [[each for cell in row for each in (*time, cell)] for time, row in rows]

    def content(self, rows):
        titles = [["Unit 2 history"], ["Exported by", "historian"], []] if self.titles else []
        text = io.StringIO()
        writer = csv.writer(
            text, delimiter=self.separator, quoting=self.quoting, lineterminator=self.line_end
        )
        writer.writerows([*titles, *rows, *([[], ["End of report"]] if self.trailer else [])])
        data = text.getvalue().encode(self.encoding)
        return gzip.compress(data) if self.packed else data


dialects = st.builds(
    Dialect,
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", "'")]),
    date=st.sampled_from(DATES),
    clock=st.sampled_from(CLOCKS),
    layout=st.sampled_from(["wide", "long", "side-by-side"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(dialects, st.lists(st.sampled_from(NAMES), min_size=1, unique=True), st.integers(0, 2**32))
def test_a_random_table_in_a_random_dialect_reads_back(write, dialect, names, seed):
    random = np.random.default_rng(seed)
    start = pd.Timestamp("2019-01-01") + pd.Timedelta(hours=random.integers(50_000))
    times = pd.date_range(start, periods=random.integers(26, 120), freq="h")
    scales = 10.0 ** random.integers(0, 7, len(names))
    values = (random.normal(size=(len(times), len(names))) * scales).round(2)
    values[random.random(values.shape) < random.choice([0, 0.05, 0.3])] = np.nan
    cells = [
        [random.choice(STATES) if np.isnan(v) else dialect.number(v) for v in row] for row in values
    ]

    table = il.read(write(dialect.content(dialect.rows(times, names, cells))))

    assert list(table.frame.columns) == names
    assert list(table.index) == list(times)
    np.testing.assert_array_equal(table.frame, values)
    counted = sum(n for states in table.bad_states.values() for n in states.values())
    assert counted == sum(cell in STATES[:-1] for row in cells for cell in row)


SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("historians/*.csv"))]
SCRAPS = [b"", b",", b";", b" ", b"\t", b"\n", b'"', b"-", b".", b":", b"9", b"e999", b"Z", b"\xb0"]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(SAMPLES), st.integers(0, 2**32))
def test_a_damaged_file_gives_a_sound_table_or_a_clear_error(write, content, seed):
    random = np.random.default_rng(seed)
    for _ in range(random.integers(1, 8)):
        at = random.integers(len(content) + 1)
        lost = random.choice([0, 1, 3, 40])
        content = content[:at] + SCRAPS[random.integers(len(SCRAPS))] + content[at + lost :]
    with suppress(il.IslibError):
        table = il.read(write(content))
        assert table.index.is_monotonic_increasing
        assert not np.isinf(table.values(table.tags)).any()
