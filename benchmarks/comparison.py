"""How often the comparison tells two equally good models apart, and finds a real difference."""

from collections.abc import Iterator

import numpy as np
from scipy.signal import lfilter
from scipy.stats import ttest_1samp

from benchmarks.harness import Figure
from islib_core.monitoring.paired import margin

_TRIALS, _ROWS, _MEMORY, _SETTLING = 1_000, 2_000, 0.95, 500


def verdicts() -> Iterator[Figure]:
    shocks = np.random.default_rng().standard_normal((2, _TRIALS, _SETTLING + _ROWS))
    ours, theirs = lfilter([1], [1, -_MEMORY], shocks)[..., _SETTLING:] ** 2
    case = f"{_ROWS:,} rows, residual autocorrelation {_MEMORY}"
    wrong = np.mean([abs(each.mean()) > margin(each) for each in ours - theirs])
    naive = np.mean(ttest_1samp(ours - theirs, 0, axis=1).pvalue < 0.05)
    measured = f"{wrong:.1%} (a paired t-test: {naive:.1%})"
    yield Figure(f"Equal models called different ({case})", measured, "≤ 8%", bool(wrong <= 0.08))
    found = np.mean([each.mean() > margin(each) for each in 1.5**2 * ours - theirs])
    yield Figure(f"An RMSE 1.5 times as large called worse ({case})", f"{found:.1%}")


CASES = (verdicts,)
