"""Finding the public states of a turn, and what each seat can tell apart in them."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.errors import GameFault, TooLarge
from oddsmith.solver.runtime.memory import shortfall
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.rules.moves import (
    NOTHING,
    Pause,
    Sight,
    Sights,
    Tally,
    View,
    added,
    view_of,
)
from oddsmith.solver.secrets.rules.sizing import LONGEST_TURN, SMALLER
from oddsmith.solver.secrets.rules.states import States
from oddsmith.solver.secrets.trees.nodes import NO_HOLDINGS, Descent, Edge, Exit, Holdings, Node

OPTIONS = "options"
"""The name of a sight that a seat gets from the options that it is offered."""
_MOST_CASES, _BYTES_PER_CASE, _LOOK_EVERY = 30_000_000, 250, 200_000
Weights = dict[tuple[int, int, int, Tally], float]


def too_long(pause: Pause) -> GameFault:
    """Make the error for a turn with secrets that can go on and on."""
    return GameFault(
        f"{pause.site}: after a secret, this turn can run to over {LONGEST_TURN} rolls and "
        "choices: give it a limit, or end the turn and return the same seat to go round again"
    )


class Growth:
    """This grows the nodes below the states that both seats know, for one game."""

    def __init__(self, states: States, choosing: set[int]) -> None:
        """`choosing` has the states at which or after which the turn may have a choice."""
        self._states, self._choosing = states, choosing
        self._view = functools.cache(view_of)
        self._nodes: dict[Any, Node] = {}
        self._cases, self._next_look = 0, _LOOK_EVERY
        self._exits: dict[Exit, int] = {}

    def grown(self, state: int) -> tuple[Node, dict[Exit, int]]:
        """Return the node of a state before which nothing is hidden, and the exits below it."""
        self._nodes, self._exits = {}, {}
        return self._node({(0, 0, state, NOTHING): 1.0}, NO_HOLDINGS, (), 0), self._exits

    def _node(self, weights: Weights, holdings: Holdings, shown: Sights, depth: int) -> Node:
        key = (*weights,), (*weights.values(),), holdings, shown
        if node := self._nodes.get(key):
            return node
        pause = self._states.pauses[state := next(iter(weights))[2]]
        # Once both know the state, what follows is the same whatever else they have seen.
        is_known = depth > 0 and all(case[2] == state for case in weights)
        mover = pause.mover if state in self._choosing and not is_known else NOBODY
        node = Node(mover, holdings, shown, state, weights)
        self._count(len(weights))
        if mover == NOBODY:
            exits = self._exits
            node.exits = [exits.setdefault(Exit(*case[2:]), len(exits)) for case in weights]
        elif depth > LONGEST_TURN:
            raise too_long(pause)
        else:
            self._add_actions(node, weights)
            for (public, _), cases in self._by_what_both_see(weights).items():
                node.edges.append(self._edge(node, public, cases, depth))
        self._nodes[key] = node.laid_out()
        return node

    def _count(self, cases: int) -> None:
        self._cases += cases
        if self._cases > self._next_look:
            self._next_look += _LOOK_EVERY
            report("Finding what each seat knows", self._cases)
            if self._cases > _MOST_CASES or shortfall(self._cases * _BYTES_PER_CASE):
                raise TooLarge(f"the turns with secrets have over {self._cases:,} cases: {SMALLER}")

    def _add_actions(self, node: Node, weights: Weights) -> None:
        if node.mover < 0:
            return
        offers = {case[node.mover]: self._states.pauses[case[2]].actions for case in weights}
        node.actions = _in_order([*dict.fromkeys(offers.values())])
        if len({*offers.values()}) > 1 or len(offers) < node.count(node.mover):
            own = [offers.get(holding, ()) for holding in range(node.count(node.mover))]
            node.legal = np.array([[name in one for one in own] for name in node.actions])

    def _by_what_both_see(self, weights: Weights) -> dict[Any, list[Any]]:
        states, choosing, groups = self._states, self._choosing, defaultdict(list)
        for (first, second, state, tally), weight in weights.items():
            pause = states.pauses[state]
            moves = zip(states.targets[state], states.effects[state], pause.chances, strict=True)
            for move, (target, effect, chance) in enumerate(moves):
                view, after = self._view(pause, move, effect), states.pauses[target]
                place = (after.place, after.mover) if target in choosing else None
                total = tally if effect.tally is NOTHING else added(tally, effect.tally)
                groups[view.public, place].append(
                    (first, second, target, total, weight * chance, view)
                )
        return groups

    def _edge(self, node: Node, public: tuple[Any, Sights], cases: list[Any], depth: int) -> Edge:
        first, second, targets, tallies, chances, views = zip(*cases, strict=True)
        action, shown = public
        found = [
            self._descent(node, seat, parents, views, targets)
            for seat, parents in enumerate((first, second))
        ]
        (first, second), holdings, descents = zip(*found, strict=True)
        weights: Weights = defaultdict(float)
        for case, chance in zip(
            zip(first, second, targets, tallies, strict=True), chances, strict=True
        ):
            weights[case] += chance
        child = self._node(weights, holdings, node.shown + shown, depth + 1)
        return Edge(child, None if action is None else node.actions.index(action), descents)

    def _descent(
        self,
        node: Node,
        seat: int,
        parents: Sequence[int],
        views: Sequence[View],
        targets: Sequence[int],
    ) -> tuple[Sequence[int], tuple[Sights, ...], Descent | None]:
        """Return a seat's holding in each case on an edge, its holdings, and their origins."""
        pauses, sights = self._states.pauses, [view[1 + seat] for view in views]
        offers: Sequence[Any] = [()] * len(parents)
        if pauses[targets[0]].mover == seat:
            offers = [pauses[target].actions for target in targets]
        if not any(sights) and len({*zip(parents, offers, strict=True)}) == len({*parents}):
            return parents, node.holdings[seat], None
        actions = [view.action if node.mover == seat else None for view in views]
        numbers: dict[Any, int] = {}
        known = zip(parents, actions, sights, offers, strict=True)
        own = [numbers.setdefault(one, len(numbers)) for one in known]
        times = Counter(one[:3] for one in numbers)
        holdings = tuple(
            node.holdings[seat][parent]
            + seen
            + (Sight(OPTIONS, offer),) * (times[parent, action, seen] > 1)
            for parent, action, seen, offer in numbers
        )
        taken = [node.actions.index(one[1]) for one in numbers] if node.mover == seat else None
        sources = np.array([one[0] for one in numbers])
        return own, holdings, Descent(sources, None if taken is None else np.array(taken))


def _in_order(offers: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Join some lists of actions, so that each keeps its order as far as it can."""
    found = [*offers[0]]
    for offer in offers[1:]:
        place = len(found)
        for name in reversed(offer):
            if name not in found:
                found.insert(place, name)
            place = found.index(name)
    return (*found,)
