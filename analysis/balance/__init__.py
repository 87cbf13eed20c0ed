"""A game's balance, as measures that are worked out when they are first asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

from oddsmith.analysis.results.answers import plain_name
from oddsmith.analysis.results.measure import Measure, RuleOfThumb, TurnFlow
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import unknown
from oddsmith.solver.runtime.parsing import listed
from oddsmith.solver.store.passes import pass_item

MATCH = "match"
"""Where fairness is that of one hand, this measure has the same for the whole match."""
_KINDS = {"flow": TurnFlow, "rule-of-thumb": RuleOfThumb}


def measure_named(name: object, names: Sequence[str]) -> str:
    if plain_name(name) not in names:
        raise unknown("measure", str(name), names)
    return plain_name(name)


def measures_named(asked: Iterable[str] | str | None, names: Sequence[str]) -> list[str]:
    """Return the measures that a user named, each once. "all" stands for all the `names`."""
    wanted = names if "all" in map(plain_name, listed(asked)) else listed(asked)
    return list(dict.fromkeys(measure_named(name, names) for name in wanted))


class Balance:
    """The result of `balance`. Each method gives one measure, from the store if it is there."""

    def __init__(
        self,
        game: DiceGame,
        settings: Values,
        measures: Mapping[str, Callable[[], Measure]],
        notes: Sequence[str],
        variant: str = "",
        method: str = "exact",
    ) -> None:
        self._game, self.game, self.rules = game, game.name, dict(settings)
        self.names = tuple(measures)
        """The measures that this game has."""
        self.notes, self.method = tuple(notes), method
        self._measures, self._variant = measures, variant

    def __repr__(self) -> str:
        return f"<Balance of {self.game}: {', '.join(self.names)}>"

    def measure(self, name: str) -> Measure:
        name = measure_named(name, self.names)
        item = pass_item(self._game, self.rules, f"measure of {name}{self._variant}")
        found = _KINDS.get(name, Measure).kept(item, self._measures[name])
        return replace(found, name=name, notes=(*found.notes, *self.notes))

    def fairness(self) -> Measure:
        return self.measure("fairness")

    def length(self) -> Measure:
        return self.measure("length")

    def skill(self) -> Measure:
        return self.measure("skill")

    def slips(self) -> Measure:
        return self.measure("slips")

    def choices(self) -> Measure:
        return self.measure("choices")

    def kingmaking(self) -> Measure:
        return self.measure("kingmaking")

    def mechanics(self) -> Measure:
        return self.measure("mechanics")

    def tension(self) -> Measure:
        return self.measure("tension")

    def flow(self) -> TurnFlow:
        return cast(TurnFlow, self.measure("flow"))

    def rule_of_thumb(self) -> RuleOfThumb:
        return cast(RuleOfThumb, self.measure("rule-of-thumb"))

    def championship(self) -> Measure:
        return self.measure("championship")

    def match(self) -> Measure:
        return self.measure(MATCH)

    def endings(self) -> Measure:
        return self.measure("endings")

    def pots(self) -> Measure:
        return self.measure("pots")

    def bluffs(self) -> Measure:
        return self.measure("bluffs")

    def secrets(self) -> Measure:
        return self.measure("secrets")

    def moves(self) -> Measure:
        return self.measure("moves")
