"""Training a classifier for a fault that has few examples."""

from typing import Any

from islib_core.data.intake import Data
from islib_core.progress import SILENT, Progress
from islib_core.rare_faults.classifier import Classifier
from islib_core.rare_faults.study import study_faults


def train_classifier(
    data: Data,
    label: str | None = None,
    balance: str | None = None,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> Classifier:
    """Learn the faults that the column `label` marks, or where it is `above` or `below` a limit.

    Without `balance`, the way of balancing that does best on held-out real rows is taken.
    `study_faults` returns the evidence as well. Options are those of `ClassifierSettings`.
    """
    return study_faults(data, progress=progress, label=label, balance=balance, **options).classifier
