"""The ways in which a designer can change a game by its settings, a step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from oddsmith.analysis.assessment.sweeps.matchups import twins
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Setting, Values
from oddsmith.solver.runtime.errors import OddsmithError

_COUNTED_IN_ONES = 20


@dataclass(frozen=True)
class Lever:
    """One setting, or one number of it, in one direction."""

    setting: Setting
    start: Any
    step: Any
    """For a flag or a word: the other value."""
    places: tuple[int, ...] = ()
    """In a row of numbers."""

    @property
    def is_number(self) -> bool:
        return not isinstance(self.start, bool | str)

    def at(self, steps: int) -> Values | None:
        """None if that is not allowed."""
        value: Any = self.step if steps == 1 else None
        if self.places:
            value = tuple(
                n + steps * self.step * (place in self.places) for place, n in enumerate(self.start)
            )
        elif self.is_number:
            value = self.start + steps * self.step
        try:
            return None if value is None else {self.setting.name: self.setting.parse(value)}
        except OddsmithError:
            return None


def step_for(value: int) -> int:
    """One, or for a large number about a tenth of it."""
    return 1 if abs(value) < _COUNTED_IN_ONES else int(float(f"{abs(value) / 10:.0e}"))


def levers(game: DiceGame, settings: Values) -> list[Lever]:
    """List the settings that a designer could change to mend a fault.

    The size of the table, what is drawn and each side's pick are not the designer's to set.
    """
    theirs = {"players", *(one.name for pair in twins([*game.settings]) for one in pair)}
    own = (one for one in game.settings if one.name not in theirs and not one.example)
    return [lever for one in own for lever in _of(one, settings[one.name]) if lever.at(1)]


def _of(setting: Setting, value: Any) -> Iterator[Lever]:
    if isinstance(value, bool):
        yield Lever(setting, value, not value)
    elif isinstance(value, str):
        yield from (Lever(setting, value, word) for word in setting.words if word != value)
    elif isinstance(value, int):
        yield from (Lever(setting, value, sign * step_for(value)) for sign in (-1, 1))
    elif isinstance(value, tuple) and all(isinstance(number, int) for number in value):
        # Numbers that are all equal, such as two stacks of coins, stay so.
        every = tuple(range(len(value)))
        for places in [every] if len({*value}) == 1 else zip(every, strict=True):
            yield from (
                Lever(setting, value, sign * step_for(value[places[0]]), places) for sign in (-1, 1)
            )
