"""Training a monitor or soft sensor on healthy rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from islib_core.data.cleaning.preparation import Preparation, learn_preparation
from islib_core.data.feed import learn_frozen_rows
from islib_core.data.intake import MIN_ROWS, Data, as_table, usable_tags
from islib_core.data.reading.reader import reusable_options
from islib_core.data.stops import learn_stop_rule
from islib_core.data.table import Input, TagTable
from islib_core.errors import DataError, SettingsError, did_you_mean, listed
from islib_core.monitoring.arrival import Running
from islib_core.monitoring.calibration import calibrate
from islib_core.monitoring.encoding import Encoder
from islib_core.monitoring.inputs import as_inputs, learnable_rows, screen, with_history
from islib_core.monitoring.last_rows import LastRows
from islib_core.monitoring.models.base import Training
from islib_core.monitoring.models.catalogue import FITTERS
from islib_core.monitoring.models.relations import LAGS
from islib_core.monitoring.monitor import Monitor
from islib_core.monitoring.profiles import profile_tags
from islib_core.monitoring.settings import MONITORS, REGRESSORS, ModelName, ModelSettings
from islib_core.monitoring.tuning import SPACES, Tuning, tune
from islib_core.monitoring.wild import despiked
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress


@one_blas_thread
def train(
    data: Data,
    target: str | None = None,
    model: str | None = None,
    inputs: Any = None,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> Monitor:
    """Learn how the healthy plant behaves, and place the alarm limit.

    Args:
        data: The table of `clean` or `reduce` brings its cleaning, which is repeated on new data.
        target: The tag to predict. Without one, all inputs are monitored.
        model: One of `MONITORS`, or with a target one of `REGRESSORS`. The first is the default.
        inputs: A selection, or a list of tags or (tag, lag) pairs. The default is every tag.
        options: Any field of `ModelSettings`.
    """
    settings = ModelSettings.of(**options)
    target = None if target is None else str(target)
    name = _model_name(model, target)
    progress.update(0, "Looking at the training rows")
    table, preparation = _in_plant_units(as_table(data), target)
    stop_rule = learn_stop_rule(table)
    # Failed meters raise an alarm in service, but are no more fit to learn from than a shutdown.
    running = Running.of(table, stop_rule.changed(usual=()))
    offered = as_inputs(inputs, table, target)
    # With fewer unbroken rows than tags, the dynamic model alarms far more often than was asked.
    scant = np.sum(running.table.history >= LAGS) < max(MIN_ROWS, len(offered))
    if model is None and name == "dynamic" and scant:
        name = "pca"
    training, notes = _training(running, target, offered, inputs is not None, settings, name)

    tuning = _tuned(replace(training, progress=progress.part(0.1, 0.8)), name, notes)
    if tuning:
        training = replace(training, settings=settings.changed(**tuning.best))
    progress = progress.part(0.8 if tuning else 0.1, 1)
    progress.update(0, f"Training the {name} model")
    fit = FITTERS[name](replace(training, progress=progress.part(0, 0.8)))
    calibration = calibrate(training, fit, progress.part(0.8, 1))

    encoder = training.encoder
    # Rows that were smoothed or resampled cannot stand in front of rows that are yet to be.
    reusable = not (preparation.memory or running.idle[-1])
    context = (calibration.detector.memory + settings.window - 1) * reusable
    read = {*encoder.profiles, *stop_rule.tags, *stop_rule.witnesses}
    rules = tuple(rule for rule in preparation.rules if rule.tag in read)
    return Monitor(
        model=name,
        settings=training.settings,
        detector=calibration.detector,
        limit=calibration.limit,
        t2_limit=calibration.t2_limit,
        preparation=preparation.changed(rules=rules),
        stop_rule=stop_rule,
        frozen_rows=learn_frozen_rows(running.table, encoder.tags),
        last_rows=LastRows.of(running.table, encoder.tags, context),
        sampling=table.sampling,
        units={tag: unit for tag, unit in table.units.items() if tag in read},
        read_options=reusable_options(table),
        training_rows=len(training.rows),
        training_span=table.span,
        validation_error=calibration.error,
        tuning=tuning,
        notes=(*notes, *fit.notes, *_doubts(training, calibration.detector.noise)),
    )


def _model_name(model: str | None, target: str | None) -> ModelName:
    fitting: tuple[ModelName, ...] = MONITORS if target is None else REGRESSORS
    if model is None:
        return fitting[0]
    if model in fitting:
        return model
    if model not in (*MONITORS, *REGRESSORS):
        raise SettingsError(f"There is no model '{model}'. {did_you_mean(model, fitting)}")
    need = "needs a target. Without one" if target is None else "takes no target. With one"
    raise SettingsError(f"The model '{model}' {need}, the models are {listed(fitting)}.")


def knowing_stops(table: TagTable, target: str | None) -> TagTable:
    """The table with its stop rule, so that a model of rows without a shutdown still knows one."""
    return replace(table, stop_rule=learn_stop_rule(_in_plant_units(table, target)[0]))


def _in_plant_units(table: TagTable, target: str | None) -> tuple[TagTable, Preparation]:
    """The table in plant units, and a preparation that leaves new data in them too."""
    usable_tags(table, target)
    preparation = table.preparation
    if preparation is None:
        preparation = learn_preparation(table, target)
        table = preparation.apply(table)
    scaled = [rule for rule in preparation.rules if (rule.offset, rule.scale) != (0, 1)]
    if not scaled:
        return table, preparation
    restored = {
        rule.tag: table.column(rule.tag) * rule.scale + rule.offset
        for rule in scaled
        if rule.tag in table.tags
    }
    rules = tuple(rule.changed(offset=0, scale=1) for rule in preparation.rules)
    return table.with_values(restored), preparation.changed(rules=rules)


def _training(
    running: Running,
    target: str | None,
    offered: list[Input],
    chosen: bool,
    settings: ModelSettings,
    name: str,
) -> tuple[Training, list[str]]:
    """The rows and inputs to learn from, and notes. `chosen` inputs are the engineer's own."""
    table = running.table
    tags = dict.fromkeys([*(tag for tag, _ in offered), *([] if target is None else [target])])
    profiles = profile_tags(table, tags, ~running.idle)
    mended, spike_notes = despiked(table, profiles, ~running.idle)
    if mended:
        table = table.with_values(mended)
        profiles |= profile_tags(table, mended, ~running.idle)
    inputs, notes = screen(offered, profiles, keep_steady=target is not None and chosen)
    input_tags = list(dict.fromkeys(tag for tag, _ in inputs))
    learnable = learnable_rows(table, ~running.idle, input_tags, target, profiles)
    if target is not None:
        _check_target(
            target, profiles[target].std, learnable.sum() / np.sum(~running.idle), settings
        )
        profiles = {tag: profiles[tag] for tag in (*input_tags, target)}
    rows = with_history(
        table, learnable, LAGS if name == "dynamic" else max(lag for _, lag in inputs)
    )
    if running.idle.any():
        notes.append(f"{running.idle.sum():,} rows of a stopped plant were left out of training.")
    watched = {tag: profile for tag, profile in profiles.items() if profile.readings}
    encoder = Encoder.learn(table, rows, inputs, target, watched)
    return Training(table, encoder, rows, settings), notes + spike_notes


