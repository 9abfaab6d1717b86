"""What a project stores: its files, its recipe, and the decisions that led to it."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, Field, StringConstraints

from islib_core.archive import refusing_damage, stamp, unstamp
from islib_core.errors import SettingsError
from islib_core.files import replacing
from islib_core.settings import Settings
from islib_core.workflow.recipe import Recipe

FORMAT_VERSION = 1
STATE_FILE = "project.json"
UNDO_DEPTH = 100

# A project may come from anyone, so a stored path cannot spell a way out of its folder.
StoredPath = Annotated[str, StringConstraints(pattern=r"^data/[0-9a-f]{12}/\w[\w .()+-]{0,120}$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


class Entry(Settings):
    """A line in the record of decisions."""

    time: AwareDatetime = Field(default_factory=now)
    what: str
    note: str = ""


class Change(Settings):
    """A step to take back or to take again: the parts of the recipe to put in place."""

    what: str
    parts: dict[str, Any]


class ProjectState(Settings):
    """Each method gives the next state. A decision raises the `revision`.

    Attributes:
        credit: Whose data this is, for a public example.
        finished: The main steps that have run. They run again when the project is reopened.
    """

    name: Name
    credit: str = ""
    revision: int = 0
    files: tuple[StoredPath, ...] = Field(min_length=1)
    test_files: tuple[StoredPath, ...] = ()
    recipe: Recipe = Field(default_factory=Recipe)
    record: tuple[Entry, ...] = Field(min_length=1)
    undo: tuple[Change, ...] = ()
    redo: tuple[Change, ...] = ()
    finished: tuple[str, ...] = ()

    def recorded(self, what: str, note: str = "", **changes: Any) -> Self:
        record = (*self.record, Entry(what=what, note=note))
        return self.changed(revision=self.revision + 1, record=record, **changes)

    def decided(self, what: str, note: str, parts: dict[str, Any]) -> Self:
        recipe = self.recipe.changed(**parts)
        if recipe == self.recipe:
            return self
        undo = (*self.undo, self._way_back(what, parts))[-UNDO_DEPTH:]
        return self.recorded(what, note, recipe=recipe, undo=undo, redo=())

    def undone(self) -> Self:
        return self._travelled("Undid", "undo", "redo")

    def redone(self) -> Self:
        return self._travelled("Redid", "redo", "undo")

    def renamed(self, name: str) -> Self:
        """No decision rests on the name, so other tabs need not notice."""
        return self.changed(name=name)

    def annotated(self, position: int, note: str) -> Self:
        record = list(self.record)
        record[position] = record[position].changed(note=note)
        return self.changed(revision=self.revision + 1, record=record)

    def _travelled(self, verb: str, source: str, destination: str) -> Self:
        if not getattr(self, source):
            raise SettingsError(f"There is nothing to {source}.")
        *rest, change = getattr(self, source)
        back = (*getattr(self, destination), self._way_back(change.what, change.parts))
        recipe = self.recipe.changed(**change.parts)
        stacks: dict[str, Any] = {source: rest, destination: back}
        return self.recorded(f"{verb}: {change.what}", recipe=recipe, **stacks)

    def _way_back(self, what: str, parts: dict[str, Any]) -> Change:
        return Change(what=what, parts=self.recipe.model_dump(mode="json", include=set(parts)))

    def save(self, folder: Path) -> None:
        document = {**stamp("project", FORMAT_VERSION), **self.model_dump(mode="json")}
        with replacing(folder / STATE_FILE) as stream:
            stream.write(json.dumps(document).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        with refusing_damage(STATE_FILE, "project"):
            document = json.loads((folder / STATE_FILE).read_bytes())
            return cls.of(**unstamp(document, {"project": FORMAT_VERSION}, STATE_FILE)[1])
