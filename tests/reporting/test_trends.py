import numpy as np
import pandas as pd

from islib_core.data.intake import as_table
from islib_core.data.periods import Period
from islib_core.reporting.figures.style import colour
from islib_core.reporting.figures.trends import Groups, Shade, tag_trends


def test_a_year_of_minutes_stays_under_two_megabytes():
    rng = np.random.default_rng(0)
    index = pd.date_range("2024", periods=525_600, freq="min")
    table = as_table(pd.DataFrame(rng.standard_normal((len(index), 8)), index))
    labels = rng.integers(0, 12, len(index))
    groups = Groups(labels, {label: (f"Region {label}", colour(label)) for label in range(12)})
    figure = tag_trends(table, table.tags, groups=groups, shades=[Shade(labels < 6, "Rejected")])
    assert len(figure.to_json()) < 2e6


def test_a_zoom_shows_every_row(plant):
    zoom = Period.between("2025-03-02", "2025-03-03")
    line = tag_trends(plant.table, [plant.target], zoom=zoom).data[0]
    np.testing.assert_array_equal(line.y, plant.table.frame[plant.target][zoom.start : zoom.end])


def test_a_tag_name_is_not_markup():
    name = '<a href="x">$a$</a>'
    figure = tag_trends(as_table(pd.DataFrame({name: [1.0, 2.0]})), [name])
    assert figure.layout.annotations[0].text == '&lt;a href="x"&gt;&#36;a&#36;&lt;/a&gt;'


def test_shading_does_not_run_across_a_gap_in_time():
    index = pd.date_range("2024", periods=300, freq="h").delete(slice(100, 200))
    table = as_table(pd.DataFrame({"a": np.arange(200.0)}, index))
    shade = tag_trends(table, ["a"], shades=[Shade(np.ones(200, dtype=bool), "Kept")]).data[0]
    np.testing.assert_array_equal(shade.x[::2], index[[0, 99, 100, 199]])


def test_readings_without_a_neighbour_can_be_seen():
    values = np.tile([1.0, 2.0, 3.0, np.nan, 4.0, np.nan], 50)
    assert "markers" in tag_trends(as_table(pd.DataFrame({"a": values})), ["a"]).data[0].mode
