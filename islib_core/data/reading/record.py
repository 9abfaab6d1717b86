"""The record of one read: the options it was given, and what it decided."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from islib_core.data.reading.settings import ReadOptions
from islib_core.errors import AmbiguousInput, ReadError, listed

MOST_NOTES = 40


@dataclass(frozen=True)
class Record:
    """Handed to each stage of a read. `name` is the file at hand."""

    options: ReadOptions
    name: str = ""
    decided: dict[str, Any] = field(default_factory=dict)
    _remembered: dict[str, Any] = field(default_factory=dict)
    _notes: dict[str, dict[str, None]] = field(default_factory=dict)

    def of(self, name: str) -> "Record":
        """The same record, for another file."""
        return replace(self, name=name)

    def note(self, sentence: str) -> None:
        self._notes.setdefault(sentence, {})[self.name] = None

    def decide(self, **options: Any) -> None:
        """Record options as resolved. Of several files, the first speaks for all."""
        for option, value in options.items():
            self.decided.setdefault(option, value)

    def remember(self, **options: Any) -> None:
        """Record options that the next export should be read with."""
        self._remembered.update(options)

    def error(self, reason: str) -> ReadError:
        return ReadError(f"'{self.name}' {reason}")

    def question(self, reason: str, option: str, choices: Mapping[str, str]) -> AmbiguousInput:
        """Each front offers the choices in its own way. The note shows only in a traceback."""
        message = f"'{self.name}' {reason} Set the read option {option}."
        question = AmbiguousInput(message, option, choices)
        ways = (f"{option}={value!r}" for value in choices.values())
        question.add_note(f"In Python, pass {' or '.join(ways)}.")
        return question

    def notes(self, files: int) -> tuple[str, ...]:
        """Each note once, naming its files unless it holds for all of them."""
        notes = [
            sentence
            if len(names) == files or self.name in names
            else f"In {listed(names, 2)}: {sentence}"
            for sentence, names in self._notes.items()
        ]
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"There are {len(notes) - MOST_NOTES:,} more notes like these."]
        return tuple(notes)

    def _given(self) -> dict[str, Any]:
        return self.options.model_dump(mode="json", exclude_defaults=True)

    def resolved(self) -> dict[str, Any]:
        """The options as given or worked out."""
        decided = {name: value for name, value in self.decided.items() if value is not None}
        return decided | self._given()

    def reusable(self) -> dict[str, Any]:
        """The options for the next export, which may be saved another way.

        An option that could silently misread such a file is left out or only breaks ties.
        """
        options = self._remembered | self._given()
        options.pop("transposed", None)
        for name in ("date_order", "decimal"):
            if name in options:
                options[f"usual_{name}"] = options.pop(name)
        return options
