"""How well the kept rows stand for all of them: tag by tag, and region by region."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.readings import thin
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.parallel import thread_map

_CELLS = 2**21
_LEAST_ROWS = 2_000
_BINS = 40
_CLOSE = 0.1


@dataclass(frozen=True)
class Coverage:
    """The kept rows beside all rows. On a large table, both are samples.

    Attributes:
        tags: By tag, worst first: the `distance` between the two distributions (the
            Kolmogorov-Smirnov statistic: 0 is the same, 1 has nothing in common), and the share of
            all readings that lie `outside` the kept range.
        regions: By region: its `rows`, how many are `kept`, and that as a `share`.
    """

    tags: pd.DataFrame
    regions: pd.DataFrame

    @property
    def summary(self) -> str:
        distances = self.tags["distance"]
        worst = f"'{distances.index[0]}', at a distance of {distances.iloc[0]:.2f}"
        far = int((distances > _CLOSE).sum())
        found = f"Every tag keeps its distribution; the furthest is {worst}."
        if far:
            verb = "differs" if far == 1 else "differ"
            found = f"{far} of {len(distances)} tags {verb} in the kept rows, most of all {worst}."
        lost = ", ".join(map(str, self.regions.index[self.regions["kept"] == 0]))
        return f"{found} No row is kept of region {lost}." if lost else found


def coverage(table: TagTable, kept: Mask, regions: Ints | None = None) -> Coverage:
    """Compare the kept rows of a table with all its rows."""
    tags = table.varying_tags
    everything, chosen = _samples(kept, max(_CELLS // len(tags), _LEAST_ROWS))

    def compare(tag: str) -> tuple[float, float]:
        return _compare(_readings(table, tag, everything), _readings(table, tag, chosen))

    by_tag = pd.DataFrame(
        thread_map(compare, tags), pd.Index(tags, name="tag"), ["distance", "outside"]
    )
    by_region = pd.DataFrame(columns=["rows", "kept", "share"])
    if regions is not None:
        by_region = pd.Series(kept).groupby(regions).agg(rows="size", kept="sum", share="mean")
    worst_first = by_tag.sort_values("distance", ascending=False, kind="stable")
    return Coverage(worst_first, by_region.rename_axis("region"))


def distributions(table: TagTable, kept: Mask, tags: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Each tag's histogram, by bin centre: the share of `all` readings and of `kept` ones."""
    samples = _samples(kept, 50_000)
    return {tag: _histogram(*(_readings(table, tag, rows) for rows in samples)) for tag in tags}


def _histogram(everything: Floats, chosen: Floats) -> pd.DataFrame:
    # A few wild readings would squeeze the rest into one bin, so they join the outermost bins.
    low, high = np.quantile(everything, [0.001, 0.999]) if len(everything) else (0, 1)
    half = max((high - low) / 2, 1e-9 * abs(low), 1e-12)
    edges = (low + high) / 2 + np.linspace(-half, half, _BINS + 1)
    shares = {
        name: np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / max(len(values), 1)
        for name, values in (("all", everything), ("kept", chosen))
    }
    return pd.DataFrame(shares, (edges[:-1] + edges[1:]) / 2)


def _samples(kept: Mask, most: int) -> tuple[Ints, Ints]:
    return thin(np.arange(len(kept)), most), thin(np.flatnonzero(kept), most)


def _readings(table: TagTable, tag: str, rows: Ints) -> Floats:
    values = table.column(tag)[rows]
    return np.sort(values[~np.isnan(values)])


def _compare(everything: Floats, chosen: Floats) -> tuple[float, float]:
    if not len(everything) or not len(chosen):
        return (float(len(everything) > 0),) * 2
    # The largest gap lies just before or just after one of the kept readings.
    gaps = [
        np.searchsorted(everything, chosen, side) / len(everything)
        - np.searchsorted(chosen, chosen, side) / len(chosen)
        for side in ("left", "right")
    ]
    outside = np.mean((everything < chosen[0]) | (everything > chosen[-1]))
    return float(np.abs(gaps).max()), float(outside)
