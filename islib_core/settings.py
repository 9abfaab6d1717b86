"""The base of all settings: defaults, bounds and help text are declared once, on the field."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from islib_core.errors import SettingsError, did_you_mean


class Settings(BaseModel):
    """Frozen, checked values that survive a trip through JSON.

    A field's `title` and `description` become its label and help in the dashboard.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, /, **values: Any) -> Self:
        """Build from what a user gave, turning a bad value into a `SettingsError`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise SettingsError(cls._explain(error)) from None

    def changed(self, /, **values: Any) -> Self:
        """A checked copy with some values replaced."""
        return self.of(**{**dict(self), **values})

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            hint = did_you_mean(name, cls.model_fields) if len(fault["loc"]) == 1 else ""
            return f"There is no setting '{name}'. {hint}".strip()
        if fault["type"] == "missing":
            return f"The setting '{name}' needs a value."
        reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if not name:
            return f"{reason}."
        return f"The setting '{name}' cannot be {fault['input']!r:.80}. {reason}."
