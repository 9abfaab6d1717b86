"""The steps of the main job, and how each hands over to the next."""

import numpy as np

from islib_core.data.cleaning.cleaner import Cleaned, clean
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.entries.settings import EntryChoices
from islib_core.data.reading.settings import ReadOptions
from islib_core.data.table import Input, TagTable
from islib_core.errors import DataError
from islib_core.instances.decisions import RegionDecisions, decide
from islib_core.instances.regions import Regions, find_regions
from islib_core.instances.selection import RowSelection, select_rows
from islib_core.instances.settings import (
    RegionChoices,
    RegionSettings,
    WindowChoice,
    WindowSettings,
)
from islib_core.monitoring.candidates import Candidates, train_candidates
from islib_core.monitoring.comparison import Comparison, compare
from islib_core.monitoring.comparison_settings import ComparisonSettings
from islib_core.monitoring.monitor import Monitor
from islib_core.monitoring.settings import ModelSettings
from islib_core.monitoring.training import knowing_stops, train
from islib_core.numerics.arrays import Mask
from islib_core.progress import Progress
from islib_core.variables.choices import chosen_inputs
from islib_core.variables.selection import Selection, select_variables
from islib_core.variables.settings import InputChoices, VariableSettings
from islib_core.workflow.source import Source
from islib_core.workflow.split import Split, Training, known_faults, split, training
from islib_core.workflow.step import Step

Inputs = tuple[Input, ...] | None
TARGET = "recipe.goal.target"


def _read(source: Source | None, options: ReadOptions, progress: Progress) -> TagTable | None:
    return source.load(options, progress) if source else None


def _wrong_entries(choices: EntryChoices) -> tuple[int, ...]:
    return choices.confirmed if choices.leave_out else ()


def _clean(
    start: Training,
    wrong_entries: tuple[int, ...],
    target: str | None,
    settings: CleanSettings,
    progress: Progress,
) -> Cleaned:
    settings = settings.changed(excluded_rows=(*settings.excluded_rows, *wrong_entries))
    return clean(start.table, target, progress=progress, **dict(settings))


def _full(start: Training, cleaned: Cleaned | None) -> TagTable:
    return cleaned.table if cleaned else start.table


def _regions(
    full: TagTable, target: str | None, settings: RegionSettings, progress: Progress
) -> Regions:
    return find_regions(full, target, progress=progress, **dict(settings))


def _decide(regions: Regions | None, choices: RegionChoices) -> RegionDecisions | None:
    return decide(regions, choices) if regions else None


def _accepted_rows(full: TagTable, decisions: RegionDecisions | None) -> Mask:
    return decisions.rows if decisions else np.ones(len(full), dtype=bool)


def _accepted(full: TagTable, rows: Mask, progress: Progress) -> TagTable:
    if not rows.any():
        raise DataError("Every region is rejected, so no rows are left. Accept at least one.")
    return full.take(rows)


def _window(
    accepted: TagTable,
    rows: Mask,
    regions: Regions | None,
    target: str | None,
    settings: WindowSettings,
    progress: Progress,
) -> RowSelection:
    labels = regions.labels.to_numpy()[rows] if regions else None
    return select_rows(accepted, target, labels, progress=progress, **dict(settings))


def _reduced_rows(accepted: Mask, selection: RowSelection | None, choice: WindowChoice) -> Mask:
    rows = accepted.copy()
    if selection:
        rows[accepted] = selection.rows(choice)
    return rows


def _variables(
    accepted: TagTable,
    target: str | None,
    settings: VariableSettings,
    progress: Progress,
) -> Selection | None:
    if target is None:
        return None
    return select_variables(accepted, target, progress=progress, **dict(settings))


def _inputs(
    full: TagTable, selection: Selection | None, target: str | None, choices: InputChoices
) -> Inputs:
    return chosen_inputs(selection, choices, full.tags, target)


