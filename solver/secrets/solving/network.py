"""A whole game with secrets, as a graph of the states that both seats know.

A *vertex* is such a state, or one whose secrets no longer bear on any choice. It is an end, a move
of chance, an open decision, or the root of a stage, whose edges lead to its exits. A *value* is
seat 0's result less seat 1's, halved; alone, it is the result. It is negated if less is better.
"""

import functools
import graphlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

# SciPy loads each part on first use. Advice needs none, and they take a quarter of its time.
import scipy

from oddsmith.solver.language.rules.base import event_name
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.memory import uncollected
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.runtime.recursion import deep_recursion
from oddsmith.solver.secrets.rules.exploring import is_secret
from oddsmith.solver.secrets.rules.moves import Tally
from oddsmith.solver.secrets.rules.states import States
from oddsmith.solver.secrets.solving.totals import constant_totals
from oddsmith.solver.secrets.trees.growing import Growth
from oddsmith.solver.secrets.trees.nodes import Exit
from oddsmith.solver.secrets.trees.showdowns import Showdowns
from oddsmith.solver.secrets.trees.stages import Stage

STAGE = -3
"""In place of a vertex's mover."""
LEAK = 1e-13
"""So much is lost on each edge, so that play which never ends is worth 0: a draw."""
_ENDLESS = 1e-3 / LEAK


class Part(NamedTuple):
    """These are vertices that are solved together, since all else that they lead to is solved."""

    vertices: Ints
    edges: Ints
    owners: Ints
    """For each edge, the place of its vertex in the part."""
    stages: Sequence[Stage]
    is_cyclic: bool
    """Whether the worth of a stage's exits may depend on the part itself."""


