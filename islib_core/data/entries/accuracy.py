"""Flags against the entries that are known to be wrong."""

from dataclasses import dataclass

from islib_core.numerics.arrays import Mask


@dataclass(frozen=True)
class Accuracy:
    found: int
    false: int
    missed: int

    @classmethod
    def of(cls, flagged: Mask, wrong: Mask) -> "Accuracy":
        counts = (flagged & wrong, flagged & ~wrong, ~flagged & wrong)
        return cls(*(int(rows.sum()) for rows in counts))

    @property
    def precision(self) -> float | None:
        """The share of flagged entries that are wrong, if any is flagged."""
        return self.found / (self.found + self.false) if self.found + self.false else None

    @property
    def recall(self) -> float | None:
        """The share of wrong entries that are flagged, if any is wrong."""
        return self.found / (self.found + self.missed) if self.found + self.missed else None

    def __str__(self) -> str:
        shares = {"precision": self.precision, "recall": self.recall}
        known = [f"{name} {share:.2f}" for name, share in shares.items() if share is not None]
        return ", ".join([f"{self.found + self.missed:,} are known to be wrong", *known])
