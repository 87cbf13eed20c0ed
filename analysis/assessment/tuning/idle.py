"""Which of the varied settings hardly move what a designer wants."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oddsmith.analysis.results.answers import is_share
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.runtime.parsing import typed

_OF_A_SHARE, _OF_ANY_OTHER = 0.01, 0.02
"""A share hardly moves if by under a point, and any other figure if by under this part of it."""

Tried = tuple[Mapping[str, Any], Mapping[str, float]]
"""These are the varied settings of one trial, and its figures."""


def idle_settings(trials: Sequence[Tried], units: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each setting that hardly moves the figures with these `units`, and a sentence on it.

    Only trials that differ in nothing else are compared.
    """
    for name in trials[0][0] if units else ():
        alike: dict[str, list[Tried]] = {}
        for own, figures in trials:
            others = typed([value for key, value in own.items() if key != name])
            alike.setdefault(others, []).append((own, figures))
        lines = [line for line in alike.values() if line[1:]]
        if lines and all(_is_level(line, *figure) for line in lines for figure in units.items()):
            values = [*dict.fromkeys(own[name] for line in lines for own, _ in line)]
            moves = [
                f"{figure} by under {'a percentage point' if is_share(unit) else '2%'}"
                for figure, unit in units.items()
            ]
            yield name, f"{name} hardly matters: {_span(values)}, it moves {either(moves, 'and')}."


def _is_level(line: Sequence[Tried], figure: str, unit: str) -> bool:
    if any(figure not in figures for _, figures in line):
        return False
    values = [figures[figure] for _, figures in line]
    limit = _OF_A_SHARE if is_share(unit) else _OF_ANY_OTHER * max(map(abs, values))
    return max(values) - min(values) <= limit


def _span(values: Sequence[Any]) -> str:
    if all(type(value) is int for value in values):
        return f"from {min(values)} to {max(values)}"
    return f"as {either(map(typed, values))}"
