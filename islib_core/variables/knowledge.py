"""What the engineer knows of the plant: tags to force, tags to forbid, and a section to search."""

from fnmatch import fnmatchcase

from islib_core.errors import SettingsError, listed
from islib_core.variables.settings import VariableSettings


def allowed_tags(
    target: str, usable: list[str], settings: VariableSettings
) -> tuple[list[str], list[str]]:
    """The `usable` tags that the settings allow as candidates, and notes."""
    if target in settings.forced_tags:
        raise SettingsError(f"The target '{target}' cannot be its own input. Do not force it.")
    tags = [tag for tag in usable if tag in settings.forced_tags or _allowed(tag, settings)]
    if not tags:
        raise SettingsError(
            f"None of the {len(usable)} varying tags is left as a candidate for '{target}'. "
            "Widen the plant section or the candidate tags, or forbid fewer tags."
        )
    notes = []
    if len(tags) < len(usable):
        notes.append(f"Your choices leave {len(tags):,} of {len(usable):,} tags as candidates.")
    return tags, notes


def _allowed(tag: str, settings: VariableSettings) -> bool:
    patterns = [part.strip() for part in settings.section.casefold().split(",") if part.strip()]
    return (
        tag not in settings.forbidden_tags
        and (not settings.candidate_tags or tag in settings.candidate_tags)
        and (not patterns or any(_contains(tag.casefold(), pattern) for pattern in patterns))
    )


def _contains(name: str, pattern: str) -> bool:
    # Brackets hold units in tag names, so they must not start a character class.
    return fnmatchcase(name, f"*{pattern.replace('[', '[[]')}*")


def unmet_wishes(tags: list[str], settings: VariableSettings) -> list[str]:
    """A note on the forced tags that did not become candidates."""
    lost = [tag for tag in settings.forced_tags if tag not in tags]
    reason = "constant, text, or removed by cleaning"
    return [f"{listed(lost)} cannot be used although forced: {reason}."] if lost else []
