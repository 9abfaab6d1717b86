"""One recipe applied to many units and targets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from islib_core.errors import StorageError
from islib_core.progress import SILENT, Progress
from islib_core.workflow.pools import on_cluster, on_this_machine
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.unit_run import Outcome, Task, Writer
from islib_core.workflow.units import Unit, result_folders


@dataclass(frozen=True)
class Fleet:
    """An outcome for each unit and target, in the order that they were given."""

    outcomes: tuple[Outcome, ...]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.error]

    @property
    def summary(self) -> str:
        count = len(self.outcomes)
        kept = sum(outcome.status == "up to date" for outcome in self.outcomes)
        ready = (
            f"{count - len(self.failures)} of {count} {'model' if count == 1 else 'models'} ready"
        )
        return f"{ready}, {kept} from an earlier run." if kept else f"{ready}."

    @property
    def table(self) -> pd.DataFrame:
        """Each model's quality, or its error."""
        about = pd.DataFrame(
            {
                "file": "; ".join(map(str, each.unit.files)),
                "target": each.target,
                "folder": "/".join(each.folder.parts[-2:]),
                "status": each.status,
            }
            for each in self.outcomes
        )
        facts = pd.DataFrame([dict(each.facts) for each in self.outcomes])
        counts = {
            name
            for each in self.outcomes
            for name, fact in each.facts.items()
            if isinstance(fact, int)
        }
        facts = facts.astype(dict.fromkeys(counts, "Int64"))
        return about.join(facts).assign(error=[each.error or None for each in self.outcomes])


def run_fleet(
    recipe: Recipe,
    units: Sequence[Unit],
    out: Path,
    write: Writer,
    *,
    targets: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> Fleet:
    """Have `write` fill a folder under `out` for each unit and target that is not up to date.

    Without `targets`, the recipe's own is used. A unit that fails does not stop the others.
    """
    out = out.absolute()
    wanted: list[str | None] = [*dict.fromkeys(targets)] or [recipe.goal.target]
    outcomes: dict[tuple[Unit, str | None], Outcome] = {}
    with _sole_use(out):
        folders = result_folders(out, units, wanted)
        tasks = [Task(recipe, unit, each, write) for unit, each in folders.items()]
        count = len(tasks) * len(wanted)
        progress.update(0, "Starting")
        for batch in (
            on_cluster(tasks, scheduler) if scheduler else on_this_machine(tasks, workers, progress)
        ):
            outcomes |= {(each.unit, each.target): each for each in batch}
            progress.update(len(outcomes) / count, f"{len(outcomes)} of {count} models")
    return Fleet(tuple(outcomes[unit, target] for unit in folders for target in wanted))


@contextmanager
def _sole_use(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        held = FileLock(out / ".lock").acquire(timeout=0)
    except Timeout:
        raise StorageError(f"Another run is writing to '{out}'. Wait for it to end.") from None
    except OSError as error:
        raise StorageError(f"'{out}' cannot hold the results: {error.strerror}.") from error
    with held:
        yield
