"""The fault classifier: the speed of labelling, and its quality on two real sets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Figure, public_data, speed_up, timed
from benchmarks.ledgers import gas_turbine
from islib_core.rare_faults.augmentation import label_points, uniform_points
from islib_core.rare_faults.example import LIMIT, PARTICLES, example_boiler
from islib_core.rare_faults.settings import BALANCE_NAMES
from islib_core.rare_faults.study import FaultStudy, study_faults


def labelling() -> Iterator[Figure]:
    from sklearn.neighbors import NearestNeighbors

    rng = np.random.default_rng()
    frame = example_boiler(seed=int(rng.integers(2**31))).table.frame
    real, fault = frame.drop(columns=PARTICLES).to_numpy(), (frame[PARTICLES] > LIMIT).to_numpy()
    points, weight = uniform_points(real, 160_000, rng), real.max(axis=0) ** -0.5
    ours, labels = timed(lambda: label_points(points, real, fault))
    search = NearestNeighbors(n_neighbors=1)
    rows, asked = real * weight, points * weight

    def query(algorithm: str) -> tuple[float, Any]:
        search.set_params(algorithm=algorithm).fit(rows)
        return timed(lambda: search.kneighbors(asked, return_distance=False))

    peer, nearest = min(map(query, ("kd_tree", "brute")), key=lambda run: run[0])
    name = "Labelling 160,000 points against 3,381 × 11"
    yield speed_up(name, ours, peer, "the faster of scikit-learn's bare queries", 1 / 1.2)
    yield Figure(
        "Labels that differ from scikit-learn's", f"{(labels != fault[nearest[:, 0]]).sum()}"
    )


def gas_turbine_co() -> Iterator[Figure]:
    frame = gas_turbine()
    rule = {"label": "CO", "above": frame["CO"].quantile(1 - 0.058), "excluded_tags": ("NOX",)}
    name = "Gas turbine, top 5.8% of CO, last 40% of rows"
    yield from _by_balance(name, frame, 0.6, rule, goal=1.65)


def paper_break() -> Iterator[Figure]:
    frame = pd.read_csv(public_data() / "paper-break" / "processminer.csv")
    yield from _by_balance("Paper breaks, last 30% of rows", frame, 0.7, {"label": "y"})


def _by_balance(
    name: str, frame: pd.DataFrame, share: float, rule: dict[str, Any], goal: float | None = None
) -> Iterator[Figure]:
    parts = frame.iloc[: int(share * len(frame))], frame.iloc[int(share * len(frame)) :]
    seconds, study = timed(lambda: study_faults(*parts, **rule))
    total, measured = _on_test(study)
    yield Figure(
        f"{name}: sensitivity + specificity by default",
        f"{measured}; chose {BALANCE_NAMES[study.classifier.balance].lower()} in {seconds:.2g} s",
        f"≥ {goal}" if goal else "",
        total >= goal if goal else None,
    )
    for balance, title in BALANCE_NAMES.items():
        yield Figure(f"{name}: {title}", _on_test(study_faults(*parts, balance=balance, **rule))[1])


def _on_test(study: FaultStudy) -> tuple[float, str]:
    assert study.test is not None
    counts = study.test.at(study.classifier.threshold)
    total = counts.sensitivity + counts.specificity
    return total, (
        f"{counts.sensitivity:.2f} + {counts.specificity:.2f} = {total:.2f}, AUC "
        f"{study.test.auc:.3f} ({study.held_out.auc:.3f} on held-out training rows)"
    )


CASES = (labelling, gas_turbine_co, paper_break)
