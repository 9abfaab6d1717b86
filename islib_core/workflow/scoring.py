"""Using a model on an export, whole or in pieces: its scores, its events and what they come to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.reading.pieces import read_pieces
from islib_core.data.reading.reader import read
from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.monitoring import status
from islib_core.monitoring.events import alarm_events, find_events
from islib_core.monitoring.monitor import Monitor
from islib_core.progress import SILENT, Progress
from islib_core.rare_faults.classifier import Classifier
from islib_core.wording import counted, joined, percent

Model = Monitor | Classifier


@dataclass(frozen=True, eq=False)
class Scored:
    """What a model made of some rows.

    Attributes:
        events: As `find_events` gives them. A classifier's `peak` is a probability, and it names
            no tags.
        tail: The `past` of the rows that come next.
    """

    scores: pd.DataFrame
    events: pd.DataFrame
    notes: tuple[str, ...]
    tail: pd.DataFrame | None = None

    @property
    def counts(self) -> dict[str, int]:
        """How many rows have each status."""
        return self.scores["status"].value_counts(sort=False).to_dict()

    @property
    def summary(self) -> str:
        rows, counts, events = len(self.scores), self.counts, len(self.events)
        where = f"{counted(rows, 'row')} ({TagTable(self.scores).span})"
        shares = [f"{percent(count / rows)} {name}" for name, count in counts.items() if count]
        if counts[status.NO_DATA] + counts.get(status.STOPPED, 0) == rows:
            return f"Nothing could be judged in {where}: {joined(shares)}."
        found = counted(events, "alarm event") if events else "No alarms"
        return f"{found} in {where}: {joined(shares)}."


def score_files(
    model: Model,
    paths: Sequence[Path],
    read_options: Mapping[str, Any],
    past: pd.DataFrame | None = None,
    progress: Progress = SILENT,
) -> Scored:
    """Score exports, a single large one in pieces. `read_options` override the model's own."""
    options = {**model.read_options, **read_options}
    progress.update(0, f"Reading {paths[0].name}")
    pieces = read_pieces(paths[0], **options) if len(paths) == 1 else [read(paths, **options)]
    return score_pieces(model, pieces, past, progress)


def score_pieces(
    model: Model,
    pieces: Iterable[TagTable],
    past: pd.DataFrame | None = None,
    progress: Progress = SILENT,
) -> Scored:
    """Score consecutive pieces as if they were one table. Of each, only the scores are kept."""
    scored: list[pd.DataFrame] = []
    starts, fragments, checks = [], [], []
    for piece in _numbered_on(filter(len, pieces), past):
        # The number of pieces is not known, so each takes half of what is left of the bar.
        part = progress.part(1 - 0.5 ** len(scored), 1 - 0.5 ** (len(scored) + 1))
        part.update(0, f"Scoring {piece.span}")
        scores = model.score(piece, past, progress=part)
        if isinstance(model, Monitor):
            fragments.append(find_events(model, piece, scores, past))
            checks.append(model.check_tags(piece))
        past = model.tail(piece, past)
        scored.append(scores)
        starts.append(np.r_[False, piece.starts[1:]])
    if not scored:
        raise DataError("There are no rows to score.")
    scores = pd.concat(scored)
    whole = TagTable(scores, breaks=np.concatenate(starts), known_sampling=piece.sampling)
    reading = tuple(f"Reading the file: {note}" for note in piece.notes)
    if not isinstance(model, Monitor):
        probabilities = scores.assign(statistic=scores["probability"], limit=1.0)
        return Scored(scores, alarm_events(whole, probabilities), reading, past)
    events = _named(alarm_events(whole, scores), pd.concat(fragments))
    return Scored(scores, events, (*_tag_notes(pd.concat(checks), len(scores)), *reading), past)


def _numbered_on(pieces: Iterable[TagTable], past: pd.DataFrame | None) -> Iterator[TagTable]:
    """Files without time each count their rows from 0, so a later one is renumbered to follow."""
    counted = past is not None and pd.api.types.is_integer_dtype(past.index)
    first = past.index[-1] + 1 if past is not None and counted else 0
    for piece in pieces:
        if first and isinstance(piece.index, pd.RangeIndex) and piece.index.name is None:
            piece = replace(piece, frame=piece.frame.set_axis(piece.index + first))
        yield piece


def _named(events: pd.DataFrame, fragments: pd.DataFrame) -> pd.DataFrame:
    """Give each event the leading tags of its longest fragment: it may span several pieces."""
    rows = fragments["rows"].to_numpy()
    owners = np.searchsorted(events["rows"].cumsum(), rows.cumsum())
    longest = pd.Series(rows).groupby(owners).idxmax()
    return events.assign(leading_tags=fragments["leading_tags"].array[longest.to_numpy(dtype=int)])


def _tag_notes(checks: pd.DataFrame, rows: int) -> list[str]:
    """Which tags are missing or out of range, the worst first."""
    notes = []
    for column, finding in (("missing", "Missing"), ("outside", "Outside the training range")):
        counts = checks[column].groupby(level=0, sort=False).sum()
        counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
        if len(counts):
            extent = f"{'up to ' * (len(counts) > 1)}{percent(counts.iloc[0] / rows)}"
            notes.append(f"{finding} in {extent} of rows: {listed(counts.index)}.")
    return notes
