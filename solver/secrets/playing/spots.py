"""A moment of a turn, as far as both seats know it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.secrets.playing.paths import History
from oddsmith.solver.secrets.rules.moves import Sights, view_of
from oddsmith.solver.secrets.solving.network import Network
from oddsmith.solver.secrets.trees.nodes import NO_HOLDINGS, Edge, Holdings, Node
from oddsmith.solver.secrets.trees.stages import Stage


@dataclass(frozen=True, eq=False)
class Spot:
    """A spot is a vertex; or within a stage, the way from its root."""

    network: Network
    table: int
    """The state at which the turn began."""
    state: int
    """That of the vertex."""
    history: History = ()
    earlier: Sights = ()
    """What both have seen in this turn before the vertex."""
    edges: tuple[Edge, ...] = ()
    board: int = 0

    @property
    def vertex(self) -> int:
        return self.network.vertex_of[self.state]

    @property
    def stage(self) -> Stage | None:
        return self.network.stages.get(self.vertex)

    @property
    def node(self) -> Node | None:
        if self.edges:
            return self.edges[-1].child
        return self.stage.root if self.stage else None

    @property
    def mover(self) -> int:
        return (self.node or self.network.states.pauses[self.state]).mover

    @property
    def actions(self) -> tuple[str, ...]:
        return (self.node or self.network.states.pauses[self.state]).actions

    @property
    def holdings(self) -> Holdings:
        return self.node.holdings if self.node else NO_HOLDINGS

    @property
    def shown(self) -> Sights:
        """This is all that both have seen in the turn, besides the open choices."""
        if not (node := self.node):
            return self.earlier
        return self.earlier + node.shown + (node.under.sights[self.board] if node.under else ())

    @property
    def history_before(self) -> History:
        """These are the turn's open choices that came before its stage began."""
        within = sum(edge.action is not None for edge in self.edges)
        return self.history[: len(self.history) - within]

    def options_of(self, holding: int) -> list[str]:
        """Return the actions that are open to the mover with some holding."""
        if not (node := self.node):
            return [*self.actions]
        return [name for name, own in zip(node.actions, node.even, strict=True) if own[holding]]

    def along(self, edge: Edge, board: int = 0) -> Spot:
        """Return the spot after an edge of its node, with the `board` that falls there if any."""
        move = () if edge.action is None else ((self.mover, self.actions[edge.action]),)
        board = board or self.board
        return replace(self, history=self.history + move, edges=(*self.edges, edge), board=board)

    def opened(self) -> Spot:
        """Return the vertex at which the turn goes on, if its secrets have just come to an end."""
        node = self.node
        if node and node.mover == NOBODY and node.weights and node.state in self.network.choosing:
            return Spot(self.network, self.table, node.state, self.history, self.shown)
        return self

    def after(self, move: int) -> Spot:
        """Return the spot after a move of a vertex that is no stage."""
        states, state = self.network.states, self.state
        if states.is_table(target := states.targets[state][move]):
            return Spot(self.network, target, target)
        action, seen = view_of(states.pauses[state], move, states.effects[state][move]).public
        history = self.history + (() if action is None else ((self.mover, action),))
        return Spot(self.network, self.table, target, history, self.earlier + seen)

    def following(self) -> Iterator[Spot]:
        """Yield the spots that can come next, as long as the turn may still have a choice."""
        if node := self.node:
            boards = range(len(node.boards.ways)) if node.boards else [0]
            spots = (self.along(edge, board).opened() for edge in node.edges for board in boards)
            yield from (one for one in spots if one.mover != NOBODY)
        else:
            targets = enumerate(self.network.states.targets[self.state])
            yield from (self.after(move) for move, to in targets if to in self.network.choosing)
