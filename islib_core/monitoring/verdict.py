"""The comparison in words: what reduction did, and which differences are only noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from islib_core.monitoring.candidates import Candidate
from islib_core.monitoring.comparison_settings import MODEL_TITLES
from islib_core.monitoring.metrics import Judged
from islib_core.monitoring.paired import margin
from islib_core.numerics.arrays import Floats, Mask

# With enough rows any difference is significant. These are the least that an engineer would act on:
# a share of the RMSE, and a share of the rows.
_LEAST_ERROR = 0.02
_LEAST_RATE = 0.005
_TOO_MANY_ALARMS = 0.1


class Outcome(Enum):
    WORSE = auto()
    BETTER = auto()
    UNJUDGED = auto()
    SLIGHT = auto()
    NOISE = auto()


@dataclass(frozen=True)
class Entrant:
    """A candidate, its alarms on the test rows, and its residuals on the normal ones."""

    candidate: Candidate
    alarm: Mask
    residuals: Floats | None

    @classmethod
    def of(cls, candidate: Candidate, scores: pd.DataFrame, judged: Judged) -> "Entrant":
        residuals = None
        if candidate.monitor.target is not None:
            residuals = (scores["measured"] - scores["prediction"]).to_numpy()[judged.normal]
        return cls(candidate, scores["alarm"].to_numpy(), residuals)


@dataclass(frozen=True)
class Difference:
    """One measure of two models, such as "RMSE (3.1 against 5.6)"."""

    words: str
    outcome: Outcome


def findings(chosen: Entrant, entrants: Sequence[Entrant], judged: Judged) -> list[str]:
    """The verdict on the recommended model, then how it stands against its closest rivals.

    Those are its blind baseline, and the other models on the same data.
    """
    model, variant = chosen.candidate.model, chosen.candidate.variant
    rivals = [each for each in entrants if each is not chosen]
    twins = {each.candidate.variant: each for each in rivals if each.candidate.model == model}
    sentences = [
        _verdict(chosen, twins["full"], judged) if "full" in twins else _description(chosen, judged)
    ]
    titled = [
        (f"{MODEL_TITLES[each.candidate.model]} on the same data", each)
        for each in rivals
        if each.candidate.variant == variant
    ]
    if "every-nth" in twins and variant != "full":
        titled.insert(0, ("as many rows taken blindly", twins["every-nth"]))
    return sentences + [
        f"Against {title}, the recommended model {_standing(found)}."
        for title, rival in titled
        if (found := differences(chosen, rival, judged))
    ]


def differences(ours: Entrant, theirs: Entrant, judged: Judged) -> list[Difference]:
    """Error, alarms and detection, each tested row against row."""
    found = []
    if ours.residuals is not None and theirs.residuals is not None and len(ours.residuals):
        a, b = ours.residuals**2, theirs.residuals**2
        least = 2 * _LEAST_ERROR * b.mean()
        words = f"RMSE ({number(a.mean() ** 0.5)} against {number(b.mean() ** 0.5)})"
        found.append(Difference(words, _outcome(a - b, least)))
    for name, rows, cost in (
        (judged.alarm_name, judged.normal, 1.0),
        ("detection", judged.faulty, -1.0),
    ):
        if rows.any():
            a, b = ours.alarm[rows].astype(float), theirs.alarm[rows].astype(float)
            outcome = _outcome(cost * (a - b), _LEAST_RATE)
            if judged.marked is None and outcome in (Outcome.WORSE, Outcome.BETTER):
                outcome = Outcome.UNJUDGED
            words = f"{name} ({percent(a.mean())} against {percent(b.mean())})"
            found.append(Difference(words, outcome))
    return found


def _verdict(reduced: Entrant, full: Entrant, judged: Judged) -> str:
    """One sentence on a model trained on reduced data, against the same model on the full data."""
    found = differences(reduced, full, judged)
    outcomes = {each.outcome for each in found}
    if {Outcome.WORSE, Outcome.BETTER} <= outcomes:
        opening = "Reduction was a trade-off"
    elif Outcome.WORSE in outcomes:
        opening = "Reduction hurt"
    elif Outcome.BETTER in outcomes:
        opening = "Reduction helped"
    elif Outcome.UNJUDGED in outcomes:
        opening = "Reduction changed the alarms"
    else:
        opening = "Reduction made no clear difference"
    model, saving = MODEL_TITLES[full.candidate.model], _saving(reduced.candidate, full.candidate)
    return f"{opening}: {model} on {saving}, against the full data, {_standing(found)}."


def _description(entrant: Entrant, judged: Judged) -> str:
    """One sentence on a model that has no full-data twin to be measured against."""
    facts = []
    if entrant.residuals is not None and len(entrant.residuals):
        facts.append(f"has an RMSE of {number(np.mean(entrant.residuals**2) ** 0.5)}")
    if judged.normal.any():
        rows = "the" if judged.marked is None else "the normal"
        facts.append(
            f"alarms on {percent(entrant.alarm[judged.normal].mean())} of {rows} test rows"
        )
    if judged.faulty.any():
        facts.append(f"detects {percent(entrant.alarm[judged.faulty].mean())} of the faulty ones")
    return f"{entrant.candidate.name}, {_joined(facts)}."


def cautions(measures: Mapping[str, float], asked: float) -> list[str]:
    """What makes a model unfit for use, however it ranks. `asked` is its false-alarm rate."""
    found = []
    if measures.get("r2", 1) <= 0:
        found.append(
            f"predicts the test rows no better than their mean does (R² {measures['r2']:.2f})"
        )
    too_many = max(_TOO_MANY_ALARMS, 3 * asked)
    if (rate := measures.get("false_alarm_rate", 0)) > too_many:
        found.append(f"alarms on {percent(rate)} of normal rows, where {percent(asked)} was asked")
    if (rate := measures.get("alarm_rate", 0)) > too_many:
        found.append(
            f"alarms on {percent(rate)} of the test rows, so either they hold a fault or the plant "
            "has changed since training"
        )
    if missed := measures.get("events", 0) - measures.get("events_caught", 0):
        found.append(f"misses {missed} of the {measures['events']} marked faults altogether")
    return [f"The recommended model {words}." for words in found]


def percent(share: float) -> str:
    """A share, never rounded to none or all when it is neither."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{round(100 * share, 1):g}%"


