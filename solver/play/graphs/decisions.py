"""All the decisions that can follow an origin: how often each comes up, and what errors cost."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from oddsmith.solver.engine.exact.optimal import Interests
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.play.graphs.chain import Chain
from oddsmith.solver.play.graphs.origin import Origin, Result
from oddsmith.solver.play.strategies.named import open_profile
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.play.strategies.ties import tied_by_name
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints


class Decisions(ABC):
    """A game's decisions on some graph. Each part is worked out when it is first asked for.

    A *choice* gives the place of an option for each node, and a *profile* is one for each seat.
    """

    graph: AnyGraph
    best: Ints
    """The choice of best play."""
    occupancy: Floats
    """How often in a game best play comes to each node."""
    chain: Chain
    """The game as it goes with best play."""
    doubts: Floats | None = None
    """If a tail is cut off: at each node, the most that this changes any move's value."""

    def __init__(self, origin: Origin, ties_by_name: bool = False) -> None:
        """A tie goes to the option that is listed first, unless it is to go by name."""
        self._ties_by_name = ties_by_name
        self.origin, self.model, self.setup = origin, origin.model, origin.setup
        self.chance = origin.chance

    @abstractmethod
    def options(self, nodes: Ints) -> Options:
        """Return what each option of some decisions is worth."""

    @abstractmethod
    def chances_in(self, places: Ints) -> Floats:
        """Return what each seat gets from some places of the `chain`, in their canonical seats."""

    def _with_ties_settled(self, best: Ints) -> Ints:
        # Where interests are mixed, the option that a mover takes changes the others' values.
        is_open = self._ties_by_name and self.origin.solution.interests != Interests.MIXED
        return tied_by_name(self, best) if is_open else best

    @abstractmethod
    def chain_of(self, profile: Sequence[Ints]) -> Chain:
        """Return the game as it goes with a profile that leaves nothing FREE."""

    def chain_for_lengths(self, profile: Sequence[Ints]) -> Chain:
        """Return a chain that counts events as `chain_of` does, but may not tell seats apart."""
        return self.chain_of(profile)

    def profile(self, players: Sequence[Player]) -> list[Ints]:
        """Return the players' choices. A best response may be left FREE."""
        return open_profile(self, players)

    def result(self, profile: Sequence[Ints]) -> Result:
        """Return what each seat gets by a profile."""
        return self.rotated(profile)[0]

    @abstractmethod
    def rotated(self, profile: Sequence[Ints], banned: Flags | None = None) -> list[Result]:
        """Return the results as each player moves 0, 1, ... seats on, in the profile's order.

        By player and label, some actions may be `banned`.
        """

    def against_best(self, choice: Ints) -> list[Result]:
        """Return a choice's results in each seat against best play."""
        return self.rotated([choice, *[self.best] * (self.model.seats - 1)])

    @abstractmethod
    def followed(self, choice: Ints, roughly: bool = True, halts: Flags | None = None) -> Floats:
        """Return how often in a game against best play a choice's player decides at each node.

        That is the mean over the seats. Following ends at the first of the `halts` that they meet.
        """

    @abstractmethod
    def fixed_profile(self, players: Sequence[Player]) -> list[Ints]:
        """Return the players' choices, with nothing left FREE, so that play can be followed."""
