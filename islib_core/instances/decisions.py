"""The engineer's decisions about regions, carried over to any later clustering."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from islib_core.instances.diagnosis import RUNNING
from islib_core.instances.recognition import UNKNOWN, recognise
from islib_core.instances.regions import Regions
from islib_core.instances.settings import RegionChoice, RegionChoices
from islib_core.numerics.arrays import Floats, Mask
from islib_core.wording import percent

_MOST = 0.6
_SOME = 0.15


@dataclass(frozen=True)
class RegionDecisions:
    """The accepted `rows`, and by region: `accepted`, `name`, `note`, `reason`, `decided by`."""

    rows: Mask
    table: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        accepted, kept = int(self.table["accepted"].sum()), int(self.rows.sum())
        if not accepted:
            return "Every region is rejected, so no rows remain. Accept at least one."
        return (
            f"{kept:,} of {len(self.rows):,} rows remain ({percent(kept / len(self.rows))}), "
            f"from {accepted} of {len(self.table)} regions."
        )

    def title(self, region: int) -> str:
        """A region's number, with its name if it has one."""
        name = self.table.at[region, "name"]
        return f"Region {region}: {name}" if name else f"Region {region}"


def decide(regions: Regions, choices: RegionChoices | None = None) -> RegionDecisions:
    """Apply the choices, and the suggestions where there is none.

    A choice made on another clustering applies to the regions whose rows fit its profile.
    """
    carried, _, notes = _carry_over(regions, choices or RegionChoices())
    table = pd.DataFrame(
        [_line(choice, regions.ranking.loc[region]) for region, choice in carried.items()],
        pd.Index(list(carried), name="region"),
    )
    accepted = np.r_[False, table["accepted"].to_numpy(bool)]
    return RegionDecisions(accepted[regions.labels.to_numpy()], table, notes)


def choose(
    regions: Regions, choices: RegionChoices, changes: Mapping[int, Mapping[str, Any]] | None = None
) -> RegionChoices:
    """The choices with some regions' `accepted`, `name` or `note` changed.

    Every region is recorded, decided or not, so that anything new in later data can be told. A
    decision about a region that this data lacks is kept for the data that has it.
    """
    carried, absent, _ = _carry_over(regions, choices)
    choices = RegionChoices(regions=(*carried.values(), *absent))
    for region, values in (changes or {}).items():
        choices = choices.with_values(regions.fingerprint, region, **values)
    return choices


def _line(choice: RegionChoice, ranked: pd.Series) -> dict[str, Any]:
    suggested = ranked["suggestion"] == "accept"
    return {
        "accepted": suggested if choice.accepted is None else choice.accepted,
        "name": choice.name,
        "note": choice.note,
        "reason": ranked["reason"],
        "decided by": "suggestion" if choice.accepted is None else "engineer",
    }


def _carry_over(
    regions: Regions, choices: RegionChoices
) -> tuple[dict[int, RegionChoice], list[RegionChoice], tuple[str, ...]]:
    """A choice for each region, the earlier decisions that fit none, and what to tell of both."""
    own = {each.region: each for each in choices.regions if each.fingerprint == regions.fingerprint}
    earlier = [each for each in choices.regions if each.fingerprint != regions.fingerprint]
    carried, notes, placed = {}, [], np.zeros(len(earlier), dtype=bool)
    for region, profile in regions.profiles.items():
        blank = RegionChoice(fingerprint=regions.fingerprint, region=region, profile=profile)
        carried[region] = own.get(region, blank)
        if region in own or not earlier:
            continue
        fits = recognise(regions.sample.loc[[region]], profile.kind, [e.profile for e in earlier])
        shares = np.bincount(fits - UNKNOWN, minlength=len(earlier) + 1)[1:] / len(fits)
        carried[region], note = _inherit(blank, earlier, shares)
        notes.append(note)
        same = np.array([each.accepted == carried[region].accepted for each in earlier])
        placed |= same & (shares >= _SOME)
    absent = [
        each
        for each, found in zip(earlier, placed, strict=True)
        if not found and (each.accepted is not None or each.name or each.note)
    ]
    notes += [
        f"No region here matches {_called(each)}, so its rejection removes no rows."
        for each in absent
        if each.accepted is False
    ]
    return carried, absent, tuple(filter(None, notes))


def _inherit(
    blank: RegionChoice, earlier: list[RegionChoice], shares: Floats
) -> tuple[RegionChoice, str]:
    """A region's choice, from the share of its rows that fits each earlier one, and a note."""
    this = f"Region {blank.region}"
    if shares.sum() < 0.5:
        return blank, f"{this} is new: it is like no earlier region. {blank.profile.description}"
    best = earlier[shares.argmax()]
    choice = blank.changed(name=best.name, note=best.note) if shares.max() >= _MOST else blank
    rejected = shares * [each.accepted is False for each in earlier]
    like = _called(earlier[rejected.argmax()])
    if rejected.sum() >= _MOST:
        return choice.changed(accepted=False), f"{this} is rejected: it matches {like}."
    if rejected.sum() >= _SOME:
        return choice, (
            f"About {rejected.sum():.0%} of region {blank.region} looks like {like}, which was "
            "rejected. The rest does not, so the rejection is not applied. Ask for more regions "
            "to split it."
        )
    if shares @ [each.accepted is True for each in earlier] >= _MOST:
        return choice.changed(accepted=True), ""
    return choice, ""


def _called(choice: RegionChoice) -> str:
    if choice.name:
        return f"the earlier region '{choice.name}'"
    looks = choice.profile.description.removeprefix(RUNNING).rstrip(".")
    return f"the earlier region {choice.region} ({looks})"
