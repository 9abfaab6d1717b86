"""Training each model on the full data, the reduced data and a blind sample of the same size."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.intake import usable_tags
from islib_core.data.table import Input, TagTable
from islib_core.errors import DataError, IslibError, listed
from islib_core.monitoring.comparison_settings import (
    MODEL_TITLES,
    VARIANT_TITLES,
    ComparisonSettings,
    Variant,
    suitable_models,
)
from islib_core.monitoring.monitor import Monitor
from islib_core.monitoring.settings import REGRESSORS, ModelName, ModelSettings
from islib_core.monitoring.training import knowing_stops, train
from islib_core.numerics.arrays import Mask
from islib_core.progress import SILENT, Progress

# Whether a variant has the reduced rows, and the reduced inputs. The most reduced is last.
_REDUCES: dict[Variant, tuple[bool, bool]] = {
    "full": (False, False),
    "reduced-inputs": (False, True),
    "reduced-rows": (True, False),
    "reduced": (True, True),
}
_FEWEST_STRETCHES = 10
_MEMORIES_PER_STRETCH = 20


@dataclass(frozen=True)
class Candidate:
    """A trained model. `rows` is the size of its training data; `seconds` leaves out tuning."""

    model: ModelName
    variant: Variant
    monitor: Monitor
    rows: int
    seconds: float

    @property
    def name(self) -> str:
        return _name(self.model, self.variant)

    @property
    def tags(self) -> int:
        """How many tags it takes as inputs, each counted once whatever its lags."""
        return len({tag for tag, _ in self.monitor.inputs})


@dataclass(frozen=True)
class Candidates:
    """The models that could be trained, and the reason for each that could not."""

    trained: tuple[Candidate, ...]
    failures: Mapping[str, str]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        return f"Trained {len(self.trained)} of {len(self.trained) + len(self.failures)} models."


def train_candidates(
    full: TagTable,
    reduced_rows: Mask,
    target: str | None = None,
    inputs: Sequence[Input] | None = None,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> Candidates:
    """Train every chosen model on every chosen variant. Variants that are the same count once.

    `inputs` are the reduced inputs; None means all tags. The options are `ComparisonSettings`.
    """
    settings = ComparisonSettings.of(**options)
    if reduced_rows.dtype != bool or len(reduced_rows) != len(full):
        raise DataError(f"'reduced_rows' needs a true or false for each of the {len(full):,} rows.")
    every_tag = {Input(tag) for tag in usable_tags(full, target)}
    fewer_rows = not reduced_rows.all()
    other_inputs = inputs is not None and set(inputs) != every_tag
    variants = _distinct(settings.variants, fewer_rows, other_inputs)
    plan = list(product(settings.models_for(target), variants))
    full = knowing_stops(full, target)
    train_one = partial(train, target=target, **dict(settings.model))
    trained: list[Candidate] = []
    failures: dict[str, str] = {}
    for done, (model, variant) in enumerate(plan):
        name = _name(model, variant)
        progress.update(done / len(plan), f"Training {name}")
        reduces_rows, reduces_inputs = variants[variant]
        rows, chosen = reduced_rows, inputs if reduces_inputs else None
        if variant == "every-nth":
            rows = every_nth(len(full), int(rows.sum()), _memory(model, chosen, trained))
        part = progress.part(done / len(plan), (done + 1) / len(plan))
        fit = partial(train_one, model=model, inputs=chosen, progress=part)
        _load_libraries(model, settings.model.changed(trees=5, tuning_trials=1))
        try:
            trained.append(_timed(model, variant, fit, full.take(rows) if reduces_rows else full))
        except IslibError as error:
            failures[name] = str(error)
    if not trained:
        raise DataError(f"No model could be trained. {next(iter(failures.values()))}")
    notes = [f"{name} could not be trained. {reason}" for name, reason in failures.items()]
    if not (fewer_rows or other_inputs):
        notes.append("No rows or inputs were left out, so there is no reduced model to compare.")
    if unsuited := set(settings.models) - set(suitable_models(target)):
        notes.append(f"{listed(sorted(unsuited))} cannot be used for this goal.")
    return Candidates(tuple(trained), failures, tuple(notes))


def recommend(trained: Sequence[Candidate]) -> Candidate:
    """The model on the most reduced data: that is the data which the engineer's decisions made.

    Among soft sensors it is the one with the least error on held-out training blocks. Monitors
    have no such common measure, and the default one is taken.
    """
    variant = max((each.variant for each in trained), key=["every-nth", *_REDUCES].index)
    rivals = [each for each in trained if each.variant == variant]
    if rivals[0].monitor.target is None:
        return rivals[0]
    return min(rivals, key=lambda each: each.monitor.validation_error)


def every_nth(rows: int, count: int, memory: int = 0) -> Mask:
    """Exactly `count` of the rows, evenly spread.

    A model that looks `memory` rows back cannot learn from lone rows. It gets every nth stretch
    instead, long enough that few rows are lost to its lags and short enough to span the period.
    """
    longest = max(count // _FEWEST_STRETCHES, 1)
    stretch = min(_MEMORIES_PER_STRETCH * memory + 1, longest)
    stretches = -(-count // stretch)
    kept = np.arange(count)
    skipped = (kept // stretch) * (rows - count) // max(stretches - 1, 1)
    mask = np.zeros(rows, dtype=bool)
    mask[kept + skipped] = True
    return mask


def _distinct(
    wanted: Sequence[Variant], fewer_rows: bool, other_inputs: bool
) -> dict[Variant, tuple[bool, bool]]:
    """The wanted variants under the names of what they really reduce, the baseline last."""
    real = {
        (rows and fewer_rows, inputs and other_inputs)
        for variant, (rows, inputs) in _REDUCES.items()
        if variant in wanted
    }
    variants = {variant: reduces for variant, reduces in _REDUCES.items() if reduces in real}
    if "every-nth" in wanted and fewer_rows:
        # With the inputs of the reduced model, so that only the choice of rows differs.
        inputs = other_inputs and ("reduced" in variants or "reduced-rows" not in variants)
        variants["every-nth"] = (True, inputs)
    return variants or {"full": _REDUCES["full"]}


def _memory(model: ModelName, inputs: Sequence[Input] | None, trained: Sequence[Candidate]) -> int:
    """How far the model looks back, by its other variants. With none to tell, as far as any may."""
    memories = [each.monitor.memory for each in trained if each.model == model]
    return max([*(memories or [sys.maxsize]), *(lag for _, lag in inputs or ())])


@cache
def _load_libraries(model: ModelName, settings: ModelSettings) -> None:
    """Train on a few rows of noise, or the first candidate's time would include the imports."""
    noise = pd.DataFrame(np.random.default_rng(0).standard_normal((60, 4)), columns=list("abcd"))
    with suppress(IslibError):
        train(noise, "a" if model in REGRESSORS else None, model, **dict(settings))


def _timed(
    model: ModelName, variant: Variant, fit: Callable[[TagTable], Monitor], table: TagTable
) -> Candidate:
    start = perf_counter()
    monitor = fit(table)
    tuning = monitor.tuning.seconds if monitor.tuning else 0.0
    return Candidate(model, variant, monitor, len(table), perf_counter() - start - tuning)


def _name(model: ModelName, variant: Variant) -> str:
    return f"{MODEL_TITLES[model]}, {VARIANT_TITLES[variant]}"
