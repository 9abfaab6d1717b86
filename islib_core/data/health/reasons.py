"""Why a cell, or a whole tag, is not left as it was read."""

from enum import StrEnum


class Reason(StrEnum):
    IMPOSSIBLE = "impossible value"
    CODE = "missing-value code"
    FROZEN = "frozen"
    SPIKE = "spike"
    OUTLIER = "outlier"
    FILLED = "gap filled"
    GIVEN_UP = "tag left out"
