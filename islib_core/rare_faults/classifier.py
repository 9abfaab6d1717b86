"""A trained fault classifier: it scores, streams and saves as a monitor does."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from islib_core.archive import write_archive, write_arrays
from islib_core.data.cleaning.preparation import Preparation
from islib_core.data.feed import frozen, joined, tags_of
from islib_core.data.intake import Data, as_table, like_input
from islib_core.data.table import TagTable
from islib_core.files import Destination
from islib_core.numerics.arrays import Floats, chunks
from islib_core.progress import SILENT, Progress
from islib_core.rare_faults.network import Network
from islib_core.rare_faults.scaling import Scaling
from islib_core.rare_faults.settings import AlarmChoice, Balance

KIND = "classifier"
FORMAT_VERSION = 1
STATUSES = ("normal", "alarm", "no data")


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Gives each row the probability of a fault, and alarms above `threshold`.

    Attributes:
        rule: What was called a fault in training.
        frozen_rows: After so many rows without any change, the feed counts as dead.
    """

    tags: tuple[str, ...]
    preparation: Preparation
    scaling: Scaling
    network: Network
    threshold: float
    balance: Balance
    rule: str
    notes: tuple[str, ...] = ()
    read_options: Mapping[str, Any] = field(default_factory=dict)
    frozen_rows: int | None = None

    def __repr__(self) -> str:
        return f"<Classifier: {self.summary}>"

    @property
    def summary(self) -> str:
        return (
            f"An RBF network with {len(self.tags)} inputs and {len(self.network.centres)} neurons "
            f"(balance: {self.balance}) that alarms above a probability of {self.threshold:.3g}, "
            f"where {self.rule}."
        )

    def with_threshold(self, threshold: float | None) -> "Classifier":
        """A copy that alarms above another probability. None keeps the present one."""
        threshold = AlarmChoice.of(threshold=threshold).threshold
        return self if threshold is None else replace(self, threshold=threshold)

    def score(
        self, data: Data, past: Data | None = None, *, progress: Progress = SILENT
    ) -> pd.DataFrame:
        """`probability`, `limit`, `alarm` and `status` on the index of `data`.

        A row in which the blank inputs carry half of the weight has the status "no data", and no
        probability. Fewer blanks are filled with their training medians. A frozen feed is "no data"
        too, unless it alarms. To carry on from an earlier piece, pass its `tail` as `past`.
        """
        new = as_table(data)
        table = self.preparation.apply(self._arrived(new, past))
        own = slice(len(table) - len(new), None)
        probability = self._probability(table, progress)[own]
        alarm = probability > self.threshold
        # Without its times, so that a short piece has no gaps that the whole would not have.
        untimed = TagTable(table.frame.reset_index(drop=True))
        dead = np.isnan(probability) | frozen(untimed, self.tags, self.frozen_rows)[own]
        status = pd.Categorical.from_codes(np.where(dead & ~alarm, 2, alarm), STATUSES)
        scores = {"probability": probability, "limit": self.threshold, "alarm": alarm}
        return like_input(pd.DataFrame({**scores, "status": status}, new.index), data)

    def tail(self, data: Data, past: Data | None = None) -> pd.DataFrame:
        """The last rows of `past` and `data`: enough to tell if the next piece is frozen."""
        table = self._arrived(as_table(data), past)
        if not len(table) and past is not None:
            return self.tail(past)
        return table.frame.tail(self.frozen_rows or 1).copy()

    def stream(self, pieces: Iterable[Data], past: Data | None = None) -> Iterator[pd.DataFrame]:
        """The scores of each piece in turn, equal to those of the pieces scored as one."""
        for piece in pieces:
            yield self.score(piece, past)
            past = self.tail(piece, past)

    def save(self, destination: Destination) -> None:
        """Write a file of JSON and arrays, which `load_monitor` opens."""
        plain = ("tags", "threshold", "balance", "rule", "notes", "frozen_rows")
        manifest = {name: getattr(self, name) for name in plain}
        manifest["preparation"] = self.preparation.model_dump(exclude_defaults=True)
        manifest["read_options"] = dict(self.read_options)
        with write_archive(destination, KIND, FORMAT_VERSION, manifest) as archive:
            write_arrays(archive, {**vars(self.scaling), **vars(self.network)})

    def _arrived(self, table: TagTable, past: Data | None) -> TagTable:
        table = tags_of(table, self.tags, [], [])
        return table if past is None else joined(as_table(past), table)

    def _probability(self, table: TagTable, progress: Progress) -> Floats:
        say = (self.scaling.high - self.scaling.low) * self.scaling.weight + 1e-12
        probability = np.empty(len(table))
        for rows in progress.track(chunks(len(table), len(self.tags) + 200), "Scoring"):
            values = table.values(self.tags, rows)
            blind = np.isnan(values) @ say**2 >= say @ say / 2
            probability[rows] = np.where(
                blind, np.nan, self.network.probability(self.scaling.apply(values))
            )
        return probability
