"""From the tests of single links to the target's direct links, and the graph around them."""

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.variables.causal.discovery import Discovery, LaggedSystem
from islib_core.variables.causal.fast_test import Node
from islib_core.variables.problem import Problem

_MOST_LINKS = 60
_MOST_SPREAD = 5
_CLEARLY_DRIVEN, _FAINT = 0.3, 0.15
_UPSTREAM_OF_EACH = 2


def system_of(problem: Problem) -> LaggedSystem:
    correlation = problem.moments.correlation
    count = len(problem.tags) + 1
    if not problem.target_has_past:
        past = slice(2 * count - 1, None, count)
        correlation[past] = correlation[:, past] = 0
    return LaggedSystem(correlation, len(problem.rows), count, problem.settings.max_lag)


def discoveries(p_values: Floats, level: float) -> Mask:
    """The tests that pass Benjamini and Hochberg's control of the false-discovery rate."""
    ordered = np.sort(p_values, axis=None)
    passing = ordered[ordered <= level * np.arange(1, len(ordered) + 1) / len(ordered)]
    return p_values <= passing.max(initial=-1)


def followers(system: LaggedSystem, found: Discovery) -> list[int]:
    """The tags that the target clearly drives.

    Such a tag is the target's past under another name. Let in by a faint link, it would be the best
    of inputs, and the model would follow a failing sensor.
    """
    return [
        tag
        for tag, parents in found.parents.items()
        if tag != system.target
        and any(source == system.target for source, _ in parents)
        and any(
            source == system.target and abs(value) >= _CLEARLY_DRIVEN
            for (source, _), value, _ in _parent_tests(system, parents, tag)
        )
    ]


def direct_links(system: LaggedSystem, found: Discovery, level: float) -> Ints:
    """The columns linked to the target that stay linked when all the others are allowed for.

    MCI conditions on lagged parents only. It keeps a tag that shares a cause with the target
    within one row, which the others here explain away. It is weak on a tag that barely moves from
    row to row, so the parents from PC-stable get a hearing too. MCI vouches for neither kind, so
    both must pass Bonferroni's stricter level.
    """
    strength = np.abs(found.values).ravel()
    significant = np.flatnonzero(discoveries(found.p_values, level))
    significant = significant[np.argsort(-strength[significant], kind="stable")][:_MOST_LINKS]
    parents = [system.column[node] for node in found.parents[system.target]][:_MOST_LINKS]
    links = np.array(system.tester.independent([*dict.fromkeys([*parents, *significant])]), np.intp)
    vouched, following = significant[significant >= system.count], followers(system, found)
    while len(links):
        values, p_values = system.tester.test_given_the_rest(links.tolist(), system.target)
        failing = p_values > np.where(np.isin(links, vouched), level, level / strength.size)
        failing |= np.isin(links % system.count, following) & (np.abs(values) < _FAINT)
        if not failing.any():
            break
        links = np.delete(links, np.where(failing, p_values, -1).argmax())
    return links


def spread_links(system: LaggedSystem, found: Discovery, direct: Ints, level: float) -> Ints:
    """The clearest lag of each further tag whose lags are linked to the target only jointly.

    A slow effect is spread over many lags, of which none need be significant alone.
    """
    given = direct.tolist()
    settled = {*(direct % system.count).tolist(), *followers(system, found)}
    links: list[int] = []
    lags_of = {
        variable: [system.column[variable, -lag] for lag in range(1, system.max_lag + 1)]
        for variable in range(system.target)
        if variable not in settled
    }
    while lags_of and len(links) < _MOST_SPREAD:
        p_values = {
            variable: system.tester.joint_p_value(lags, system.target, given)
            for variable, lags in lags_of.items()
        }
        best = min(p_values, key=p_values.__getitem__)
        if p_values[best] > level / system.target:
            break
        lags = lags_of.pop(best)
        links.append(lags[system.tester.test_each(lags, system.target, given)[1].argmin()])
        given += lags
    return np.array(links, dtype=np.intp)


def link_table(
    problem: Problem, system: LaggedSystem, found: Discovery, direct: Ints
) -> pd.DataFrame:
    """The `direct` links into the target, and the strongest links into their sources."""
    names = [*problem.tags, problem.target]
    links = [
        (
            *system.nodes[column],
            system.target,
            found.values.flat[column],
            found.p_values.flat[column],
        )
        for column in direct
    ]
    for sink in dict.fromkeys(source for source, *_ in links if source != system.target):
        upstream = [
            (*node, sink, value, p_value)
            for node, value, p_value in _parent_tests(system, found.parents.get(sink, []), sink)
            if node[0] != sink
            and abs(value) >= _FAINT
            and p_value <= problem.settings.significance / len(problem.inputs)
        ]
        links += sorted(upstream, key=lambda link: -abs(link[3]))[:_UPSTREAM_OF_EACH]
    return pd.DataFrame(
        [(names[source], -lag, names[sink], *test) for source, lag, sink, *test in links],
        columns=["source", "lag", "sink", "strength", "p_value"],
    )


def _parent_tests(
    system: LaggedSystem, parents: list[Node], sink: int
) -> list[tuple[Node, float, float]]:
    """Each parent with its partial correlation and p-value, given the others."""
    values, p_values = system.tester.test_given_the_rest(
        [system.column[node] for node in parents], sink
    )
    return list(zip(parents, values, p_values, strict=True))
