"""Arguments that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from islib_core.errors import SettingsError

if TYPE_CHECKING:
    from islib_core.settings import Settings

S = TypeVar("S", bound="Settings")

Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="An export. Several are joined by time or by tag.")
]
Target = Annotated[str | None, Option(help="The tag to predict. Without it, all are monitored.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="TAG", help="A column to leave out. Repeatable.")
]
Read = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="A read option, such as date_order=day-first. Repeatable."),
]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="An expert setting. Repeatable.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def assigned(settings: S, assignments: Sequence[str] | None) -> S:
    """Settings with each NAME=VALUE applied. A dotted name reaches into nested settings."""
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingsError(f"Write '{assignment}' as NAME=VALUE.")
        settings = _with(settings, name.strip().replace("-", "_").split("."), value)
    return settings


def read_options(assignments: Sequence[str] | None) -> dict[str, Any]:
    """What `--read` asked for, as keyword arguments of `read`."""
    from islib_core.data.reading.settings import ReadOptions

    return assigned(ReadOptions(), assignments).model_dump(exclude_defaults=True)


def refuse_overwriting(out: Path | None, sources: Sequence[Path]) -> None:
    if out and out.exists() and any(each.exists() and out.samefile(each) for each in sources):
        raise SettingsError(f"'{out.name}' is an input. Write the result under another name.")


def _with(settings: S, path: list[str], text: str) -> S:
    from pydantic_core import from_json

    name, *rest = path
    held: Any = getattr(settings, name, None)
    if rest and hasattr(held, "changed"):
        return settings.changed(**{name: _with(held, rest, text)})
    value: Any = text.split(",") if isinstance(held, tuple) else text
    try:
        value = from_json(text) if text == "null" or text.startswith(("[", "{")) else value
        return settings.changed(**{".".join(path): value})
    except ValueError:
        raise SettingsError(f"The value of '{name}' is not valid JSON: {text}") from None
