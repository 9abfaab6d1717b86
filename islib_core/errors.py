"""What input or settings can cause. A message names the thing, what was found and what to do."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from islib_core.wording import joined


class IslibError(Exception):
    """Base of every error that input or settings can cause."""


class ReadError(IslibError):
    """A file cannot be read as a table."""


class AmbiguousInput(ReadError):
    """A file can be read in several ways, and only its owner knows which is right.

    `choices` maps a wording for people to a value of the read option named `option`.
    """

    def __init__(
        self, message: str, option: str = "", choices: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.option = option
        self.choices = dict(choices or {})


class DataError(IslibError):
    """The data cannot support what was asked of it."""


class SettingsError(IslibError):
    """A setting is unknown or out of bounds."""


class StorageError(IslibError):
    """A model, recipe or project cannot be saved or opened."""


def listed(names: Iterable[object], most: int = 5) -> str:
    """Names for a message: `'a', 'b' and 3 more`."""
    quoted = [f"'{name}'" for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return joined(quoted)


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """The sentence that follows "there is no such name"."""
    by_folded = {each.casefold(): each for each in known}
    if close := get_close_matches(str(name).casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    return f"The choices are {listed(by_folded.values(), 12)}." if by_folded else ""
