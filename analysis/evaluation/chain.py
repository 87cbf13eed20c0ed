"""One profile's game as a Markov chain, and what can be read off it from its start."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import CHANCE, END_OF_TURN
from oddsmith.solver.description.presentation.traits import Standing, best_other
from oddsmith.solver.exact.bounds import ROUNDOFF
from oddsmith.solver.policies.induced import induce, without_traps
from oddsmith.solver.policies.occupancy import Occupancy, at_roots, push, timeline
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, stated
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge

_LONGEST_TO_TABULATE = 10_000


def standing_of(model: Model) -> Standing:
    if model.traits.standing is None:
        raise OddsmithError(f"{model.game.name} does not say who is ahead: ask something else")
    return model.traits.standing


def margins(standings: Ints, seat: int) -> Ints:
    """A seat's lead over the best of the others, or alone its own standing."""
    return standings[seat] - best_other(standings, seat)


class Chain:
    def __init__(self, mdp: SolvedMdp, profile: Sequence[Ints]) -> None:
        self.mdp = mdp
        self.induced = induce(mdp.graph, profile)
        self.graph, trapped = without_traps(self.induced.graph)
        self.ends = self.graph.leaves[~trapped]
        """The nodes where the game is over."""

    @property
    def accuracy(self) -> Accuracy:
        """Of the sums that are made here. The strategies are taken as given."""
        model = self.mdp.model
        # What is read off here may be a count, which goes on for about as long again.
        beyond = self.flow.seen[self.induced.graph.cut].sum() if len(self.induced.graph.cut) else 0
        cut = model.cut_error + (beyond and beyond * (1 + self.flow.seen.sum()))
        if not (cut or len(self.graph.cycles)):
            return EXACT
        # A roll's chances add up to 1 only to rounding, which a count gathers at every step.
        return stated("bounded", cut + ROUNDOFF * self.flow.seen.sum() ** 2)

    @cached_property
    def flow(self) -> Occupancy:
        return self.until(np.empty(0, np.bool_))

    @property
    def endless(self) -> float:
        """The chance that play never ends."""
        return float(self.flow.seen[np.setdiff1d(self.graph.leaves, self.ends)].sum())

    def until(self, stops: Flags) -> Occupancy:
        return push(self.graph, at_roots(self.graph), stops)

    def edges_with(self, event: int) -> Flags:
        return self.graph.kinds.has(event)[self.graph.links.kind]

    def count(self, event: int) -> float:
        return float(self.flow.crossed @ self.graph.kinds.has(event))

    def lengths(self, event: int, done: Flags | None = None) -> dict[int, float]:
        """The chance of each number of times that the event happens."""
        if (mean := self.count(event)) > _LONGEST_TO_TABULATE:
            raise TooLarge(
                f"played like this, a game lasts {mean:,.0f} "
                f"{'turns' if event == END_OF_TURN else 'rolls'} on average, which is too long to "
                "tabulate: ask for 'win' or for fairness, or choose other settings"
            )
        chances = timeline(self.graph, self.edges_with(event), done).tolist()
        return {count: chance for count, chance in enumerate(chances) if chance > 0}

    @cached_property
    def sources(self) -> Ints:
        """The node that each edge is from."""
        counts = np.diff(self.graph.links.first)
        return np.repeat(np.arange(len(counts), dtype=np.uint32), counts)

    def crossings(self, edges: Ints) -> Floats:
        """How often in a game each of some edges is crossed."""
        graph, source = self.graph, self.sources[edges]
        chance = graph.kinds.chance[graph.links.kind[edges]]
        return self.flow.seen[source] * np.where(graph.links.mover[source] == CHANCE, chance, 1)

    @cached_property
    def turn_ends(self) -> Ints:
        """The edges on which a turn ends."""
        return np.flatnonzero(self.edges_with(END_OF_TURN))

    def standings(self, nodes: Ints) -> Ints:
        """By real seat and node."""
        model = self.mdp.model
        found = standing_of(model).read(model.rules, self.graph.states(nodes))
        return self.induced.in_real_seats(nodes, found.T).T  # type: ignore[return-value]

    def whose_turn(self, nodes: Ints) -> Ints:
        model = self.mdp.model
        states = self.graph.states(nodes)
        places = len(standing_of(model).read(model.rules, states[:, :1]))
        return (states[standing_of(model).turn] + self.induced.first_seat[nodes]) % max(
            places, len(model.sides)
        )

    def final_margins(self, seat: int) -> dict[int, float]:
        values, which = np.unique(margins(self.standings(self.ends), seat), return_inverse=True)
        chances = np.bincount(which, self.flow.seen[self.ends])
        return dict(zip(values.tolist(), chances.tolist(), strict=True))
