"""The rows that a network learns from under each way of balancing the classes."""

from dataclasses import dataclass

import numpy as np

from islib_core.errors import DataError
from islib_core.numerics.arrays import Floats, Mask
from islib_core.rare_faults import augmentation
from islib_core.rare_faults.scaling import Scaling
from islib_core.rare_faults.settings import Balance, ClassifierSettings

_FEWEST_POINTS = 20


class TooFewPoints(DataError):
    """One class takes up almost none of the space that the inputs span."""


@dataclass(frozen=True)
class Lesson:
    """Rows in plant units, with their labels and weights."""

    values: Floats
    fault: Mask
    weights: Floats
    synthetic: Mask


def make_lesson(
    balance: Balance,
    real: Floats,
    fault: Mask,
    prevalence: float,
    scaling: Scaling,
    settings: ClassifierSettings,
) -> Lesson:
    """`prevalence` is the share of faults in the rows that `real` was drawn from."""
    rng = np.random.default_rng(settings.seed)
    effect = augmentation.smallest_effect(real, fault)
    per_class = augmentation.rows_per_class(effect, settings.power)
    if balance == "monte-carlo":
        points, labels = augmentation.monte_carlo(
            real, fault, per_class, settings.points, settings.neighbours, rng
        )
        if len(points) < 2 * _FEWEST_POINTS:
            raise TooFewPoints(
                f"Of {settings.points:,} uniform points, only {len(points) // 2} lie nearest to "
                "the rarer class. Draw more points, or choose another way of balancing."
            )
        return Lesson(points, labels, np.ones(len(points)), np.ones(len(points), dtype=bool))

    values, labels = real, fault
    if balance == "near-real":
        count = max(per_class - int(fault.sum()), 0)
        points = augmentation.near_real(real[fault], scaling.apply(real[fault]), count, rng)
        values, labels = np.vstack([real, points]), np.append(fault, np.ones(count, dtype=bool))
    share = prevalence if balance == "none" else 0.5
    weights = np.where(labels, share / labels.sum(), (1 - share) / (~labels).sum())
    # However they are weighted, the rows hold only as much evidence as the rarer class's real ones.
    evidence = min(fault.sum(), (~fault).sum()) / min(share, 1 - share)
    return Lesson(values, labels, weights * evidence, np.arange(len(values)) >= len(real))
