"""Seeded games on real states, one move at a time, with every measure counted the plain way."""

import functools
import itertools
import random
from collections import Counter

import numpy as np

from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.model import standing
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from tests.support.helpers import solved


class Playtest:
    def __init__(self, model):
        self.model = model
        _, self.graph, self.play = solved(model)
        self.order = np.argsort(self.graph.keys)
        self.keys = self.graph.keys[self.order]
        self.look = functools.cache(self._look)

    def _look(self, packed):
        """Who moves, the moves, the one that is best, what each loses, and the top chance."""
        state = np.frombuffer(packed, np.int32).copy()
        mover, moves = self.model.moves(state)
        if mover != NOBODY and len(moves) == 1:
            return mover, moves, 0, None, self.look(moves[0].state.tobytes())[-1]
        self.model.canonicalise(self.model.rules, state)
        node = self.order[np.searchsorted(self.keys, self.model.codec.pack(state[:, None]))]
        chances = self.play.bounds[node].middle[0]
        losses = Options(self.graph, node, self.play.bounds).loss if mover >= 0 else None
        return mover, moves, self.play.choice[node[0]], losses, max(*chances, 1 - chances.sum())

    def game(self, rng, state):
        counts, leader, behind, decided = Counter(), None, set(), None
        read = functools.partial(standing.standings, self.model)
        before, first_turn = read(state[:, None])[:, 0], state[SEAT]
        while True:
            mover, moves, best, losses, _ = self.look(state.tobytes())
            if mover == NOBODY:
                break
            if mover == CHANCE and len(moves) > 1:
                (move,) = rng.choices(moves, [move.weight for move in moves])
                counts["rolls"] += 1
            else:
                move = moves[best]
            if losses is not None:
                counts["decisions"] += 1
                counts["costly"] += losses[losses > 0].min(initial=np.inf) > 0.01 and losses.any()
                counts[f"took {self.model.actions[move.label].name}"] += 1
            for event in move.events:
                counts[f"{event} in turn"] += counts["turn"] == 0
            counts.update(move.events)
            turn, state = state[SEAT], move.state
            if "turn" not in move.events:
                continue
            standings, (following, *_, top) = read(state[:, None])[:, 0], self.look(state.tobytes())
            if counts["turn"] == 1:
                counts["turn-score"] = standings[first_turn] - before[first_turn]
            ahead = np.flatnonzero(standings == standings.max()).tolist()
            if len(ahead) == 1:
                counts["lead-changes"] += leader not in (None, ahead[0])
                leader = ahead[0]
            if turn != 0 == state[SEAT] and following != NOBODY:
                behind |= set(range(len(standings))) - set(ahead)
            if decided is None and (top >= 0.9 or following == NOBODY):
                decided = counts["decided"] = counts["turn"]
        paid = [
            self.model.payoff(self.model.rules, state, seat) for seat in range(self.model.seats)
        ]
        counts["comebacks"] = sum([*paid, 1 - sum(paid)][seat] for seat in behind)
        for seat, share in enumerate(paid):
            others = np.delete(standings, seat)
            counts[f"seat-{seat + 1}"] = share
            counts[f"margin-{seat + 1}"] = standings[seat] - others.max()
        return counts

    def games(self, count, state):
        rng = random.Random(2026)
        return [self.game(rng, state) for _ in itertools.repeat(None, count)]


def agrees(exact, games, read):
    """Within four standard errors, and what a handful of games could hide."""
    values = np.array([read(game) if callable(read) else game[read] for game in games], float)
    return abs(values.mean() - exact) <= 4 * values.std() / len(values) ** 0.5 + 4 / len(values)
