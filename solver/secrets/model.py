"""A game with secrets under one choice of settings."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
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
        head_start: Sequence[int] = (),
    ) -> None:
        """A `table` is one that the opening cannot reach, and that is to be solved too.

        If it is that of a `head_start`, the game opens there.
        """
        self.head_start = head_start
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
            clock, is_opening = stopwatch(), bool(self.head_start)
            states = states_of(self.game, self.settings, self.table, is_opening)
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

    @functools.cached_property
    def caveats(self) -> list[str]:
        """These are what every result has to say, such as that a secret does not last."""
        states, found = self.states, [*self.game.caveats(self.settings)]
        hidden = {one.sights[0].name for one in states.pauses if one.seen_by is not None}
        tables = [states.fields_at(one) for one in self.network.state_of if states.begins_turn(one)]
        for name in states.fields_at(0):
            if f"new_{name}" in hidden and any(one[name] != tables[0][name] for one in tables):
                found.append(
                    f"{name} is a field, so everyone sees it as the next turn begins. To keep it "
                    "secret, deal it and play it out within one turn."
                )
        return found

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
