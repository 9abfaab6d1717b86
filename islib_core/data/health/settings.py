"""Settings of the outlier tests."""

from typing import Literal

from pydantic import Field

from islib_core.settings import Settings

OutlierTest = Literal["three-sigma", "hampel", "jolliffe", "regression"]

OUTLIER_TESTS: dict[OutlierTest, str] = {
    "three-sigma": "3σ rule",
    "hampel": "Hampel identifier",
    "jolliffe": "Jolliffe's statistics",
    "regression": "Regression residuals",
}


class OutlierSettings(Settings):
    test: OutlierTest = Field(
        "hampel",
        title="Test",
        description="The 3σ rule and the Hampel identifier judge each tag alone. Jolliffe's "
        "statistics find rows in which tags disagree. Regression finds target readings that the "
        "other tags do not explain.",
    )
    sigmas: float = Field(
        3.0,
        ge=1,
        le=8,
        title="Limit (σ)",
        description="How many standard deviations make an outlier. Higher marks fewer.",
    )
    confidence: float = Field(
        0.95,
        ge=0.5,
        le=0.999999,
        title="Confidence",
        description="For regression: the interval of a residual that must miss zero. At 0.95, "
        "one sound reading in twenty is marked.",
    )

    def __str__(self) -> str:
        limit = f"{self.confidence * 100:g}%" if self.test == "regression" else f"{self.sigmas:g}σ"
        return f"{OUTLIER_TESTS[self.test]} at {limit}"