def _check_target(target: str, std: float, coverage: float, settings: ModelSettings) -> None:
    if not std:
        raise DataError(f"The target '{target}' is constant while the plant runs.")
    if settings.alarm_count > 1 and 2 * coverage * settings.window < settings.alarm_count:
        raise SettingsError(
            f"'{target}' has a reading in only {coverage:.1%} of rows, too few for an alarm on "
            f"{settings.alarm_count} of {settings.window}. Raise 'alarm_window' or lower the count."
        )


def _tuned(training: Training, name: str, notes: list[str]) -> Tuning | None:
    if not training.settings.tune:
        return None
    tuning = tune(training, name) if name in SPACES else None
    notes.append(tuning.summary if tuning else f"The {name} model has no settings to tune.")
    return tuning


def _doubts(training: Training, noise: float) -> list[str]:
    """What the engineer should know before trusting the model."""
    doubts = []
    target, rows = training.encoder.target, len(training.rows)
    if target is not None and noise > 0.5:
        doubts.append(
            f"On held-out rows the model explains only {max(1 - noise, 0):.0%} of the variance of "
            f"'{target}', so it can show only large faults. Try other inputs or longer lags."
        )
    if rows * training.settings.false_alarm_rate < 2:
        doubts.append(
            f"{rows:,} rows are too few to confirm a false-alarm rate of "
            f"{100 * training.settings.false_alarm_rate:g}%, so the limit is a rough one."
        )
    return doubts
