"""Ranking a target's candidate inputs by any of the twelve methods, and taking the best."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table, usable_tags
from islib_core.data.sampling import Sampling
from islib_core.data.table import Input, TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Ints
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress
from islib_core.variables.candidates import SCREENED_OUT, Candidates, find_candidates
from islib_core.variables.counting import fewest_good, ridge_errors, variance_count
from islib_core.variables.knowledge import allowed_tags, unmet_wishes
from islib_core.variables.methods import METHODS
from islib_core.variables.preparing import prepared
from islib_core.variables.problem import Problem, Ranked
from islib_core.variables.settings import VariableSettings
from islib_core.variables.usable_rows import affordable_lag, usable_rows
from islib_core.wording import counted

_LONGEST_CURVE = 60
_POOR_R2 = 0.3
_NOTICEABLE = 0.15


@dataclass(frozen=True, eq=False)
class Selection:
    """The inputs of a target, ranked. Pass it to `train` as `inputs`.

    Attributes:
        ranking: `tag`, `lag`, `score`, `selected`, `strength` and `role` of every candidate, best
            first. `strength` is the method's own measure. `score` is the same, but capped at the
            score above it where the method ranks on more than that measure.
        curve: The held-out root-mean-square error, in the target's unit, by number of inputs.
        r2: Of the selected inputs on held-out blocks. They were chosen on the same blocks.
        variance_count: The paper's count, whether or not it was used.
        links: From a causal method, the graph: `source`, `lag`, `sink`, `strength`, `p_value`.
            A link at lag 0 has no direction.
        left_out: Why a varying tag is not in the ranking, unless the settings excluded it.
        duplicates: Each duplicate sensor, with the tag that stands for it.
        copies: Tags that merely repeat the target.
    """

    target: str
    settings: VariableSettings
    sampling: Sampling
    ranking: pd.DataFrame
    curve: pd.Series
    r2: float
    variance_count: int
    links: pd.DataFrame | None
    left_out: dict[str, str]
    duplicates: dict[str, str]
    copies: tuple[str, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Selection: {self.summary}>"

    @property
    def inputs(self) -> tuple[Input, ...]:
        selected = self.ranking[self.ranking["selected"]]
        return tuple(map(Input, selected["tag"].tolist(), selected["lag"].tolist()))

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(tag for tag, _ in self.inputs))

    @property
    def summary(self) -> str:
        count, (tag, lag) = len(self.inputs), self.inputs[0]
        searched = self.ranking["tag"].nunique()
        return (
            f"{METHODS[self.settings.method].title} selects {counted(count, 'input')} from "
            f"{len(self.tags)} of {counted(searched, 'tag')}, led by '{tag}' "
            f"{self.delay(lag)}; held-out R² is {self.r2:.2f}."
        )

    def shortlist(self, chosen: Collection[Input] | None = None, most: int = 200) -> pd.DataFrame:
        """The ranking's `chosen` inputs, then the strongest others, with `chosen` and `when`."""
        ranking, wanted = self.ranking, set(self.inputs if chosen is None else chosen)
        ticked = [pair in wanted for pair in zip(ranking["tag"], ranking["lag"], strict=True)]
        ranking = ranking.assign(chosen=ticked)
        first = ranking["chosen"] | ranking["selected"]
        others = ranking[~first].nlargest(max(most - first.sum(), 0), "strength")
        parts = [ranking[first], others]
        # An input ticked under earlier settings is still used, so it must stay in sight.
        if unranked := wanted.difference(zip(ranking["tag"], ranking["lag"], strict=True)):
            parts.insert(1, pd.DataFrame(sorted(unranked)).assign(chosen=True, role="not searched"))
        listed = pd.concat(parts, ignore_index=True)
        return listed.assign(when=listed["lag"].map(self.delay))

    def delay(self, lag: int) -> str:
        """A lag in words: "10 min earlier"."""
        return f"{self.sampling.duration(lag)} earlier" if lag else "at the same time"


