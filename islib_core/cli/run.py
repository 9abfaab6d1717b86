"""`islib run`: a recipe applied to one export, or to a fleet of units and targets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from islib_core.cli import options
from islib_core.cli.output import progress_bar, show
from islib_core.errors import IslibError, SettingsError

if TYPE_CHECKING:
    from islib_core.workflow.fleet import Fleet

SUMMARY = "summary.csv"
_ON_SCREEN = (
    *("folder", "status", "kept_rows", "inputs"),
    *("r2", "rmse", "alarm_rate", "false_alarm_rate", "detection_rate"),
)


def run(
    recipe: Annotated[Path, Argument(metavar="RECIPE", help="A recipe from the Export page.")],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="An export for each unit.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")],
    target: Annotated[
        list[str] | None, Option(metavar="TAG", help="Instead of the recipe's. Repeatable.")
    ] = None,
    join: Annotated[bool, Option("--join", help="Read all the files as one unit.")] = False,
    test: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Separate test rows. With several units, one each, in order."),
    ] = None,
    report: Annotated[bool, Option(help="Write each model's HTML report.")] = True,
    file_format: Annotated[
        Literal["csv", "parquet", "xlsx"], Option("--format", help="Of the data and the scores.")
    ] = "csv",
    workers: Annotated[
        int | None, Option(min=1, help="Units at a time. By default, what cores and memory allow.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    read: options.Read = None,
    settings: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Repeat an analysis on each file. A second run redoes only what has changed."""
    from islib_core.reporting.exports import write_table
    from islib_core.reporting.results import ResultWriter
    from islib_core.workflow.fleet import run_fleet
    from islib_core.workflow.recipe import Recipe
    from islib_core.workflow.units import units_of

    if workers and scheduler:
        raise SettingsError(
            "A cluster has its own workers. Give --workers or --scheduler, not both."
        )
    options.refuse_overwriting(out / SUMMARY, [recipe, *files, *(test or ())])
    loaded = Recipe.load(recipe)
    loaded = options.assigned(loaded.changed(read=options.assigned(loaded.read, read)), settings)
    with progress_bar() as progress:
        fleet = run_fleet(
            loaded,
            units_of(files, test or (), join),
            out,
            ResultWriter(file_format, report),
            targets=target or (),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    write_table(fleet.table, out / SUMMARY)
    _tell(fleet, out, as_json)


def _tell(fleet: "Fleet", out: Path, as_json: bool) -> None:
    """Print the summary, and end in an error if any model failed."""
    table, alone = fleet.table, len(fleet.outcomes) == 1
    told = ("verdict", "cautions", "new") if alone else ("cautions", "new")
    notes = [
        note if alone else f"{folder}: {note}"
        for folder, each in zip(table["folder"], fleet.outcomes, strict=True)
        for note in (each.error, *map(each.facts.get, told))
        if note
    ]
    if as_json or not (alone and fleet.failures):
        models = table if as_json else table.filter(_ON_SCREEN)
        show(as_json, f"{fleet.summary} See {out / SUMMARY}.", notes, out=out, models=models)
    if fleet.failures:
        first, *others = fleet.failures
        more = f" {len(others)} more failed; {out / SUMMARY} lists them." if others else ""
        raise IslibError(f"No model for '{first.unit.name}'. {first.error}{more}")
