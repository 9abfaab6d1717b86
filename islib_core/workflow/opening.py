"""Making a project from files, but only from files that can be worked with."""

from collections.abc import Sequence

from islib_core.errors import AmbiguousInput
from islib_core.progress import Progress
from islib_core.workflow.project import Project, Upload
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.store import Store


def open_files(
    uploads: Sequence[Upload],
    recipe: Recipe,
    store: Store,
    progress: Progress,
    *,
    name: str = "",
    tests: Sequence[Upload] = (),
    credit: str = "",
) -> Project:
    """A project with its data read. Bad input raises, and leaves nothing behind."""
    from islib_core.data.intake import usable_tags
    from islib_core.workflow.carrying import carried_over
    from islib_core.workflow.steps import DATA

    project = store.create(uploads, recipe, name=name, tests=tests, credit=credit)
    try:
        table = project.analysis.result(DATA, progress)
        usable_tags(table)
        fitted, notes = carried_over(recipe, table)
        if notes:
            what = "Fitted the recipe to this data"
            project.update(lambda state: state.recorded(what, " ".join(notes), recipe=fitted), None)
    except AmbiguousInput:
        pass  # The project stays, and its Data page asks.
    except BaseException:
        store.delete(project.id)
        raise
    return project
