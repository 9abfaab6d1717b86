"""The entry check: precision and recall beside the Fisher score, on simulated and on real data."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Figure, speed_up, timed
from benchmarks.ledgers import LEDGERS, gas_turbine, with_slips
from islib_core.data.entries.accuracy import Accuracy
from islib_core.data.entries.check import check_entries
from islib_core.data.entries.example import LABEL, example_ledger, plant_slips
from islib_core.data.intake import Data

_GOAL = "precision ≥ 0.95, recall ≥ 0.92"
_SLIPS_PER_CASE = 240
_Planted = tuple[Data, pd.DataFrame]


def oil_ledgers() -> Iterator[Figure]:
    for rows in (2_000, 20_000):
        for variation in (0.02, 0.2, 0.7):
            examples = [example_ledger(rows, variation, seed=seed) for seed in _seeds(rows)]
            ledgers = [(each.table.without([LABEL]), each.slips) for each in examples]
            rules = {
                rule: _pooled(ledgers, "fisher", fisher_rule=rule) for rule in ("boxplot", "sigma")
            }
            fisher = ", ".join(f"{rule} {_pair(found[0])}" for rule, found in rules.items())
            name = f"Oil ledger, {rows:,} rows, sizes varying by {variation:.0%}"
            yield _judged(name, ledgers, f"; Fisher {fisher}")


def other_ledgers() -> Iterator[Figure]:
    for build in LEDGERS:
        ledgers = [with_slips(build, 5_000, seed) for seed in _seeds(5_000)]
        yield _judged(
            f"{build.__name__.replace('_', ' ').capitalize()} ledger, 5,000 rows", ledgers
        )


def real_data() -> Iterator[Figure]:
    frame = gas_turbine()
    flags = {method: check_entries(frame, method)["abnormal"] for method in ("relations", "fisher")}
    yield Figure(
        "Gas turbine as published: rows flagged",
        f"{flags['relations'].sum()} of {len(frame):,}; Fisher boxplot {flags['fisher'].sum():,}",
    )
    typed, slips = plant_slips(frame, list(frame), 0.006, np.random.default_rng())
    for method in flags:
        found = check_entries(typed, method)["abnormal"][slips.index]
        kinds = ", ".join(
            f"{slip} {share:.2f}" for slip, share in found.groupby(slips["slip"]).mean().items()
        )
        yield Figure(
            f"Gas turbine with {len(slips)} slips: recall by {method}",
            f"{found.mean():.2f} ({kinds})",
        )


def speed() -> Iterator[Figure]:
    from sklearn.linear_model import HuberRegressor

    for rows in (2_000, 20_000):
        table = example_ledger(rows, seed=_seeds(rows)[0]).table.without([LABEL])
        logs = np.log(np.abs(table.values(table.tags)) + 1)
        logs = (logs - logs.mean(axis=0)) / logs.std(axis=0)

        def huber(logs: np.ndarray = logs) -> None:
            for column in range(logs.shape[1]):
                HuberRegressor(max_iter=1_000).fit(np.delete(logs, column, axis=1), logs[:, column])

        ours, _ = timed(partial(check_entries, table))
        peer = "a scikit-learn Huber regression per column"
        yield speed_up(f"Checking {rows:,} entries", ours, timed(huber)[0], peer)


def _seeds(rows: int) -> list[int]:
    """Fresh seeds for enough ledgers to hold 240 slips."""
    return (
        np.random.default_rng().integers(2**31, size=round(_SLIPS_PER_CASE / 0.006 / rows)).tolist()
    )


def _pooled(ledgers: list[_Planted], method: str, **options: Any) -> tuple[Accuracy, float]:
    """The accuracy over all the ledgers, and how often a found slip's cell was named."""
    flagged, wrong, named = [], [], 0
    for data, slips in ledgers:
        entries = check_entries(data, method, **options).reset_index(drop=True)
        flagged.append(entries["abnormal"].to_numpy())
        wrong.append(entries.index.isin(slips.index))
        named += (entries.loc[slips.index, "suspect_tag"] == slips["tag"]).sum()
    accuracy = Accuracy.of(np.concatenate(flagged), np.concatenate(wrong))
    return accuracy, named / max(accuracy.found, 1)


def _pair(accuracy: Accuracy) -> str:
    if accuracy.precision is None:
        return "flags none"
    return f"{accuracy.precision:.2f} / {accuracy.recall:.2f}"


def _judged(name: str, ledgers: list[_Planted], beside: str = "") -> Figure:
    accuracy, named = _pooled(ledgers, "relations")
    measured = f"{_pair(accuracy)}, right cell {named:.0%}{beside}"
    met = (accuracy.precision or 0) >= 0.95 and (accuracy.recall or 0) >= 0.92
    return Figure(f"{name}: precision / recall", measured, _GOAL, met)


CASES = (oil_ledgers, other_ledgers, real_data, speed)
