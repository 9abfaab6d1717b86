"""Regions and row selection: the paper's results, what a reduction costs, and speed."""

from collections.abc import Iterator
from functools import partial
from secrets import randbits

import numpy as np
import pandas as pd

import islib_core as il
from benchmarks import instances_references as references
from benchmarks.harness import Figure, public_data, speed_up, timed
from benchmarks.instances_plants import TARGET, simulate

_SHAPES = ((3_000, 6), (6_000, 12), (12_000, 30), (30_000, 8))


def paper() -> Iterator[Figure]:
    found = references.table_5(public_data())
    equal = int(np.sum(np.equal(list(found.values()), list(references.TABLE_5.values()))))
    yield Figure("Table 5 through the PCA monitor", f"{equal} cells equal", "40", equal == 40)
    size = il.enlarge_window(references.tep_training(public_data())).size
    yield Figure("Lowest point of the window curve on TEP", f"{size} rows", "340", size == 340)


def gas_turbine() -> Iterator[Figure]:
    for target in ("NOX", "CO"):
        frame = references.gas_turbine(public_data(), target)
        yield from _reduction(f"Gas turbine {target}", frame, target, most=0.25)


def other_plants() -> Iterator[Figure]:
    data = public_data()
    wind = il.read(data / "wind-scada/T1.csv").frame
    yield from _reduction("Wind turbine power", wind.dropna(), wind.columns[0])
    column = il.read(data / "debutanizer/debutanizer_data.txt").frame
    yield from _reduction("Debutanizer", column, column.columns[-1])

    regions = il.find_regions(wind, wind.columns[0])
    suggestions = regions.labels[wind.iloc[:, 0] > 3_500].map(regions.ranking["suggestion"])
    share = (suggestions == "accept").mean()
    yield Figure("Wind turbine: full-power rows accepted", f"{share:.1%}", "100%", share == 1)


def _reduction(name: str, frame: pd.DataFrame, target: str, most: float = 0) -> Iterator[Figure]:
    """Reduce the first 80%, and test on the rest."""
    kept = il.reduce(frame.iloc[: len(frame) * 4 // 5], target).kept
    goal = (f"≤ {most:.0%}", bool(kept.mean() <= most)) if most else ("", None)
    yield Figure(f"{name}: rows kept", f"{kept.mean():.1%}", *goal)
    for model_name, model in references.later_models().items():
        ratio = references.later_ratio(model, frame, target, kept)
        figure = f"{name}: later RMSE of {model_name}, against all rows"
        yield Figure(figure, f"{ratio:.3f}×", "≤ 1.05×", ratio <= 1.05)


def simulated_plants() -> Iterator[Figure]:
    stopped, late, moved = [], [], []
    for rows, tags in _SHAPES:
        for target in (None, TARGET):
            frame, mode = simulate(rows, tags, randbits(32))
            kept = il.reduce(frame, target).kept
            stopped.append(kept[mode == "stopped"].mean())
            late.append(kept[mode == "late"].mean())
            moved.append(abs(il.reduce(frame.iloc[:-10], target).kept.sum() / kept.sum() - 1))
    worst = f"worst of {len(moved)} simulated plants"
    yield Figure(f"Shutdown rows kept, {worst}", f"{max(stopped):.1%}", "0%", max(stopped) == 0)
    yield Figure(
        f"Rows kept of a late regime, {worst}", f"{min(late):.0%}", "≥ 90%", min(late) >= 0.9
    )
    name = f"Change in size without the last ten rows, {worst}"
    yield Figure(name, f"{max(moved):.1%}", "< 5%", max(moved) < 0.05)


def pca_curve() -> Iterator[Figure]:
    for rows, tags, goal in ((200_000, 50, 50), (30_775, 12, 2), (500, 52, 2)):
        frame = simulate(rows, tags, randbits(32), stops=False)[0]
        ours, window = timed(partial(il.enlarge_window, frame))
        peer, curve = timed(partial(references.pca_curve, frame.to_numpy(), window.curve.index))
        name = f"PCA window curve, {rows:,} × {tags}"
        yield speed_up(name, ours, peer, "a scikit-learn loop", goal)
        if goal > 2:
            gap = np.abs(window.curve / curve - 1).max()
            yield Figure(f"{name}: largest difference", f"{gap:.0e}", "< 1e-9", gap < 1e-9)


def tree_curve() -> Iterator[Figure]:
    for rows, tags, goal in ((53_309, 9, 8), (2_394, 8, 2)):
        frame = simulate(rows, tags, randbits(32), stops=False, late=False)[0]
        ours, window = timed(partial(il.enlarge_window, frame, TARGET))
        inputs, target = frame.drop(columns=TARGET).to_numpy(), frame[TARGET].to_numpy()
        peer, curve = timed(partial(references.tree_curve, inputs, target, window.curve.index))
        name = f"Depth-8 tree window curve, {rows:,} × {tags}"
        yield speed_up(name, ours, peer, "a scikit-learn loop", goal)
        alike = np.corrcoef(np.log(window.curve), np.log(curve))[0, 1]
        yield Figure(
            f"{name}: correlation of the log curves", f"{alike:.3f}", "≥ 0.9", alike >= 0.9
        )


def regions() -> Iterator[Figure]:
    for rows, tags, goal in ((200_000, 50, 5), (30_775, 5, 2), (500, 52, 2)):
        frame = simulate(rows, tags, randbits(32))[0]
        ours, _ = timed(partial(il.find_regions, frame))
        peer, _ = timed(partial(references.ranked_regions, frame.to_numpy()))
        name = f"K sweep and ranking, {rows:,} × {tags}"
        yield speed_up(name, ours, peer, "a scikit-learn loop", goal)


CASES = (paper, gas_turbine, other_plants, simulated_plants, pca_curve, tree_curve, regions)
