"""A game whose whole graph is a setting, so that random games need no compiling.

A node is (mover, payoffs, [(target, weight, turn)]). Taking an edge moves every role `turn` seats
round the table, which the canonical form undoes.
"""

from oddsmith.solver.description.base import WIN, Goal, Manual
from oddsmith.solver.description.moves import CHANCE, NOBODY, happen, option, outcome
from oddsmith.solver.description.presentation.layouts import Action
from oddsmith.solver.description.settings import Setting, Settings
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.steps.fields import Fields
from oddsmith.solver.steps.game import Game

MOST_NODES, MOST_EDGES, MOST_SEATS = 12, 3, 3
MOVER, EDGES, PAID, FIRST_EDGE = 0, 1, 2, 2 + MOST_SEATS
ROW = FIRST_EDGE + 3 * MOST_EDGES
PAYOFF_PARTS = 4


def encode(nodes):
    rows = [
        [mover, len(edges), *paid, *[0] * (MOST_SEATS - len(paid)), *(n for e in edges for n in e)]
        for mover, paid, edges in nodes
    ]
    return [n for row in rows + [[]] * (MOST_NODES - len(rows)) for n in (row + [0] * ROW)[:ROW]]


settings = Settings()
PLAYERS = settings.whole("players", 2, 1, MOST_SEATS, "")
GOAL = settings.word("goal", ["win", "score", "steps"], "")
STORED = settings.whole("checkpoints", 2**MOST_NODES - 1, 0, 2**MOST_NODES - 1, "a bit a node")
NODES = settings.add(Setting("nodes", (), "", "", lambda nodes: nodes, encode, MOST_NODES * ROW))

fields = Fields()
NODE = fields.number("node", high=MOST_NODES - 1)
TURN = fields.number("turn", high=MOST_SEATS - 1)


@rule
def step(rules, s, moves):
    row = NODES + s[NODE] * ROW
    mover = rules[row + MOVER]
    for place in range(rules[row + EDGES]):
        edge = row + FIRST_EDGE + 3 * place
        if mover == CHANCE:
            after = outcome(moves, s, place, rules[edge + 1])
        else:
            after = option(moves, s, place)
        after[NODE] = rules[edge]
        after[TURN] = (s[TURN] + rules[edge + 2]) % rules[PLAYERS]
        happen(after, 0 if mover == CHANCE else 1)
    if mover in (CHANCE, NOBODY) or mover >= rules[PLAYERS]:
        return mover
    return (mover + s[TURN]) % rules[PLAYERS]


@rule
def payoff(rules, s, seat):
    return rules[NODES + s[NODE] * ROW + PAID + (seat - s[TURN]) % rules[PLAYERS]] / PAYOFF_PARTS


@rule
def is_checkpoint(rules, s):
    return rules[STORED] >> s[NODE] & 1 == 1


@rule
def canonicalise(rules, s):
    turn, s[TURN] = s[TURN], 0
    return turn


GAME = Game(
    name="table",
    manual=Manual("", "", "", ""),
    settings=settings,
    fields=fields,
    opening=lambda rules, s: None,
    step=step,
    payoff=payoff,
    is_checkpoint=is_checkpoint,
    fold=canonicalise,
    actions=lambda rules: [Action(str(place), str(place)) for place in range(MOST_EDGES)],
    events=["turn", "choice"],
    goal=lambda rules: [WIN, Goal("points"), Goal("rolls", fewest=0)][rules[GOAL]],
)
# As if built in: these graphs have traps and false symmetries that a user's game is refused for.
object.__setattr__(GAME, "edition", None)


def table_model(nodes, **chosen):
    return GAME.model(settings.read({"nodes": nodes, **chosen}))


def end(*paid):
    return NOBODY, paid, []


def roll(*edges):
    """Each edge is (target, weight)."""
    return CHANCE, (), [(target, weight, 0) for target, weight in edges]


def choose(seat, *targets):
    return seat, (), [(target, 1, 0) for target in targets]
