"""Seeded games with secrets, and trying such a game for faults."""

from collections.abc import Sequence

from oddsmith.analysis.questions.checking import Checked
from oddsmith.analysis.questions.simulation import Simulated, summary
from oddsmith.analysis.secrets.asking.names import events_of
from oddsmith.analysis.secrets.asking.positions import Position
from oddsmith.analysis.secrets.strategies import outcome_of
from oddsmith.analysis.secrets.words import HISTORY, words_of
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.rollouts import ENDINGS, simulate
from oddsmith.solver.secrets.solving.equilibrium import require_room

_PASSED = (
    "no line of the rules fails in any position",
    "payoffs suit the goal",
    "the game can end from every position",
)
_WORTH_SAYING = 1e8
"""In bytes."""


def simulated(
    model: SecretModel, at: str, players: Sequence[Player], games: int, seed: int
) -> Simulated:
    """Play seeded games from the start of a turn, and sum them up."""
    position = Position(model, at)
    if position.patterns or position.variables or HISTORY in position.typed:
        raise OddsmithError(
            "with secrets, games are played from the start of a turn: give only the table with "
            "--at, or ask for the odds"
        )
    start, model = position.start(is_played=True), position.model
    (profile, chances, _), events = outcome_of(model, players), events_of(words_of(model))
    if words_of(model).has_showdown:
        events = [*(one for one in events[1:] if one not in ENDINGS), *ENDINGS]
    sample = simulate(model.network, profile, chances, start.vertex, events, games, seed)
    return summary(
        sample,
        players,
        events,
        model.caveats,
        game=model.game.name,
        rules=dict(model.settings),
        position=position.understood(start),
        seed=seed,
        unit=model.goal.unit,
    )


def checked(model: SecretModel) -> Checked:
    """Go through the rules and grow their trees, which raises the first fault that there is."""
    network, needed = model.network, require_room(model.network, model.tolerance)
    passed = _PASSED + ("the two payoffs always add up to the same",) * (model.states.players == 2)
    notes = [f"It has secrets. The players can tell {model.decisions:,} decisions apart."]
    notes += model.caveats
    notes += [f"A solve takes about {needed / 1e9:.1f} GB."] * (needed > _WORTH_SAYING)
    notes += ["No secret comes before a choice, so none makes a difference."] * (not network.stages)
    return Checked(model.game.name, dict(model.settings), len(model.states), passed, tuple(notes))
