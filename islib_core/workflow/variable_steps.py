"""What can be asked about a selection besides the selection itself. No model depends on these."""

from islib_core.data.table import TagTable
from islib_core.progress import Progress
from islib_core.variables.comparison import MethodComparison, compare_methods
from islib_core.variables.lag_advice import LagAdvice, suggest_max_lag
from islib_core.variables.redundancy import Redundancy, find_redundancy
from islib_core.variables.selection import Selection, select_variables
from islib_core.variables.settings import MethodComparisonSettings, VariableSettings
from islib_core.workflow.step import Step
from islib_core.workflow.steps import ACCEPTED, TARGET, VARIABLES


def _advice(
    accepted: TagTable,
    selection: Selection | None,
    progress: Progress,
) -> LagAdvice | None:
    if selection is None:
        return None
    return suggest_max_lag(accepted, selection, progress=progress)


def _compare(
    accepted: TagTable,
    target: str,
    settings: VariableSettings,
    comparing: MethodComparisonSettings,
    progress: Progress,
) -> MethodComparison:
    options = {**dict(settings), **dict(comparing)}
    return compare_methods(accepted, target, progress=progress, **options)


def _redundancy(accepted: TagTable, progress: Progress) -> Redundancy:
    return find_redundancy(accepted, progress=progress)


def _explore(accepted: TagTable, tag: str, max_lag: int, progress: Progress) -> Selection:
    return select_variables(accepted, tag, max_lag=max_lag, progress=progress)


LAG_ADVICE = Step("lag_advice", _advice, "Looking further back", (ACCEPTED, VARIABLES))
METHOD_COMPARISON = Step(
    "method_comparison",
    _compare,
    "Comparing methods",
    (ACCEPTED,),
    (TARGET, "recipe.variables"),
)
"""Give it a `MethodComparisonSettings`."""

REDUNDANCY = Step("redundancy", _redundancy, "Comparing tags", (ACCEPTED,))
EXPLORATION = Step("exploration", _explore, "Searching for drivers", (ACCEPTED,))
"""Give it a tag and a maximum lag."""
