"""Trying ways of balancing and sizes of network on real rows that had no part in the training."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Floats, Ints, Mask, chunks, spread
from islib_core.progress import SILENT, Progress
from islib_core.rare_faults.balancing import Lesson, TooFewPoints, make_lesson
from islib_core.rare_faults.evaluation import Evaluation
from islib_core.rare_faults.labelling import FOLDS, Examples
from islib_core.rare_faults.network import Network
from islib_core.rare_faults.scaling import Scaling, screen
from islib_core.rare_faults.settings import BALANCE_NAMES, Balance, ClassifierSettings

_FIRST_SIZES = (10, 30, 100)
_SMALLEST_GAIN = 0.001
_SENSITIVITY_ROWS = 400


@dataclass(frozen=True)
class Learner:
    """Some real rows, and all that is learned from them alone: inputs, scaling, synthetic rows."""

    columns: Ints
    scaling: Scaling
    real: Floats
    fault: Mask
    prevalence: float
    settings: ClassifierSettings
    _lessons: dict[Balance, Lesson] = field(default_factory=dict)

    @classmethod
    def of(
        cls, values: Floats, fault: Mask, prevalence: float, settings: ClassifierSettings
    ) -> "Learner":
        limit = settings.correlation_limit if settings.drop_redundant else None
        columns = screen(values, fault, limit)
        scaling = Scaling.learn(values[:, columns], fault)
        real = scaling.filled(values[:, columns])
        return cls(columns, scaling, real, fault, prevalence, settings)

    def lesson(self, balance: Balance) -> Lesson:
        if balance not in self._lessons:
            self._lessons[balance] = make_lesson(
                balance, self.real, self.fault, self.prevalence, self.scaling, self.settings
            )
        return self._lessons[balance]

    def fit(self, balance: Balance, centres: int) -> Network:
        from islib_core.rare_faults.estimator import RbfClassifier

        lesson = self.lesson(balance)
        estimator = RbfClassifier(centres, random_state=self.settings.seed)
        scaled = self.scaling.apply(lesson.values)
        return estimator.fit(scaled, lesson.fault, lesson.weights).network_

    def scaled(self, values: Floats) -> Floats:
        """Rows with every candidate input, as the network takes them."""
        return self.scaling.apply(values[:, self.columns])


@dataclass(frozen=True)
class Trial:
    """A balance and a size, the network of each fold, and how they did on held-out rows."""

    balance: Balance
    centres: int
    networks: list[Network]
    evaluation: Evaluation


class Validation:
    """Cross-validation in which held-out rows neither label nor bound any synthetic point."""

    def __init__(
        self, examples: Examples, settings: ClassifierSettings, progress: Progress = SILENT
    ) -> None:
        self.examples, self.settings = examples, settings
        working, prevalence = examples.working, float(examples.fault.mean())
        values = examples.table.values(examples.tags, examples.rows[working])
        fault, held = examples.fault[working], examples.folds[working] == np.c_[:FOLDS]
        self.whole = Learner.of(values, fault, prevalence, settings)
        self.learners = [
            Learner.of(values[~out], fault[~out], prevalence, settings)
            for out in progress.track(held, "Preparing the folds")
        ]
        self._held = [
            each.scaled(values[out]) for each, out in zip(self.learners, held, strict=True)
        ]
        self._faults = [fault[out] for out in held]

    def search(self, progress: Progress) -> list[Trial]:
        """Try a few sizes with each balance, then refine the best until that gains nothing."""
        sizes = [self.settings.centres] if self.settings.centres else _FIRST_SIZES
        plan = [
            (balance, size) for balance in self._balances(progress.part(0, 0.2)) for size in sizes
        ]
        trials = [
            self._try(balance, size)
            for balance, size in progress.part(0.2, 0.9).track(plan, "Trying networks")
        ]
        while not self.settings.centres:
            best = best_trial(trials)
            tried = sorted(each.centres for each in trials if each.balance == best.balance)
            place = tried.index(best.centres)
            beside = tried[max(place - 1, 0) : place + 2]
            for size in sorted({(best.centres + other) // 2 for other in beside} - set(tried)):
                progress.update(0.9, "Refining the size of the network")
                trials.append(self._try(best.balance, size))
            if best_trial(trials).evaluation.auc < best.evaluation.auc + _SMALLEST_GAIN:
                break
        return trials

    def _balances(self, progress: Progress) -> list[Balance]:
        """The balances to try. One that was not asked for is dropped if it cannot be done."""
        balances = [self.settings.balance] if self.settings.balance else list(BALANCE_NAMES)
        for balance in list(balances):
            try:
                for learner in progress.track(
                    [self.whole, *self.learners], "Balancing the classes"
                ):
                    learner.lesson(balance)
            except TooFewPoints:
                if self.settings.balance:
                    raise
                balances.remove(balance)
        return balances

    def _try(self, balance: Balance, centres: int) -> Trial:
        networks = [learner.fit(balance, centres) for learner in self.learners]
        held = [each.probability(rows) for each, rows in zip(networks, self._held, strict=True)]
        evaluation = Evaluation.of(np.concatenate(held), np.concatenate(self._faults))
        return Trial(balance, centres, networks, evaluation)

    def rescore(self, trial: Trial, progress: Progress) -> Evaluation:
        """The trial on every labelled row, where the search used a thinned table."""
        examples = self.examples
        probability = np.empty(len(examples.rows))
        for fold in progress.track(range(FOLDS), "Scoring held-out rows"):
            learner, held = self.learners[fold], np.flatnonzero(examples.folds == fold)
            tags = [examples.tags[column] for column in learner.columns]
            for part in chunks(len(held), len(tags) + trial.centres):
                scaled = learner.scaling.apply(
                    examples.table.values(tags, examples.rows[held[part]])
                )
                probability[held[part]] = trial.networks[fold].probability(scaled)
        return Evaluation.of(probability, examples.fault)

    def sensitivity(self, trial: Trial) -> pd.Series:
        """For each input, the error with that input held at its mean over the ordinary error.

        The error is the cross-entropy on held-out rows, with both classes counting alike.
        """
        errors, ordinary = np.zeros(len(self.examples.tags)), 0.0
        for learner, network, rows, fault in zip(
            self.learners, trial.networks, self._held, self._faults, strict=True
        ):
            classes = [
                each[spread(len(each), _SENSITIVITY_ROWS)] for each in (rows[fault], rows[~fault])
            ]
            means = learner.scaling.apply(learner.real).mean(axis=0)
            error = _cross_entropy(network, *classes)
            ordinary += error
            errors += error
            for column, fixed in zip(learner.columns, np.eye(len(means), dtype=bool), strict=True):
                held = [np.where(fixed, means, each) for each in classes]
                errors[column] += _cross_entropy(network, *held) - error
        return pd.Series(errors / ordinary, self.examples.tags)


def best_trial(trials: Sequence[Trial]) -> Trial:
    """The one with the largest area under the ROC curve; of equals, the first."""
    return max(trials, key=lambda trial: trial.evaluation.auc)


def _cross_entropy(network: Network, faulty: Floats, normal: Floats) -> float:
    right = (network.probability(faulty), 1 - network.probability(normal))
    return sum(-np.log(chances.clip(1e-6, 1 - 1e-6)).mean() for chances in right) / 2
