"""How inputs are selected, and which ones the engineer ticks."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from islib_core.errors import listed
from islib_core.settings import Settings

MethodName = Literal[
    "pcmci",
    "pc-stable",
    "pcmci-cmi",
    "pearson",
    "spearman",
    "mutual-information",
    "forward-lasso",
    "forward-forest",
    "backward-lasso",
    "backward-forest",
    "lasso",
    "forest",
]
METHOD_NAMES: tuple[MethodName, ...] = get_args(MethodName)
LONGEST_LAG = 240
MOST_INPUTS = 500


class VariableSettings(Settings):
    """How the inputs of a target are ranked, and how many are taken."""

    method: MethodName = Field(
        "pcmci",
        title="Method",
        description="pcmci looks for the tags that drive the target, and passes over those that "
        "only move with it. pcmci-cmi, mutual-information and the forests also see curved effects.",
    )
    max_lag: int = Field(
        3,
        ge=0,
        le=LONGEST_LAG,
        title="Maximum lag (rows)",
        description="How far back a tag can still affect the target: dead time plus settling time.",
    )
    count: int | None = Field(
        None,
        ge=1,
        le=MOST_INPUTS,
        title="Number of inputs",
        description="An input is one tag at one lag. Left automatic, the count rule decides.",
    )
    count_rule: Literal["held-out", "variance"] = Field(
        "held-out",
        title="Count rule",
        description="held-out takes the fewest inputs that predict unseen periods about as well as "
        "any number. variance takes as many as principal components explain 95% of the tags.",
    )
    forced_tags: tuple[str, ...] = Field(
        (), title="Always use", description="Each is selected at its best lag, whatever it scores."
    )
    forbidden_tags: tuple[str, ...] = Field(
        (),
        title="Never use",
        description="For example tags that are calculated from the target, or soon to be removed.",
    )
    candidate_tags: tuple[str, ...] = Field(
        (), title="Only consider", description="Left empty, every tag is a candidate."
    )
    section: str = Field(
        "",
        max_length=200,
        title="Plant section",
        description="Only consider tags whose name contains this, in any case. * stands for any "
        "text and ? for one character, as in FI-3??. Separate alternatives with commas.",
    )
    significance: float = Field(
        0.01,
        gt=0,
        le=0.5,
        title="Significance level",
        description="Causal methods: the share of reported links that may be due to chance.",
    )
    pc_alpha: float = Field(
        0.01,
        gt=0,
        le=0.5,
        title="Level of the search for conditions",
        description="Causal methods: a higher level allows for more possible common causes, and "
        "takes longer.",
    )
    most_tags: int = Field(
        120,
        ge=2,
        le=400,
        title="Most tags searched",
        description="Of more candidates than this, a quick screening keeps the most promising.",
    )

    @model_validator(mode="after")
    def _no_contradiction(self) -> Self:
        if both := [tag for tag in self.forced_tags if tag in self.forbidden_tags]:
            raise ValueError(f"{listed(both)} cannot be both always and never used. Choose one")
        return self


class MethodComparisonSettings(Settings):
    """Which selection methods are compared, and over how many periods."""

    methods: tuple[MethodName, ...] = Field(
        ("pcmci", "pc-stable", "pearson", "mutual-information", "forward-lasso", "lasso"),
        min_length=1,
        title="Methods to compare",
        description="The forests and pcmci-cmi take much longer than the others.",
    )
    periods: int = Field(
        4,
        ge=2,
        le=10,
        title="Periods",
        description="Each method runs again on each period alone, to show how stable its picks "
        "are. The last period also measures the error of inputs picked without it.",
    )


class InputChoices(Settings):
    """The engineer's changes to a selection. Inputs are (tag, lag) pairs."""

    added: tuple[tuple[str, int], ...] = Field(
        (), title="Ticked inputs", description="Used although the method did not select them."
    )
    removed: tuple[tuple[str, int], ...] = Field(
        (), title="Unticked inputs", description="Not used although the method selected them."
    )
    dropped_tags: tuple[str, ...] = Field(
        (), title="Tags to leave out", description="Left out of the model and the export."
    )

    @model_validator(mode="after")
    def _lags_in_range(self) -> Self:
        if wrong := [tag for tag, lag in self.added if not 0 <= lag <= LONGEST_LAG]:
            raise ValueError(f"The lag of {listed(wrong)} must be from 0 to {LONGEST_LAG} rows")
        return self
