"""How few rows hold: the loss on held-out blocks, by share of rows, for two layouts.

The share is read off smooth curves, between the shares tried and averaged over every placing of
the blocks. A search that stopped at the first selection to pass would jump with a few rows more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.instances.judges import FOLDS, Judge
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress

SHARES = (0.1, 0.15, 0.22, 0.33, 0.5, 0.7, 0.85)
_PLACINGS = 10


@dataclass(frozen=True)
class Trials:
    """The judges, and what every trial has: each row's block number, and the rows always kept."""

    judges: Sequence[Judge]
    blocks: Ints
    forced: Mask

    def losses(self, kept: Mask) -> dict[str, float]:
        """By judge, the mean over the held-out blocks of the share by which its RMSE grows."""
        return {judge.name: float(judge.losses(kept).mean()) for judge in self.judges}

    def caution(self, kept: Mask, allowed: float) -> tuple[str, ...]:
        """A note if the mean hides a held-out block that is far worse."""
        losses = max((judge.losses(kept) for judge in self.judges), key=np.max)
        if losses.max() <= 2 * allowed:
            return ()
        return (
            f"The plant changes over time: from one held-out block to the next, the extra error "
            f"ranges from {losses.min():+.0%} to {losses.max():+.0%}. Compare the models trained "
            "on the reduced and on the full data before relying on the reduced one.",
        )

    def spread(self, share: float) -> float:
        """The worst judge's loss for evenly spaced blocks, averaged over their placings.

        Where the plant drifts, a block's loss is largely luck, good or bad. Half the standard error
        of the blocks' mean is taken off, so that rows are not kept to chase it.
        """

        def placed(placing: int) -> list[Floats]:
            phase = np.arange(self.blocks[-1] + 1) * share + (placing + 0.5) / _PLACINGS
            kept = (phase % 1 < share)[self.blocks] | self.forced
            return [judge.losses(kept) for judge in self.judges]

        losses = np.mean(list(thread_map(placed, range(_PLACINGS))), axis=0)
        luck = losses.std(axis=1, ddof=1) / np.sqrt(FOLDS)
        return float(np.max(losses.mean(axis=1) - luck / 2))

    def first(self, share: float) -> float:
        """The worst loss for the first rows. They have one placing, so every block must hold."""
        place = np.arange(len(self.forced)) / len(self.forced)
        end = share * (1 - 1 / FOLDS)
        # A held-out block that lies among the first rows pushes their end back by its length.
        pushed = np.arange(FOLDS) / FOLDS < end
        short, long = ((place < cut) | self.forced for cut in (end, end + 1 / FOLDS))
        return max(
            float(np.where(pushed, judge.losses(long), judge.losses(short)).max())
            for judge in self.judges
        )

    def curves(self, allowed: float, progress: Progress) -> pd.DataFrame:
        """The loss by share, for `first` rows and `spread` ones, until these have held twice."""
        lines, held = {}, 0
        for share in progress.track(SHARES, "Validating on held-out blocks"):
            lines[share] = {"first": self.first(share), "spread": self.spread(share)}
            held = held + 1 if lines[share]["spread"] <= allowed else 0
            if held == 2:
                break
        lines[1.0] = {"first": 0.0, "spread": 0.0}
        return pd.DataFrame(lines).T.rename_axis("share")


def smallest_share(losses: pd.Series, allowed: float) -> float:
    """Where a curve comes under `allowed` for good, between the shares that were tried."""
    over = np.flatnonzero(losses > allowed)
    if not len(over):
        return float(losses.index[0])
    around = losses.iloc[[over[-1] + 1, over[-1]]]
    return float(np.exp(np.interp(allowed, around, np.log(around.index))))
