"""Detection on public plants with the default settings, and speed beside BibMon."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import islib_core as il
from benchmarks.harness import Figure, public_data, speed_up, timed
from islib_core.monitoring.events import find_events
from islib_core.monitoring.settings import MONITORS, REGRESSORS

_TEP_TAGS = [*(f"XMEAS({n})" for n in range(1, 42)), *(f"XMV({n})" for n in range(1, 12))]
_TEP_ONSET = 160
# Reactor cooling water flow; the A feed and its valve; reactor temperature and its cooling water.
_TEP_CAUSES = {
    4: {"XMV(10)"},
    6: {"XMEAS(1)", "XMV(3)"},
    14: {"XMEAS(9)", "XMEAS(21)", "XMV(10)"},
}
_SKAB_TRAINING = 400
_RACE_ROWS = 50_000


def _tep(name: str) -> pd.DataFrame:
    values = np.loadtxt(public_data() / "tep" / f"{name}.dat")
    return pd.DataFrame(values.T if name == "d00" else values, columns=_TEP_TAGS)


def _petrobras() -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, np.ndarray]:
    """Training rows, test rows, and which of those are in the fault window or are dropouts."""
    frame = il.read(public_data() / "petrobras" / "real_process_data.csv").frame
    training, test = frame["2017-12-24 12:00":"2018-01-01"], frame["2018-01-02":]
    window = (test.index >= "2018-01-02 06:00") & (test.index <= "2018-01-02 09:00")
    return training, test, window, (test["tag100"] < -2.4).to_numpy()


def tennessee_eastman() -> Iterator[Figure]:
    training, runs = _tep("d00"), [_tep(f"d{fault:02}_te") for fault in range(22)]
    for model in MONITORS:
        monitor = il.train(training, model=model)
        healthy, *faulty = (monitor.score(run)["alarm"].to_numpy() for run in runs)
        detected = np.mean([alarms[_TEP_ONSET:] for alarms in faulty])
        early = np.mean([alarms[:_TEP_ONSET] for alarms in faulty])
        name = f"Tennessee Eastman, {model}: mean detection of 21 faults; false alarms on d00_te"
        measured = f"{detected:.1%}; {healthy.mean():.1%} ({early:.1%} before the faults start)"
        if model == MONITORS[0]:
            met = bool(detected >= 0.8 and healthy.mean() <= 0.01)
            yield Figure(name, measured, "≥ 80% (aim 84%); ≤ 1%", met)
        else:
            yield Figure(name, measured)


def contributors() -> Iterator[Figure]:
    monitor = il.train(_tep("d00"))
    for fault, causes in _TEP_CAUSES.items():
        parts = monitor.contributions(_tep(f"d{fault:02}_te"))[_TEP_ONSET : _TEP_ONSET + 20]
        leading = (parts.sum() / parts.sum(axis=None)).nlargest(len(causes))
        yield Figure(
            f"Tennessee Eastman fault {fault}: leading tags in its first hour",
            ", ".join(f"{tag} {share:.0%}" for tag, share in leading.items()),
            ", ".join(sorted(causes)),
            set(leading.index) == causes,
        )


def skab() -> Iterator[Figure]:
    runs = []
    for path in sorted((public_data() / "skab").glob("[ov]*/*.csv")):
        frame = il.read(path).frame
        tags = frame.drop(columns=["anomaly", "changepoint"])
        alarm = il.train(tags.iloc[:_SKAB_TRAINING]).score(tags.iloc[_SKAB_TRAINING:])["alarm"]
        faulty = frame["anomaly"] > 0
        run = pd.DataFrame({"faulty": faulty, "begun": faulty.cummax()}).iloc[_SKAB_TRAINING:]
        runs.append(run.assign(alarm=alarm.to_numpy()))
    rows = pd.concat(runs)
    f1 = 2 * (rows["alarm"] & rows["faulty"]).sum() / (rows["alarm"].sum() + rows["faulty"].sum())
    healthy = rows[~rows["faulty"]]
    false_alarms = healthy["alarm"].mean()
    before, after = healthy.groupby("begun")["alarm"].mean()
    yield Figure(f"SKAB, {len(runs)} runs: F1", f"{f1:.3f}", "≥ 0.78", bool(f1 >= 0.78))
    yield Figure(
        "SKAB: false alarms",
        f"{false_alarms:.1%} ({before:.1%} before a fault, {after:.1%} after it)",
        "< 34% (best published: 13.6%)",
        bool(false_alarms < 0.34),
    )


def petrobras() -> Iterator[Figure]:
    training, test, window, dropouts = _petrobras()
    for target, most in ((None, 0.1), ("tag100", 0.01)):
        inputs = target and il.select_variables(training, target)
        monitor = il.train(training, target, inputs=inputs)
        scores = monitor.score(test)
        caught, false_alarms = scores["alarm"][dropouts].sum(), scores["alarm"][~window].mean()
        events = find_events(monitor, test, scores)
        during = (events["end"] >= test.index[window][0]) & (
            events["start"] <= test.index[window][-1]
        )
        named = ", ".join(events["leading_tags"][during][:1])
        yield Figure(
            f"Petrobras, {monitor.model}: dropouts caught; alarms outside the fault; tags named",
            f"{caught} of {dropouts.sum()}; {false_alarms:.1%}; {named}",
            f"{'all' if target else 'any'}; ≤ {most:.0%}; tag100",
            bool(
                caught >= (dropouts.sum() if target else 1)
                and false_alarms <= most
                and "tag100" in named
            ),
        )


def _running_plant(tags: int) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """Training and later rows of a fresh plant, and its target."""
    plant = il.example_plant(3 * _RACE_ROWS, tags, seed=np.random.SeedSequence().entropy)
    frame = plant.table.frame.loc[plant.regimes != "stopped", plant.table.tags]
    return frame.iloc[:_RACE_ROWS].copy(), frame.iloc[-_RACE_ROWS:].copy(), plant.target


def _race(name: str, peer: Any, options: dict[str, Any], tags: int) -> Iterator[Figure]:
    """BibMon takes its limit from the training rows, so the fits are raced with that limit."""
    training, later, target = _running_plant(tags)

    def split(frame: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
        return (frame.drop(columns=target), frame[[target]]) if peer.has_Y else (frame,)

    peer_training, peer_later = split(training), split(later)
    with warnings.catch_warnings(action="ignore"):
        peer_fit, _ = timed(lambda: peer.fit(*peer_training))
        peer_score, _ = timed(lambda: peer.predict(*peer_later))
    options = {"target": target if peer.has_Y else None, **options}
    fit, _ = timed(lambda: il.train(training, limit="training", **options))
    calibrated, monitor = timed(lambda: il.train(training, **options))
    score, _ = timed(lambda: monitor.score(later))
    name = f"{name}, {_RACE_ROWS:,} × {training.shape[1]}"
    yield speed_up(f"{name}: fit", fit, peer_fit, "BibMon")
    yield speed_up(f"{name}: fit with the held-out limit", calibrated, peer_fit, "BibMon")
    yield speed_up(f"{name}: score", score, peer_score, "BibMon")


def against_bibmon() -> Iterator[Figure]:
    import bibmon

    yield from _race("PCA", bibmon.PCA(), {"model": "pca"}, tags=52)
    peer = bibmon.ESN(n_reservoir=100, random_state=1)
    yield from _race("ESN of 100 neurons", peer, {"model": "esn", "neurons": 100}, tags=15)


def plant_year() -> Iterator[Figure]:
    plant = il.example_plant(525_600, 112, seed=np.random.SeedSequence().entropy, period="1min")
    for target, model in ((None, MONITORS[0]), (None, "pca"), (plant.target, REGRESSORS[0])):
        fit, monitor = timed(partial(il.train, plant.table, target, model))
        score, _ = timed(partial(monitor.score, plant.table))
        yield Figure(f"Plant-year, {model}: train; score", f"{fit:.2g} s; {score:.2g} s")


CASES = (tennessee_eastman, contributors, skab, petrobras, against_bibmon, plant_year)