def number(value: float) -> str:
    """Three significant digits, without an exponent for ordinary plant values."""
    return f"{value:,.0f}" if 1e3 <= abs(float(f"{value:.3g}")) < 1e9 else f"{value:.3g}"


def _outcome(extra_cost: Floats, least: float) -> Outcome:
    mean = extra_cost.mean()
    if abs(mean) <= margin(extra_cost):
        return Outcome.NOISE
    if abs(mean) < least:
        return Outcome.SLIGHT
    return Outcome.WORSE if mean > 0 else Outcome.BETTER


_WORDING = {
    Outcome.WORSE: "is worse on {}",
    Outcome.BETTER: "is better on {}",
    Outcome.UNJUDGED: "differs on {}, which only marked faults can judge",
    Outcome.SLIGHT: "differs too little to matter on {}",
    Outcome.NOISE: "is within noise on {}",
}


def _standing(found: list[Difference]) -> str:
    clauses = [
        wording.format(_joined(words))
        for outcome, wording in _WORDING.items()
        if (words := [each.words for each in found if each.outcome is outcome])
    ]
    return ", and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))


def _saving(reduced: Candidate, full: Candidate) -> str:
    parts = []
    if reduced.variant != "reduced-inputs":
        parts.append(f"{percent(reduced.rows / full.rows)} of the rows")
    if reduced.variant != "reduced-rows":
        parts.append(f"{reduced.tags} of {full.tags} tags")
    return _joined(parts)


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
