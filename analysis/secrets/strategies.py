"""Ways to play a game with secrets, and the exact result when they meet."""

import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.secrets.facts import Positions
from oddsmith.analysis.secrets.words import Words, families, words_of
from oddsmith.solver.language.guide.parts import Strategy as Habit
from oddsmith.solver.language.rules.words import spelled_out
from oddsmith.solver.play.strategies import one_line
from oddsmith.solver.play.strategies import players as named
from oddsmith.solver.play.strategies.players import BEST_RESPONSE, OPTIMAL, RANDOM_PLAY, Player
from oddsmith.solver.play.strategies.user_functions import actions_picked, not_open
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.consulting import AFTERTHOUGHT, completed
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import (
    Paths,
    Policy,
    at_random,
    by_table,
    starting,
    table_of,
)
from oddsmith.solver.secrets.rules.moves import NOTHING
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.secrets.solving import profiles
from oddsmith.solver.secrets.solving.equilibrium import require_room
from oddsmith.solver.secrets.solving.network import Network
from oddsmith.solver.secrets.solving.profiles import Strategy
from oddsmith.solver.secrets.trees.nodes import NO_HOLDINGS, Node
from oddsmith.solver.secrets.trees.stages import Stage

FIRST, LAST = "always-first", "always-last"
_BY_PLACE = {
    FIRST: "takes the first option that is open",
    LAST: "takes the last option that is open",
}
_TABLES_IN_PLAY = 7
"""As many of the solution's tables as two more take in double precision, with that solution."""


class Outcome(NamedTuple):
    """This is what comes of some strategies."""

    profile: Sequence[Strategy]
    chances: Floats
    """By edge."""
    accuracy: Accuracy


@functools.lru_cache(maxsize=8)
def open_decisions(network: Network) -> dict[int, Paths]:
    """Return by vertex each decision that has no secret, as if it were a stage of its own."""
    found = {}
    for vertex in np.flatnonzero(network.movers >= 0).tolist():
        pause = network.states.pauses[state := network.state_of[vertex]]
        node = Node(
            pause.mover, NO_HOLDINGS, (), state, {(0, 0, state, NOTHING): 1.0}, pause.actions
        )
        found[vertex] = starting(Stage(state, 0, node, []))
    return found


def usual_strategies(model: SecretModel) -> Iterator[tuple[str, str]]:
    """Yield the name of each strategy for the ladder, with what it does."""
    for name, one in model.guide.strategies.items():
        numbers = one.usual(model.rules) if isinstance(one, Habit) else ()
        yield from ((name[:-1] + str(n) if name[-1] == "N" else name, one.about) for n in numbers)
    yield from () if model.guide.strategies else _BY_PLACE.items()


def listed(model: SecretModel) -> dict[str, str]:
    """Return what each strategy does, by its name."""
    own = {
        name: one.about for name, one in model.guide.strategies.items() if isinstance(one, Habit)
    }
    example = next(iter(leanings(model)), "").removeprefix("always-")
    return (own or _BY_PLACE) | {
        "always-ACTION": "chooses it whenever it can, and otherwise plays best, "
        f"as in always-{example}",
        "never-ACTION": "chooses it only if it must, and otherwise plays best, "
        f"as in never-{example}",
    }


def leanings(model: SecretModel) -> dict[str, tuple[bool, Collection[str]]]:
    """Return by name the strategies that always or never take some actions."""
    actions = words_of(model).actions
    groups = {**families(actions), **{one: [one] for one in actions}}
    return {
        f"{how}-{'-'.join(word.lower().replace(',', ' ').split())}": (how == "always", own)
        for word, own in groups.items()
        for how in ("always", "never")
    }


def _is_the_guides(model: SecretModel, player: Player) -> bool:
    return bool({player.name, named.family_of(player.name)[0]} & model.guide.strategies.keys())


def needs_a_solve(model: SecretModel, player: Player) -> bool:
    """Say whether a player goes by the equilibrium, if only in part."""
    is_leaning = player.name in leanings(model) and not (
        player.function or _is_the_guides(model, player)
    )
    return named.rests_on_best_play(player) or is_leaning


