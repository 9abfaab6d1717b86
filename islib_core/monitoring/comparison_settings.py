"""Which models are compared, and on which versions of the training data."""

from typing import Literal

from pydantic import Field

from islib_core.monitoring.settings import MONITORS, REGRESSORS, ModelName, ModelSettings
from islib_core.settings import Settings

Variant = Literal["full", "reduced-rows", "reduced-inputs", "reduced", "every-nth"]

VARIANT_TITLES: dict[Variant, str] = {
    "full": "full data",
    "reduced-rows": "reduced rows",
    "reduced-inputs": "reduced inputs",
    "reduced": "reduced rows and inputs",
    "every-nth": "every nth row",
}
MODEL_TITLES: dict[ModelName, str] = {
    "dynamic": "Dynamic",
    "pca": "PCA",
    "autoencoder": "Autoencoder",
    "ridge": "Ridge",
    "forest": "Random forest",
    "mlp": "MLP",
    "cca": "CCA",
    "esn": "Echo state network",
}


class ComparisonSettings(Settings):
    """Each model is trained on each variant of the data, all with the settings in `model`."""

    models: tuple[ModelName, ...] = Field(
        (),
        title="Models",
        description="With none chosen: ridge for a target, or else the dynamic model and PCA.",
    )
    variants: tuple[Variant, ...] = Field(
        ("full", "reduced", "every-nth"),
        min_length=1,
        title="Trained on",
        description="Every nth row is a baseline: as many rows as were kept, but taken blindly.",
    )
    model: ModelSettings = Field(default_factory=ModelSettings)

    def models_for(self, target: str | None) -> list[ModelName]:
        """The chosen models that suit the goal, or the default ones."""
        chosen = [name for name in suitable_models(target) if name in self.models]
        return chosen or list(MONITORS[:2] if target is None else REGRESSORS[:1])


def suitable_models(target: str | None) -> tuple[ModelName, ...]:
    return MONITORS if target is None else REGRESSORS
