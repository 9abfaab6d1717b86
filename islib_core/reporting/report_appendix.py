"""The report's last sections: the record of decisions, the settings and the versions."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import islib_core
from islib_core.reporting.report_parts import Section, Table
from islib_core.settings import Settings
from islib_core.workflow.project_state import Entry
from islib_core.workflow.recipe import Recipe

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "tigramite", "optuna", "polars", "plotly")


def decisions(record: Sequence[Entry]) -> Section:
    rows = [[f"{entry.time:%Y-%m-%d %H:%M}", entry.what, entry.note] for entry in record]
    table = Table("", ["Time", "Decision", "Engineer's note"], rows)
    return Section("Record of decisions", "Every decision, in the order it was made.", [table])


def settings(recipe: Recipe) -> Section:
    parts = {
        "Reading": recipe.read,
        "Goal": recipe.goal,
        "Cleaning": None if "clean" in recipe.skipped else recipe.clean,
        "Regions": None if "regions" in recipe.skipped else recipe.regions,
        "Rows": None if "window" in recipe.skipped else recipe.window,
        "Inputs": recipe.variables
        if recipe.goal.target and "variables" not in recipe.skipped
        else None,
        "Comparison": recipe.models,
        "Models": recipe.models.model,
    }
    changed, defaults = [], []
    for step, part in parts.items():
        usual = []
        for title, value, default in _fields(part) if part else ():
            if value != default:
                changed.append([step, title, _words(value), _words(default)])
            elif value not in (None, (), ""):
                usual.append(f"{title}: {_words(value)}")
        defaults += [[step, "; ".join(usual)]] if usual else []
    versions = {
        "ISLib": islib_core.__version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in _LIBRARIES},
    }
    return Section(
        "Settings and versions",
        "The recipe repeats this analysis exactly. A setting that is not listed was automatic.",
        [
            Table("Settings that were changed", ["Step", "Setting", "Value", "Default"], changed),
            Table("Settings at their defaults", ["Step", "Settings"], defaults),
            Table("Versions", list(versions), [list(versions.values())]),
        ],
    )


def _fields(part: Settings) -> list[tuple[str, Any, Any]]:
    """Each setting's title, value and default, without the groups of settings inside it."""
    return [
        (field.title or name.replace("_", " ").capitalize(), getattr(part, name), field.default)
        for name, field in type(part).model_fields.items()
        if field.default_factory is None
    ]


def _words(value: Any) -> str:
    if isinstance(value, tuple):
        more = f" and {len(value) - 30:,} more" if len(value) > 30 else ""
        return ", ".join(map(_words, value[:30])) + more or "none"
    if isinstance(value, Settings):
        return "(" + ", ".join(f"{name} {_words(each)}" for name, each in value if each != "") + ")"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(value)
