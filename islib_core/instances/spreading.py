"""Blocks of rows spread over the period, chosen so that together they resemble all the rows.

The period is cut into as many stretches as there are blocks to keep, and each gives one. Within a
stretch, the block is taken that brings the kept rows' means, spreads and correlations closest to
those of all rows. A linear model fitted to them then comes out nearly the same as on all rows,
which evenly spaced blocks achieve only on average.
"""

from dataclasses import dataclass

import numpy as np

from islib_core.data.table import TagTable
from islib_core.instances.readings import Scaling, filled
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.components import principal_axes
from islib_core.numerics.folds import blocks

_SWEEPS = 3
_CROSSED = 3


@dataclass(frozen=True)
class Spreader:
    """`traits` has a line for each of `rows`. Over all of them, every trait averages zero."""

    total: int
    rows: Ints
    traits: Floats
    supervised: bool

    @classmethod
    def of(cls, table: TagTable, tags: list[str], target: str | None, rows: Ints) -> "Spreader":
        scores = filled(Scaling.of(table, tags, rows).scores(table, rows))
        variances, axes = principal_axes(scores.T @ scores / len(rows))
        white = scores @ (axes / np.sqrt(variances + 1e-3))
        if target is None:
            links = [white[:, at + 1 :] * white[:, [at]] for at in range(len(tags))[:_CROSSED]]
        else:
            readings = Scaling.of(table, [target], rows).scores(table, rows)
            residual = readings - white @ (white.T @ readings / len(rows))
            residual /= residual.std() + 1e-9
            links = [white * residual, residual, np.abs(residual)]
        traits = np.hstack([white / 2, np.square(white) / 4, *links])
        return cls(len(table), rows, traits - traits.mean(axis=0), target is not None)

    def pick(self, size: int, block: int, forced: Mask, attempt: int = 0) -> Mask:
        """About `size` rows in blocks of at least `block`, beside the `forced` ones.

        Each `attempt` starts from other blocks, and so ends with others.
        """
        count = max(size // block, 1)
        length = round(size / count)
        firsts = np.arange(attempt * 7 % length, self.total - length + 1, length)
        firsts = firsts[~np.logical_or.reduceat(forced, firsts)] if len(firsts) else firsts
        if len(firsts) <= count:
            return np.ones(self.total, dtype=bool)
        edges = np.searchsorted(self.rows, np.column_stack([firsts, firsts + length]))
        sums = np.array([self.traits[start:stop].sum(axis=0) for start, stop in edges])
        # Forced rows pull a regression their way, and the others pull back. A monitor is better
        # off with ordinary rows than with opposite extremes.
        given = self.traits[forced[self.rows]].sum(axis=0)
        chosen = _balanced(
            sums, count, given if self.supervised else -count * sums.mean(0), attempt
        )
        kept = forced.copy()
        kept[(firsts[chosen, None] + np.arange(length)).ravel()] = True
        return kept


def _balanced(sums: Floats, count: int, given: Floats, seed: int) -> Ints:
    """One line of `sums` from each of `count` stretches, adding up with `given` to nearly zero."""
    stretches = blocks(len(sums), count)
    starts, stops = np.array([(each.start, each.stop) for each in stretches]).T
    chosen = np.asarray(np.random.default_rng(seed).integers(starts, stops))
    total = given + sums[chosen].sum(axis=0)
    for _ in range(_SWEEPS):
        for place, stretch in enumerate(stretches):
            total -= sums[chosen[place]]
            chosen[place] = stretch.start + np.square(sums[stretch] + total).sum(axis=1).argmin()
            total += sums[chosen[place]]
    return chosen
