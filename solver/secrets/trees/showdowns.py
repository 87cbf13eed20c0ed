"""The public states of a turn whose dice only a showdown reads.

No state holds such dice, so they are never gone through in pairs: each seat's range carries the
chances of its own, and a showdown is a running sum over the holdings in order of score.
"""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.language.replayer.guards import GUARD
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.errors import GameFault, TooLarge
from oddsmith.solver.secrets.rules.moves import NOTHING, Pause, Sights, Tally, added, view_of
from oddsmith.solver.secrets.rules.sizing import LONGEST_TURN, SMALLER
from oddsmith.solver.secrets.rules.states import States
from oddsmith.solver.secrets.trees.growing import too_long
from oddsmith.solver.secrets.trees.nodes import Boards, Descent, Edge, Exit, Node

_MOST_SCORES = 5_000_000
_OTHERWISE = "or leave out showdown, and compare the scores with an if"


class _Rolled(NamedTuple):
    """This is one roll of the turn so far."""

    seat: int | None
    """None if both see it."""
    sights: Sights
    values: tuple[Any, ...]
    """Of a roll that both have seen, only the one that fell."""


class _At(NamedTuple):
    state: int
    tally: Tally = NOTHING
    rolls: tuple[int, ...] = ()
    """The numbers of the rolls so far."""
    shown: Sights = ()
    under: Boards | None = None


