"""`islib reduce`, `variables` and `train`: the main job, as far as each of them needs."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from islib_core.cli import options
from islib_core.cli.output import progress_bar, show
from islib_core.errors import SettingsError

if TYPE_CHECKING:
    from islib_core.workflow.analysis import Analysis

TestShare = Annotated[float, Option(help="The share of last rows to keep back, such as 0.2.")]
Label = Annotated[str | None, Option(help="A column that marks known faults, never trained on.")]
Reduced = Annotated[
    bool, Option("--reduce", help="First clean and reduce the rows, as the dashboard does.")
]

_ROW_STEPS = ("clean", "regions", "window")
_WORTH_SAYING = 5.0


def reduce(
    files: options.Files,
    out: Annotated[Path, Option(help="The reduced data: .csv, .xlsx or .parquet.")],
    target: options.Target = None,
    test_share: TestShare = 0.0,
    ignore: options.Ignore = None,
    label: Label = None,
    read: options.Read = None,
    settings: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Keep the rows that a model needs, with their original values."""
    from islib_core.reporting.exports import format_of, write_table
    from islib_core.workflow import steps
    from islib_core.workflow.reduction import REDUCTION

    file_format = format_of(out)
    options.refuse_overwriting(out, files)
    analysis = _analysis(files, read, settings, goal=_goal(target, test_share, ignore, label))
    with progress_bar() as progress:
        reduction = analysis.result(REDUCTION, progress.part(0, 0.9))
        progress.update(0.9, f"Writing {out.name}")
        write_table(reduction.frame(), out, file_format)
    decisions = analysis.result(steps.DECISIONS)
    show(
        as_json,
        f"{reduction.summary} Written to {out}.",
        analysis.notes(steps.DATA, steps.CLEAN, steps.DECISIONS, steps.WINDOW),
        rows=len(reduction.fate),
        kept=reduction.kept.sum(),
        out=out,
        account=reduction.account.to_frame(),
        regions=decisions.table[["accepted", "reason"]] if decisions else None,
    )


def variables(
    files: options.Files,
    target: Annotated[str, Option(help="The tag to predict.")],
    method: Annotated[str, Option(help="pcmci, lasso, forest or another of the twelve.")] = "pcmci",
    max_lag: Annotated[int, Option(help="The longest lag to try, in rows.")] = 3,
    count: Annotated[int | None, Option(help="How many inputs. By default, all that help.")] = None,
    reduced: Reduced = False,
    test_share: TestShare = 0.0,
    ignore: options.Ignore = None,
    label: Label = None,
    read: options.Read = None,
    settings: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Rank the tags that drive a target, with their lags."""
    from islib_core.variables.estimate import in_words, selection_seconds
    from islib_core.workflow import steps

    analysis = _analysis(
        files,
        read,
        settings,
        goal=_goal(target, test_share, ignore, label),
        variables={"method": method, "max_lag": max_lag, "count": count},
        skipped=() if reduced else _ROW_STEPS,
    )
    with progress_bar() as progress:
        rows = analysis.result(steps.ACCEPTED, progress.part(0, 0.3))
        if (seconds := selection_seconds(rows, analysis.recipe.variables)) > _WORTH_SAYING:
            print(f"This will take {in_words(seconds)}.", file=sys.stderr)
        selection = analysis.result(steps.VARIABLES, progress.part(0.3, 1))
    if selection is None:
        raise SettingsError("The variables step cannot be skipped in this command.")
    notes = analysis.notes(steps.DATA, steps.CLEAN, steps.DECISIONS, steps.VARIABLES)
    show(as_json, selection.summary, notes, ranking=selection.ranking)


def train(
    files: options.Files,
    out: Annotated[Path, Option(help="The model file to write.")],
    target: options.Target = None,
    model: Annotated[str | None, Option(help="By default dynamic, or ridge with a target.")] = None,
    reduced: Reduced = False,
    select: Annotated[
        bool, Option("--select", help="Use the inputs that `islib variables` suggests.")
    ] = False,
    test_share: TestShare = 0.0,
    ignore: options.Ignore = None,
    label: Label = None,
    read: options.Read = None,
    settings: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Train a monitor or a soft sensor, and save it.

    With a test share, also compare the full and the reduced model on those rows.
    """
    from islib_core.workflow import steps

    options.refuse_overwriting(out, files)
    analysis = _analysis(
        files,
        read,
        settings,
        goal=_goal(target, test_share, ignore, label),
        models={"models": [model] if model else []},
        skipped=(*(() if reduced else _ROW_STEPS), *(() if select else ("variables",))),
    )
    with progress_bar() as progress:
        monitor = analysis.result(steps.MONITOR.given(model), progress)
        comparison = analysis.result(steps.COMPARISON, progress) if test_share else None
    monitor.save(out)
    verdict = f" {comparison.summary}" if comparison else ""
    show(
        as_json,
        f"{monitor.summary} Saved as {out}.{verdict}",
        [*analysis.notes(steps.DATA, steps.CLEAN, steps.DECISIONS), *monitor.notes],
        out=out,
        comparison=comparison.table if comparison else None,
    )


def _goal(
    target: str | None, test_share: float, ignore: Sequence[str] | None, label: str | None
) -> dict[str, Any]:
    return {
        "target": target,
        "test_share": test_share,
        "ignored_tags": ignore or (),
        "label": label,
    }


def _analysis(
    files: Sequence[Path], read: Sequence[str] | None, settings: Sequence[str] | None, **parts: Any
) -> "Analysis":
    from islib_core.workflow.analysis import Analysis
    from islib_core.workflow.recipe import Recipe

    recipe = Recipe.of(read=options.read_options(read), **parts)
    return Analysis(files, options.assigned(recipe, settings))
