"""Ways to bet other than the equilibrium, and the exact result when two of them meet."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.questions.simulation import Simulated, summary
from oddsmith.analysis.seven_skulls.names import FAMILIES
from oddsmith.solver.games.seven_skulls.slang import spell
from oddsmith.solver.play.strategies.players import (
    BEST_RESPONSE,
    OPTIMAL,
    RANDOM_PLAY,
    Player,
    rests_on_best_play,
    slips_of,
)
from oddsmith.solver.play.strategies.user_functions import actions_picked, not_open, open_columns
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.equities import equity_of, showdowns
from oddsmith.solver.secrets.hands import Hand, Strategy, frequencies
from oddsmith.solver.secrets.match import totals
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.rollouts import EVENTS, simulate
from oddsmith.solver.secrets.solution import BettingModel, fetch

_PAY, _CALL, _BET, _BET_MOST, _RAISE = 0.25, 0.6, 0.65, 0.8, 0.95
NAMED = {
    "always-call": "always pays, never bets, and calls everything",
    "bet-by-strength": "goes by its equity against a random hand: "
    f"pays from {_PAY:.0%}, calls from {_CALL:.0%}, bets least from {_BET:.0%} "
    f"and most from {_BET_MOST:.0%}, raises most from {_RAISE:.0%}",
}
LEANINGS = [
    name for word in FAMILIES for name in (f"always-{word}", f"never-{word}") if name not in NAMED
]
ABOUT_LEANINGS = {
    "always-ACTION": "chooses it whenever it can, and otherwise plays best, as in always-bet",
    "never-ACTION": "chooses it only if it must, and otherwise plays best, as in never-raise",
}


@functools.cache
def strengths(deal: Deal) -> tuple[Floats, Floats]:
    """Each hand's equity against a random one: before the roll, and by roll."""
    counts = showdowns(deal, deal.hand_ways)
    return equity_of(np.tensordot(deal.roll_ways, counts, 1)), equity_of(counts)


def may_drop(public: PublicState) -> bool:
    return "drop" in public.after


def built(hand: Hand, place_at: Callable[[PublicState], Any]) -> Strategy:
    """The strategy that takes the given option: by hand, and after the roll by roll and hand."""

    def weights(public: PublicState) -> Any:
        shape = hand.blocks.entry.shape[not public.stage.rolled :]
        return np.equal.outer(range(len(public.after)), np.broadcast_to(place_at(public), shape))

    return _weighted(hand, weights, np.float32)


def _weighted(hand: Hand, weights_at: Callable[[PublicState], Any], precision: type) -> Strategy:
    strategy = hand.blank_strategy(precision)
    for public in hand.public_states:
        if public.after and public.stage.rolled:
            hand.blocks.put(strategy.after, public.rows, weights_at(public))
        elif public.after:
            strategy.before[public.rows] = weights_at(public)
    return strategy


def _by_strength(deal: Deal, public: PublicState) -> Any:
    strength, boldest = strengths(deal)[public.stage.rolled], len(public.after) - 1
    if not public.stage.rolled:
        return 1 * (strength >= _PAY)
    middle, high = (_CALL, _RAISE) if may_drop(public) else (_BET, _BET_MOST)
    return np.where(strength >= high, boldest, strength >= middle)


def _asked(player: Player, deal: Deal, hand: Hand, public: PublicState) -> Any:
    assert player.function
    actions = list(dict.fromkeys(action for other in hand.public_states for action in other.after))
    rolls = deal.rolls if public.stage.rolled else 0 * deal.rolls[:1]
    count, paid = len(rolls) * len(deal.hands), public.stage.paid
    alike = {"decider": public.mover, "pot": sum(paid), "to_call": public.stage.to_call}
    alike |= open_columns(actions, [action in public.after for action in actions])
    columns = {
        "hand": np.tile(deal.hands.T, len(rolls)),
        "common": np.repeat(rolls.T, len(deal.hands), axis=1),
        "strength": strengths(deal)[public.stage.rolled].ravel(),
        **{name: np.full(count, value) for name, value in alike.items()},
    }
    rows, labels, chances = actions_picked(player.function, player.name, columns, actions)
    options = list(public.after)
    places = np.array([options.index(one) if one in options else -1 for one in actions])[labels]
    for wrong in np.flatnonzero(places < 0)[:1]:
        where = f"hand={spell(columns['hand'][:, rows[wrong]])} with a pot of {sum(paid)}"
        raise not_open(player.name, actions[labels[wrong]], where, options)
    weights = np.zeros((len(options), count))
    weights[places, rows] = chances
    return weights.reshape(-1, *deal.scores.shape[not public.stage.rolled :])


