"""Which models there are, and what can be set on one: its limit, alarm, size and tuning."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from islib_core.settings import Settings

MonitorName = Literal["dynamic", "pca", "autoencoder"]
RegressorName = Literal["ridge", "forest", "mlp", "cca", "esn"]
ModelName = Literal[MonitorName, RegressorName]

MONITORS: tuple[MonitorName, ...] = get_args(MonitorName)
"""The models that need no target, the default first."""
REGRESSORS: tuple[RegressorName, ...] = get_args(RegressorName)
"""The models that predict a target, the default first."""


class ModelSettings(Settings):
    """One model's settings. A model ignores those that belong to another."""

    false_alarm_rate: float = Field(
        0.01,
        ge=1e-6,
        le=0.5,
        title="False-alarm rate",
        description="The share of healthy samples that may cross the limit; 0.01 is 1 in 100.",
    )
    limit: Literal["held-out", "training", "chi-squared"] = Field(
        "held-out",
        title="Limit from",
        description="Held-out blocks of the training period show how the model does on data it "
        "has not seen. The training percentile and the chi-squared limit tend to alarm too often.",
    )
    alarm_count: int = Field(
        1,
        ge=1,
        le=1_000,
        title="Samples over the limit for an alarm",
        description="More than 1 ignores lone spikes, and delays the alarm.",
    )
    alarm_window: int | None = Field(
        None,
        ge=1,
        le=1_000,
        title="Among the last so many samples",
        description="Automatic means that the samples over the limit must come in a row.",
    )
    components: int | None = Field(
        None,
        ge=1,
        title="Components (PCA, autoencoder)",
        description="Automatic takes as many as explain the share of variance below.",
    )
    variance: float = Field(
        0.9,
        gt=0,
        lt=1,
        title="Variance explained",
        description="Sets the components of PCA and the autoencoder, and the size of the MLP.",
    )
    pca_statistic: Literal["spe", "t2"] = Field(
        "spe",
        title="PCA alarms on",
        description="SPE rises when tags stop agreeing; T² when they agree, far from the usual.",
    )
    penalty: float | None = Field(
        None,
        ge=1e-9,
        le=1e3,
        title="Penalty (ridge, ESN)",
        description="More gives a stiffer model. Automatic takes the best on held-out blocks.",
    )
    trees: int = Field(
        100, ge=5, le=1_000, title="Trees (forest)", description="More are smoother and slower."
    )
    leaf_rows: int = Field(
        3,
        ge=1,
        le=1_000,
        title="Fewest rows in a leaf (forest)",
        description="More averages away noise, and detail with it.",
    )
    feature_share: float = Field(
        1.0,
        gt=0,
        le=1,
        title="Share of inputs tried at a split (forest)",
        description="Less makes the trees differ more from each other.",
    )
    neurons: int | None = Field(
        None,
        ge=2,
        le=1_000,
        title="Neurons (MLP, autoencoder, ESN)",
        description="The width of a hidden layer, or of the reservoir.",
    )
    learning_rate: float = Field(
        0.01,
        ge=1e-5,
        le=0.1,
        title="Learning rate (MLP, autoencoder)",
        description="The size of the first training steps.",
    )
    spectral_radius: float = Field(
        0.8,
        ge=0.05,
        le=0.95,
        title="Spectral radius (ESN)",
        description="More lets past readings echo for longer.",
    )
    leak: float = Field(
        0.5,
        ge=0.1,
        le=1,
        title="Leak rate (ESN)",
        description="The share of the reservoir renewed at each sample. Less suits a slow process.",
    )
    input_gain: float = Field(
        0.1,
        ge=0.01,
        le=3,
        title="Input gain (ESN)",
        description="More makes the reservoir less linear.",
    )
    tune: bool = Field(
        False,
        title="Tune the settings",
        description="Search with Optuna for the settings that best predict later training rows.",
    )
    tuning_seconds: float = Field(
        30,
        gt=0,
        le=86_400,
        title="Time for tuning (s)",
        description="For each model. The best settings found by then are used.",
    )
    tuning_trials: int = Field(
        30, ge=1, le=10_000, title="Tuning trials", description="The most settings to try."
    )
    seed: int = Field(
        0, ge=0, lt=2**31, title="Random seed", description="The same seed gives the same model."
    )

    @model_validator(mode="after")
    def _count_fits_window(self) -> Self:
        if self.alarm_count > self.window:
            raise ValueError(
                f"An alarm cannot need {self.alarm_count} of the last {self.window} samples. "
                "Lower 'alarm_count' or raise 'alarm_window'"
            )
        return self

    @property
    def window(self) -> int:
        """The n of an m-of-n alarm."""
        return self.alarm_window or self.alarm_count
