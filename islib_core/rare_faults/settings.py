"""Which rows are faults, how a classifier learns them, and where its alarm is set."""

from math import inf
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from islib_core.data.periods import Period
from islib_core.settings import Settings

if TYPE_CHECKING:
    from islib_core.numerics.arrays import Floats, Mask

Balance = Literal["class-weights", "near-real", "monte-carlo", "none"]
BALANCE_NAMES: dict[Balance, str] = {
    "class-weights": "Class weights",
    "near-real": "Points near real rows",
    "monte-carlo": "Uniform Monte Carlo points",
    "none": "No balancing",
}


class ClassifierSettings(Settings):
    """The labelling rule, the inputs, and the ways of making up for the lack of faults."""

    label: str | None = Field(
        None,
        title="Label column or tag",
        description="The column that marks faults, or the tag that has a fault limit. It is never "
        "an input.",
    )
    above: float | None = Field(
        None, title="Fault above", description="Rows where that tag is higher are faults."
    )
    below: float | None = Field(
        None, title="Fault below", description="Rows where that tag is lower are faults."
    )
    periods: tuple[Period, ...] = Field(
        (), title="Fault periods", description="Rows in these periods are faults."
    )
    excluded_tags: tuple[str, ...] = Field(
        (),
        title="Tags to leave out",
        description="Tags that would give the fault away, or that will not be there in operation.",
    )
    balance: Balance | None = Field(
        None,
        title="Balancing",
        description="How to make up for the few faults. Automatic takes the one that does best on "
        "held-out real rows.",
    )
    centres: int | None = Field(
        None,
        ge=2,
        le=500,
        title="Hidden neurons",
        description="The size of the network. Automatic tries sizes from 10 to 100.",
    )
    points: int = Field(
        160_000,
        ge=1_000,
        le=2_000_000,
        title="Monte Carlo points",
        description="How many uniform points are drawn before they are rebalanced.",
    )
    neighbours: int = Field(
        1,
        ge=1,
        le=25,
        title="Neighbours",
        description="How many of the nearest real rows label a Monte Carlo point.",
    )
    power: float = Field(
        0.9,
        ge=0.5,
        le=0.999,
        title="Power",
        description="The chance of telling the two classes apart, which sets how many synthetic "
        "rows each class gets.",
    )
    correlation_limit: float = Field(
        0.9,
        ge=0.5,
        le=1,
        title="Correlation limit",
        description="Of two tags that correlate more than this, one is reported as redundant.",
    )
    drop_redundant: bool = Field(
        False,
        title="Leave redundant tags out",
        description="Keep only the more telling of two such tags. Their difference is then lost.",
    )
    seed: int = Field(0, ge=0, lt=2**32, title="Seed", description="Fixes the random draws.")

    @property
    def has_limit(self) -> bool:
        return self.above is not None or self.below is not None

    @property
    def has_rule(self) -> bool:
        return self.label is not None or (bool(self.periods) and not self.has_limit)

    def beyond_limits(self, values: "Floats") -> "Mask":
        above = values > (inf if self.above is None else self.above)
        return above | (values < (-inf if self.below is None else self.below))

    @property
    def rule(self) -> str:
        """The labelling rule, as a clause."""
        sides = {"above": self.above, "below": self.below}
        limits = [f"{side} {limit:g}" for side, limit in sides.items() if limit is not None]
        rules = ["in a marked period"] if self.periods else []
        if self.label is not None:
            column = f"'{self.label}'"
            rules.append(f"{column} {' or '.join(limits)}" if limits else f"marked in {column}")
        return f"a fault is {' or '.join(rules)}"


class AlarmChoice(Settings):
    """Where the engineer set the alarm. Moving it does not retrain."""

    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Alarm threshold",
        description="The probability above which a row alarms. Automatic takes the one with the "
        "best sensitivity plus specificity on held-out rows.",
    )
    balance: Balance | None = Field(
        None,
        title="Set for",
        description="The balancing that the threshold was set for. It lapses under another, whose "
        "probabilities are on a different scale.",
    )