def strategies_of(model: BettingModel, player: Player) -> dict[int, Strategy]:
    """By the first player's coins, for both seats."""
    if player == Player(OPTIMAL):
        return fetch(model)[0].strategies
    return {coins: strategy_in(model, coins, player) for coins in model.all_coins}


def _leaning(hand: Hand, best: Strategy, name: str) -> Strategy:
    """Where the equilibrium takes none of the options that are left, it takes the most cautious."""
    (how, word), found = name.split("-"), best.copy()
    for public in hand.public_states:
        allowed = np.array([action.startswith(word) ^ (how == "never") for action in public.after])
        for table in found.after.values() if public.stage.rolled else [found.before]:
            if allowed.any() and not allowed.all():
                own = table[public.rows]
                own[~allowed] = 0
                own[allowed.argmax()] += own.sum(axis=0) == 0
    return found


def _with_slips(hand: Hand, best: Strategy, times: int) -> Strategy:
    found, share = best.copy(), times / 100
    for public in (one for one in hand.public_states if one.after):
        for table in found.after.values() if public.stage.rolled else [found.before]:
            usual = frequencies(table[public.rows])
            table[public.rows] = (1 - share) * usual + share / len(usual)
    return found


def accuracy_of(model: BettingModel, players: Sequence[Player]) -> Accuracy:
    is_solved = any(rests_on_best_play(one) or one in map(Player, LEANINGS) for one in players)
    return fetch(model, [])[0].accuracy if is_solved else EXACT


def strategy_in(model: BettingModel, coins: int, player: Player) -> Strategy:
    """For any but the equilibrium itself."""
    hand, deal = model.hand(coins), model.deal
    if player in map(Player, LEANINGS):
        return _leaning(hand, fetch(model)[0].strategies[coins], player.name)
    if (times := slips_of(player)) is not None:
        return _with_slips(hand, fetch(model)[0].strategies[coins], times)
    if player.function:
        return _weighted(hand, functools.partial(_asked, player, deal, hand), np.float64)
    if player.name in (RANDOM_PLAY, BEST_RESPONSE):
        return hand.blank_strategy(np.float32)
    if player.name == "always-call":
        return built(hand, may_drop)
    return built(hand, functools.partial(_by_strength, deal))


def profile_for(model: BettingModel, players: Sequence[Player]) -> list[dict[int, Strategy]]:
    model.require_room(strategies=4)
    responds = Player(BEST_RESPONSE) in players
    if responds and model.is_match:
        raise OddsmithError(
            f"{BEST_RESPONSE} plays single hands: use goal=hand, or another strategy"
        )
    found = {player: strategies_of(model, player) for player in dict.fromkeys(players)}
    profile = [found[player] for player in players]
    if responds:
        hand, seat = model.hand(), players.index(Player(BEST_RESPONSE))
        changed = profile[1 - seat][model.coins].copy()
        hand.best_response(seat, changed, hand.coins, adopt=True)
        profile[seat] = {model.coins: changed}
    return profile


def first_seats_coins(hand: Hand, first: Strategy, second: Strategy) -> float:
    return float(hand.outcomes(hand.seated(first, second)) @ hand.coins)


def outcomes(
    model: BettingModel, first: dict[int, Strategy], second: dict[int, Strategy]
) -> dict[int, Floats]:
    """Return the chance of each result of a hand, by the first player's coins."""
    hands = {coins: model.hand(coins) for coins in model.all_coins}
    return {n: hand.outcomes(hand.seated(first[n], second[n])) for n, hand in hands.items()}


def results(model: BettingModel, players: Sequence[Player]) -> tuple[list[float], Accuracy]:
    """What each player gets. In a match that never ends, neither gets anything."""
    one, other = profile_for(model, players)
    accuracy = accuracy_of(model, players)
    if not model.is_match:
        coins = first_seats_coins(model.hand(), one[model.coins], other[model.coins])
        return [coins, -coins], accuracy
    one_first, other_first = outcomes(model, one, other), outcomes(model, other, one)
    first = totals((one_first, other_first))[0, model.coins]
    second = totals((other_first, one_first))[1, model.total - model.coins]
    return [float(first), float(second)], accuracy


def met(model: BettingModel, one: Player, other: Player) -> tuple[list[float], Accuracy]:
    """Return what a player gets against another, when going first and when going second."""
    (first, second), accuracy = results(model, [one, other])
    return [first, second if one == other else results(model, [other, one])[0][1]], accuracy


def simulated(model: BettingModel, players: Sequence[Player], games: int, seed: int) -> Simulated:
    sample = simulate(model, profile_for(model, players), games, seed)
    rules, unit = dict(model.settings), model.goal.unit
    known = {"game": model.game.name, "rules": rules, "position": "", "seed": seed, "unit": unit}
    return summary(sample, players, EVENTS, (), **known)
