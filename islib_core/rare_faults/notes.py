"""What the engineer should know about how a classifier was trained."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import runs
from islib_core.rare_faults.evaluation import Evaluation
from islib_core.rare_faults.labelling import FOLDS, Examples
from islib_core.rare_faults.settings import Balance, ClassifierSettings
from islib_core.wording import counted

_WEAK_AUC = 0.7
_SUSPICIOUS_AUC = 0.999


def training_notes(
    examples: Examples,
    settings: ClassifierSettings,
    tried: Collection[Balance],
    held_out: Evaluation,
    correlation: pd.DataFrame,
) -> tuple[str, ...]:
    notes = []
    if held_out.auc < _WEAK_AUC:
        notes.append(
            f"These tags say little about the fault: the area under the ROC curve is "
            f"{held_out.auc:.2f}, where 0.5 is chance. Do not rely on this classifier."
        )
    if held_out.auc > _SUSPICIOUS_AUC:
        notes.append(
            "The classes separate almost perfectly. Check that no input is derived from the label."
        )
    notes += [*_on_rows(examples), *_on_inputs(examples, settings, correlation)]
    if settings.balance is None and "monte-carlo" not in tried:
        notes.append("Too few uniform Monte Carlo points lay nearest to a fault to try them.")
    return tuple(notes)


def _on_rows(examples: Examples) -> Iterator[str]:
    faults, episodes = int(examples.fault.sum()), len(runs(examples.fault)[0])
    yield (
        f"{faults:,} of {len(examples.fault):,} labelled training rows are faults "
        f"({examples.fault.mean():.1%}), in {counted(episodes, 'episode')}."
    )
    if episodes < FOLDS:
        yield (
            "With so few episodes, held-out faults come from an episode that was also trained on. "
            "Expect worse figures on a new one."
        )
    if len(examples.working) < len(examples.rows):
        yield f"The networks learned from {len(examples.working):,} rows, spread over each class."


def _on_inputs(
    examples: Examples, settings: ClassifierSettings, correlation: pd.DataFrame
) -> Iterator[str]:
    if len(correlation) < len(examples.tags):
        yield f"The inputs are the {len(correlation)} most telling of {len(examples.tags):,} tags."
    strength = np.triu(correlation.abs().to_numpy(), 1)
    if pairs := int((strength > settings.correlation_limit).sum()):
        first, second = correlation.index[list(np.unravel_index(strength.argmax(), strength.shape))]
        yield (
            f"Pairs of inputs that correlate above {settings.correlation_limit:g}: {pairs}. The "
            f"closest is '{first}' and '{second}' ({strength.max():.3f}). Both are kept, since "
            "their difference may be what shows the fault."
        )
