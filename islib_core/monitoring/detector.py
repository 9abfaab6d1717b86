"""From prepared rows to a statistic: a model, its encoder, and the allowance for missing inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from islib_core.data.table import TagTable
from islib_core.monitoring.encoding import Batch, Encoder
from islib_core.monitoring.gaps import fill_variance
from islib_core.monitoring.models.base import Model
from islib_core.monitoring.models.pca import Pca
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.progress import SILENT, Progress

if TYPE_CHECKING:
    AnyModel = Model
else:
    from islib_core.monitoring.models.catalogue import StoredModel as AnyModel

# A row is not judged once filling leaves this share of the target's variance in doubt.
_MOST_DOUBT = 0.5


class Scores(NamedTuple):
    """A value for each row, missing where the row cannot be judged or the model has none."""

    statistic: Floats
    prediction: Floats
    t2: Floats


@dataclass(frozen=True)
class Detector:
    """A fitted model, ready for tables.

    Attributes:
        reliance: With a target, how far the prediction moves with each of the encoder's columns.
        noise: The mean squared error on held-out rows, in z-scores.
    """

    encoder: Encoder
    model: AnyModel
    reliance: Floats
    noise: float

    @property
    def memory(self) -> int:
        return self.model.memory + self.encoder.longest_lag

    def scores(self, table: TagTable, rows: Ints, progress: Progress = SILENT) -> Scores:
        parts = self.encoder.map(self._scores, table, rows, self.model.memory, progress)
        return Scores(*np.hstack([np.empty((3, 0)), *parts]))

    def contributions(self, table: TagTable, rows: Ints) -> Floats:
        """Rows × monitored tags, adding up to the statistic."""
        return self._gather(lambda batch: self._assess(batch)[0], table, rows)

    def expected(self, table: TagTable, rows: Ints) -> Floats:
        """Rows × monitored tags, in their own units."""
        return self._gather(self._expected, table, rows)

    def _gather(self, work: Callable[[Batch], Floats], table: TagTable, rows: Ints) -> Floats:
        result, done = np.empty((len(rows), len(self.encoder.monitored))), 0
        for part in self.encoder.map(lambda b: work(b)[b.wanted], table, rows, self.model.memory):
            result[done : done + len(part)] = part
            done += len(part)
        return result

    def _scores(self, batch: Batch) -> Floats:
        scores = np.full((3, len(batch.inputs)), np.nan)
        if isinstance(self.model, Pca):
            scores[[0, 2]] = self.model.statistics(batch)
            if batch.missing is None:
                return scores[:, batch.wanted]
        terms, prediction = self._assess(batch)
        scores[0] = terms.sum(axis=1)
        scores[2, np.isnan(scores[0])] = np.nan
        if prediction is not None:
            scores[1] = prediction[:, 0]
        return scores[:, batch.wanted]

    def _expected(self, batch: Batch) -> Floats:
        expected = self.encoder.decode(self.model.predict(batch))
        if batch.missing is not None:
            expected[batch.missing.all(axis=1)] = np.nan
        return expected

    def _assess(self, batch: Batch) -> tuple[Floats, Floats | None]:
        """The terms of the statistic, and the prediction if there is a target."""
        if self.encoder.target is None:
            terms = self.model.terms(batch)
            if batch.missing is not None:
                terms[batch.missing] = 0
                terms[mostly(batch.missing)] = np.nan
            return terms, None
        prediction = self._expected(batch)
        terms = (self.encoder.decode(batch.measured) - prediction) ** 2
        if batch.missing is not None:
            doubt = fill_variance(self.reliance, batch.missing, self.encoder.precision)
            terms[:, 0] *= np.where(doubt < _MOST_DOUBT, self.noise / (self.noise + doubt), np.nan)
        return terms, prediction


def mostly(missing: Mask) -> Mask:
    """Rows in which more than half of the cells are missing."""
    return 2 * missing.sum(axis=1) > missing.shape[1]
