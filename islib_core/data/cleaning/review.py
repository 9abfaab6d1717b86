"""Tables in which the engineer reviews a cleaning: its actions, changed cells and dropped rows."""

import numpy as np
import pandas as pd

from islib_core.data.cleaning.cleaner import Cleaned
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.health.reasons import Reason
from islib_core.data.table import TagTable


def actions(cleaned: Cleaned, settings: CleanSettings) -> pd.DataFrame:
    """What is done to each tag, and what has been undone: a row for each tag and reason."""
    records = []
    undone = {(undo.tag, undo.reason) for undo in settings.undone}
    for tag, finding in cleaned.findings.items():
        if tag in settings.excluded_tags:
            continue
        flags = dict.fromkeys([*finding.flags, *cleaned.changes.get(tag, ())])
        for reason in Reason:
            alike = [flag for flag in flags if flag.reason == reason]
            applied = bool(alike) and settings.applies(tag, reason)
            why = "; ".join(flag.why for flag in alike)
            if reason == Reason.GIVEN_UP and tag in cleaned.left_out:
                applied, why = True, cleaned.left_out[tag]
            if applied or (tag, reason) in undone:
                cells = sum(flag.count for flag in alike) or np.nan
                records.append((applied, tag, reason.value, cells, why or "undone"))
    return pd.DataFrame(records, columns=["applied", "tag", "reason", "cells", "why"])


def stretches(cleaned: Cleaned, table: TagTable, tag: str) -> pd.DataFrame:
    """Each stretch of changed cells in a tag of the `table` that was cleaned, in time order."""
    parts = [
        pd.DataFrame(
            {
                "from": table.index[flag.starts],
                "to": table.index[flag.stops - 1],
                "cells": flag.stops - flag.starts,
                "read as": table.column(tag)[flag.starts],
                "reason": flag.reason.value,
            },
            flag.starts,
        )
        for flag in cleaned.changes.get(tag, ())
    ]
    return pd.concat(parts or [pd.DataFrame()]).sort_index(kind="stable").reset_index(drop=True)


def dropped_rows(cleaned: Cleaned) -> pd.DataFrame:
    """For each reason, how many rows went and between which times."""
    reasons = cleaned.dropped.dropna()
    times = pd.Series(reasons.index).groupby(reasons.array, observed=True)
    counts = times.agg(rows="size", first="min", last="max")
    return counts.rename_axis("reason").reset_index()
