"""What the chosen rows cover of the accepted ones. No model depends on this."""

from islib_core.data.table import TagTable
from islib_core.instances.coverage import Coverage, coverage
from islib_core.instances.regions import Regions
from islib_core.numerics.arrays import Mask
from islib_core.workflow.step import Step
from islib_core.workflow.steps import ACCEPTED, ACCEPTED_ROWS, REDUCED_ROWS, REGIONS


def _coverage(table: TagTable, accepted: Mask, reduced: Mask, regions: Regions | None) -> Coverage:
    labels = regions.labels.to_numpy()[accepted] if regions else None
    return coverage(table, reduced[accepted], labels)


COVERAGE = Step("coverage", _coverage, needs=(ACCEPTED, ACCEPTED_ROWS, REDUCED_ROWS, REGIONS))
