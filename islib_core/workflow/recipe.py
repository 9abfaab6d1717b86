"""The recipe: every setting and decision of an analysis, enough to repeat it anywhere."""

import json
import os
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from islib_core.archive import refusing_damage, stamp, unstamp
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.entries.settings import EntryChoices, EntrySettings
from islib_core.data.periods import Period
from islib_core.data.reading.settings import ReadOptions
from islib_core.errors import StorageError
from islib_core.files import Destination, replacing
from islib_core.instances.settings import (
    RegionChoices,
    RegionSettings,
    WindowChoice,
    WindowSettings,
)
from islib_core.monitoring.comparison_settings import ComparisonSettings
from islib_core.rare_faults.settings import AlarmChoice, ClassifierSettings
from islib_core.settings import Settings
from islib_core.variables.settings import InputChoices, VariableSettings
from islib_core.workflow.goal import Goal

FORMAT_VERSION = 1
MAX_BYTES = 64 * 2**20

Skippable = Literal["clean", "regions", "window", "variables"]


class Recipe(Settings):
    """Settings rerun their step when they change. Choices are decisions about a step's result.

    Attributes:
        faults: Periods of the test rows that the engineer marked as faulty.
        made_on: The fingerprint of the data that row numbers in the recipe refer to.
        known_tags: The columns of that data, so that a replay can report new and missing ones.
    """

    read: ReadOptions = Field(default_factory=ReadOptions)
    goal: Goal = Field(default_factory=Goal)
    clean: CleanSettings = Field(default_factory=CleanSettings)
    regions: RegionSettings = Field(default_factory=RegionSettings)
    region_choices: RegionChoices = Field(default_factory=RegionChoices)
    window: WindowSettings = Field(default_factory=WindowSettings)
    window_choice: WindowChoice = Field(default_factory=WindowChoice)
    variables: VariableSettings = Field(default_factory=VariableSettings)
    input_choices: InputChoices = Field(default_factory=InputChoices)
    models: ComparisonSettings = Field(default_factory=ComparisonSettings)
    faults: tuple[Period, ...] = ()
    entries: EntrySettings = Field(default_factory=EntrySettings)
    entry_choices: EntryChoices = Field(default_factory=EntryChoices)
    classifier: ClassifierSettings = Field(default_factory=ClassifierSettings)
    classifier_alarm: AlarmChoice = Field(default_factory=AlarmChoice)
    skipped: tuple[Skippable, ...] = ()
    made_on: str = ""
    known_tags: tuple[str, ...] = ()

    def to_json(self) -> str:
        document = {**stamp("recipe", FORMAT_VERSION), **self.model_dump(mode="json")}
        return json.dumps(document, indent=2, ensure_ascii=False)

    def save(self, destination: Destination) -> None:
        with replacing(destination) as stream:
            stream.write(self.to_json().encode())

    @classmethod
    def from_json(cls, content: bytes, name: str) -> Self:
        """The recipe in a file's content. Whatever it leaves out takes its default."""
        if len(content) > MAX_BYTES:
            raise StorageError(f"'{name}' is too large to be an ISLib recipe.")
        with refusing_damage(name, "recipe"):
            return cls.of(**unstamp(json.loads(content), {"recipe": FORMAT_VERSION}, name)[1])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        name = Path(path).name
        with refusing_damage(name, "recipe"), Path(path).open("rb") as stream:
            return cls.from_json(stream.read(MAX_BYTES + 1), name)
