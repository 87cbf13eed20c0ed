"""How much bluffing there is in best play."""

import functools
from collections import defaultdict

import numpy as np
import pandas as pd

from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.secrets.balance.decisions import decisions, stages_in, visits_of
from oddsmith.analysis.secrets.facts import equity_of
from oddsmith.analysis.secrets.strategies import best_play
from oddsmith.analysis.secrets.words import family_of, words_of
from oddsmith.solver.runtime.arrays import Flags, Floats
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, action_values, spread, starting
from oddsmith.solver.secrets.solution import Equilibrium, fetch
from oddsmith.solver.secrets.trees.nodes import Node
from oddsmith.solver.secrets.trees.stages import Stage

AT_A_SHOWDOWN = (
    "A bluff is a bet or raise with a hand that is behind those the other may hold by then."
)
ELSEWHERE = (
    "A bluff is a move that suggests a strong hand, made with a weak one. A hand is strong for a "
    "move if it gets more from that move than an average hand would."
)
PURE = 0.95
_CLEARLY = 1e-3
"""A part of the gap between the best exit and the worst."""


@functools.lru_cache(maxsize=64)
def _stakes(stage: Stage, worth: tuple[float, ...]) -> dict[Node, float]:
    """Return for each node the least that a showdown below it is played for."""
    found: dict[Node, float] = {}
    for node in reversed(stage.nodes):
        own = [abs(worth[node.exits[0]] - worth[node.exits[-1]])] if node.is_showdown else []
        found[node] = min(own + [found[edge.child] for edge in node.edges], default=np.inf)
    return found


def can_bluff(solved: Equilibrium, paths: Paths) -> Flags:
    """Say which actions can be bluffs.

    Before a showdown those are the ones that raise the stakes once all the dice are rolled.
    Elsewhere they are the open choices that the other seat answers at once.
    """
    node, found = paths.node, np.zeros(len(paths.node.actions), np.bool_)
    stakes = _stakes(paths.stage, (*solved.worth(paths.stage).tolist(),)) if node.under else {}
    for edge in node.edges:
        if node.under:
            found[edge.action] = np.inf > stakes[edge.child] > stakes[node] * (1 + 1e-9)
        elif edge.action is not None and node.weights is not None and node.count(node.mover) > 1:
            found[edge.action] |= edge.child.mover == 1 - node.mover
    return found


def bluffs_at(solved: Equilibrium, paths: Paths, shares: Floats, values: Floats | None) -> Flags:
    """Say by path, action and holding what is a bluff. `values` are for each holding alone."""
    seat, able = paths.node.mover, can_bluff(solved, paths)[:, None]
    if paths.node.under:
        return able & (equity_of(paths.showdowns(seat)) < 0.5 - 1e-9)[:, None]
    if values is None or not able.any():
        return np.zeros(shares.shape, np.bool_)
    held = paths.likelihood(seat)[:, None]
    with np.errstate(invalid="ignore"):
        usual, claimed = (
            (own * np.nan_to_num(values)).sum(axis=2, keepdims=True)
            / own.sum(axis=2, keepdims=True)
            for own in (held * (paths.node.even > 0), held * shares)
        )
    margin = _CLEARLY * np.ptp(solved.worth(paths.stage))
    return able & (values + margin < usual) & (usual + margin < claimed)


def bluffs(model: SecretModel) -> Measure:
    """Measure how many of best play's choices are bluffs, and how many are left to chance."""
    solved, best, is_betting = fetch(model), best_play(model), words_of(model).has_showdown
    made = defaultdict[tuple[int, str], Floats](lambda: np.zeros(2))
    for stage, often in stages_in(model, visits_of(model)):
        for seat in sorted(stage.choosers):
            every = [*spread(starting(stage), [best, best], (0, 1) if is_betting else [1 - seat])]
            values = {} if is_betting else action_values(every, seat, solved.worth(stage))
            for paths in (one for one in every if one.node.mover == seat):
                assert paths.shares is not None
                with np.errstate(invalid="ignore"):
                    own = values[paths] / paths.against(seat)[:, None] if values else None
                taken = often * paths.shares * paths.likelihood(seat)[:, None]
                sums = np.array([taken, taken * bluffs_at(solved, paths, paths.shares, own)]).sum(
                    axis=(1, 3)
                )
                for place in np.flatnonzero(can_bluff(solved, paths)).tolist():
                    made[seat + 1, family_of(paths.node.actions[place]) if is_betting else ""] += (
                        sums[:, place]
                    )
    span = "hand" if model.guide.secrets.match else "game"
    unit = f"share of {'bets and raises' if is_betting else 'choices that the other must answer'}"
    rows = [
        (*key, every, some, some / every)
        for key, (every, some) in sorted(made.items())
        if every > 1e-12
    ]
    table = pd.DataFrame(
        rows, columns=["seat", "action", f"per {span}", f"bluffs per {span}", "bluffs"]
    )
    every, some = sum(made.values(), np.zeros(2))
    figures = {
        "bluffs": answer(some / (every or 1), "made as a bluff", unit),
        f"bluffs-per-{span}": answer(some, "by both players", "bluffs"),
        "mixed": answer(
            _mixed(model), f"decisions in which no action is taken {PURE:.0%} of the time", CHANCE
        ),
    }
    tables = {"bluffs": table if is_betting else table.drop(columns="action")}
    notes = (AT_A_SHOWDOWN if is_betting else ELSEWHERE,) * bool(rows)
    return Measure(
        "How much bluffing is there?", figures, tables, solved.accuracy, {"bluffs": unit}, notes
    )


def _mixed(model: SecretModel) -> float:
    sums = np.zeros(2)
    for paths, often in decisions(model):
        assert paths.shares is not None
        sums += often.sum(), often[paths.shares.max(axis=1) < PURE].sum()
    return float(sums[1] / (sums[0] or 1))
