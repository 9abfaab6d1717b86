import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import islib_core as il
from islib_core.data.intake import as_table
from islib_core.progress import SILENT
from islib_core.variables.causal.links import system_of
from islib_core.variables.problem import Problem
from islib_core.variables.settings import VariableSettings
from islib_core.variables.usable_rows import usable_rows

CAUSAL = ["pcmci", "pc-stable", "pcmci-cmi"]


@pytest.mark.parametrize("holes", ["none", "gaps in time", "empty rows"])
@pytest.mark.parametrize("pc_alpha", [0.01, 0.2])
def test_parents_and_values_equal_tigramites_parcorr(process, holes, pc_alpha):
    frame = process(600, memory=0.5)
    lost = np.zeros(600, dtype=bool)
    lost[[] if holes == "none" else np.r_[100:130, 300, 450:453]] = True
    segments = [part.to_numpy() for _, part in frame[~lost].groupby(lost.cumsum()[~lost])]
    data = DataFrame(
        dict(enumerate(segments)), analysis_mode="multiple" if lost.any() else "single"
    )
    reference = PCMCI(data, ParCorr())
    expected = reference.run_pcmci(tau_max=2, pc_alpha=pc_alpha)

    table = as_table(
        frame[~lost]
        if holes == "gaps in time"
        else frame.mask(pd.Series(lost, frame.index), axis=0)
    )
    tags, settings = table.tags[:-1], VariableSettings(max_lag=2)
    problem = Problem.of(usable_rows(table, "y", tags, 4), "y", tags, settings, 4, SILENT)
    found = system_of(problem).pcmci(pc_alpha, SILENT)

    assert found.parents == reference.all_parents
    np.testing.assert_allclose(found.values, expected["val_matrix"][:, -1].T, atol=1e-12)
    np.testing.assert_allclose(found.p_values, expected["p_matrix"][:, -1].T, atol=1e-10)


@pytest.mark.parametrize("method", CAUSAL)
@pytest.mark.parametrize("seed", range(2))
def test_drivers_are_found_at_their_lags_and_a_confounded_tag_is_not(process, method, seed):
    frame = process(seed=seed)
    assert "echo" in il.select_variables(frame, "y", "pearson", count=2).tags
    assert set(il.select_variables(frame, "y", method).inputs) == {("a", 2), ("b", 1)}


@pytest.mark.parametrize("method", CAUSAL)
def test_longer_lags_of_the_drivers_stand_in_for_the_targets_past(process, method):
    selection = il.select_variables(process(3_000, memory=0.6), "y", method, max_lag=6)
    assert set(selection.inputs[:2]) == {("a", 2), ("b", 1)}
    assert {("a", 3), ("a", 4), ("b", 2)} < set(selection.inputs)
    assert set(selection.tags) == {"a", "b"}
    assert selection.ranking["role"].tolist()[:3] == [
        "driver",
        "driver",
        "another lag",
    ]


@pytest.mark.parametrize("method", CAUSAL)
def test_a_cause_within_one_row_is_found_and_its_other_effects_are_not(method):
    rng = np.random.default_rng(0)
    cause = lfilter([1], [1, -0.7], rng.standard_normal(2_000))
    sibling, y = cause + 0.4 * rng.standard_normal((2, 2_000))
    selection = il.select_variables(
        pd.DataFrame({"sibling": sibling, "cause": cause, "y": y}), "y", method
    )
    assert selection.inputs == (("cause", 0),)
    assert selection.ranking["role"][0] == "linked, no direction"


def test_conditional_information_finds_a_curved_driver_that_partial_correlation_misses():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((1_500, 6)), columns=[*"abcde", "y"])
    frame["y"] = 0.5 * frame["y"] + frame["c"].shift(2) ** 2 + 0.7 * frame["a"].shift(1)
    assert "c" not in il.select_variables(frame, "y").tags
    assert set(il.select_variables(frame, "y", "pcmci-cmi").inputs) == {("c", 2), ("a", 1)}


@pytest.mark.parametrize("method", ["pcmci", "pc-stable"])
def test_a_total_and_its_parts_do_not_hide_each_other(process, method):
    frame = process().assign(total=lambda f: f["a"] + f["b"])
    frame["y"] = frame["a"].shift(1) + 3 * frame["b"].shift(1) + 0.2 * frame.pop("idle")
    assert il.select_variables(frame, "y", method).r2 > 0.99


def test_a_driver_that_barely_moves_between_rows_is_found():
    rng = np.random.default_rng(0)
    slow = lfilter([1], [1, -1.96, 0.9604], rng.standard_normal((4, 3_000)))
    frame = pd.DataFrame(slow.T / slow.std(), columns=[*"abcd"])
    frame["y"] = frame["b"].shift(1) + 0.3 * rng.standard_normal(3_000)
    assert il.select_variables(frame, "y").tags == ["b"]


def test_the_graph_reaches_one_step_upstream(plant):
    running = plant.table.take((plant.regimes != "stopped").to_numpy()).take(slice(6_000))
    selection = il.select_variables(running, plant.target)
    assert set(selection.inputs) == set(plant.drivers)
    links = set(selection.links[["source", "lag", "sink"]].itertuples(index=False, name=None))
    assert ("FI-201 Steam flow", 1, "TI-202 Reactor temperature") in links
