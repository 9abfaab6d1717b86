"""Saying in words what cleaning did."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from islib_core.data.cleaning.preparation import Preparation, TagRule
from islib_core.data.health.findings import Finding
from islib_core.data.health.flags import Flag
from islib_core.data.health.outliers import Outliers
from islib_core.data.health.reasons import Reason
from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.wording import counted, joined

Changes = Mapping[str, Sequence[Flag]]

_CELLS = {
    Reason.CODE: "missing-value code",
    Reason.IMPOSSIBLE: "impossible value",
    Reason.FROZEN: "frozen reading",
    Reason.SPIKE: "spike",
    Reason.OUTLIER: "outlier",
}


def tag_account(
    findings: Mapping[str, Finding],
    changes: Changes,
    left_out: Mapping[str, str],
    preparation: Preparation,
) -> pd.DataFrame:
    """By tag: whether it is `kept`, how many cells changed for each reason, and `what` was done."""
    rules = {rule.tag: rule for rule in preparation.rules}
    records = []
    for tag, finding in findings.items():
        flags = changes.get(tag, ())
        counts = _counts(flags)
        if tag in left_out:
            what = f"left out: {left_out[tag]}"
        else:
            what = "; ".join([*map(_change, flags), *_treatments(rules[tag], finding)])
        cells = {reason.name.lower(): counts[reason] for reason in (*_CELLS, Reason.FILLED)}
        records.append({"kept": tag not in left_out, **cells, "what": what or "unchanged"})
    return pd.DataFrame(records, index=pd.Index(list(findings), name="tag"))


def summary(changes: Changes, tags: int, left_out: int, dropped: pd.Series) -> str:
    counts = _counts([flag for flags in changes.values() for flag in flags])
    cells = [counted(counts[reason], noun) for reason, noun in _CELLS.items() if counts[reason]]
    done = []
    if cells:
        done.append(f"treats {joined(cells)} as missing")
    if counts[Reason.FILLED]:
        done.append(f"fills {counted(counts[Reason.FILLED], 'cell')}")
    if left_out:
        done.append(f"leaves out {left_out:,} of {counted(tags, 'tag')}")
    if not done and not dropped.count():
        return f"Nothing needs removing from {counted(tags, 'tag')} and {len(dropped):,} rows."
    if dropped.count():
        done.append(f"drops {dropped.count():,} of {len(dropped):,} rows")
    else:
        done.append(f"keeps all {len(dropped):,} rows")
    return f"Cleaning {', '.join(done[:-1])}{', and ' if done[:-1] else ''}{done[-1]}."


def notes(
    table: TagTable,
    findings: Mapping[str, Finding],
    preparation: Preparation,
    outliers: Outliers | None,
) -> Iterator[str]:
    """What the engineer should know about the cleaned `table`."""
    yield from outliers.notes if outliers else ()
    varying = set(table.varying_tags)
    if constant := [tag for tag in table.tags if tag not in varying]:
        yield f"Never moving, and so of no use as inputs: {listed(constant)}."
    if held := [rule.tag for rule in preparation.rules if rule.hold_rows]:
        yield f"Logged less often than the rows, and held between readings: {listed(held)}."
    elif slow := [tag for tag in table.tags if findings[tag].pace.slow]:
        yield f"Sampled less often than the rows, and not interpolated: {listed(slow)}."
    if (target := preparation.lab_target) is not None:
        yield (
            f"'{target}' was aligned with the inputs of the moment each sample was drawn: "
            f"{table.frame[target].count():,} of its {findings[target].readings:,} results remain."
        )
    if preparation.period_seconds:
        yield f"Resampled to {table.sampling.duration(1)}, which makes {len(table):,} rows."


def _counts(flags: Sequence[Flag]) -> Counter[Reason]:
    counts: Counter[Reason] = Counter()
    for flag in flags:
        counts[flag.reason] += flag.count
    return counts


def _change(flag: Flag) -> str:
    if flag.reason == Reason.FILLED:
        return f"{counted(flag.count, 'cell')} filled ({flag.why})"
    return f"{counted(flag.count, _CELLS[flag.reason])} removed ({flag.why})"


def _treatments(rule: TagRule, finding: Finding) -> Iterator[str]:
    if finding.resting.count:
        yield f"{counted(finding.resting.count, 'reading')} at rest kept"
    if rule.changes_only:
        yield "each result used once"
    if rule.hold_rows:
        yield f"held for up to {counted(rule.hold_rows, 'row')}"
    if rule.smoothing_rows > 1:
        yield f"averaged over {rule.smoothing_rows} rows"
    if rule.offset or rule.scale != 1:
        yield f"scaled as (x − {rule.offset:.6g}) / {rule.scale:.6g}"
