"""Seven Skulls written again from its rules, die by die, and solved as a linear program."""

import itertools
from collections import Counter, defaultdict

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import bmat, coo_array


def score(dice):
    face, count = Counter(dice).most_common(1)[0]
    return (face + 1,) * 3 if count >= 3 else tuple(sorted(dice)[-3:])


def throws(dice, sides):
    counts = Counter(tuple(sorted(t)) for t in itertools.product(range(1, sides + 1), repeat=dice))
    return {throw: ways / sides**dice for throw, ways in counts.items()}


def lines(limit, max_bet):
    """Every whole hand, as its moves, the coins at stake, and the seat that dropped."""

    def betting(moves, level, to_call):
        seat = len(moves) % 2
        if to_call:
            yield (*moves, "drop"), level - to_call, seat
            yield (*moves, "call"), level, None
        elif seat == 1:
            yield (*moves, "check"), level, None
        else:
            yield from betting((*moves, "check"), level, 0)
        for size in {min(n * max(to_call, 1), limit - level) for n in range(1, max_bet + 1)} - {0}:
            name = f"raise{size}" if to_call else f"bet{size}"
            yield from betting((*moves, name), level + size, size)

    if limit == 1:
        return [((), 1, None)]
    played = [(("pay", "pay"), 2, None)] if limit == 2 else betting(("pay", "pay"), 2, 0)
    return [(("drop",), 1, 0), (("pay", "drop"), 1, 1), *played]


class SequenceForm:
    """A sequence is (hand, common roll or None, the moves up to and with a seat's own last)."""

    def __init__(self, sides, limit, max_bet=3, worth=lambda coins: coins):
        self.numbers = [{None: 0}, {None: 0}]
        self.decisions = [{}, {}]
        entries, hands = defaultdict(float), throws(2, sides)
        for (roll, rolled), line in itertools.product(
            throws(3, sides).items(), lines(limit, max_bet)
        ):
            moves, stake, dropper = line
            last = [
                {hand: self._follow(seat, hand, roll, moves) for hand in hands} for seat in (0, 1)
            ]
            for mine, theirs in itertools.product(hands, repeat=2):
                a, b = score(mine + roll), score(theirs + roll)
                sign = (a > b) - (a < b) if dropper is None else 2 * dropper - 1
                chance = rolled * hands[mine] * hands[theirs]
                entries[last[0][mine], last[1][theirs]] += chance * worth(sign * stake)
        self.payoff = coo_array((list(entries.values()), tuple(zip(*entries, strict=True)))).tocsr()

    def _follow(self, seat, hand, roll, moves):
        numbers, last = self.numbers[seat], 0
        for place in range(seat, len(moves), 2):
            seen = (hand, roll if place > 1 else None)
            own = numbers.setdefault((*seen, moves[: place + 1]), len(numbers))
            self.decisions[seat].setdefault((*seen, moves[:place]), (last, {}))[1][moves[place]] = (
                own
            )
            last = own
        return last

    def _constraints(self, seat):
        cells = [(1, 0, 0)]
        for row, (parent, actions) in enumerate(self.decisions[seat].values(), 1):
            cells += [(-1, row, parent), *((1, row, own) for own in actions.values())]
        values, rows, columns = zip(*cells, strict=True)
        return coo_array((values, (rows, columns)))

    def value(self):
        """For the first player (Koller, Megiddo and von Stengel 1994)."""
        own, other = self._constraints(0), self._constraints(1)
        plans, duals = own.shape[1], other.shape[0]
        found = linprog(
            -np.eye(1, plans + duals, plans)[0],
            A_ub=bmat([[-self.payoff.T, other.T]]),
            b_ub=np.zeros(other.shape[1]),
            A_eq=bmat([[own, coo_array((own.shape[0], duals))]]),
            b_eq=np.eye(1, own.shape[0])[0],
            bounds=[(0, None)] * plans + [(None, None)] * duals,
        )
        assert found.success
        return -found.fun

    def plan(self, seat, frequencies):
        """The chance of each sequence, given `frequencies(hand, roll, moves)` by action."""
        plan = np.eye(1, len(self.numbers[seat]))[0]
        for decision, (parent, actions) in self.decisions[seat].items():
            if plan[parent]:
                often = frequencies(*decision)
                assert set(often) == set(actions)
                for action, own in actions.items():
                    plan[own] = plan[parent] * often[action]
        return plan

    def best_response(self, seat, other_plan):
        values = -(other_plan @ self.payoff) if seat else self.payoff @ other_plan
        for parent, actions in reversed(self.decisions[seat].values()):
            values[parent] += max(values[own] for own in actions.values())
        return values[0]


def match_chances(sides, total):
    """The first player's chance by its coins, by value iteration with a linear program a hand."""
    chances = np.linspace(0, 1, total + 1)
    while True:
        before = chances.copy()
        for coins in range(1, total):

            def worth(gain, coins=coins):
                return 1 - chances[total - coins - gain]

            chances[coins] = SequenceForm(sides, min(coins, total - coins), worth=worth).value()
        if np.abs(chances - before).max() < 1e-8:
            return chances
