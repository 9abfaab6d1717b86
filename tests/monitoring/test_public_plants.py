"""The default settings keep their goals on public plant data."""

import pytest

from benchmarks import monitoring


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize(
    "case",
    [monitoring.tennessee_eastman, monitoring.contributors, monitoring.skab, monitoring.petrobras],
)
def test_the_goals_are_met(case):
    figures = [figure for figure in case() if figure.goal]
    assert figures
    assert [figure for figure in figures if not figure.met] == []
