"""Settings for regions and the training window, and what the engineer decided about each."""

from typing import Any, Literal

from pydantic import Field

from islib_core.errors import SettingsError
from islib_core.settings import Settings

MOST_REGIONS = 30

Kind = Literal["running", "stopped", "no readings", "frozen", "missing code", "spikes"]
"""What a region looks like. Every kind but "running" is suggested for rejection."""


class ModelledSettings(Settings):
    """The two quick models with which the paper scores regions and windows."""

    variance: float = Field(
        0.9,
        ge=0.5,
        le=0.999,
        title="Variance kept by PCA",
        description="Without a target: the share of the variation that the quick model explains.",
    )
    tree_depth: int = Field(
        8,
        ge=1,
        le=10,
        title="Tree depth",
        description="With a target: how many times the quick model may split the rows.",
    )


class RegionSettings(ModelledSettings):
    count: int | None = Field(
        None,
        ge=1,
        le=MOST_REGIONS,
        title="Number of regions",
        description="Leave it automatic to take the elbow of the curve.",
    )
    tags: tuple[str, ...] = Field(
        (),
        title="Tags to cluster on",
        description="The tags that define an operating mode. If empty, all but the target.",
    )
    most_regions: int = Field(
        15,
        ge=2,
        le=MOST_REGIONS,
        title="Most regions to try",
        description="Where the search for the number of regions ends.",
    )
    penalty: float = Field(
        0.02,
        gt=0,
        le=0.5,
        title="Cost of one more region",
        description="The share of the variation that a region must explain to be worth having.",
    )
    flicker_cost: float = Field(
        0.5,
        ge=0,
        le=5,
        title="Cost of flicker",
        description="How much it counts against a split that the plant keeps hopping across it, as "
        "it does when one mode is cut in two. At 0, the order of the rows plays no part.",
    )
    separate_stops: bool = Field(
        True,
        title="Give shutdowns their own region",
        description="Set stopped rows aside first, so that they do not hide the running modes.",
    )


class RegionProfile(Settings):
    """What a region is, in plant units, so that it can be recognised in other data.

    Nearly all its rows lie within `radius` of `centre`, as a root mean square over the tags with
    each divided by its `scale`.
    """

    kind: Kind
    description: str
    tags: tuple[str, ...]
    centre: tuple[float, ...]
    scale: tuple[float, ...]
    radius: float


class RegionChoice(Settings):
    """A region that the engineer has seen. `accepted` is None where the suggestion stands."""

    fingerprint: str
    region: int
    profile: RegionProfile
    accepted: bool | None = None
    name: str = ""
    note: str = ""


class RegionChoices(Settings):
    """Make these with `decisions.choose`. With none, every suggestion is taken."""

    regions: tuple[RegionChoice, ...] = ()

    def with_values(self, fingerprint: str, region: int, **values: Any) -> "RegionChoices":
        """Change the `accepted`, `name` or `note` of a recorded region of one clustering."""
        regions = list(self.regions)
        for place, each in enumerate(regions):
            if (each.fingerprint, each.region) == (fingerprint, region):
                regions[place] = each.changed(**values)
                return RegionChoices(regions=tuple(regions))
        raise SettingsError(f"There is no region {region}. Choose one from the ranking.")

    def undecided(self) -> "RegionChoices":
        """The names and notes alone, so that every suggestion stands."""
        return RegionChoices(regions=tuple(each.changed(accepted=None) for each in self.regions))


class WindowSettings(ModelledSettings):
    steps: int = Field(
        100,
        ge=3,
        le=1000,
        title="Steps",
        description="How many window sizes the curve tries.",
    )
    tolerance: float = Field(
        0.1,
        ge=0,
        le=1,
        title="Tolerance line",
        description="How far above the curve's minimum the dashed line is drawn, as a share.",
    )
    allowed_loss: float = Field(
        0.05,
        ge=0.005,
        le=0.5,
        title="Error increase allowed",
        description="How much larger, as a share, a model's error on held-out rows may be when it "
        "is trained on the recommended rows instead of all rows.",
    )


class WindowChoice(Settings):
    """Which rows to train on. A moved cut is a share, so that it also fits a longer export."""

    keep: Literal["recommended", "published", "moved", "all"] = Field(
        "recommended",
        title="Rows to keep",
        description="The validated selection, the first rows up to the curve's minimum, the first "
        "rows up to a cut of your own, or every row.",
    )
    share: float = Field(
        1.0, gt=0, le=1, title="Cut", description="The share of rows before a moved cut."
    )
