"""A game with secrets as a whole game tree, and its equilibrium as tables."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.secrets.charts.usual_spots import Usual, turns_of, usual_spots
from oddsmith.analysis.secrets.words import HISTORY, Words, history_as_typed, words_of
from oddsmith.solver.language.guide.typed import written
from oddsmith.solver.language.rules.base import Seats
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.runtime.recursion import deep_recursion
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import History
from oddsmith.solver.secrets.rules.moves import Sights, view_of
from oddsmith.solver.secrets.solution import fetch

MOST_NODES, _DECISIONS_AT_ONCE = 5_000_000, 200


def strategy_of(model: SecretModel) -> Iterator[pd.DataFrame]:
    """Yield in pieces a row for each action of each holding, at each decision that comes up."""
    words, solved, turns = words_of(model), fetch(model), turns_of(model)
    table = [*(["seat"] if turns[1:] else []), *(model.states.fields_at(0) if turns[1:] else [])]
    public = [name for name in words.examples if not words.seats_with(name)]
    private = [name for name in words.examples if words.seats_with(name)]
    exits = {one.state for stage in model.network.stages.values() for one in stage.exits}
    others = ["variables"] * bool(
        (model.network.movers >= 0).any() or exits & model.network.choosing
    )
    columns = [
        *table,
        *others,
        *public,
        HISTORY,
        *private,
        "decider",
        "action",
        "value",
        "frequency",
    ]
    every = (usual for turn in turns for usual in usual_spots(solved, turn))
    for count in itertools.count():
        report("Writing", count * _DECISIONS_AT_ONCE)
        rows = [_rows(words, one) for one in itertools.islice(every, _DECISIONS_AT_ONCE)]
        if count and not rows:
            return
        pieces = [pd.DataFrame(one).reindex(columns=columns, fill_value="") for one in rows]
        yield pd.concat(pieces, ignore_index=True) if rows else pd.DataFrame(columns=columns)


def _rows(words: Words, usual: Usual) -> dict[str, object]:
    spot, decision, _ = usual
    holdings, actions = np.nonzero(~np.isnan(decision.values.T))
    state = spot.table if spot.stage else spot.state
    alike = words.states.typed_fields(state) | {
        "seat": words.states.seat_at(state) + 1,
        "decider": spot.mover + 1,
    }
    alike |= {name: words.typed(one) for name, one in words.named(spot.shown).items() if spot.stage}
    alike[HISTORY] = history_as_typed(spot.history if spot.stage else ())
    alike["variables"] = written(words.states.variables_at(spot.state))
    held = [words.named((), one) for one in spot.holdings[spot.mover]]
    private = {
        name: np.array([words.typed(own[name]) if name in own else "" for own in held])[holdings]
        for name in {n for own in held for n in own}
    }
    return (
        {name: np.full(len(actions), value) for name, value in alike.items()}
        | private
        | {
            "action": np.array(spot.actions)[actions],
            "value": decision.values[actions, holdings].round(decision.reading.accuracy.decimals)
            + 0.0,
            "frequency": decision.frequencies[actions, holdings].round(4),
        }
    )


class Node(NamedTuple):
    """This is a node of a game tree, in the order in which a walk from the root meets them."""

    mover: int
    knows: str
    """All that a seat knows here; or what chance is about to do."""
    moves: Sequence[tuple[str, Fraction | None]] = ()
    results: Sequence[float] = ()
    """At an end: what each player gets, with the sign turned if less is better."""
    information: object = None
    """This is equal for the decisions that a seat cannot tell apart."""


class _Way(NamedTuple):
    """This is how a walk has come to a state."""

    table: int
    known: tuple[int, int] = (0, 0)
    """By seat, a number for all that it has seen in the game."""
    gains: tuple[float, ...] = (0, 0)
    shown: Sights = ()
    held: tuple[Sights, Sights] = ((), ())
    history: History = ()
    rolls: tuple[tuple[Seats | None, object], ...] = ()


def tree_of(model: SecretModel) -> Iterator[Node]:
    """Return the nodes of the whole game, in which nobody forgets anything."""
    states, sizes = model.states, dict[int, float]()

    def size(state: int) -> float:
        if state not in sizes:
            sizes[state], pause = np.inf, states.pauses[state]
            below = [*map(size, states.targets[state])]
            sizes[state] = (
                max(below) if pause.score else sum(below) + (len(below) != 1 or pause.mover >= 0)
            )
        return sizes[state]

    with deep_recursion():
        nodes = size(0)
    if np.isinf(nodes):
        raise OddsmithError(
            "a table can come up again, so the game has no end and no tree: export one hand, or "
            "give it a last round"
        )
    if nodes > MOST_NODES:
        raise TooLarge(
            f"the tree has {nodes:,.0f} nodes, and the limit is {MOST_NODES:,}: "
            "use small dice, or fewer options"
        )
    return _Walk(model, int(nodes)).nodes()


class _Walk:
    def __init__(self, model: SecretModel, size: int) -> None:
        self._words, self._states, self._network, self._size = (
            words_of(model),
            model.states,
            model.network,
            size,
        )
        self._numbers: dict[object, int] = {}
        self._view = functools.cache(view_of)

    def nodes(self) -> Iterator[Node]:
        states, waiting = self._states, [(0, _Way(0))]
        for count in itertools.count():
            if not waiting:
                return
            if count % 10_000 == 0:
                report("Writing", count, self._size)
            state, way = waiting.pop()
            pause = states.pauses[state]
            moves: Sequence[int] = range(len(states.targets[state]))
            if pause.mover == NOBODY:
                paid = zip(states.payoffs[state], way.gains, strict=False)
                yield Node(
                    NOBODY, "", results=[self._network.sign * (own + gain) for own, gain in paid]
                )
            elif pause.score:
                first, second = (
                    pause.score(*(dice for to, dice in way.rolls if to is None or seat in to))
                    for seat in range(2)
                )
                moves = [1 if first == second else 2 * (first < second)]
            elif pause.mover != CHANCE:
                yield self._decision(state, way)
            elif moves[1:]:
                chances = (Fraction(ways, sum(pause.ways)) for ways in pause.ways)
                yield Node(
                    CHANCE,
                    pause.sights[0].name,
                    [*zip(map(self._words.typed, pause.sights), chances, strict=True)],
                )
            waiting += [self._after(state, way, move) for move in reversed(moves)]

    def _decision(self, state: int, way: _Way) -> Node:
        words, pause = self._words, self._states.pauses[state]
        seen = words.named(way.shown, way.held[pause.mover])
        fields = words.table_at(way.table) | {name: words.typed(one) for name, one in seen.items()}
        knows = written(fields | {HISTORY: history_as_typed(way.history)})
        return Node(
            pause.mover,
            knows,
            [(one, None) for one in pause.actions],
            information=(way.known[pause.mover], pause.actions),
        )

    def _after(self, state: int, way: _Way, move: int) -> tuple[int, _Way]:
        states, numbers = self._states, self._numbers
        pause, effect, target = (
            states.pauses[state],
            states.effects[state][move],
            states.targets[state][move],
        )
        view, after = self._view(pause, move, effect), states.pauses[target]
        place = target if states.is_table(target) else (after.place, after.mover)
        first, second = (
            numbers.setdefault(
                (known, view.public, own, place, pause.actions * (pause.mover == seat)),
                len(numbers) + 1,
            )
            for seat, (known, own) in enumerate(zip(way.known, view[1:3], strict=True))
        )
        gains = tuple(
            map(sum, zip(way.gains, self._network.results_of(effect.tally), strict=False))
        )
        if states.is_table(target):
            return target, _Way(target, (first, second), gains)
        history = way.history + (() if view.public[0] is None else ((pause.mover, view.public[0]),))
        held = way.held[0] + view.first, way.held[1] + view.second
        rolls = way.rolls + (((pause.seen_by, pause.values[move]),) if pause.values else ())
        return target, _Way(
            way.table, (first, second), gains, way.shown + view.public[1], held, history, rolls
        )