def _candidates(
    full: TagTable,
    rows: Mask,
    inputs: Inputs,
    target: str | None,
    settings: ComparisonSettings,
    progress: Progress,
) -> Candidates:
    return train_candidates(full, rows, target, inputs, progress=progress, **dict(settings))


def _monitor(
    full: TagTable,
    rows: Mask,
    inputs: Inputs,
    target: str | None,
    settings: ModelSettings,
    model: str | None,
    progress: Progress,
) -> Monitor:
    reduced = knowing_stops(full, target).take(rows)
    return train(reduced, target, model, inputs, progress=progress, **dict(settings))


def _compare(
    candidates: Candidates, parts: Split, faults: Mask | None, progress: Progress
) -> Comparison:
    return compare(candidates, parts.test, faults, progress=progress)


def _bits(rows: Mask) -> str:
    return np.packbits(rows).tobytes().hex()


DATA: Step[TagTable] = Step(
    "data", Source.load, "Reading the data", uses=("source", "recipe.read"), keep=1
)
TEST_DATA = Step("test_data", _read, "Reading", uses=("test_source", "recipe.read"), keep=1)
SPLIT = Step(
    "split",
    split,
    needs=(DATA, TEST_DATA),
    uses=("recipe.goal.test_share", "recipe.goal.test_start"),
    keep=1,
)
TRAINING = Step(
    "training",
    training,
    needs=(SPLIT,),
    uses=(TARGET, "recipe.goal.ignored_tags", "recipe.goal.label"),
    keep=1,
)
WRONG_ENTRIES = Step(
    "wrong_entries", _wrong_entries, uses=("recipe.entry_choices",), identity=sorted
)
CLEAN = Step(
    "clean", _clean, "Cleaning", (TRAINING, WRONG_ENTRIES), (TARGET, "recipe.clean"), keep=2
)
FULL = Step("full", _full, needs=(TRAINING, CLEAN), keep=1)
"""All training rows after cleaning. The masks below are over these rows."""

REGIONS = Step("regions", _regions, "Finding regions", (FULL,), (TARGET, "recipe.regions"))
DECISIONS = Step("decisions", _decide, needs=(REGIONS,), uses=("recipe.region_choices",))
ACCEPTED_ROWS = Step("accepted_rows", _accepted_rows, needs=(FULL, DECISIONS), identity=_bits)
ACCEPTED = Step("accepted", _accepted, "Gathering accepted rows", (FULL, ACCEPTED_ROWS), keep=1)
WINDOW = Step(
    "window",
    _window,
    "Enlarging the window",
    (ACCEPTED, ACCEPTED_ROWS, REGIONS),
    (TARGET, "recipe.window"),
)
REDUCED_ROWS = Step(
    "reduced_rows",
    _reduced_rows,
    needs=(ACCEPTED_ROWS, WINDOW),
    uses=("recipe.window_choice",),
    identity=_bits,
)
VARIABLES = Step(
    "variables",
    _variables,
    "Selecting inputs",
    (ACCEPTED,),
    (TARGET, "recipe.variables"),
)
INPUTS = Step(
    "inputs", _inputs, needs=(FULL, VARIABLES), uses=(TARGET, "recipe.input_choices"), identity=repr
)
CANDIDATES = Step(
    "candidates",
    _candidates,
    "Training models",
    (FULL, REDUCED_ROWS, INPUTS),
    (TARGET, "recipe.models"),
    keep=3,
)
MONITOR = Step(
    "monitor", _monitor, "Training", CANDIDATES.needs, (TARGET, "recipe.models.model"), (None,)
)
"""One model on the reduced data, without a comparison. `given` names the model."""

FAULTS = Step("faults", known_faults, needs=(SPLIT,), uses=("recipe.goal.label", "recipe.faults"))
COMPARISON = Step("comparison", _compare, "Comparing models", (CANDIDATES, SPLIT, FAULTS), keep=3)

MAIN_STEPS = (DATA, CLEAN, REGIONS, WINDOW, VARIABLES, COMPARISON)
