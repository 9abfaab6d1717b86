"""A trained monitor: scoring new data, whole or in pieces, and saying why."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from islib_core.archive import write_archive, write_arrays
from islib_core.data.cleaning.preparation import Preparation
from islib_core.data.feed import frozen, joined, tags_of
from islib_core.data.intake import Data, as_table, like_input
from islib_core.data.sampling import Sampling
from islib_core.data.stops import StopRule
from islib_core.data.table import Input, TagTable
from islib_core.files import Destination
from islib_core.monitoring import status
from islib_core.monitoring.arrival import Prepared, Running, paced
from islib_core.monitoring.detector import Detector
from islib_core.monitoring.last_rows import LastRows
from islib_core.monitoring.packing import FORMAT_VERSION, pack
from islib_core.monitoring.profiles import LOST_ROWS, Profile, lost_tags, outside_range
from islib_core.monitoring.settings import ModelName, ModelSettings
from islib_core.monitoring.tuning import Tuning
from islib_core.monitoring.windows import count_recent
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress
from islib_core.wording import counted

_STATUSES = pd.CategoricalDtype(status.STATUSES)


@dataclass(frozen=True, eq=False, repr=False)
class Monitor:
    """A model with its limit. Make one with `train` or `load_monitor`.

    Attributes:
        model: The model's name.
        validation_error: The mean squared error on held-out training blocks: in the target's units
            squared, or without a target in z-scores.
        frozen_rows: After so many rows without any change, the feed counts as dead.
        read_options: What reads the next export as the training file was read.
    """

    model: ModelName
    settings: ModelSettings
    detector: Detector
    limit: float
    t2_limit: float | None
    preparation: Preparation
    stop_rule: StopRule
    frozen_rows: int | None
    last_rows: LastRows | None
    sampling: Sampling
    units: dict[str, str]
    read_options: dict[str, Any]
    training_rows: int
    training_span: str
    validation_error: float
    tuning: Tuning | None
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Monitor: {self.summary}>"

    @property
    def target(self) -> str | None:
        return self.detector.encoder.target

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.detector.encoder.inputs

    @property
    def tags(self) -> list[str]:
        """The tags that it needs: its inputs, then its target."""
        return self.detector.encoder.tags

    @property
    def memory(self) -> int:
        """How many earlier rows the model's statistic depends on."""
        return self.detector.memory

    @property
    def context_rows(self) -> int:
        """How many earlier rows of an export a row's score, alarm and status depend on."""
        own = max(self.memory + 1, self.frozen_rows or 0, LOST_ROWS) + self.settings.window
        return self.preparation.memory + own * self.preparation.rows_per_step

    @property
    def summary(self) -> str:
        learned = f"trained on {self.training_rows:,} rows ({self.training_span})"
        count = len(self.inputs)
        if self.target is None:
            return f"The {self.model} model watches {counted(count, 'tag')}, {learned}."
        error = f"{self.validation_error**0.5:.3g} {self.units.get(self.target, '')}".strip()
        return (
            f"The {self.model} model predicts '{self.target}' from {counted(count, 'input')} "
            f"with a held-out RMSE of {error}, {learned}."
        )

    @one_blas_thread
    def score(
        self, data: Data, past: Data | None = None, *, progress: Progress = SILENT
    ) -> pd.DataFrame:
        """`statistic`, `limit`, `alarm` and `status` for each row.

        A target adds `prediction` and `measured`; PCA adds `t2` and `t2_limit`. The statistic is
        missing where the status is "no data" or "plant stopped". Calls are independent: to carry
        on from an earlier piece, pass its `tail` as `past`. The end of training is the past of data
        that follows on from it.
        """
        seen = self._prepare(data, past)
        table, live = seen.table, seen.live
        scores = self.detector.scores(table, np.flatnonzero(live), progress)

        def widened(values: Floats) -> Floats:
            full = np.full(len(table), np.nan)
            full[live] = values
            return full

        statistic = widened(scores.statistic)
        codes = seen.placed(self._statuses(seen, statistic), _code(status.NO_DATA))
        columns = {
            "statistic": seen.placed(statistic),
            "limit": self.limit,
            "alarm": codes == _code(status.ALARM),
            "status": pd.Categorical.from_codes(codes, dtype=_STATUSES, validate=False),
        }
        if self.target is not None:
            columns["prediction"] = seen.placed(widened(scores.prediction))
            columns["measured"] = seen.placed(table.column(self.target))
        if self.t2_limit is not None:
            columns |= {"t2": seen.placed(widened(scores.t2)), "t2_limit": self.t2_limit}
        return like_input(pd.DataFrame(columns, seen.index, copy=False), data)

    def tail(self, data: Data, past: Data | None = None) -> pd.DataFrame:
        """The last rows of `past` and `data`: all that the next piece's scores depend on."""
        table = self._arrived(as_table(data), past)
        if not len(table) and past is not None:
            return self.tail(past)
        first = max(len(table) - self.context_rows, 0)
        if self.preparation.period_seconds and first:
            # This export may hold more rows in a period than the training data did.
            steps = self.context_rows / self.preparation.rows_per_step + 1
            span = pd.Timedelta(seconds=steps * self.preparation.period_seconds)
            first = min(first, table.index.searchsorted(table.index[-1] - span))
        if table.breaks is not None:
            first += np.flatnonzero(table.breaks[first:]).max(initial=0)
        return table.frame.iloc[first:].copy()

    def stream(self, pieces: Iterable[Data], past: Data | None = None) -> Iterator[pd.DataFrame]:
        """The scores of each piece in turn, equal to those of the pieces scored as one."""
        for piece in pieces:
            yield self.score(piece, past)
            past = self.tail(piece, past)

    def contributions(
        self, data: Data, past: Data | None = None, rows: Mask | None = None
    ) -> pd.DataFrame:
        """Each monitored tag's part of the statistic: never negative, and adding up to it.

        `rows`, a mask over the rows in time order, asks for only those.
        """
        return self._by_tag(self.detector.contributions, data, past, rows)

    def expected(self, data: Data, past: Data | None = None) -> pd.DataFrame:
        """What each monitored tag should read, in plant units."""
        return self._by_tag(self.detector.expected, data, past)

    def check_tags(self, data: Data) -> pd.DataFrame:
        """By tag: its training range, and the running rows in which it is missing or outside it."""
        seen = self._prepare(data, None)

        def check(tag: str, profile: Profile) -> tuple[float, float, int, int]:
            values = seen.table.column(tag)
            flags = np.isnan(values), profile.outside(values)
            missing, outside = (int(np.count_nonzero(flag & ~seen.stopped)) for flag in flags)
            return profile.low, profile.high, missing, outside

        profiles, present = self.detector.encoder.profiles, set(seen.table.tags)
        checks = {tag: check(tag, profile) for tag, profile in profiles.items() if tag in present}
        columns = ["low", "high", "missing", "outside"]
        return pd.DataFrame.from_dict(checks, "index", columns=columns).rename_axis("tag")

    def save(self, destination: Destination) -> None:
        """Write the monitor as one file, without pickle."""
        arrays: dict[str, np.ndarray] = {}
        with write_archive(destination, "monitor", FORMAT_VERSION, pack(self, arrays)) as archive:
            write_arrays(archive, arrays)

    def _arrived(self, table: TagTable, past: Data | None) -> TagTable:
        """The columns that the monitor reads, with the earlier rows in front."""
        rule, encoder = self.stop_rule, self.detector.encoder
        required = list(dict.fromkeys(tag for tag, _ in self.inputs))
        optional = [*encoder.profiles, *rule.tags, *rule.witnesses]
        table = tags_of(table, required, encoder.monitored, optional)
        if self.last_rows and (past is None or not len(past)):
            past = self.last_rows.before(table.index, self.tags, self.sampling)
        return table if past is None else joined(as_table(past), table)

    def _prepare(self, data: Data, past: Data | None) -> Prepared:
        new = as_table(data)
        raw, remembers = self._arrived(new, past), self.memory > 0
        if period := self.preparation.period_seconds:
            table = self.preparation.apply(raw)
            table = paced(replace(table, known_sampling=None), self.sampling, remembers)
        else:
            table = self.preparation.apply(
                paced(raw, self.sampling, remembers or self.preparation.memory > 0)
            )
        places = self.preparation.locate(raw, table)[len(raw) - len(new) :]
        if period and len(new):
            # A row from before a gap says nothing about the rows after it.
            places[(new.index - table.index[places]).total_seconds() >= period] = -1
        running = Running.of(table, self.stop_rule)
        live = ~running.idle & ~frozen(running.table, self.tags, self.frozen_rows)
        return Prepared(running.table, running.stopped, live, places, new.index)

    def _statuses(self, seen: Prepared, statistic: Floats) -> Ints:
        table, settings, encoder = seen.table, self.settings, self.detector.encoder
        lost = lost_tags(encoder.profiles, encoder.monitored, table)
        over = count_recent(statistic > self.limit, table.history, settings.window)
        conditions = {
            status.STOPPED: seen.stopped,
            status.NO_DATA: np.isnan(statistic),
            status.ALARM: over >= settings.alarm_count,
            status.OUTSIDE_RANGE: lost | outside_range(encoder.profiles, table),
        }
        codes = [_code(name) for name in conditions]
        return np.select(list(conditions.values()), codes, _code(status.NORMAL))

    def _by_tag(
        self,
        work: Callable[[TagTable, Ints], Floats],
        data: Data,
        past: Data | None,
        rows: Mask | None = None,
    ) -> pd.DataFrame:
        seen = self._prepare(data, past)
        chosen = slice(None) if rows is None else rows
        places = seen.places[chosen]
        known = seen.placed(seen.live, False)[chosen]
        needed, copies = np.unique(places[known], return_inverse=True)
        values = work(seen.table, needed)
        if len(needed) < len(places):
            values, computed = np.full((len(places), values.shape[1]), np.nan), values
            values[known] = computed[copies]
        frame = pd.DataFrame(
            values, seen.index[chosen], self.detector.encoder.monitored, copy=False
        )
        return like_input(frame, data) if rows is None else frame


def _code(name: str) -> int:
    return status.STATUSES.index(name)
