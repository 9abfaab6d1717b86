"""How well probabilities separate real faults from real normal rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Floats, Mask, spread

_CURVE_POINTS = 300
_PLATEAU = 0.01


@dataclass(frozen=True)
class Confusion:
    """Row counts at one threshold."""

    caught: int
    missed: int
    false_alarms: int
    quiet: int

    @property
    def sensitivity(self) -> float:
        return self.caught / (self.caught + self.missed)

    @property
    def specificity(self) -> float:
        return self.quiet / (self.quiet + self.false_alarms)

    @property
    def precision(self) -> float:
        """The share of alarms that are faults; 1 where nothing alarms."""
        return 1 - self.false_alarms / max(self.caught + self.false_alarms, 1)

    def __str__(self) -> str:
        return (
            f"catches {self.sensitivity:.0%} of faulty rows and alarms on "
            f"{1 - self.specificity:.1%} of normal ones"
        )


@dataclass(frozen=True)
class Evaluation:
    """Each class's probabilities, sorted, so that any threshold is judged at once."""

    faulty: Floats
    normal: Floats

    @classmethod
    def of(cls, probability: Floats, fault: Mask) -> "Evaluation":
        """Rows without a probability count as never alarming. Both classes must be present."""
        probability = np.nan_to_num(probability)
        return cls(np.sort(probability[fault]), np.sort(probability[~fault]))

    def at(self, threshold: float) -> Confusion:
        """A row alarms when its probability is above the threshold."""
        missed = int(np.searchsorted(self.faulty, threshold, side="right"))
        quiet = int(np.searchsorted(self.normal, threshold, side="right"))
        return Confusion(len(self.faulty) - missed, missed, len(self.normal) - quiet, quiet)

    @cached_property
    def auc(self) -> float:
        """The area under the ROC curve: how often a fault outranks a normal row."""
        ranks = [np.searchsorted(self.normal, self.faulty, side) for side in ("left", "right")]
        return float(np.mean(ranks)) / len(self.normal)

    @cached_property
    def average_precision(self) -> float:
        faults, false = (len(each) - np.searchsorted(each, self.faulty) for each in self._classes)
        return float(np.mean(faults / (faults + false)))

    @cached_property
    def curve(self) -> pd.DataFrame:
        """`sensitivity`, `specificity` and `precision`, by rising threshold."""
        seen = [each[spread(len(each), _CURVE_POINTS)] for each in self._classes]
        thresholds = np.unique(np.concatenate([[0.0], *seen]))
        counts = [self.at(threshold) for threshold in thresholds]
        return pd.DataFrame(
            [(each.sensitivity, each.specificity, each.precision) for each in counts],
            index=pd.Index(thresholds, name="threshold"),
            columns=["sensitivity", "specificity", "precision"],
        )

    @cached_property
    def best_threshold(self) -> float:
        """The middle of the range in which sensitivity plus specificity is near its best.

        The very best threshold hugs one held-out row, and would not carry over to new ones.
        """
        total = (self.curve["sensitivity"] + self.curve["specificity"]).to_numpy()
        edges = np.append(self.curve.index, 1.0)
        good = np.flatnonzero(total >= total.max() - _PLATEAU)
        steps = (edges[good] + edges[good + 1]) / 2
        return float(steps[np.abs(steps - (edges[good[0]] + edges[good[-1] + 1]) / 2).argmin()])

    @property
    def _classes(self) -> tuple[Floats, Floats]:
        return self.faulty, self.normal
