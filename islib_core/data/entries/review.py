"""The list of flagged entries, with what the engineer decided about each."""

import numpy as np
import pandas as pd

from islib_core.data.entries.check import EntryReport
from islib_core.data.entries.settings import EntryChoices
from islib_core.data.table import TagTable


def review_list(
    report: EntryReport, choices: EntryChoices | None = None, table: TagTable | None = None
) -> pd.DataFrame:
    """The entries that are flagged or decided, by their row number in the file.

    A decided entry stays listed when other settings no longer flag it. With the `table` that was
    checked, each entry's own values follow.
    """
    choices = choices or EntryChoices()
    entries = report.entries
    verdicts = [
        entries["row"].isin(rows).to_numpy() for rows in (choices.confirmed, choices.dismissed)
    ]
    shown = entries["abnormal"].to_numpy() | verdicts[0] | verdicts[1]
    listed = entries.loc[shown, ["row", "suspect_tag", "entered", "expected", "slip", "score"]]
    if report.settings.method == "fisher":
        listed = listed[["row", "score"]]
    listed["decision"] = np.select(
        [rows[shown] for rows in verdicts], ["confirmed", "dismissed"], "open"
    )
    if isinstance(listed.index, pd.DatetimeIndex):
        listed.insert(0, "time", listed.index)
    listed = listed.reset_index(drop=True)
    if table is not None:
        listed = listed.join(table.frame[shown].reset_index(drop=True), suffixes=("", " (ledger)"))
    return listed.set_index("row").sort_index(kind="stable")
