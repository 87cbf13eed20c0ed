"""How far a result can be trusted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["exact", "bounded", "equilibrium", "simulated"]
STRONGEST_FIRST: tuple[Kind, ...] = get_args(Kind)

TOLERANCE = 1e-9
MOST_DECIMALS = 9
TAIL = TOLERANCE / 10
"""A distribution of lengths ends where the chance that is left, times the length, is under this."""


@dataclass(frozen=True)
class Accuracy:
    """The kind of guarantee behind a result, and its size in the result's own unit.

    exact: only floating-point rounding. bounded: the true value is within `error`.
    equilibrium: no seat gains more than `error` by playing otherwise.
    simulated: `error` is half the 95% interval.
    """

    kind: Kind
    error: float

    @property
    def decimals(self) -> int:
        """How many decimal places of a value the error supports."""
        if self.error <= TOLERANCE:
            return MOST_DECIMALS
        return max(0, math.floor(-math.log10(self.error) + 1e-9))

    def __str__(self) -> str:
        error = f"{self.error:.1e}".replace(".0e", "e").replace("e-0", "e-").replace("e+00", "")
        return {
            "exact": "exact, up to rounding",
            "bounded": f"bounded, proven to within {error}",
            "equilibrium": f"equilibrium, where no seat gains over {error} by playing otherwise",
            "simulated": f"simulated, within {error} at 95% confidence",
        }[self.kind]


EXACT = Accuracy("exact", 0.0)


def stated(kind: Kind, measured: float, digits: int = 1) -> Accuracy:
    """The accuracy to print for a measured error: rounded up, and never below the tolerance."""
    if measured <= TOLERANCE:
        return Accuracy(kind, TOLERANCE)
    exponent = math.floor(math.log10(measured)) + 1 - digits
    return Accuracy(kind, float(f"{math.ceil(measured / 10.0**exponent)}e{exponent}"))


def of_a_difference(one: Accuracy, other: Accuracy) -> Accuracy:
    kind = weakest([one, other]).kind
    return EXACT if kind == "exact" else stated(kind, one.error + other.error)


def weakest(accuracies: Iterable[Accuracy]) -> Accuracy:
    """The accuracy of an average of several results, or of a table that holds them all."""
    parts = list(accuracies)
    kind = max((part.kind for part in parts), key=STRONGEST_FIRST.index)
    return Accuracy(kind, max(part.error for part in parts))
