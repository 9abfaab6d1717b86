"""The report: one HTML file that opens offline, requests nothing and prints."""

import json
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

import islib_core
from islib_core.files import Destination, replacing
from islib_core.progress import SILENT, Progress
from islib_core.reporting import report_appendix, report_data, report_model
from islib_core.reporting.figures.models import MEANINGS
from islib_core.reporting.figures.style import PLOTLY_CONFIG
from islib_core.reporting.report_parts import Chart
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.health_steps import HEALTH
from islib_core.workflow.project_state import Entry
from islib_core.workflow.replay import Replay
from islib_core.workflow.step import Step
from islib_core.workflow.steps import COMPARISON

REPORTABLE = Step("reportable", lambda *_: None, needs=(COMPARISON, HEALTH))
"""Once this is ready, writing a report takes no long step."""


def write_report(
    analysis: Analysis | Replay,
    destination: Destination,
    *,
    title: str = "",
    record: Sequence[Entry] = (),
    credit: str = "",
    progress: Progress = SILENT,
) -> None:
    """Write what was done and found, running any step that has not run.

    A replay's report also says what was new on its data. `record` is a project's record of
    decisions, and `credit` says whose data this is.
    """
    run = analysis if isinstance(analysis, Replay) else Replay(analysis, ())
    analysis = run.analysis
    analysis.result(REPORTABLE, progress.part(0, 0.8))
    progress.update(0.8, "Drawing the report")
    sections = [
        report_data.data(analysis, credit),
        report_data.health(analysis),
        report_data.cleaning(analysis),
        report_data.regions(analysis),
        report_data.rows(analysis),
        report_model.inputs(analysis),
        report_model.comparison(analysis),
        *([report_appendix.decisions(record)] if record else []),
        report_appendix.settings(analysis.recipe),
    ]
    charts = [part for section in sections for part in section.parts if isinstance(part, Chart)]
    # The policy names each script by its hash, so that nothing else in the page could ever run.
    scripts = [get_plotlyjs(), _resource("report.js")]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(_resource("report.html")).render(
        title=title or next((path.stem for path in analysis.source.paths), "Model report"),
        target=analysis.recipe.goal.target,
        version=islib_core.__version__,
        written=datetime.now().astimezone(),
        comparison=analysis.comparison,
        monitor=analysis.monitor,
        headline=report_model.headline(analysis),
        meanings=MEANINGS,
        news=run.news,
        sections=sections,
        style=_resource("report.css"),
        scripts=scripts,
        hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
        drawing={
            "config": {**PLOTLY_CONFIG, "displayModeBar": False, "responsive": False},
            "figures": [json.loads(chart.figure.to_json()) for chart in charts],
        },
    )
    with replacing(destination) as stream:
        stream.write(page.encode(errors="replace"))


def _resource(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")
