"""Which rows are faults, and how they are split for validation."""

from dataclasses import dataclass

import numpy as np

from islib_core.data.cleaning.preparation import Preparation, TagRule
from islib_core.data.health.findings import find_non_readings
from islib_core.data.intake import usable_tags
from islib_core.data.labels import fault_rows
from islib_core.data.periods import within
from islib_core.data.table import TagTable
from islib_core.errors import DataError, SettingsError
from islib_core.numerics.arrays import Ints, Mask, runs, spread
from islib_core.rare_faults.settings import ClassifierSettings

FOLDS = 4
MIN_PER_CLASS = 10
_MOST_FAULTS = 2_000
_MOST_NORMAL = 4_000


@dataclass(frozen=True)
class Examples:
    """The labelled rows of a table, and the tags that may be inputs.

    Attributes:
        preparation: Blanks missing-value codes, and has been applied to `table`.
        rows: Their positions in the table. `fault` and `folds` have a value for each.
        working: Which of them the networks learn from: a long table is thinned, class by class.
    """

    table: TagTable
    preparation: Preparation
    tags: list[str]
    rows: Ints
    fault: Mask
    folds: Ints
    working: Ints

    @classmethod
    def of(cls, table: TagTable, settings: ClassifierSettings) -> "Examples":
        fault, labelled = label_rows(table, settings)
        fault = fault[labelled]
        _require_both_classes(fault, settings)
        table.require(settings.excluded_tags)
        tags = usable_tags(table.without([settings.label or "", *settings.excluded_tags]))
        classes = {_MOST_FAULTS: np.flatnonzero(fault), _MOST_NORMAL: np.flatnonzero(~fault)}
        working = np.concatenate([rows[spread(len(rows), most)] for most, rows in classes.items()])
        rows = np.flatnonzero(labelled)
        rules = (
            TagRule(tag=tag, codes=found.codes, impossible_from=found.limit)
            for tag, found in find_non_readings(table.select(tags)).items()
        )
        preparation = Preparation(rules=tuple(rules))
        folds = fold_numbers(fault)
        return cls(
            preparation.apply(table), preparation, tags, rows, fault, folds, np.sort(working)
        )


def label_rows(table: TagTable, settings: ClassifierSettings) -> tuple[Mask, Mask]:
    """Which rows are faults by any of the settings' rules, and which have a label at all."""
    if not settings.has_rule:
        raise SettingsError(
            "Say which rows are faults: name a label column, a tag with its fault limit, or mark "
            "fault periods."
        )
    marked = within(settings.periods, table.index)
    if settings.label is None:
        return marked, np.ones(len(table), dtype=bool)
    if settings.has_limit:
        values = table.column(settings.label)
        fault, labelled = settings.beyond_limits(values), ~np.isnan(values)
    else:
        fault, labelled = fault_rows(table, settings.label)
    return fault | marked, labelled | marked


def _require_both_classes(fault: Mask, settings: ClassifierSettings) -> None:
    """Refuse labelled rows that are too few of either class to validate on."""
    faults, normal = int(fault.sum()), int((~fault).sum())
    if min(faults, normal) >= MIN_PER_CLASS:
        return
    found = f"{faults:,} fault and {normal:,} normal training rows, where {settings.rule}"
    if not faults or not normal:
        raise DataError(
            f"There is only one class: {found}. A classifier needs both. Change the rule, "
            "shorten the test period if the faults lie in it, or train a monitor, which needs none."
        )
    raise DataError(
        f"Too few {'faults' if faults < normal else 'normal rows'} to validate: {found}. "
        f"At least {MIN_PER_CLASS} of each are needed. Label more, or train a monitor instead."
    )


def fold_numbers(fault: Mask) -> Ints:
    """Contiguous folds with about as many faults each.

    Rows of one episode are alike, so an episode is cut only if the folds cannot be filled
    otherwise. Normal rows are cut at the same places, unless that leaves a fold short of them.
    """
    starts = runs(fault)[0]
    before = np.cumsum(fault)[starts] - 1
    wanted = np.arange(1, FOLDS) * fault.sum() / FOLDS
    cuts = starts[np.abs(before[:, None] - wanted).argmin(axis=0)]
    folds = np.searchsorted(cuts, np.arange(len(fault)), side="right")
    for members in (fault, ~fault):
        count = int(members.sum())
        if np.bincount(folds[members], minlength=FOLDS).min() < max(0.04 * count, 1):
            folds[members] = np.arange(count) * FOLDS // count
    return folds