def best_play(model: SecretModel) -> Policy:
    """Return the equilibrium. Where it never brings a holding, that plays its best action."""

    @functools.cache
    def of_a_stage(stage: Stage) -> Policy:
        if (vertex := model.network.vertex_of[stage.state]) not in model.network.stages:
            own = fetch(model, []).strategy.chances[model.network.edges_of(vertex)]
            return lambda _: own[None, :, None]
        solved = fetch(model, [stage])
        return by_table(completed(solved, starting(stage), solved.strategy.tables[stage]))

    return lambda paths: of_a_stage(paths.stage)(paths)


def policy_of(model: SecretModel, player: Player) -> Policy:
    """Return how a player acts at any decision. A best response has no policy of its own."""
    words, (family, number) = words_of(model), named.family_of(player.name)
    if player.choose:
        return player.choose
    if player.function:
        return lambda paths: _asked(player, Positions(words, paths), words.actions)
    if one_line.is_one(player.name):
        return functools.partial(_by_one_line, words, one_line.read(player.name))
    if _is_the_guides(model, player):
        habit = model.guide.strategies.get(player.name) or model.guide.strategies[family]
        assert isinstance(habit, Habit)
        return lambda paths: (p := Positions(words, paths)).as_shares(
            p.places(habit.prefer(p, number))
        )
    if player.name == RANDOM_PLAY:
        return at_random
    if player.name in _BY_PLACE:
        way = 1 if player.name == FIRST else -1
        return lambda paths: (p := Positions(words, paths)).as_shares(
            p.places(paths.node.actions[::way])
        )
    best = best_play(model)
    if (times := named.slips_of(player)) is not None:
        return lambda paths: (1 - times / 100) * best(paths) + times / 100 * at_random(paths)
    if player.name == OPTIMAL:
        return best
    return functools.partial(_leaning, best, *leanings(model)[player.name])


def _by_one_line(words: Words, strategy: one_line.OneLine, paths: Paths) -> Floats:
    p = Positions(words, paths)
    places = np.full(p.shape, -1).ravel()
    by_seat = [
        name for name, field in words.states.reader.declared.fields.items() if field.is_per_seat
    ]
    for action, holds in strategy.preference(p.columns(), by_seat, words.actions):
        places = np.where(places < 0, p.places({action: holds}), places)
    return p.as_shares(places)


def _leaning(best: Policy, is_always: bool, actions: Collection[str], paths: Paths) -> Floats:
    """Where the equilibrium takes none of the options that are left, it takes the first."""
    is_open = paths.node.even > 0
    is_left = (
        is_open & np.array([(one in actions) == is_always for one in paths.node.actions])[:, None]
    )
    is_left |= is_open & ~is_left.any(axis=0)
    weights = best(paths) * is_left + AFTERTHOUGHT * (is_left & (is_left.cumsum(axis=0) == 1))
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), AFTERTHOUGHT)


def _asked(player: Player, p: Positions, actions: Sequence[str]) -> Floats:
    assert player.function
    node, is_held = p.paths.node, np.tile(p.paths.node.even.any(axis=0), p.shape[0])
    columns = {name: np.asarray(own)[..., is_held] for name, own in p.columns().items()}
    rows, labels, chances = actions_picked(player.function, player.name, columns, actions)
    places = np.array([node.actions.index(one) if one in node.actions else -1 for one in actions])[
        labels
    ]
    paths, holdings = np.divmod(np.flatnonzero(is_held)[rows], p.shape[1])
    for wrong in np.flatnonzero((places < 0) | (node.even[places, holdings] == 0))[:1]:
        seen = (
            (n, own[..., rows[wrong]].tolist()) for n, own in columns.items() if n[:4] != "can_"
        )
        where = " ".join(f"{n}={spelled_out((*v,) if isinstance(v, list) else v)}" for n, v in seen)
        legal = [
            name for name, own in zip(node.actions, node.even, strict=True) if own[holdings[wrong]]
        ]
        raise not_open(player.name, actions[labels[wrong]], where, legal)
    found = np.zeros((p.shape[0], *node.even.shape))
    found[paths, places, holdings] = chances
    return found


