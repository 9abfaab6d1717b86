"""A Python script that repeats an analysis without the dashboard."""

from pprint import pformat
from string import Template

import islib_core
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.replay import portable_recipe
from islib_core.workflow.source import Source

# Users' text enters only as Python literals, never in a comment or docstring.
_SCRIPT = Template('''\
"""Repeats an analysis made with ISLib $version.

Run it in the folder that holds the data, or name other exports: python SCRIPT [FILE...]
"""

import sys
from pathlib import Path

import islib_core as il
from islib_core.reporting.results import recommended_scores
from islib_core.workflow.reduction import REDUCTION

FILES = $files
TEST_FILES = $tests
OUT = Path("results")


def main():
    data = (sys.argv[1:], None) if sys.argv[1:] else (FILES, TEST_FILES or None)
    run = il.replay(il.Recipe.of(**RECIPE), *data)
    comparison, model = run.analysis.comparison, run.analysis.monitor

    il.write_table(run.analysis.result(REDUCTION).frame(), OUT / "reduced.csv")
    if comparison.scores:
        il.write_table(recommended_scores(comparison), OUT / "scores.csv")
    model.save(OUT / "model.islib")
    il.write_report(run, OUT / "report.html")

    sys.stdout.reconfigure(errors="replace")
    print(model.summary, comparison.summary, *comparison.cautions, *run.news, sep="\\n")


# Every setting and decision that differs from the defaults.
RECIPE = $recipe

# What each region looked like, and what was decided about it.
RECIPE["region_choices"] = $regions

if __name__ == "__main__":
    try:
        main()
    except il.IslibError as error:
        sys.exit(f"Error: {error}")
''')


def python_script(analysis: Analysis) -> str:
    """The script needs no other file than the data: the recipe stands at its end."""
    recipe = portable_recipe(analysis).model_dump(mode="json", exclude_defaults=True)
    regions = recipe.pop("region_choices", {}).get("regions", [])
    return _SCRIPT.substitute(
        version=islib_core.__version__,
        files=_literal(_names(analysis.source)),
        tests=_literal(_names(analysis.test_source)),
        recipe="{\n"
        + "".join(f"    {name!r}: {_literal(part, 8)},\n" for name, part in recipe.items())
        + "}",
        regions='{"regions": [\n' + "".join(f"    {each!r},\n" for each in regions) + "]}",
    )


def _names(source: Source | None) -> list[str]:
    return [path.name for path in source.paths] if source else []


def _literal(value: object, indent: int = 0) -> str:
    return pformat(value, width=88, compact=True, sort_dicts=False).replace(
        "\n", "\n" + " " * indent
    )