class Showdowns:
    """This grows such turns for one game, and scores the dice only once for all its tables."""

    def __init__(self, states: States) -> None:
        self._states = states
        self.ahead = states.leading_to(lambda pause: pause.score)
        """The states at which or after which the turn may have a showdown."""
        self._rolling = {state for state in self.ahead if states.pauses[state].verb}
        for state in (waiting := [*self._rolling]):
            fresh = {*states.sources[state]} & self.ahead - self._rolling
            self._rolling |= fresh
            waiting += fresh
        self._rolls: dict[_Rolled, int] = {}
        self._holdings = functools.cache(self._holdings_after)
        self._boards: dict[Any, Boards] = {}
        self._nodes: dict[_At, Node] = {}
        self._exits: dict[Exit, int] = {}

    def grown(self, state: int) -> tuple[Node, dict[Exit, int]]:
        """Return the node of a turn's first roll, and the exits below it."""
        self._nodes, self._exits = {}, {}
        return self._node(_At(state), 0), self._exits

    def _node(self, at: _At, depth: int) -> Node:
        if at not in self._nodes:
            if depth > LONGEST_TURN:
                raise too_long(self._states.pauses[at.state])
            node = Node(CHANCE, self._holdings(at.rolls), at.shown, at.state, under=at.under)
            self._fill(node, at, depth + 1)
            self._nodes[at] = node.laid_out()
        return self._nodes[at]

    def _fill(self, node: Node, at: _At, depth: int) -> None:
        pause = self._states.pauses[at.state]
        if at.state not in self.ahead:
            node.mover, node.exits = NOBODY, [self._exit(at)] * 3
        elif not (at.under or at.state in self._rolling):
            self._add_boards(node, at, None, depth)
        elif pause.score:
            node.is_showdown = True
            node.mover, node.exits = NOBODY, [self._exit(self._after(at, n)) for n in range(3)]
        elif pause.mover == CHANCE:
            self._add_roll(node, at, pause, depth)
        elif pause.seen_by is not None:
            raise GameFault(
                f"{pause.site}: before a showdown all choices are open: drop secret=, {_OTHERWISE}"
            )
        else:
            node.mover, node.actions = pause.mover, pause.actions
            moves = range(len(pause.actions))
            node.edges = [Edge(self._node(self._after(at, n), depth), n) for n in moves]

    def _exit(self, at: _At) -> int:
        return self._exits.setdefault(Exit(at.state, at.tally), len(self._exits))

    def _after(self, at: _At, move: int) -> _At:
        states = self._states
        pause, effect = states.pauses[at.state], states.effects[at.state][move]
        shown = view_of(pause, move, effect).public[1][pause.verb == "roll" and not pause.seen_by :]
        tally, target = added(at.tally, effect.tally), states.targets[at.state][move]
        return at._replace(state=target, tally=tally, shown=at.shown + shown)

    def _with_roll(self, at: _At, roll: _Rolled) -> _At:
        return at._replace(rolls=(*at.rolls, self._rolls.setdefault(roll, len(self._rolls))))

    def _add_roll(self, node: Node, at: _At, pause: Pause, depth: int) -> None:
        ends = {*zip(self._states.targets[at.state], self._states.effects[at.state], strict=True)}
        if pause.verb != "roll" or pause.seen_by == () or len(ends) > 1:
            raise GameFault(
                f"{pause.site}: before a showdown, chance is only dice that someone sees, and that "
                f"nothing but the score reads: move this line, {_OTHERWISE}"
            )
        after = self._after(at, 0)
        if pause.seen_by:
            seat, kinds = pause.seen_by[0], len(pause.ways)
            rolled = self._with_roll(after, _Rolled(seat, pause.sights, (*pause.values,)))
            parents = np.arange(node.count(seat)).repeat(kinds)
            own = Descent(parents, None, np.tile(pause.chances, node.count(seat)))
            node.edges = [
                Edge(self._node(rolled, depth), None, (None, own) if seat else (own, None))
            ]
        elif after.state not in self._rolling and after.state in self.ahead:
            self._add_boards(node, after, pause, depth)
        else:
            for sight, value, chance in zip(pause.sights, pause.values, pause.chances, strict=True):
                rolled = self._with_roll(after, _Rolled(None, (sight,), (value,)))
                child = self._node(rolled._replace(shown=(*rolled.shown, sight)), depth)
                own = Descent(np.arange(node.count(0)), None, np.full(node.count(0), chance))
                node.edges.append(Edge(child, None, (own, None)))

    def _add_boards(self, node: Node, at: _At, roll: Pause | None, depth: int) -> None:
        pause = self._showdown_after(at.state)
        key = pause.scoring, at.rolls, roll and (roll.sights, *roll.ways)
        if key not in self._boards:
            scored = functools.partial(self._scored, pause, at.rolls, roll)
            with GUARD:
                self._boards[key] = self._states.reader.explained(scored, at.state)
        node.boards = self._boards[key]
        node.edges = [Edge(self._node(at._replace(under=node.boards), depth))]

    def _showdown_after(self, state: int) -> Pause:
        states, waiting, met = self._states, [state], {state}
        for one in waiting:
            fresh = set() if states.pauses[one].score else {*states.targets[one]} & self.ahead - met
            met |= fresh
            waiting += fresh
        first, *others = (states.pauses[one] for one in waiting if states.pauses[one].score)
        for other in others:
            if other.scoring != first.scoring:
                raise GameFault(
                    f"{other.site}: once the dice are rolled, all showdowns have the same score: "
                    f"give each the same function, {_OTHERWISE}"
                )
        return first

    def _seen_by(self, seat: int, rolls: tuple[int, ...]) -> list[_Rolled]:
        every = [*self._rolls]
        return [every[number] for number in rolls if every[number].seat in (seat, None)]

    def _holdings_after(self, rolls: tuple[int, ...]) -> Any:
        def holdings(seat: int) -> tuple[Sights, ...]:
            own = (roll.sights for roll in self._seen_by(seat, rolls) if roll.seat == seat)
            return (*itertools.product(*own),)

        return holdings(0), holdings(1)

    def _scored(self, pause: Pause, rolls: tuple[int, ...], last: Pause | None, _: Any) -> Boards:
        commons = [(value,) for value in last.values] if last else [()]

        @functools.cache
        def scores(*values: tuple[Any, ...]) -> list[list[Any]]:
            assert pause.score
            hands, found = [*itertools.product(*values)], []
            if len(hands) * len(commons) > _MOST_SCORES:
                raise TooLarge(f"a showdown has over {_MOST_SCORES:,} hands to score: {SMALLER}")
            for common in commons:
                GUARD.moves += 1
                found.append([pause.score(*hand, *common) for hand in hands])
            return found

        first, second = (
            scores(*(roll.values for roll in self._seen_by(seat, rolls))) for seat in range(2)
        )
        ranks: tuple[list[list[int]], list[list[int]]] = [], []
        for both in zip(first, second, strict=True):
            order = {score: place for place, score in enumerate(sorted({*both[0], *both[1]}))}
            for own, found in zip(both, ranks, strict=True):
                found.append([order[score] for score in own])
        sights = [(sight,) for sight in last.sights] if last else [()]
        ways = np.array(last.ways if last else [1])
        return Boards(sights, ways, (np.array(ranks[0]), np.array(ranks[1])), (first, second))