class Network:
    """Vertices go by their numbers, of which 0 is the opening. Their edges lie side by side."""

    def __init__(self, states: States, starts: Sequence[int] = (0,)) -> None:
        self.states, self.goal = states, states.reader.declared.goal
        self.sign = 1 if self.goal.fewest is None else -1
        self.totals = constant_totals(states, self.results_of)
        """By state: what the seats' results from there on add up to."""
        self.stages: dict[int, Stage] = {}
        """By vertex."""
        self.vertex_of = {state: vertex for vertex, state in enumerate(dict.fromkeys(starts))}
        self.state_of, exits = [*self.vertex_of], list[Sequence[Exit]]()
        self.choosing = states.leading_to(lambda pause: pause.actions)
        """The states at which or after which the turn may have a choice."""
        self._showdowns, self._growth = Showdowns(states), Growth(states, self.choosing)
        for state in self.state_of:
            exits.append(self._exits_of(state))
            for target, _ in exits[-1]:
                if self.vertex_of.setdefault(target, len(self.state_of)) == len(self.state_of):
                    self.state_of.append(target)
        self._lay_out(exits)

    def _exits_of(self, state: int) -> Sequence[Exit]:
        states, pause = self.states, self.states.pauses[state]
        if state in self._showdowns.ahead and (pause.verb or is_secret(pause)):
            with deep_recursion(), uncollected():
                root, exits = self._showdowns.grown(state)
        elif state in self.choosing and is_secret(pause):
            with deep_recursion(), uncollected():
                root, exits = self._growth.grown(state)
        else:
            pairs = zip(states.targets[state], states.effects[state], strict=True)
            return [Exit(target, effect.tally) for target, effect in pairs]
        first_seat = states.seat_at(state) * (states.players == 2) % 2
        stage = self.stages[self.vertex_of[state]] = Stage(state, first_seat, root, exits)
        report("Finding what each seat knows", len(self.stages))
        return stage.exits

    def _lay_out(self, exits: Sequence[Sequence[Exit]]) -> None:
        pauses = [self.states.pauses[state] for state in self.state_of]
        self.movers = np.array([pause.mover for pause in pauses])
        self.movers[[*self.stages]] = STAGE
        self.first = np.cumsum([0, *map(len, exits)])
        """By vertex, and one more: its first edge."""
        self.owners = np.arange(len(exits)).repeat(np.diff(self.first))
        self.targets = np.array([self.vertex_of[one.state] for own in exits for one in own], int)
        self.tallies = [one.tally for own in exits for one in own]
        self.rewards = np.array([*map(functools.cache(self._reward), self.tallies)], float)
        self.even = 1 / np.diff(self.first)[self.owners]
        """By edge: its chance, where all of a decision's or a stage's are as likely."""
        for vertex in np.flatnonzero(self.movers == CHANCE).tolist():
            self.even[self.edges_of(vertex)] = pauses[vertex].chances
        self.payoffs = np.zeros(len(exits))
        """By vertex: its value, if it is an end."""
        for state, paid in self.states.payoffs.items():
            if state in self.vertex_of:
                self.payoffs[self.vertex_of[state]] = self._value(paid)

    def __len__(self) -> int:
        return len(self.state_of)

    def edges_of(self, vertex: int) -> slice:
        """Return the edges of a vertex."""
        return slice(self.first[vertex], self.first[vertex + 1])

    def edges_after(self, stage: Stage) -> slice:
        """Return the edges to a stage's exits."""
        return self.edges_of(self.vertex_of[stage.state])

    def results_of(self, tally: Tally) -> list[float]:
        """Return what a tally adds to each player's result."""
        fewest = self.goal.fewest
        counted = 0 if fewest is None else tally.events.count(event_name(fewest or "") or "turn")
        return [gain + counted for gain in tally.gains[: self.states.players]]

    def _value(self, results: Sequence[float]) -> float:
        return self.sign * ((results[0] - results[1]) / 2 if results[1:] else results[0])

    def _reward(self, tally: Tally) -> float:
        return self._value(self.results_of(tally))

    def result(self, seat: int, value: Any, total: Any) -> Any:
        """Turn a value into a seat's result, given what the seats' results add up to."""
        middle = total / 2 if self.states.players == 2 else 0
        return middle + self.sign * (1 - 2 * seat) * value

    def results_at(self, vertex: int, values: Floats) -> list[float]:
        """Return each player's result from a vertex on."""
        total = self.totals[self.state_of[vertex]]
        return [float(self.result(n, values[vertex], total)) for n in range(self.states.players)]

    def worth(self, values: Floats, edges: Any, leak: float = LEAK) -> Floats:
        """Return what some edges are worth, given the values of the vertices."""
        return self.rewards[edges] + (1 - leak) * values[self.targets[edges]]

    def matrix(self, chances: Floats) -> "scipy.sparse.csr_array":
        """Return the chance of going from each vertex to each, given that of each edge."""
        return scipy.sparse.csr_array(
            (chances, (self.owners, self.targets)), (len(self), len(self))
        )

    def evaluate(self, part: Part, chances: Floats, values: Floats, leak: float = LEAK) -> None:
        """Set a part's `values`, given the `chances` of its edges and the values beyond it."""
        values[part.vertices], own = 0, chances[part.edges]
        gained = own * self.worth(values, part.edges, leak)
        known = np.bincount(part.owners, gained, len(part.vertices)) + self.payoffs[part.vertices]
        if part.is_cyclic:
            inner = self.matrix(chances)[part.vertices][:, part.vertices]
            known = _solver(inner, leak)(known)
        values[part.vertices] = known

    def require_finite(self, values: Floats) -> None:
        """Refuse a game in which best play would go on for ever, and gain without end."""
        if np.abs(values).max() > _ENDLESS * max(1, np.abs(self.rewards).max(initial=0)):
            raise GameFault("best play would never end, and has no value: give the game a limit")

    def results_by_vertex(self, chances: Floats) -> Floats:
        """Return by vertex each player's result, and then the chance that the game ends."""
        gains = np.array([*map(functools.cache(self.results_of), self.tallies)], float)
        known = np.zeros((len(self), self.states.players + 1))
        np.add.at(known[:, :-1], self.owners, chances[:, None] * gains)
        for state, paid in self.states.payoffs.items():
            if state in self.vertex_of:
                known[self.vertex_of[state]] = *paid, 1
        return _solver(self.matrix(chances), LEAK)(known)

    def visits(self, chances: Floats, start: int = 0) -> Floats:
        """Return how often play comes to each vertex. It is huge where play never ends."""
        return _solver(self.matrix(chances).T, LEAK)(np.eye(1, len(self), start)[0])

    def can_end(self, chances: Floats) -> Flags:
        """Say for each vertex whether play can get from there to an end."""
        moves = self.matrix(chances)
        moves.eliminate_zeros()
        ends = np.flatnonzero(self.movers == NOBODY)
        steps = scipy.sparse.csgraph.dijkstra(moves.T, indices=ends, unweighted=True, min_only=True)
        return np.isfinite(steps)

    @functools.cached_property
    def whole(self) -> Part:
        """This has every vertex."""
        return self.part_of(np.arange(len(self)), True)

    @functools.cached_property
    def parts(self) -> list[Part]:
        """Each leads only to itself, and to those before it."""
        moves = self.matrix(self.even)
        count, labels = scipy.sparse.csgraph.connected_components(moves, connection="strong")
        sources, targets = labels[self.owners], labels[self.targets]
        following: dict[int, set[int]] = {component: set() for component in range(count)}
        for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
            following[source].add(target)
        has_stage, levels = {*labels[[*self.stages]].tolist()}, [0] * count
        graph = {component: own - {component} for component, own in following.items()}
        # Stages are on odd levels, and what lies between them is on even ones.
        for component in graphlib.TopologicalSorter(graph).static_order():
            level = max((levels[one] + levels[one] % 2 for one in graph[component]), default=0)
            levels[component] = level + (component in has_stage)
        by_vertex = np.array(levels)[labels]
        inner = by_vertex[self.owners][by_vertex[self.owners] == by_vertex[self.targets]]
        order, cyclic = np.argsort(by_vertex, kind="stable"), {*inner.tolist()}
        groups = np.split(order, np.flatnonzero(np.diff(by_vertex[order])) + 1)
        return [self.part_of(own, by_vertex[own[0]] in cyclic) for own in groups]

    def part_of(self, vertices: Ints, is_cyclic: bool) -> Part:
        """Return the part that has some vertices."""
        counts = np.diff(self.first)[vertices]
        owners = np.arange(len(vertices)).repeat(counts)
        edges = np.arange(len(owners)) + (self.first[vertices] - counts.cumsum() + counts)[owners]
        stages = [self.stages[one] for one in vertices[self.movers[vertices] == STAGE].tolist()]
        return Part(vertices, edges, owners, stages, is_cyclic)

    def choose_best(
        self, part: Part, seats: Sequence[int], values: Floats, chances: Floats, leak: float = LEAK
    ) -> None:
        """Set the `chances` of some seats' open decisions in a part to their first best options."""
        is_theirs = np.isin(self.movers[self.owners[part.edges]], seats)
        edges, owners = part.edges[is_theirs], part.owners[is_theirs]
        merits = (1 - 2 * self.movers[self.owners[edges]]) * self.worth(values, edges, leak)
        order = np.lexsort([-merits.round(14), owners])
        chances[edges] = 0
        chances[edges[order[np.diff(owners[order], prepend=-1) > 0]]] = 1


def _solver(moves: Any, leak: float) -> Callable[[Floats], Floats]:
    system = scipy.sparse.eye_array(moves.shape[0]) - (1 - leak) * moves
    return scipy.sparse.linalg.splu(system.tocsc()).solve
