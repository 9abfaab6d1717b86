"""From the tests of single links to the target's direct links, and the graph around them."""

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.variables.causal.discovery import Discovery, LaggedSystem
from islib_core.variables.problem import Problem

_MOST_LINKS = 60
_MOST_SPREAD = 5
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


def direct_links(system: LaggedSystem, found: Discovery, level: float) -> Ints:
    """The columns linked to the target that stay linked when all the others are allowed for.

    MCI conditions on lagged parents only. It keeps a tag that shares a cause with the target
    within one row, which the others here explain away. It is weak on a tag that barely moves from
    row to row, so the parents from PC-stable get a hearing too.
    """
    strength = np.abs(found.values).ravel()
    significant = np.flatnonzero(discoveries(found.p_values, level))
    significant = significant[np.argsort(-strength[significant], kind="stable")][:_MOST_LINKS]
    parents = [system.column[node] for node in found.parents[system.target]][:_MOST_LINKS]
    links = list(dict.fromkeys([*parents, *significant.tolist()]))
    links = system.tester.independent(links)
    while links:
        _, p_values = system.tester.test_given_the_rest(links, system.target)
        # A link that MCI did not confirm was picked from all candidates, so chance had many tries.
        allowed = np.where(np.isin(links, significant), level, level / strength.size)
        if (p_values <= allowed).all():
            break
        del links[np.where(p_values > allowed, p_values, -1).argmax()]
    return np.array(links, dtype=np.intp)


def spread_links(system: LaggedSystem, direct: Ints, level: float) -> Ints:
    """The clearest lag of each further tag whose lags are linked to the target only jointly.

    A slow effect is spread over many lags, of which none need be significant alone.
    """
    given, found = direct.tolist(), []
    lags_of = {
        variable: [system.column[variable, -lag] for lag in range(1, system.max_lag + 1)]
        for variable in range(system.target)
        if variable not in direct % system.count
    }
    while lags_of and len(found) < _MOST_SPREAD:
        p_values = {
            variable: system.tester.joint_p_value(lags, system.target, given)
            for variable, lags in lags_of.items()
        }
        best = min(p_values, key=p_values.__getitem__)
        if p_values[best] > level / system.target:
            break
        lags = lags_of.pop(best)
        found.append(lags[system.tester.test_each(lags, system.target, given)[1].argmin()])
        given += lags
    return np.array(found, dtype=np.intp)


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
        parents = found.parents.get(sink, [])
        tests = system.tester.test_given_the_rest([system.column[node] for node in parents], sink)
        upstream = [
            (*node, sink, value, p_value)
            for node, value, p_value in zip(parents, *tests, strict=True)
            if node[0] != sink and p_value <= problem.settings.significance / len(problem.inputs)
        ]
        links += sorted(upstream, key=lambda link: -abs(link[3]))[:_UPSTREAM_OF_EACH]
    return pd.DataFrame(
        [(names[source], -lag, names[sink], *test) for source, lag, sink, *test in links],
        columns=["source", "lag", "sink", "strength", "p_value"],
    )
