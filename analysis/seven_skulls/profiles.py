"""Ways to bet other than the equilibrium, and the exact result when two of them meet."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from oddsmith.analysis.queries.simulation import Simulated, summary
from oddsmith.solver.cfr.equities import equity_of, showdowns
from oddsmith.solver.cfr.hands import Hand, Strategy
from oddsmith.solver.cfr.match import totals
from oddsmith.solver.cfr.public_tree import Spot
from oddsmith.solver.cfr.rollouts import EVENTS, simulate
from oddsmith.solver.cfr.solution import Contest, fetch
from oddsmith.solver.description.betting import Deal
from oddsmith.solver.games.seven_skulls.slang import spell
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, RANDOM_PLAY, Player
from oddsmith.solver.policies.user_functions import actions_picked, not_open, open_columns
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import OddsmithError

_PAY, _CALL, _BET, _BET_MOST, _RAISE = 0.25, 0.6, 0.65, 0.8, 0.95
NAMED = {
    "always-call": "always pays, never bets, and calls everything",
    "bet-by-strength": "goes by its equity against a random hand: "
    f"pays from {_PAY:.0%}, calls from {_CALL:.0%}, bets least from {_BET:.0%} "
    f"and most from {_BET_MOST:.0%}, raises most from {_RAISE:.0%}",
}


@functools.cache
def strengths(deal: Deal) -> tuple[Floats, Floats]:
    """Each hand's equity against a random one: before the roll, and by roll."""
    counts = showdowns(deal, deal.hand_ways)
    return equity_of(np.tensordot(deal.roll_ways, counts, 1)), equity_of(counts)


def may_drop(spot: Spot) -> bool:
    return "drop" in spot.after


def built(hand: Hand, place_at: Callable[[Spot], Any]) -> Strategy:
    """The strategy that takes the given option: by hand, and after the roll by roll and hand."""
    strategy = hand.blank_strategy(np.float32)
    for spot in hand.spots:
        if spot.after:
            shape = hand.blocks.entry.shape[not spot.stage.rolled :]
            weights = np.equal.outer(range(len(spot.after)), np.broadcast_to(place_at(spot), shape))
            if spot.stage.rolled:
                hand.blocks.put(strategy.after, spot.rows, weights)
            else:
                strategy.before[spot.rows] = weights
    return strategy


def _by_strength(deal: Deal, spot: Spot) -> Any:
    strength, boldest = strengths(deal)[spot.stage.rolled], len(spot.after) - 1
    if not spot.stage.rolled:
        return 1 * (strength >= _PAY)
    middle, high = (_CALL, _RAISE) if may_drop(spot) else (_BET, _BET_MOST)
    return np.where(strength >= high, boldest, strength >= middle)


def _asked(player: Player, deal: Deal, hand: Hand, spot: Spot) -> Any:
    assert player.function
    actions = list(dict.fromkeys(action for other in hand.spots for action in other.after))
    rolls = deal.rolls if spot.stage.rolled else 0 * deal.rolls[:1]
    count, paid = len(rolls) * len(deal.hands), spot.stage.paid
    alike = {"decider": spot.mover, "pot": sum(paid), "to_call": spot.stage.to_call}
    alike |= open_columns(actions, [action in spot.after for action in actions])
    columns = {
        "hand": np.tile(deal.hands.T, len(rolls)),
        "common": np.repeat(rolls.T, len(deal.hands), axis=1),
        "strength": strengths(deal)[spot.stage.rolled].ravel(),
        **{name: np.full(count, value) for name, value in alike.items()},
    }
    labels = actions_picked(player.function, player.name, columns, actions)
    places = np.array([list(spot.after).index(a) if a in spot.after else -1 for a in actions])[
        labels
    ]
    for row in np.flatnonzero(places < 0)[:1]:
        where = f"hand={spell(columns['hand'][:, row])} with a pot of {sum(paid)}"
        raise not_open(player.name, actions[labels[row]], where, list(spot.after))
    return places.reshape(deal.scores.shape[not spot.stage.rolled :])


def strategies_of(contest: Contest, player: Player) -> dict[int, Strategy]:
    """By the first player's coins, for both seats."""
    if player == Player(OPTIMAL):
        return fetch(contest)[0].strategies
    return {n: strategy_in(contest.hand(n), contest.deal, player) for n in contest.all_coins}


def strategy_in(hand: Hand, deal: Deal, player: Player) -> Strategy:
    """For a player who needs no solution."""
    if player.function:
        return built(hand, functools.partial(_asked, player, deal, hand))
    if player.name in (RANDOM_PLAY, BEST_RESPONSE):
        return hand.blank_strategy(np.float32)
    if player.name == "always-call":
        return built(hand, may_drop)
    return built(hand, functools.partial(_by_strength, deal))


def lineup_for(contest: Contest, players: Sequence[Player]) -> list[dict[int, Strategy]]:
    contest.require_room(strategies=4)
    responds = Player(BEST_RESPONSE) in players
    if responds and contest.is_match:
        raise OddsmithError(
            f"{BEST_RESPONSE} plays single hands: use goal=hand, or another strategy"
        )
    found = {player: strategies_of(contest, player) for player in dict.fromkeys(players)}
    lineup = [found[player] for player in players]
    if responds:
        hand, seat = contest.hand(), players.index(Player(BEST_RESPONSE))
        changed = lineup[1 - seat][contest.coins].copy()
        hand.reply(seat, changed, hand.coins, adopt=True)
        lineup[seat] = {contest.coins: changed}
    return lineup


def first_seats_coins(hand: Hand, first: Strategy, second: Strategy) -> float:
    return float(hand.outcomes(hand.seated(first, second)) @ hand.coins)


def results(contest: Contest, players: Sequence[Player]) -> tuple[list[float], Accuracy]:
    """What each player gets. In a match that never ends, neither gets anything."""
    one, other = lineup_for(contest, players)
    accuracy = fetch(contest, [])[0].accuracy if Player(OPTIMAL) in players else EXACT
    if not contest.is_match:
        coins = first_seats_coins(contest.hand(), one[contest.coins], other[contest.coins])
        return [coins, -coins], accuracy
    one_first, other_first = (
        {n: contest.hand(n).outcomes(contest.hand(n).seated(a[n], b[n])) for n in contest.all_coins}
        for a, b in ((one, other), (other, one))
    )
    first = totals((one_first, other_first))[0, contest.coins]
    second = totals((other_first, one_first))[1, contest.total - contest.coins]
    return [float(first), float(second)], accuracy


def simulated(contest: Contest, players: Sequence[Player], games: int, seed: int) -> Simulated:
    sample = simulate(contest, lineup_for(contest, players), games, seed)
    rules, unit = dict(contest.settings), contest.goal.unit
    return summary(
        sample,
        players,
        EVENTS,
        game=contest.game.name,
        rules=rules,
        position="",
        seed=seed,
        unit=unit,
        notes=(),
    )
