"""A classifier together with the evidence for it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.feed import learn_frozen_rows
from islib_core.data.intake import Data, as_table
from islib_core.data.reading.reader import reusable_options
from islib_core.numerics.arrays import Floats, Mask
from islib_core.numerics.moments import Moments
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress
from islib_core.rare_faults import augmentation
from islib_core.rare_faults.classifier import Classifier
from islib_core.rare_faults.evaluation import Evaluation
from islib_core.rare_faults.labelling import Examples, label_rows
from islib_core.rare_faults.notes import training_notes
from islib_core.rare_faults.settings import Balance, ClassifierSettings
from islib_core.rare_faults.validation import Validation, best_trial


@dataclass(frozen=True)
class FaultStudy:
    """The classifier that validated best, and how it and its rivals did on real rows.

    Attributes:
        held_out: Every labelled training row, scored by a network that never saw its fold.
        test: The test rows, if they hold both classes.
        rivals: The best network of each balance, on the same held-out rows.
        search: `balance`, `neurons` and `auc` of every network that was tried.
        sensitivity: By input, how many times larger the error is without it.
        correlation: Between the inputs, on real rows.
        effect: The smallest difference between the classes that the power analysis provides for.
        synthetic: The synthetic rows that the classifier learned from, and which are faults.
    """

    classifier: Classifier
    settings: ClassifierSettings
    held_out: Evaluation
    test: Evaluation | None
    rivals: dict[Balance, Evaluation]
    search: pd.DataFrame
    sensitivity: pd.Series
    correlation: pd.DataFrame
    effect: float
    synthetic: tuple[Floats, Mask]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        return self.finding()

    def finding(self, threshold: float | None = None) -> str:
        """The summary, with the alarm at another threshold."""
        threshold = self.classifier.with_threshold(threshold).threshold
        held_out = f"On held-out rows the classifier {self.held_out.at(threshold)}"
        if self.test is None:
            return f"{held_out}."
        test = self.test.at(threshold)
        shares = f"{test.sensitivity:.0%} and {1 - test.specificity:.1%}"
        return f"{held_out}; in the test period, {shares}."

    @property
    def comparison(self) -> pd.DataFrame:
        """Each balance at its own best threshold, and its sensitivity at the paper's plain 0.5."""
        rows = {}
        for balance, evaluation in self.rivals.items():
            tried = self.search[self.search["balance"] == balance]
            best = evaluation.at(evaluation.best_threshold)
            rows[balance] = {
                "chosen": balance == self.classifier.balance,
                "neurons": int(tried.loc[tried["auc"].idxmax(), "neurons"]),
                "auc": evaluation.auc,
                "sensitivity": best.sensitivity,
                "specificity": best.specificity,
                "sensitivity_at_half": evaluation.at(0.5).sensitivity,
            }
        return pd.DataFrame.from_dict(rows, "index").rename_axis("balance")

    @property
    def rows_per_class(self) -> int:
        return augmentation.rows_per_class(self.effect, self.settings.power)

    @property
    def power_curve(self) -> pd.Series:
        """Rows per class, by the power that they give."""
        powers = np.linspace(0.5, 0.99, 50)
        return pd.Series([augmentation.rows_for_power(self.effect, p) for p in powers], powers)

    def augmented(self, training: Data) -> pd.DataFrame:
        """The labelled real rows, then the synthetic ones, which have no time and are marked."""
        table, tags = as_table(training), list(self.classifier.tags)
        fault, labelled = label_rows(table, self.settings)
        points, labels = self.synthetic
        real = table.frame.loc[labelled, tags]
        frame = pd.concat([real, pd.DataFrame(points, columns=tags)], ignore_index=True)
        marks = {
            "synthetic": np.arange(len(frame)) >= len(real),
            "fault": np.append(fault[labelled], labels),
            "row": pd.Series(table.row_numbers[labelled], dtype="Int64"),
        }
        if isinstance(real.index, pd.DatetimeIndex):
            marks[str(real.index.name or "Time")] = pd.Series(real.index)
        for place, (name, values) in enumerate(marks.items()):
            while name in frame.columns:
                name += "_"
            frame.insert(place, name, values)
        return frame


@one_blas_thread
def study_faults(
    training: Data, test: Data | None = None, *, progress: Progress = SILENT, **options: Any
) -> FaultStudy:
    """Compare the ways of balancing on held-out training rows, and train the best on all of them.

    The test rows are only scored. Options are those of `ClassifierSettings`.
    """
    settings = ClassifierSettings.of(**options)
    table = as_table(training)
    examples = Examples.of(table, settings)
    validation = Validation(examples, settings, progress.part(0, 0.05))
    trials = validation.search(progress.part(0.05, 0.85))
    best, learner = best_trial(trials), validation.whole
    held_out = validation.rescore(best, progress.part(0.85, 0.95))

    inputs = [examples.tags[column] for column in learner.columns]
    correlation = pd.DataFrame(Moments.of(learner.real).correlation, inputs, inputs)
    rivals = {
        balance: best_trial([trial for trial in trials if trial.balance == balance]).evaluation
        for balance in dict.fromkeys(trial.balance for trial in trials)
    }
    notes = training_notes(examples, settings, rivals, held_out, correlation)
    classifier = Classifier(
        tuple(inputs),
        examples.preparation,
        learner.scaling,
        learner.fit(best.balance, best.centres),
        held_out.best_threshold,
        best.balance,
        settings.rule,
        notes,
        reusable_options(table),
        learn_frozen_rows(examples.table, inputs),
    )
    progress.update(0.95, "Scoring the test rows")
    tested, test_notes = _tested(classifier, test, settings)
    lesson = learner.lesson(best.balance)
    return FaultStudy(
        classifier,
        settings,
        held_out,
        tested,
        rivals,
        pd.DataFrame(
            [(trial.balance, trial.centres, trial.evaluation.auc) for trial in trials],
            columns=["balance", "neurons", "auc"],
        ),
        validation.sensitivity(best)[inputs].sort_values(ascending=False),
        correlation,
        augmentation.smallest_effect(learner.real, learner.fault),
        (lesson.values[lesson.synthetic], lesson.fault[lesson.synthetic]),
        notes + test_notes,
    )


def _tested(
    classifier: Classifier, test: Data | None, settings: ClassifierSettings
) -> tuple[Evaluation | None, tuple[str, ...]]:
    """How the classifier does on the test rows or, if they lack a class, a note on its alarms."""
    if test is None or not len(test):
        return None, ()
    table = as_table(test)
    scores = classifier.score(table)
    fault = labelled = np.zeros(len(table), dtype=bool)
    if settings.label is None or settings.label in table.frame.columns:
        fault, labelled = label_rows(table, settings)
    if fault.any() and (labelled & ~fault).any():
        return Evaluation.of(scores["probability"].to_numpy()[labelled], fault[labelled]), ()
    return None, (
        "The test period does not hold both faults and normal rows, so the figures are from "
        f"held-out training rows. {scores['alarm'].mean():.1%} of the test rows alarm.",
    )
