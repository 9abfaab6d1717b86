"""Reading a column that says which rows are faulty."""

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.numerics.arrays import Mask

_NORMAL = r"0(\.0*)?|n|ok|false|good|healthy|nominal|normal.*|none|(no|non|not)([\W_].*|fault)?"
_MOST_CLASSES = 50


def fault_rows(table: TagTable, column: str) -> tuple[Mask, Mask]:
    """Which rows the column marks as faulty, and which it labels at all.

    Zero is normal and any other number is a fault. Among words, "normal", "ok", "no…" and the like
    are normal; where none occurs, the most common word is. A blank is unlabelled, except in a
    column that only ever names faults, where it is normal.
    """
    table.require([column])
    classes = table.frame[column].astype("category")
    names = classes.cat.categories
    if len(names) > _MOST_CLASSES:
        raise DataError(
            f"'{column}' has {len(names):,} different values, such as {listed(names[:3])}, so it "
            "is not a label. A label is 0 or 'normal' on normal rows, and names any fault."
        )
    labelled = classes.notna().to_numpy()
    normal = names[names.astype(str).str.strip().str.fullmatch(_NORMAL, case=False)]
    if not len(normal) and labelled.any() and labelled.mean() < 0.5:
        return labelled, np.ones(len(table), dtype=bool)
    if not len(normal) and len(names) > 1:
        normal = pd.Index([classes.value_counts().idxmax()])
    return labelled & ~classes.isin(normal).to_numpy(), labelled
