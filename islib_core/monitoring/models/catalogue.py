"""Every model by name. To add one, list it here and in `settings.py`."""

from collections.abc import Callable

from islib_core.monitoring.models.base import Fit, Training
from islib_core.monitoring.models.dynamic import Dynamic, fit_dynamic
from islib_core.monitoring.models.echo_state import EchoState, fit_echo_state
from islib_core.monitoring.models.forest import Forest, fit_forest
from islib_core.monitoring.models.linear import Linear, fit_cca, fit_ridge
from islib_core.monitoring.models.networks import Network, fit_autoencoder, fit_mlp
from islib_core.monitoring.models.pca import Pca, fit_pca

FITTERS: dict[str, Callable[[Training], Fit]] = {
    "dynamic": fit_dynamic,
    "pca": fit_pca,
    "autoencoder": fit_autoencoder,
    "ridge": fit_ridge,
    "forest": fit_forest,
    "mlp": fit_mlp,
    "cca": fit_cca,
    "esn": fit_echo_state,
}

StoredModel = Dynamic | Pca | Network | Linear | Forest | EchoState
"""The only types that a model file can hold."""
