"""`islib classify`: learn a fault from its few examples."""

from pathlib import Path
from typing import Annotated

from typer import Option

from islib_core.cli import options
from islib_core.cli.output import progress_bar, show
from islib_core.errors import SettingsError


def classify(
    files: options.Files,
    label: Annotated[
        str | None, Option(help="The column that marks faults, or the tag with a fault limit.")
    ] = None,
    above: Annotated[float | None, Option(help="That tag is faulty above this value.")] = None,
    below: Annotated[float | None, Option(help="That tag is faulty below this value.")] = None,
    period: Annotated[
        list[str] | None,
        Option(metavar="FROM/TO", help="A fault period, in ISO times or rows. Repeatable."),
    ] = None,
    balance: Annotated[
        str | None,
        Option(help="class-weights, near-real, monte-carlo or none. By default, the best."),
    ] = None,
    test_share: Annotated[float, Option(help="The share of last rows kept back as a test.")] = 0.2,
    ignore: options.Ignore = None,
    out: Annotated[Path | None, Option(help="The classifier file, for `islib score`.")] = None,
    augmented: Annotated[
        Path | None, Option(help="Write the training rows, with the synthetic ones marked.")
    ] = None,
    read: options.Read = None,
    settings: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Train a classifier for a rare fault, comparing ways of balancing the classes."""
    from islib_core.data.reading import reader
    from islib_core.rare_faults.settings import ClassifierSettings
    from islib_core.rare_faults.study import study_faults
    from islib_core.reporting.exports import format_of, write_table
    from islib_core.workflow.goal import Goal
    from islib_core.workflow.split import split

    file_format = format_of(augmented) if augmented else ""
    for path in (out, augmented):
        options.refuse_overwriting(path, files)
    rule = {"label": label, "above": above, "below": below, "periods": [*map(_ends, period or ())]}
    asked = ClassifierSettings.of(**rule, balance=balance, excluded_tags=ignore or ())
    asked, goal = options.assigned(asked, settings), Goal.of(test_share=test_share)
    with progress_bar() as progress:
        table = reader.read(files, progress=progress.part(0, 0.2), **options.read_options(read))
        parts = split(table, None, goal.test_share, None)
        study = study_faults(
            parts.training, parts.test, progress=progress.part(0.2, 1), **dict(asked)
        )
    classifier = study.classifier
    if out:
        classifier.save(out)
    if augmented:
        write_table(study.augmented(parts.training), augmented, file_format)
    evaluation = study.test or study.held_out
    counts = evaluation.at(classifier.threshold)
    show(
        as_json,
        f"{study.summary} Saved as {out}." if out else study.summary,
        [classifier.summary, parts.summary, *table.notes, *study.notes],
        balance=classifier.balance,
        threshold=classifier.threshold,
        measured_on="test" if study.test else "held-out",
        sensitivity=counts.sensitivity,
        specificity=counts.specificity,
        auc=evaluation.auc,
        confusion=vars(counts),
        out=out,
        comparison=study.comparison,
        inputs=study.sensitivity.rename_axis("tag").to_frame("error_ratio"),
    )


def _ends(period: str) -> dict[str, str]:
    if period.count("/") != 1:
        raise SettingsError(f"Write the period '{period}' as FROM/TO: 2025-03-01T06:00/2025-03-02.")
    return dict(zip(("start", "end"), period.split("/"), strict=True))
