"""The engineer's ticks, the comparison of methods, the lag advice and the figures."""

import numpy as np
import pytest

import islib_core as il
from islib_core.data.intake import as_table
from islib_core.data.table import Input
from islib_core.reporting.figures import variables as figures
from islib_core.reporting.figures.causal_graph import causal_graph
from islib_core.variables.choices import chosen_inputs, with_tick
from islib_core.variables.comparison import compare_methods
from islib_core.variables.lag_advice import suggest_max_lag
from islib_core.variables.overlay import on_target_scale
from islib_core.variables.settings import InputChoices

TAGS = ["a", "b", "idle", "y"]


@pytest.fixture(scope="module")
def selection(process):
    return il.select_variables(process(), "y")


def test_ticks_change_the_selection_and_can_be_taken_back(selection):
    choices = with_tick(selection, InputChoices(), Input("idle", 3), True)
    choices = with_tick(selection, choices, Input("b", 1), False)
    assert chosen_inputs(selection, choices, TAGS, "y") == (("a", 2), ("idle", 3))
    assert InputChoices.model_validate_json(choices.model_dump_json()) == choices
    choices = with_tick(selection, choices, Input("idle", 3), False)
    assert with_tick(selection, choices, Input("b", 1), True) == InputChoices()


def test_a_tick_cannot_add_the_target_or_a_tag_that_is_gone(selection):
    choices = InputChoices(added=[("y", 1), ("gone", 0)])
    assert chosen_inputs(selection, choices, TAGS, "y") == selection.inputs


def test_without_a_selection_only_dropped_tags_matter():
    assert chosen_inputs(None, InputChoices(), TAGS, None) is None
    assert chosen_inputs(None, InputChoices(dropped_tags=["a"]), TAGS, "y") == (
        ("b", 0),
        ("idle", 0),
    )
    with pytest.raises(il.IslibError, match="No input is left"):
        chosen_inputs(None, InputChoices(dropped_tags=TAGS), TAGS, None)


def test_the_comparison_shows_agreement_error_and_a_pick_that_holds_for_half_the_time(process):
    frame = process(2_400)
    frame["y"] += 2 * frame["idle"] * (np.arange(2_400) < 1_200)
    comparison = compare_methods(frame, "y", methods=["pcmci", "pearson"], count=3)
    assert comparison.stability["pcmci"].dropna()[["a", "b"]].tolist() == [1, 1]
    assert comparison.stability.loc["idle", "pcmci"] < 1
    picks = [set(each.tags) for each in comparison.selections.values()]
    assert comparison.agreement.iloc[0, 1] == len(picks[0] & picks[1]) / len(picks[0] | picks[1])
    assert comparison.table["rmse"].idxmin() == "pcmci"
    assert "PCMCI predicts the last period" in comparison.summary


def test_the_comparisons_error_is_of_inputs_picked_without_the_last_period(process):
    frame = process(2_000)
    frame["y"] += 30 * frame["idle"] * (np.arange(2_000) >= 1_500)
    comparison = compare_methods(frame, "y", methods=["pearson"], count=1)
    assert comparison.selections["pearson"].tags == ["idle"]
    assert comparison.table.loc["pearson", "r2"] < 0.05


@pytest.mark.parametrize("every", [1, 12])
def test_the_advice_finds_a_driver_beyond_the_maximum_lag(process, every):
    frame = process(6_000)
    frame["y"] = (frame["y"] + frame["other"].shift(15)).where(np.arange(6_000) % every == 0)
    advice = suggest_max_lag(frame, il.select_variables(frame, "y"))
    assert advice.max_lag == 15
    assert advice.summary.startswith("Try a maximum lag of 15 (1.2 h)")


def test_the_advice_is_content_with_a_lag_that_is_long_enough(process, selection):
    assert suggest_max_lag(process(), selection).max_lag == 2


def test_an_input_that_lowers_the_target_is_turned_over(process):
    frame = process().assign(y=lambda f: 50 - 4 * f["a"].shift(2))
    values, inverted = on_target_scale(as_table(frame), "y", Input("a", 2))
    assert inverted
    np.testing.assert_allclose(values, frame["y"])


def test_figures_speak_in_time_and_keep_tag_names_as_text(process):
    frame = process().rename(columns={"a": "<b>a</b>", "b": "101"})
    selection = il.select_variables(frame, "y")
    comparison = compare_methods(frame, "y", methods=["pearson"])
    heatmap, graph = figures.lag_heatmap(selection), causal_graph(selection)
    assert heatmap.layout.xaxis.ticktext == ("same time", "5 min", "10 min", "15 min")
    assert {"101", "y", "10 min"} <= {label.text for label in graph.layout.annotations}
    for drawn in (
        *(heatmap, graph, figures.ranked_bars(selection), figures.stability_heatmap(comparison)),
        figures.overlay(as_table(frame), selection, selection.inputs[0]),
    ):
        assert "&lt;b&gt;a" in str(drawn.to_dict())
        assert "<b>a" not in str(drawn.to_dict())


def test_a_tick_from_earlier_settings_stays_in_sight(selection):
    chosen = [*selection.inputs, Input("idle", 9)]
    listed = selection.shortlist(chosen, most=5)
    assert listed.loc[listed["chosen"], "when"].tolist()[-1] == "45 min earlier"
    assert len(figures.ranked_bars(selection, chosen).data[0].y) == 3
