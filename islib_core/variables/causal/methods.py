"""The three causal methods: find the target's direct links, then turn them into model inputs."""

from dataclasses import replace

import numpy as np

from islib_core.numerics.arrays import Ints
from islib_core.progress import Progress
from islib_core.variables.causal.discovery import Discovery, LaggedSystem
from islib_core.variables.causal.links import direct_links, link_table, system_of
from islib_core.variables.causal.nonlinear import information_links
from islib_core.variables.problem import Problem, Ranked
from islib_core.variables.wrappers import Lasso, grow


def pcmci(problem: Problem, progress: Progress) -> Ranked:
    system = system_of(problem)
    found = system.pcmci(problem.settings.pc_alpha, progress.part(0, 0.9))
    direct = direct_links(system, found, problem.settings.significance)
    return _ranked(problem, system, found, direct, progress.part(0.9, 1))


def pc_stable(problem: Problem, progress: Progress) -> Ranked:
    system = system_of(problem)
    found = system.pc_stable(problem.settings.pc_alpha, progress.part(0, 0.7))
    direct = direct_links(system, found, problem.settings.significance)
    return _ranked(problem, system, found, direct, progress.part(0.7, 1))


def pcmci_cmi(problem: Problem, progress: Progress) -> Ranked:
    system = system_of(problem)
    linear = system.pcmci(problem.settings.pc_alpha, progress.part(0, 0.2))
    straight = direct_links(system, linear, problem.settings.significance)
    found, direct = information_links(problem, system, linear, straight, progress.part(0.2, 0.95))
    ranked = _ranked(problem, system, found, direct, progress.part(0.95, 1))
    # A straight line cannot say whether a curved link is useful, so all of them lead.
    links = _by_score(ranked, _input_numbers(system, direct))
    assert ranked.leading is not None
    return replace(ranked, leading=np.r_[links, ranked.leading[~np.isin(ranked.leading, links)]])


def _ranked(
    problem: Problem, system: LaggedSystem, found: Discovery, direct: Ints, progress: Progress
) -> Ranked:
    """The direct links that help to predict unseen blocks, then other lags of their tags.

    The tests allow for the target's past, but a monitor must not be fed that past: it would follow
    a failing sensor. Longer lags of the drivers carry the same memory, so they stand in for it.
    """
    scores = np.abs(found.values[:, :-1]).ravel()
    ranked = Ranked(scores, links=link_table(problem, system, found, direct))
    numbers = np.arange(len(scores))
    is_direct = np.isin(numbers, _input_numbers(system, direct))
    of_a_driver = np.isin(numbers % len(problem.tags), numbers[is_direct] % len(problem.tags))

    least_squares = Lasso(problem, penalty=0)
    useful, _ = grow(least_squares, numbers[:0], is_direct, None, progress.part(0, 0.5))
    useful, _ = grow(least_squares, useful, of_a_driver, None, progress.part(0.5, 1))
    drivers = _by_score(ranked, useful[is_direct[useful]])
    weak = _by_score(ranked, np.setdiff1d(numbers[is_direct], useful))
    return replace(ranked, leading=np.r_[drivers, useful[~is_direct[useful]], weak])


def _input_numbers(system: LaggedSystem, columns: Ints) -> Ints:
    """Columns of the system as inputs of the problem, which leaves out the target's past."""
    lags, variables = np.divmod(columns, system.count)
    return (lags * (system.count - 1) + variables)[variables != system.target]


def _by_score(ranked: Ranked, numbers: Ints) -> Ints:
    return numbers[np.argsort(-ranked.scores[numbers], kind="stable")]
