"""Principal component analysis, with the squared prediction error (SPE) and Hotelling's T²."""

from dataclasses import dataclass

import numpy as np

from islib_core.errors import SettingsError
from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.monitoring.settings import ModelSettings
from islib_core.numerics.arrays import Floats
from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.moments import Moments, leave_one_out

# A component that a fold never saw move would otherwise have an infinite T².
_LEAST_VARIANCE = 1e-3


@dataclass(frozen=True)
class Pca(Model):
    """`axes` is tags × components, and `spreads` the standard deviation along each."""

    centre: Floats
    axes: Floats
    spreads: Floats
    alarms_on_t2: bool

    def predict(self, batch: Batch) -> Floats:
        expected = (self.axes @ self._scores(batch)).T
        expected += self.centre
        return expected

    def terms(self, batch: Batch) -> Floats:
        if not self.alarms_on_t2:
            return super().terms(batch)
        # Turning the scaled scores back to the tags keeps their length, so these add up to T².
        return ((self.axes / self.spreads) @ self._scores(batch)).T ** 2

    def statistics(self, batch: Batch) -> tuple[Floats, Floats]:
        """The statistic and T² from lengths alone: no residual is formed."""
        squares = np.square(self._scores(batch))
        t2 = self.spreads**-2 @ squares
        if self.alarms_on_t2:
            return t2, t2
        inputs, centre = batch.inputs, self.centre
        length = np.einsum("ij,ij->i", inputs, inputs) - inputs @ (2 * centre) + centre @ centre
        return np.maximum(length - squares.sum(axis=0), 0), t2

    def _scores(self, batch: Batch) -> Floats:
        """Components × rows."""
        scores = self.axes.T @ batch.inputs.T
        scores -= (self.centre @ self.axes)[:, None]
        return scores


def fit_pca(training: Training) -> Fit:
    parts = training.moments(lambda batch: batch.inputs)
    sets = training.progress.part(0.7, 1).track([Moments.total(parts), *leave_one_out(parts)])
    fits = [(moments.mean, *principal_axes(moments.covariance)) for moments in sets]
    variances = fits[0][1]
    count = component_count(variances, training.settings)
    on_t2 = training.settings.pca_statistic == "t2"
    model, *folds = (
        Pca(mean, axes[:, :count], np.sqrt(np.maximum(spread[:count], _LEAST_VARIANCE)), on_t2)
        for mean, spread, axes in fits
    )
    share = variances[:count].sum() / variances.sum()
    note = f"{count} of {len(variances)} components are kept, with {share:.0%} of the variance."
    return Fit(model, tuple(folds), (note,))


def component_count(variances: Floats, settings: ModelSettings) -> int:
    """The components to keep: always fewer than the tags, or there would be no residual."""
    most = len(variances) - 1
    if settings.components is None:
        return min(components_for(variances, settings.variance), most)
    if settings.components > most:
        raise SettingsError(
            f"The setting 'components' cannot be {settings.components}: with {len(variances)} tags "
            f"that leaves no residual to monitor. Use at most {most}."
        )
    return settings.components
