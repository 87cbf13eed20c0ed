"""A model whose whole graph is a table of numbers, so that random games need no compiling.

A node is (mover, payoffs, [(target, weight, turn)]). Taking an edge moves every role `turn` seats
round the table, which the canonical form undoes.
"""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from oddsmith import WIN, Goal, Rules, setting
from oddsmith.solver.engine.exact.solving import solve_graph
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.model import running
from oddsmith.solver.engine.model.codec import Codec
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.game import game_of
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    COUNT,
    EVENTS,
    FIRST_FIELD,
    GAIN,
    LABEL,
    NOBODY,
    WEIGHT,
)
from oddsmith.solver.runtime.jit.compiling import callback, helper
from oddsmith.solver.runtime.jit.fingerprint import Fingerprint

MOST_NODES, MOST_EDGES, MOST_SEATS = 12, 3, 3
MOVER, EDGES, PAID, FIRST_EDGE = 0, 1, 2, 2 + MOST_SEATS
ROW = FIRST_EDGE + 3 * MOST_EDGES
PAYOFF_PARTS = 4
PLAYERS, STORED, NODES = range(3)
TURN, NODE, WIDTH = FIRST_FIELD, FIRST_FIELD + 2, FIRST_FIELD + 3
GOALS = {"win": WIN, "score": Goal("points"), "steps": Goal("rolls", fewest=0)}


def encode(nodes):
    rows = [
        [mover, len(edges), *paid, *[0] * (MOST_SEATS - len(paid)), *(n for e in edges for n in e)]
        for mover, paid, edges in nodes
    ]
    return [n for row in rows + [[]] * (MOST_NODES - len(rows)) for n in (row + [0] * ROW)[:ROW]]


@helper
def step(rules, s, moves):
    row = NODES + s[NODE] * ROW
    mover = rules[row + MOVER]
    moves[COUNT] = rules[row + EDGES]
    for place in range(rules[row + EDGES]):
        edge, after = row + FIRST_EDGE + 3 * place, moves[1 + place]
        after[LABEL], after[GAIN] = place, 0
        after[WEIGHT], after[EVENTS] = (rules[edge + 1], 1) if mover == CHANCE else (1, 2)
        after[NODE] = rules[edge]
        after[TURN] = (s[TURN] + rules[edge + 2]) % rules[PLAYERS]
    return mover if mover < 0 else (mover + s[TURN]) % rules[PLAYERS]


@helper
def payoff(rules, s, seat):
    return rules[NODES + s[NODE] * ROW + PAID + (seat - s[TURN]) % rules[PLAYERS]] / PAYOFF_PARTS


@helper
def is_checkpoint(rules, s):
    return rules[STORED] >> s[NODE] & 1 == 1


@helper
def canonicalise(rules, s):
    turn, s[TURN] = s[TURN], 0
    return turn


class Table(Rules):
    players = setting(2, low=1, high=MOST_SEATS)


# A game whose code has no fingerprint is never answered from a cache.
GAME = replace(game_of(Table, "table"), code=Fingerprint("", False))


class TableModel(Model):
    step = callback(step, running.STEP)
    payoff = callback(payoff, running.PAYOFF)
    canonicalise = callback(canonicalise, running.OF_A_STATE)
    is_checkpoint = callback(is_checkpoint, running.OF_A_STATE)
    picks_checkpoints = False
    actions, size, moves_per_state = range(MOST_EDGES), 0, MOST_EDGES
    program = SimpleNamespace(
        width=WIDTH,
        events=["turn", "choice"],
        has_symmetry=True,
        has_gains=False,
        passes_starts=False,
        payoffs=None,
        open_ended=(),
        replay=None,
        digest="",
    )

    def __init__(self, nodes, players=2, goal="win", checkpoints=2**MOST_NODES - 1):
        super().__init__(GAME, {"players": players})
        self.goal = GOALS[goal]
        self.running = SimpleNamespace(rules=np.array([players, checkpoints, *encode(nodes)]))
        self.running.fractions = np.empty(0)
        self._opening = np.zeros(WIDTH, np.int32)
        self.codec = Codec(GAME.name, WIDTH)
        largest = self.opening()
        largest[TURN], largest[NODE] = MOST_SEATS, 15
        self.codec.fit(largest[:, None], {TURN: 1, NODE: 1})

    def is_cut(self, leaves):
        return np.zeros(len(leaves), np.bool_)


def solve(model):
    """Without the checks, since these graphs have traps that a game is refused for."""
    return solve_graph(whole_game(model))


def end(*paid):
    return NOBODY, paid, []


def roll(*edges):
    """Each edge is (target, weight)."""
    return CHANCE, (), [(target, weight, 0) for target, weight in edges]


def choose(seat, *targets):
    return seat, (), [(target, 1, 0) for target in targets]
