"""How far a result can be trusted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["exact", "bounded", "equilibrium", "simulated", "estimated"]
STRONGEST_FIRST: tuple[Kind, ...] = get_args(Kind)

TOLERANCE = 1e-9
MOST_DECIMALS, _ESTIMATED_DECIMALS = 9, 3
Z_95 = 1.959964
"""So many standard deviations each way make a 95% interval."""
TAIL = TOLERANCE / 100
"""A distribution of lengths ends where the chance that is left, times the length, is under this."""


@dataclass(frozen=True)
class Accuracy:
    """The kind of guarantee behind a result, and its size in the result's own unit.

    exact: only floating-point rounding. bounded: the true value is within `error`.
    equilibrium: no seat gains more than `error` by playing otherwise.
    simulated: `error` is half the 95% interval. estimated: there is no bound, and `error` is None.
    """

    kind: Kind
    error: float | None

    @property
    def margin(self) -> float:
        """The error, or for an estimate the last digit that is shown."""
        return 10.0**-_ESTIMATED_DECIMALS if self.error is None else self.error

    @property
    def is_proven(self) -> bool:
        return self.kind not in ("simulated", "estimated")

    @property
    def decimals(self) -> int:
        """How many decimal places of a value the error supports."""
        if self.margin <= TOLERANCE:
            return MOST_DECIMALS
        places = -math.log10(self.margin)
        # A value with an interval goes as far as the interval's first digit.
        return max(
            0, math.ceil(places - 1e-9) if self.kind == "simulated" else math.floor(places + 1e-9)
        )

    def worded(self, text: str) -> str:
        """Play that is not proven best is never called so."""
        for best, strong in () if self.is_proven else _HUMBLER.items():
            text = text.replace(best, strong).replace(best.capitalize(), strong.capitalize())
        return text

    def __str__(self) -> str:
        error = f"{self.margin:.1e}".replace(".0e", "e").replace("e-0", "e-").replace("e+00", "")
        return {
            "exact": "exact, up to rounding",
            "bounded": f"bounded, proven to within {error}",
            "equilibrium": f"equilibrium, where no seat gains over {error} by playing otherwise",
            "simulated": f"simulated, within {error} at 95% confidence",
            "estimated": "estimated, with no proven bound",
        }[self.kind]


EXACT, ESTIMATED = Accuracy("exact", 0.0), Accuracy("estimated", None)
_HUMBLER = {"best play": "strong play", "optimal play": "strong play"}


def stated(kind: Kind, measured: float, digits: int = 1) -> Accuracy:
    """Return the accuracy to print for a measured error: rounded up, and never below
    the tolerance.
    """
    if kind == "estimated":
        return ESTIMATED
    if measured <= TOLERANCE:
        return Accuracy(kind, TOLERANCE)
    exponent = math.floor(math.log10(measured)) + 1 - digits
    return Accuracy(kind, float(f"{math.ceil(measured / 10.0**exponent)}e{exponent}"))


def simulated(half_interval: float) -> Accuracy:
    """Return the accuracy of a simulated result, from half of its 95% interval."""
    return stated("simulated", half_interval, digits=2)


def interval_of_a_chance(seen: float, noise: float) -> float:
    """Return half a 95% interval around the share of 1 / `noise` games in which something happened.

    It reaches to the far end of Wilson's interval, since the usual one is too narrow near 0 and 1.
    """
    spread = Z_95**2 * noise
    half = math.sqrt(spread * max(0, seen * (1 - seen)) + spread**2 / 4)
    return (spread * abs(0.5 - seen) + half) / (1 + spread)


def of_a_difference(one: Accuracy, other: Accuracy) -> Accuracy:
    """Return the accuracy of the difference of two results."""
    kind = weakest([one, other]).kind
    return EXACT if kind == "exact" else stated(kind, one.margin + other.margin)


def weakest(accuracies: Iterable[Accuracy]) -> Accuracy:
    """Return the accuracy of an average of several results, or of a table that holds them all."""
    parts = list(accuracies)
    kind = max((part.kind for part in parts), key=STRONGEST_FIRST.index)
    return ESTIMATED if kind == "estimated" else Accuracy(kind, max(part.margin for part in parts))