def strategy_by(
    network: Network, policy: Policy, alike: Callable[[Stage], object] = id
) -> Strategy:
    """Return the tables and the chances of a policy. Stages that are `alike` share a table."""
    stages, chances = [*network.stages.values()], network.even.copy()
    for vertex, paths in open_decisions(network).items():
        chances[network.edges_of(vertex)] = policy(paths).ravel()
    tables: dict[object, Floats] = {}
    for number, stage in enumerate(stages):
        report("Working out a strategy", number, len(stages))
        if alike(stage) not in tables:
            tables[alike(stage)] = table_of(stage, policy, stage.choosers)
    return Strategy({stage: tables[alike(stage)] for stage in stages}, chances)


@functools.lru_cache(maxsize=2)
def strategy_of(model: SecretModel, player: Player) -> Strategy:
    """Return a player's strategy for both seats."""
    network = model.network
    if player == Player(RANDOM_PLAY):
        return Strategy(
            {one: one.blank(np.float64) for one in network.stages.values()}, network.even
        )
    if not needs_a_solve(model, player):
        return strategy_by(network, policy_of(model, player))
    best = fetch(model).strategy
    if player == Player(OPTIMAL):
        return best
    # Mirrors share the equilibrium's table, and so what is made from it alone.
    return strategy_by(network, policy_of(model, player), lambda stage: id(best.tables[stage]))


def outcome_of(model: SecretModel, players: Sequence[Player]) -> Outcome:
    """Seat some players, and find the chance of each edge."""
    network = model.network
    if set(players) == {Player(OPTIMAL)}:
        solved = fetch(model)
        return Outcome([solved.strategy] * len(players), solved.strategy.chances, solved.accuracy)
    require_room(network, model.tolerance, _TABLES_IN_PLAY)
    known = {one: strategy_of(model, one) for one in players if one != Player(BEST_RESPONSE)}
    other = next(iter(known.values()), None) or strategy_of(model, Player(RANDOM_PLAY))
    profile = [
        known.get(one) or profiles.best_response(network, n, other) for n, one in enumerate(players)
    ]
    return Outcome(profile, profiles.chances_of(network, profile), accuracy_of(model, players))


def accuracy_of(model: SecretModel, players: Sequence[Player]) -> Accuracy:
    """Return the accuracy of what some players get."""
    return fetch(model, []).accuracy if any(needs_a_solve(model, one) for one in players) else EXACT


def policies_of(model: SecretModel, players: Sequence[Player]) -> list[Policy]:
    """Return a policy for each of two seats, whether or not both have a player."""
    if Player(BEST_RESPONSE) not in players:
        found = {player: policy_of(model, player) for player in players}
        return [found[players[0]], found[players[-1]]]
    network, seat = model.network, players.index(Player(BEST_RESPONSE))
    response = outcome_of(model, players).profile[seat]

    def responding(paths: Paths) -> Floats:
        if paths.stage in response.tables:
            return by_table(response.tables[paths.stage])(paths)
        return response.chances[network.edges_of(network.vertex_of[paths.stage.state])][
            None, :, None
        ]

    other = policy_of(model, players[1 - seat]) if players[1:] else responding
    return [responding, other][:: 1 - 2 * seat]


def results_of(network: Network, chances: Floats) -> tuple[Floats, Floats]:
    """Return by vertex each player's result, and the chance that the game never ends.

    A game that never ends pays nothing.
    """
    results = network.results_by_vertex(chances)
    return results[:, :-1], np.maximum(0, 1 - results[:, -1])


def met(model: SecretModel, one: Player, other: Player) -> tuple[list[float], Accuracy]:
    """Return what a player gets against another, in each seat."""
    seats, network = model.states.players, model.network
    tables = [(one, other)[:: 1 - 2 * seat][:seats] for seat in range(seats)]
    found = {own: results_of(network, outcome_of(model, own).chances)[0][0] for own in {*tables}}
    return [float(found[own][seat]) for seat, own in enumerate(tables)], accuracy_of(
        model, tables[0]
    )