@one_blas_thread
def select_variables(
    data: Data,
    target: str,
    method: str = "pcmci",
    max_lag: int = 3,
    count: int | None = None,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> Selection:
    """Rank every tag at lags 0 to `max_lag` as an input for `target`, and select the best.

    The methods are those of "Variable Selection for Fault Detection Based on Causal Discovery
    Methods". Unlike there, lag 0 is a candidate, the target's own past never is, and the count
    comes from held-out error. The options are the fields of `VariableSettings`.

    Missing-value codes, impossible values, wild spikes and shutdowns are left out first.
    """
    settings = VariableSettings.of(method=method, max_lag=max_lag, count=count, **options)
    if target is None:
        raise DataError("Selecting inputs needs a target. Name the tag that is to be predicted.")
    table, target = as_table(data), str(target)
    progress.update(0, "Checking the tags")
    table, notes = prepared(table, target, settings)
    tags, limits = allowed_tags(target, usable_tags(table, target), settings)
    notes += limits
    problem, candidates = _pose(table, target, tags, settings, notes, progress.part(0.05, 0.4))

    chosen = METHODS[settings.method]
    progress.update(0.4, f"{chosen.title} on {len(problem.inputs):,} candidate inputs")
    ranked = chosen.rank(problem, progress.part(0.4, 0.9))
    progress.update(0.9, "Choosing the number of inputs")
    return _select(problem, ranked, candidates, notes, progress.part(0.9, 1))


def _pose(
    table: TagTable,
    target: str,
    tags: list[str],
    settings: VariableSettings,
    notes: list[str],
    progress: Progress,
) -> tuple[Problem, Candidates]:
    """Settle the lags, tags and rows of the search, and add what was decided to `notes`."""
    reach = METHODS[settings.method].reach
    if (max_lag := affordable_lag(table, target, settings.max_lag, reach)) < settings.max_lag:
        notes.append(
            f"The maximum lag is {max_lag} instead of {settings.max_lag}: the stretches of rows "
            "without a gap are too short for more."
        )
        settings = settings.changed(max_lag=max_lag)
    candidates = find_candidates(table, target, tags, settings, progress.part(0, 0.3))
    usable = usable_rows(table, target, candidates.tags, reach * max_lag)
    notes += [*candidates.notes, *unmet_wishes(candidates.tags, settings), *usable.notes]
    progress.update(0.3, f"Reading {len(usable.rows):,} rows")
    depth, reading = reach * max_lag, progress.part(0.3, 1)
    problem = Problem.of(usable, target, candidates.tags, settings, depth, reading)
    screened_out = list(candidates.left_out.values()).count(SCREENED_OUT)
    return replace(problem, screened_out=screened_out), candidates


def _select(
    problem: Problem, ranked: Ranked, candidates: Candidates, notes: list[str], progress: Progress
) -> Selection:
    settings = problem.settings
    order = _order(problem, ranked)
    forced = _best_lags(problem, order)
    taken = np.r_[forced, order[~np.isin(order, forced)]]
    eligible = len(order) if ranked.leading is None else len(np.union1d(ranked.leading, forced))
    papers_count = variance_count(problem)
    asked = settings.count or (papers_count if settings.count_rule == "variance" else None)
    count, errors = _count(problem, taken, len(forced), eligible, asked, progress)

    r2 = 1 - float(np.interp(count, errors.index, errors))
    spread = problem.moments.std[len(problem.tags)]
    ranking = pd.DataFrame([problem.inputs[number] for number in order]).assign(
        score=np.minimum.accumulate(ranked.scores[order]),
        selected=np.isin(order, taken[:count]),
        strength=ranked.scores[order],
    )
    ranking["role"] = _roles(ranking, np.isin(order, forced), ranked.links, problem.target)
    return Selection(
        target=problem.target,
        settings=settings,
        sampling=problem.table.sampling,
        ranking=ranking,
        curve=(spread * np.sqrt(errors)).rename("rmse").rename_axis("inputs"),
        r2=r2,
        variance_count=papers_count,
        links=ranked.links,
        left_out=candidates.left_out,
        duplicates=candidates.duplicates,
        copies=candidates.copies,
        notes=(*_warnings(count, asked, eligible, r2), *notes),
    )


def _order(problem: Problem, ranked: Ranked) -> Ints:
    """The leading inputs, then the rest by score. Correlation breaks ties."""
    order = np.lexsort((-np.abs(problem.correlation[-1, :-1]), -ranked.scores))
    if ranked.leading is None:
        return order
    return np.r_[ranked.leading, order[~np.isin(order, ranked.leading)]]


def _best_lags(problem: Problem, order: Ints) -> Ints:
    """The highest-ranked input of each forced tag."""
    best = {problem.inputs[number].tag: number for number in order[::-1]}
    forced = dict.fromkeys(problem.settings.forced_tags)
    return np.array([best[tag] for tag in forced if tag in best], dtype=np.intp)


def _count(
    problem: Problem, taken: Ints, forced: int, eligible: int, asked: int | None, progress: Progress
) -> tuple[int, pd.Series]:
    """How many of `taken` to select, and the held-out error by number."""
    least = max(forced, 1)
    most = min(max(asked or min(eligible, _LONGEST_CURVE), least), len(taken))
    errors = ridge_errors(problem, taken[: max(most + 5, 15)], progress)
    if judge := METHODS[problem.settings.method].judge:
        curved = judge(problem, taken[:most], progress)
        if curved.loc[least:].min() < errors.loc[least:most].min():
            errors = curved
    return most if asked else fewest_good(errors.loc[least:most], len(problem.rows)), errors


def _roles(
    ranking: pd.DataFrame, forced: np.ndarray, links: pd.DataFrame | None, target: str
) -> np.ndarray:
    if links is None:
        return np.where(forced, "forced", "")
    into = links[links["sink"] == target]
    pairs = set(zip(into["source"], into["lag"], strict=True))
    direct = np.array([pair in pairs for pair in zip(ranking["tag"], ranking["lag"], strict=True)])
    selected = ranking["selected"].to_numpy()
    roles = {
        "forced": forced,
        "driver": selected & direct & (ranking["lag"] > 0),
        "linked, no direction": selected & direct,
        "another lag": selected & ranking["tag"].isin(into["source"]),
        "linked, not needed": direct,
        "explained by others": ~selected & (ranking["strength"] >= _NOTICEABLE),
    }
    return np.select(list(roles.values()), list(roles), "")


def _warnings(count: int, asked: int | None, eligible: int, r2: float) -> list[str]:
    notes = []
    if not eligible:
        notes.append(
            "The method found no input that stands out from chance, so its best is taken. "
            "Compare other methods."
        )
    if asked and count != asked:
        reason = "there are no more candidates" if count < asked else "that many tags are forced"
        notes.append(f"{count} inputs are selected instead of {asked}: {reason}.")
    if r2 < _POOR_R2:
        notes.append(
            "These inputs predict held-out periods poorly. Try a longer maximum lag, a method that "
            "sees curved effects, or fewer operating regions."
        )
    return notes
