"""Rebuilding a saved classifier, with every part checked against the others."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from islib_core.data.cleaning.preparation import Preparation
from islib_core.numerics.arrays import Floats
from islib_core.rare_faults.classifier import FORMAT_VERSION, Classifier
from islib_core.rare_faults.network import Network
from islib_core.rare_faults.scaling import Scaling
from islib_core.rare_faults.settings import Balance
from islib_core.settings import Settings

__all__ = ["FORMAT_VERSION", "restore"]


class _Manifest(Settings):
    tags: tuple[str, ...] = Field(min_length=1)
    preparation: Preparation
    threshold: float = Field(ge=0, le=1)
    balance: Balance
    rule: str
    notes: tuple[str, ...]
    read_options: dict[str, Any]
    frozen_rows: int | None = Field(None, ge=1)


def restore(manifest: Mapping[str, Any], arrays: Mapping[str, Any]) -> Classifier:
    """Call it inside `open_archive`, which reports what it raises as damage to the file."""
    stated = _Manifest.of(**manifest)
    inputs, neurons = len(stated.tags), len(arrays["widths"])

    def array(name: str, *shape: int) -> Floats:
        values = arrays[name].astype(np.float64, casting="safe")
        if values.shape != shape or not np.isfinite(values).all():
            raise ValueError(f"'{name}' does not fit the rest of the classifier")
        return values

    if stated.preparation.memory or stated.preparation.lab_target:
        raise ValueError("A classifier prepares each row on its own")
    if not neurons or array("widths", neurons).min() <= 0:
        raise ValueError("A neuron has no width")
    scaling = Scaling(*(array(name, inputs) for name in ("fill", "low", "high", "weight")))
    network = Network(
        array("centres", neurons, inputs),
        array("widths", neurons),
        array("weights", neurons),
        float(array("bias")),
    )
    return Classifier(scaling=scaling, network=network, **dict(stated))
