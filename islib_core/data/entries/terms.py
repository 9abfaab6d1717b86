"""The building blocks of a relation: products of columns, their inverses, logarithms and levels."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from islib_core.numerics.arrays import Floats

Cells = Callable[[str], Floats]
"""Gives a column's values on some rows. A text column gives its category codes."""


class Factor(NamedTuple):
    """A column in one form. It is missing where the form is undefined, as 1/0 is."""

    column: str
    form: Literal["value", "inverse", "log", "sign", "is", "is not"] = "value"
    level: float = 0.0

    def of(self, cells: Cells) -> Floats:
        values = cells(self.column)
        if self.form == "value":
            return values
        if self.form == "is":
            return (values == self.level).astype(float)
        if self.form == "is not":
            return (np.abs(values - self.level) > 0).astype(float)
        nonzero = np.where(values == 0, np.nan, values)
        if self.form == "sign":
            return np.sign(nonzero)
        return 1 / nonzero if self.form == "inverse" else np.log(np.abs(nonzero))


Term = tuple[Factor, ...]
"""A product of factors. The empty product is the constant 1."""


def replacing(cells: Cells, column: str, values: Floats) -> Cells:
    """The same rows with other values in one column."""
    return lambda name: values if name == column else cells(name)


def design(terms: Sequence[Term], cells: Cells, rows: int) -> Floats:
    """A rows × terms array."""
    factors = {factor: factor.of(cells) for factor in {each for term in terms for each in term}}
    matrix = np.ones((rows, len(terms)), order="F")
    for out, term in zip(matrix.T, terms, strict=True):
        for factor in term:
            out *= factors[factor]
    return matrix
