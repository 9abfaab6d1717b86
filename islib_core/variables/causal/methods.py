"""The three causal methods: find the target's direct links, then turn them into model inputs."""

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Ints
from islib_core.numerics.ridge import validate_ridge
from islib_core.progress import Progress
from islib_core.variables.causal.discovery import Discovery, LaggedSystem
from islib_core.variables.causal.links import direct_links, link_table, spread_links, system_of
from islib_core.variables.causal.nonlinear import information_links
from islib_core.variables.problem import Problem, Ranked
from islib_core.variables.wrappers import WORTHWHILE, Lasso, grow

# A lag with less than this share of the largest weight must not outrank a weak direct link.
_NEGLIGIBLE = 0.01


def pcmci(problem: Problem, progress: Progress) -> Ranked:
    system = system_of(problem)
    found = system.pcmci(problem.settings.pc_alpha, progress.part(0, 0.9))
    direct = direct_links(system, found, problem.significance)
    return _ranked(problem, system, found, direct, progress.part(0.9, 1))


def pc_stable(problem: Problem, progress: Progress) -> Ranked:
    system = system_of(problem)
    found = system.pc_stable(problem.settings.pc_alpha, progress.part(0, 0.7))
    direct = direct_links(system, found, problem.significance)
    return _ranked(problem, system, found, direct, progress.part(0.7, 1))


def pcmci_cmi(problem: Problem, progress: Progress) -> Ranked:
    system = system_of(problem)
    linear = system.pcmci(problem.settings.pc_alpha, progress.part(0, 0.2))
    straight = direct_links(system, linear, problem.significance)
    found, direct = information_links(problem, system, linear, straight, progress.part(0.2, 0.95))
    # A straight line cannot say whether a curved link is useful, so all of them lead.
    return _ranked(problem, system, found, direct, progress.part(0.95, 1), all_lead=True)


def _ranked(
    problem: Problem,
    system: LaggedSystem,
    found: Discovery,
    direct: Ints,
    progress: Progress,
    all_lead: bool = False,
) -> Ranked:
    """The direct links that help to predict unseen blocks, then other lags of their tags.

    The tests allow for the target's past, but a monitor must not be fed that past: it would follow
    a failing sensor. Longer lags of the drivers carry the same memory, so they stand in for it.
    """
    scores = np.abs(found.values[:, :-1]).ravel()
    numbers = _input_numbers(system, direct)
    numbers = numbers[np.argsort(-scores[numbers], kind="stable")]
    spread = spread_links(system, found, direct, problem.significance)
    useful = _useful(problem, numbers, progress.part(0, 0.7))

    count = len(problem.tags)
    strongest = np.isin(numbers % count, useful % count) & ~pd.Index(numbers % count).duplicated()
    first = numbers[all_lead | strongest | np.isin(numbers, useful)]
    linked = np.r_[useful % count, spread % system.count]
    stand_ins = _stand_ins(problem, system, linked, progress.part(0.7, 1))
    leading = pd.unique(np.r_[first, _responses(problem, np.r_[first, useful, stand_ins]), numbers])
    return Ranked(scores, leading, link_table(problem, system, found, np.r_[direct, spread]))


def _useful(problem: Problem, direct: Ints, progress: Progress) -> Ints:
    """A few lags of the linked tags, each of which lowers the held-out error."""
    numbers = np.arange(len(problem.inputs))
    linked = np.isin(numbers % len(problem.tags), direct % len(problem.tags))
    fit = Lasso(problem, penalty=0)
    useful, _ = grow(fit, direct[:0], np.isin(numbers, direct), None, progress.part(0, 0.4))
    useful, _ = grow(fit, useful, linked, None, progress.part(0.4, 0.9))
    # An early pick may have been a proxy for later ones.
    while len(useful) > 1:
        errors = fit.errors_if_removed(useful, progress.part(0.9, 0.9))
        if errors.min() > (1 + WORTHWHILE) * fit.error(useful):
            break
        useful = np.delete(useful, errors.argmin())
    return useful


def _stand_ins(problem: Problem, system: LaggedSystem, linked: Ints, progress: Progress) -> Ints:
    """The lags of the `linked` tags that PC-stable keeps when it may not use the target's past."""
    found = system.pc_stable(problem.settings.pc_alpha, progress, own_past=False)
    parents = np.array(
        [system.column[node] for node in found.parents[system.target]], dtype=np.intp
    )
    return _input_numbers(system, parents[np.isin(parents % system.count, linked)])


def _responses(problem: Problem, useful: Ints) -> Ints:
    """Each useful tag from its first useful lag on, by weight in one ridge fit to them all.

    A plant's response is spread over neighbouring lags. Ridge keeps it so, where picking one lag
    at a time would follow the noise.
    """
    if not len(useful):
        return useful
    count = len(problem.tags)
    later = [np.arange(number, len(problem.inputs), count) for number in useful]
    pool = np.unique(np.concatenate([useful, *later]))
    gram = problem.correlation[np.ix_(pool, pool)]
    cross = problem.correlation[pool, -1]
    blocks = [block.select(np.r_[pool, -1]) for block in problem.block_moments]
    penalty = validate_ridge(blocks).penalty
    weights = np.abs(np.linalg.solve(gram + penalty * np.eye(len(pool)), cross))
    order = np.argsort(-weights, kind="stable")
    return pool[order[weights[order] >= _NEGLIGIBLE * weights.max()]]


def _input_numbers(system: LaggedSystem, columns: Ints) -> Ints:
    """Columns of the system as inputs of the problem, which leaves out the target's past."""
    lags, variables = np.divmod(columns, system.count)
    return (lags * (system.count - 1) + variables)[variables != system.target]
