"""How long a selection will take, to be said before it starts."""

from islib_core.data.table import TagTable
from islib_core.variables.candidates import most_searched
from islib_core.variables.methods import METHODS
from islib_core.variables.settings import MethodComparisonSettings, VariableSettings

_SECONDS_PER_PRODUCT = 4e-11
_SECONDS_PER_SCREENED_TAG = 5e-4


def selection_seconds(table: TagTable, settings: VariableSettings) -> float:
    """A rough time on two cores, good to a factor of about three."""
    method = METHODS[settings.method]
    tags = min(len(settings.candidate_tags or table.tags), most_searched(settings))
    fixed, per_input = method.seconds
    reading = len(table) * tags**2 * (method.reach * settings.max_lag + 1) * _SECONDS_PER_PRODUCT
    searching = fixed + per_input * tags * (settings.max_lag + 1)
    return len(table.tags) * _SECONDS_PER_SCREENED_TAG + reading + searching


def comparison_seconds(
    table: TagTable, settings: VariableSettings, comparing: MethodComparisonSettings
) -> float:
    """Each method runs on all rows, on each period, and on all but the last period."""
    period = table.take(slice(len(table) // comparing.periods))
    methods = [settings.changed(method=method) for method in comparing.methods]
    return sum(
        2 * selection_seconds(table, each) + comparing.periods * selection_seconds(period, each)
        for each in methods
    )


def in_words(seconds: float) -> str:
    if seconds < 90:
        step = 1 if seconds < 10 else 5
        return f"about {max(step * round(seconds / step), 2)} seconds"
    return f"about {round(seconds / 60)} minutes"
