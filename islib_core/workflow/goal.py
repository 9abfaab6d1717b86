"""What the model is for, and which rows are kept back to judge it."""

from pydantic import Field

from islib_core.data.periods import Moment
from islib_core.settings import Settings


class Goal(Settings):
    target: str | None = Field(
        None, title="Target", description="The tag to predict. Without one, all tags are monitored."
    )
    ignored_tags: tuple[str, ...] = Field(
        (),
        title="Tags to leave out",
        description="Columns that no model may use, such as other laboratory results or flags.",
    )
    label: str | None = Field(
        None,
        title="Fault label column",
        description="Marks known faults. They are left out of training and counted in the test.",
    )
    test_share: float = Field(
        0.2,
        ge=0,
        le=0.9,
        title="Test share",
        description="The last rows, kept back so that no choice learns from them.",
    )
    test_start: Moment | None = Field(
        None, title="Test from", description="Where the test period starts. Overrides the share."
    )
