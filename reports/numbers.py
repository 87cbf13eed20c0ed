"""Numbers in words, with no more digits than their accuracy supports."""

from solver.accuracy import Accuracy
from solver.description.game import WIN


def amount(value: float, unit: str, accuracy: Accuracy) -> str:
    """A share of the win as a percentage; anything else as a plain number."""
    if unit == WIN.unit:
        return f"{100 * value:.{max(0, accuracy.decimals - 2)}f}%"
    return f"{value:.{accuracy.decimals}f}"


def difference(value: float, unit: str) -> str:
    """A small gain or loss, to two digits, with its unit."""
    if unit == WIN.unit:
        value, unit = 100 * value, "percentage points"
    digits = f"{float(f'{value:.2g}'):.12f}".rstrip("0").rstrip(".")
    return f"{digits} {unit.removesuffix('s') if digits == '1' else unit}"


def file_size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e5 else f"{count / 1e3:.0f} kB"
