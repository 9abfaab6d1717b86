"""Steps beside the main job that describe the training rows: their health and their outliers."""

from islib_core.data.cleaning.cleaner import Cleaned, clean
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.health.outliers import Outliers
from islib_core.data.health.report import Health, assess
from islib_core.data.health.settings import OutlierSettings
from islib_core.progress import Progress
from islib_core.workflow.split import Training
from islib_core.workflow.step import Step
from islib_core.workflow.steps import CLEAN, TARGET, TRAINING, WRONG_ENTRIES


def _health(start: Training, cleaned: Cleaned | None, progress: Progress) -> Health:
    if cleaned is None:
        return assess(start.table, progress=progress)
    return assess(start.table, cleaned.findings, cleaned.excluded, progress=progress)


def _outliers(
    start: Training,
    wrong_entries: tuple[int, ...],
    target: str | None,
    settings: CleanSettings,
    test: OutlierSettings,
    progress: Progress,
) -> Outliers | None:
    rows = (*settings.excluded_rows, *wrong_entries)
    trial = settings.changed(outliers=test, excluded_rows=rows)
    return clean(start.table, target, progress=progress, **dict(trial)).outliers


HEALTH = Step("health", _health, "Checking each tag's health", (TRAINING, CLEAN), keep=3)
OUTLIERS = Step(
    "outliers",
    _outliers,
    "Testing for outliers",
    (TRAINING, WRONG_ENTRIES),
    (TARGET, "recipe.clean"),
)
"""Given `OutlierSettings`: exactly what the cleaning would remove with them."""
