"""A game with secrets under one choice of settings."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.base import goal_of
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.jit.compiling import stopwatch
from oddsmith.solver.secrets.rules.exploring import states_of
from oddsmith.solver.secrets.rules.reading import Reader
from oddsmith.solver.secrets.rules.shortcuts import Cells
from oddsmith.solver.secrets.rules.states import States
from oddsmith.solver.secrets.solving.network import Network

DEFAULT_TOLERANCE, _LEAST_TOLERANCE = 1e-4, 1e-8
_KEPT = 4
_networks: dict[tuple[DiceGame, str], tuple[Network, float]] = {}
"""The last few, each with the seconds that it took."""


class SecretModel:
    """This reads the rules and grows their trees when those are first wanted."""

    def __init__(
        self,
        game: DiceGame,
        settings: Values,
        tolerance: object = None,
        table: Callable[[Reader], Cells] | None = None,
    ) -> None:
        """A `table` is one that the opening cannot reach, and that is to be solved too."""
        given = DEFAULT_TOLERANCE if tolerance is None else tolerance
        self.tolerance = parsing.tolerance(given, _LEAST_TOLERANCE)
        self.game, self.settings, self.table = game, settings, table
        self.guide, self.rules = game.guide, game.configured(settings)
        self.solved: Any = None

    @functools.cached_property
    def _built(self) -> tuple[Network, float]:
        for setting in self.game.left_to_a_draw(self.settings):
            raise OddsmithError(
                f"a game with secrets is solved for one {setting.name} at a time: say which was "
                f"drawn, as in --set {setting.name}={setting.example}, or roll for it in setup"
            )
        key = self.game, spelled(self.settings)
        if self.table or not (found := _networks.pop(key, None)):
            self.game.note_use(self.settings)
            clock, states = stopwatch(), states_of(self.game, self.settings, self.table)
            more = [states.reader.number_of(self.table(states.reader))] if self.table else []
            found = Network(states, [0, *more]), clock()
        if not self.table:
            _networks[key] = found
            for old in [*_networks][:-_KEPT]:
                del _networks[old]
        return found

    def under(self, changes: Values, tolerance: object) -> SecretModel:
        """Return the same game with some other settings."""
        return SecretModel(
            self.game, self.game.settings.read({**self.settings, **changes}), tolerance
        )

    @property
    def is_match(self) -> bool:
        """This says whether it is a whole match of hands."""
        match = self.guide.secrets.match
        return bool(match and self.under(match.whole, None).settings == self.settings)

    @functools.cached_property
    def one_hand(self) -> SecretModel:
        """This is one hand of a match; or any other game itself."""
        match = self.guide.secrets.match
        return self.under(match.hand, self.tolerance) if match and self.is_match else self

    @property
    def goal(self) -> Goal:
        return goal_of(self.rules)

    @property
    def network(self) -> Network:
        return self._built[0]

    @property
    def seconds_to_build(self) -> float:
        return self._built[1]

    @property
    def states(self) -> States:
        return self.network.states

    @property
    def decisions(self) -> int:
        """This counts the decisions that a seat can tell apart."""
        network = self.network
        is_open = (network.movers >= 0) & (network.first[1:] - network.first[:-1] > 1)
        return int(is_open.sum()) + sum(stage.decisions for stage in network.stages.values())
