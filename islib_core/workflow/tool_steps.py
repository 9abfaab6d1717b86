"""The steps of the two tools beside the main job. Both work on the data as it was read."""

from islib_core.data.entries.check import EntryReport, examine_entries
from islib_core.data.entries.settings import EntrySettings
from islib_core.data.table import TagTable
from islib_core.progress import Progress
from islib_core.rare_faults.classifier import Classifier
from islib_core.rare_faults.settings import AlarmChoice, ClassifierSettings
from islib_core.rare_faults.study import FaultStudy, study_faults
from islib_core.workflow.split import Split
from islib_core.workflow.step import Step
from islib_core.workflow.steps import DATA, SPLIT


def _entries(table: TagTable, settings: EntrySettings, progress: Progress) -> EntryReport:
    return examine_entries(table, progress=progress, **dict(settings))


def _study(
    parts: Split,
    settings: ClassifierSettings,
    ignored: tuple[str, ...],
    label: str | None,
    progress: Progress,
) -> FaultStudy:
    """Cleaning would take a fault for an outlier, so the classifier learns from uncleaned rows."""
    barred = (*settings.excluded_tags, *ignored, *([label] if label else []))
    settings = settings.changed(excluded_tags=barred)
    return study_faults(parts.training, parts.test, progress=progress, **dict(settings))


def _in_use(study: FaultStudy, choice: AlarmChoice) -> Classifier:
    applies = choice.balance in (None, study.classifier.balance)
    return study.classifier.with_threshold(choice.threshold if applies else None)


ENTRIES = Step("entries", _entries, "Checking the entries", (DATA,), ("recipe.entries",), keep=2)
CLASSIFIER = Step(
    "classifier",
    _study,
    "Training the classifier",
    (SPLIT,),
    ("recipe.classifier", "recipe.goal.ignored_tags", "recipe.goal.label"),
)
CLASSIFIER_IN_USE = Step(
    "classifier_in_use", _in_use, needs=(CLASSIFIER,), uses=("recipe.classifier_alarm",)
)
"""The classifier with its alarm where the engineer set it."""
