"""ISLib: from historian data to a fault monitor or soft sensor.

Public names load on first use, so importing the package costs almost nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "IslibError": "errors",
    "Progress": "progress",
    "TagTable": "data.table",
    "read": "data.reading.reader",
    "example_plant": "data.example",
    "clean": "data.cleaning.cleaner",
    "assess": "data.health.report",
    "find_outliers": "data.health.outliers",
    "check_entries": "data.entries.check",
    "find_regions": "instances.regions",
    "enlarge_window": "instances.window",
    "select_variables": "variables.selection",
    "compare_methods": "variables.comparison",
    "Monitor": "monitoring.monitor",
    "train": "monitoring.training",
    "train_classifier": "rare_faults.training",
    "load_monitor": "workflow.model_files",
    "reduce": "workflow.reduction",
    "Recipe": "workflow.recipe",
    "Analysis": "workflow.analysis",
    "replay": "workflow.replay",
    "write_table": "reporting.exports",
    "write_report": "reporting.report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
