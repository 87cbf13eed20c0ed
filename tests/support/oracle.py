"""Exact answers for table games, by trying every strategy in fractions. Shares no engine code."""

import itertools
from fractions import Fraction

from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from tests.support.table_game import PAYOFF_PARTS


class Oracle:
    """A state is (node, turn); a profile gives the option taken in each state with a mover."""

    def __init__(self, nodes, seats, start=(0, 0)):
        self.nodes, self.seats, self.start = nodes, seats, start
        self.states = [start]
        for state in self.states:
            self.states += [s for s in dict.fromkeys(self.after(state)) if s not in self.states]

    def mover(self, state):
        mover = self.nodes[state[0]][0]
        return mover if mover < 0 else (mover + state[1]) % self.seats

    def after(self, state):
        return [(to, (state[1] + turn) % self.seats) for to, _, turn in self.nodes[state[0]][2]]

    def strategies(self, *seats):
        own = [state for state in self.states if self.mover(state) in seats]
        picks = itertools.product(*(range(len(self.after(state))) for state in own))
        return [dict(zip(own, pick, strict=True)) for pick in picks]

    def chain(self, profile):
        """Where each state leads, and with what chance."""
        chain = {}
        for state in self.states:
            weights = [weight for _, weight, _ in self.nodes[state[0]][2]]
            if self.mover(state) >= 0:
                weights = [int(place == profile[state]) for place in range(len(weights))]
            pairs = zip(self.after(state), weights, strict=True)
            chain[state] = [(to, Fraction(w, sum(weights))) for to, w in pairs if w]
        return chain

    def total(self, profile, reward):
        """The expected sum of `reward(state)`, for as long as the game can still end."""
        chain = self.chain(profile)
        live = {state for state in chain if not chain[state]}
        for _ in chain:
            live |= {state for state in chain if any(to in live for to, _ in chain[state])}
        if self.start not in live:
            return Fraction(0)
        rows = {state: {None: Fraction(reward(state))} for state in live}
        for state, row in rows.items():
            for to, chance in chain[state]:
                if to in live:
                    row[to] = row.get(to, 0) + chance
        for state in [*(live - {self.start}), self.start]:
            row = rows.pop(state)
            leaves = 1 - row.pop(state, 0)
            for other in rows.values():
                if share := other.pop(state, 0):
                    for to, chance in row.items():
                        other[to] = other.get(to, 0) + share * chance / leaves
        return row[None] / leaves

    def value(self, profile, seat):
        def paid(state):
            mover, payoffs, _ = self.nodes[state[0]]
            return (
                Fraction(payoffs[(seat - state[1]) % self.seats], PAYOFF_PARTS)
                if mover == NOBODY
                else 0
            )

        return self.total(profile, paid)

    def rolls(self, profile):
        return self.total(profile, lambda state: self.mover(state) == CHANCE)

    def ends(self, profile):
        return self.total(profile, lambda state: self.mover(state) == NOBODY)

    def secured(self, strategy, seat):
        """What a seat's strategy gets at worst."""
        others = self.strategies(*(other for other in range(self.seats) if other != seat))
        return min(self.value(strategy | best_response, seat) for best_response in others)

    def guarantee(self, seat):
        return max(self.secured(strategy, seat) for strategy in self.strategies(seat))

    def best_response(self, profile, seat):
        return max(self.value(profile | strategy, seat) for strategy in self.strategies(seat))
