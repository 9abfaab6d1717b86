"""The comparison in words: what reduction did, and what the figures do not say."""

from collections.abc import Mapping, Sequence

import numpy as np

from islib_core.monitoring.candidates import Candidate
from islib_core.monitoring.comparison_settings import MODEL_TITLES
from islib_core.monitoring.differences import Entrant, Outcome, differences
from islib_core.monitoring.metrics import Judged
from islib_core.numerics.arrays import runs
from islib_core.wording import joined, number, percent

_TOO_MANY_ALARMS = 0.1

# The first whose outcomes all occur opens the verdict. Harm is never hidden behind a gain.
_OPENINGS: tuple[tuple[set[Outcome], str], ...] = (
    ({Outcome.WORSE, Outcome.BETTER}, "Reduction hurt in one way and helped in another"),
    ({Outcome.WORSE}, "Reduction hurt"),
    ({Outcome.MAYBE_WORSE, Outcome.BETTER}, "Reduction helped, but may also have hurt"),
    ({Outcome.MAYBE_WORSE}, "Reduction may have hurt"),
    ({Outcome.BETTER}, "Reduction helped"),
    ({Outcome.UNJUDGED}, "Reduction changed the alarms"),
    ({Outcome.MAYBE_BETTER}, "Reduction may have helped"),
    (set(), "Reduction made no clear difference"),
)


def findings(chosen: Entrant, entrants: Sequence[Entrant], judged: Judged) -> list[str]:
    """The verdict on the recommended model, then how it stands against its closest rivals.

    Those are its blind baseline, and the other models on the same data.
    """
    model, variant = chosen.candidate.model, chosen.candidate.variant
    rivals = [each for each in entrants if each is not chosen]
    twins = {each.candidate.variant: each for each in rivals if each.candidate.model == model}
    full = twins.get("full")
    sentences = [_verdict(chosen, full, judged) if full else _description(chosen, judged)]
    titled = [
        (f"{MODEL_TITLES[each.candidate.model]} on the same data", each)
        for each in rivals
        if each.candidate.variant == variant
    ]
    if "every-nth" in twins and variant in ("reduced", "reduced-rows"):
        titled.insert(0, ("as many rows taken blindly", twins["every-nth"]))
    for title, rival in titled:
        standing = _standing(differences(chosen, rival, judged))
        sentences.append(f"Against {title}, the recommended model {standing}.")
    if full and any(lag for _, lag in chosen.candidate.monitor.inputs):
        sentences.append(
            "The model on the full data takes every tag without lags, so a gain may come from the "
            "chosen lags as well as from having fewer tags."
        )
    return sentences


def cautions(measures: Mapping[str, float], asked: float) -> list[str]:
    """What makes a model unfit for use, however it ranks. `asked` is its false-alarm rate."""
    found = []
    if measures.get("r2", 1) <= 0:
        alarming = measures.get("alarm_rate", 0) > asked
        unmarked = "; if its alarms are real faults, mark them" if alarming else ""
        r2 = f"R² {measures['r2']:.2f}"
        found.append(f"predicts the test rows no better than their mean ({r2}){unmarked}")
    too_many = max(_TOO_MANY_ALARMS, 3 * asked)
    if (rate := measures.get("false_alarm_rate", 0)) > too_many:
        found.append(f"alarms on {percent(rate)} of normal rows, where {percent(asked)} was asked")
    if (rate := measures.get("alarm_rate", 0)) > too_many:
        found.append(
            f"alarms on {percent(rate)} of the test rows, so either they hold a fault or the plant "
            "has changed since training"
        )
    if missed := measures.get("events", 0) - measures.get("events_caught", 0):
        found.append(f"raises no alarm in {missed} of the {measures['events']} known faults")
    return [f"The recommended model {words}." for words in found]


def caveats(chosen: Entrant, judged: Judged) -> list[str]:
    """Which rows the figures leave out, and how far an alarm can be called false."""
    notes = []
    if (unjudged := ~(judged.normal | judged.faulty)).any():
        hidden = np.count_nonzero(chosen.alarm & unjudged)
        notes.append(
            f"{unjudged.sum():,} of the {len(unjudged):,} test rows count for no model, because at "
            "least one finds the plant stopped or readings missing."
            + (f" The recommended model alarms on {hidden:,} of them." if hidden else "")
        )
    if judged.marked is None:
        return [*notes, "No faults are marked, so it is not known which alarms are false."]
    ends = runs(judged.marked)[1]
    if not len(ends):
        notes.append("No known fault lies in the test period, so every alarm counts as false.")
    if unseen := len(ends) - len(judged.events):
        notes.append(
            f"No model can score any row in {unseen} of the {len(ends)} known faults, which count "
            "as neither caught nor missed."
        )
    false = chosen.alarm & judged.normal
    settling = np.zeros(len(false), dtype=bool)
    for end in ends:
        settling[end : end + chosen.candidate.monitor.memory] = True
    if 4 * (lingering := np.count_nonzero(false & settling)) > false.sum():
        notes.append(
            f"{lingering:,} of the recommended model's {false.sum():,} false alarms come just "
            "after a fault, while it still remembers the faulty rows."
        )
    return notes


def _verdict(reduced: Entrant, full: Entrant, judged: Judged) -> str:
    found = differences(reduced, full, judged)
    opening = next(words for outcomes, words in _OPENINGS if outcomes <= set(found.values()))
    model, saving = MODEL_TITLES[full.candidate.model], _saving(reduced.candidate, full.candidate)
    return f"{opening}: against the full data, {model} on {saving} {_standing(found)}."


def _description(entrant: Entrant, judged: Judged) -> str:
    """For a model that has no twin on the full data to be measured against."""
    facts = []
    if entrant.residuals is not None:
        facts.append(f"has an RMSE of {number(np.mean(entrant.residuals**2) ** 0.5)}")
    if judged.normal.any():
        rows = "the test rows" if judged.marked is None else "the normal test rows"
        facts.append(f"alarms on {percent(entrant.alarm[judged.normal].mean())} of {rows}")
    if judged.faulty.any():
        facts.append(f"detects {percent(entrant.alarm[judged.faulty].mean())} of the faulty rows")
    return f"{entrant.candidate.name}, {joined(facts)}."


def _standing(found: Mapping[str, Outcome]) -> str:
    clauses = [
        outcome.value.format(joined(measures))
        for outcome in Outcome
        if (measures := [words for words, each in found.items() if each is outcome])
    ]
    return joined(clauses, ", and ")


def _saving(reduced: Candidate, full: Candidate) -> str:
    parts = []
    if reduced.variant != "reduced-inputs":
        parts.append(f"{percent(reduced.rows / full.rows)} of the rows")
    if reduced.variant != "reduced-rows":
        parts.append(f"{reduced.tags} of {full.tags} tags")
    return joined(parts)
