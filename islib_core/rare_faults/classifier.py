"""A trained fault classifier: it scores, streams and saves as a monitor does."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from islib_core.archive import write_archive, write_arrays
from islib_core.data.cleaning.preparation import Preparation
from islib_core.data.intake import Data, as_table, like_input
from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.files import Destination
from islib_core.numerics.arrays import chunks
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

    def score(self, data: Data, *, progress: Progress = SILENT) -> pd.DataFrame:
        """`probability`, `limit`, `alarm` and `status` on the index of `data`.

        A row in which the blank inputs carry half of the weight has the status "no data", and no
        probability. Fewer blanks are filled with their training medians.
        """
        table = as_table(data)
        if missing := [tag for tag in self.tags if tag not in table.frame.columns]:
            raise DataError(
                f"The classifier needs {listed(missing)}, which this data does not have. Export "
                "the same tags as for training."
            )
        # An input that is dead for a whole export holds only status text.
        dead = {tag: np.full(len(table), np.nan) for tag in self.tags if tag in table.labels}
        table = self.preparation.apply(table.select(self.tags).with_values(dead))
        say = (self.scaling.high - self.scaling.low) * self.scaling.weight + 1e-12
        probability = np.empty(len(table))
        for rows in progress.track(chunks(len(table), len(self.tags) + 200), "Scoring"):
            values = table.values(self.tags, rows)
            blind = np.isnan(values) @ say**2 >= say @ say / 2
            probability[rows] = np.where(
                blind, np.nan, self.network.probability(self.scaling.apply(values))
            )
        alarm = probability > self.threshold
        status = pd.Categorical.from_codes(np.where(np.isnan(probability), 2, alarm), STATUSES)
        scores = {"probability": probability, "limit": self.threshold, "alarm": alarm}
        return like_input(pd.DataFrame({**scores, "status": status}, table.index), data)

    def stream(self, pieces: Iterable[TagTable]) -> Iterator[pd.DataFrame]:
        """Score a long file a piece at a time. No row depends on an earlier one."""
        return map(self.score, pieces)

    def save(self, destination: Destination) -> None:
        """Write a file of JSON and arrays, which `load_monitor` opens."""
        manifest = {
            name: getattr(self, name) for name in ("tags", "threshold", "balance", "rule", "notes")
        }
        manifest["preparation"] = self.preparation.model_dump(exclude_defaults=True)
        manifest["read_options"] = dict(self.read_options)
        with write_archive(destination, KIND, FORMAT_VERSION, manifest) as archive:
            write_arrays(archive, {**vars(self.scaling), **vars(self.network)})
