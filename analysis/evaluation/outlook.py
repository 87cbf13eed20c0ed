"""The future of one position in one set-up, under one profile, by the cheapest exact way."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.chains import Chain, margins, standing_of, whole_points
from oddsmith.analysis.evaluation.forms import chain_of, line_up
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import is_tiled
from oddsmith.analysis.evaluation.near import Near, by_value, chance_and_count
from oddsmith.analysis.results.answers import Number
from oddsmith.analysis.results.stored import kept, pass_item
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.moves import END_OF_TURN, gains_in
from oddsmith.solver.exact.bounds import Bounds
from oddsmith.solver.exact.lookahead import accuracy_of, consult, look_ahead, stored_nodes
from oddsmith.solver.exact.optimal import Interests
from oddsmith.solver.generator.exploration import explore, from_position
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluators import SolutionEvaluator
from oddsmith.solver.policies.expectations import Expectations, expected
from oddsmith.solver.policies.horizons import OUTSIDE, SMALL, Choices, Horizon, horizon
from oddsmith.solver.policies.induced import copies_of, induce
from oddsmith.solver.policies.named import profile_on
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.store.items import Item


class Outlook(Near):
    def __init__(
        self, game: DiceGame, setup: Setup, state: Ints | None, players: Sequence[Player]
    ) -> None:
        self._mdp, self._players = SolvedMdp(game, setup, state), players
        model, choices = self._mdp.model, Choices(self._mdp.model, self._profile_at)
        super().__init__(
            model, self._mdp.start, choices.places, lambda: SolutionEvaluator(self._mdp.solution)
        )
        self._optimal = set(players) == {Player(OPTIMAL)}
        self._responds = Player(BEST_RESPONSE) in players
        self._storable = not any(player.function for player in players)
        self._accuracies = [EXACT]

    def shares(self) -> tuple[list[Number], float]:
        """What each seat gets, and the chance that the game never ends."""
        if short := self._short_game:
            return [self._paid(short, seat) for seat in range(self.model.seats)], 0
        if self._optimal:
            solution = self._mdp.solution
            graph, policy = look_ahead(solution, self._state[None])
            if not solution.are_guarantees(at_root := policy.bounds[graph.roots].middle):
                self._accuracies.append(accuracy_of(solution, graph, policy))
                return at_root[0].tolist(), 0
        is_shared = self._is_shared if Player(OPTIMAL) in self._players else is_tiled(self.model)
        endless, *values = self._kept("values", self._line_up) if is_shared else self._columns(None)
        return [*values], endless

    def in_game(self, event: int) -> tuple[Number, Number, float]:
        """Also the chance that the game never ends, with which the count means nothing."""
        if short := self._short_game:
            return *chance_and_count(short, event), 0

        def by_the_chain() -> tuple[list[float], Accuracy]:
            chain = self._chain
            return [chain.endless, chain.chance(event), chain.count(event)], chain.accuracy

        if self._is_shared:
            endless, chance, count = self._kept(self._name(event), by_the_chain)
        else:
            endless, chance, count = self._columns(event)
        return chance, count, endless

    def final_margins(self, seat: int) -> dict[int, Number]:
        if short := self._short_game:
            standings = standing_of(self.model).read(self.model.rules, short.after.T)
            return by_value(short, margins(standings, seat))
        return self._tabulated(f"margins of seat {seat + 1}", lambda c: c.final_margins(seat))

    def final_points(self, seat: int) -> dict[int, Number]:
        def read(chain: Chain) -> dict[int, float]:
            average = self._mdp.solution.opening.middle[0, seat]
            return whole_points(chain.points(seat, average))

        return self._tabulated(f"points of seat {seat + 1}", read)

    def turns_left(self) -> dict[int, Number]:
        return self._tabulated("turns left", lambda chain: chain.lengths(END_OF_TURN))

    @property
    def accuracy(self) -> Accuracy:
        """Of all that has been asked so far. Figures for one equilibrium of several say so."""
        parts = [*self._accuracies, self.near_accuracy]
        if Player(OPTIMAL) in self._players and self._mdp.solution.interests == Interests.MIXED:
            solution = self._mdp.solution
            parts.append(accuracy_of(solution, *look_ahead(solution, self._state[None])))
        return weakest(parts)

    @cached_property
    def _is_shared(self) -> bool:
        """Whether to make a pass from this position alone, as that is quick on a shared turn."""
        solution = self._mdp.solution
        may_be = solution.is_by_turn or (solution.is_migrated and is_tiled(self.model))
        return may_be and solution.interests != Interests.MIXED

    @cached_property
    def _chain(self) -> Chain:
        return chain_of(self._mdp, self._players)

    def _line_up(self) -> tuple[list[float], Accuracy]:
        found = line_up(self._mdp, self._players)
        return [found.endless, *found.values.tolist()], found.accuracy

    def _kept(self, what: str, compute: Callable[[], tuple[Any, Accuracy]]) -> Any:
        found, accuracy = kept(self._item(what, here=True), compute)
        self._accuracies.append(accuracy)
        return found

    @cached_property
    def _profile(self) -> list[Ints]:
        return self._mdp.profile(self._players)

    def _profile_near(self, graph: Graph) -> list[Ints]:
        return profile_on(graph, self._players, lambda: consult(self._mdp.solution, graph).choice)

    def _profile_at(self, states: Ints) -> tuple[Graph, Sequence[Ints]]:
        if self._responds:
            return self._mdp.graph, self._profile
        if len(self._mdp.solution.doubts):
            graph, policy = look_ahead(self._mdp.solution, states)
            return graph, profile_on(graph, self._players, lambda: policy.choice)
        graph = explore(self.model, states, self._mdp.solution.keys)
        return graph, self._profile_near(graph)

    @cached_property
    def _short_game(self) -> Horizon | None:
        """The rest of the game, if it is small enough for fractions."""
        if self._responds or self._mdp.solution.anywhere != EXACT:
            return None
        found = horizon(self.model, self._state, self._choose, "game", SMALL)
        return found if found and found.is_finite else None

    def _paid(self, game: Horizon, seat: int) -> Number:
        model, paid = self.model, np.zeros(len(game.target), object)
        ends, payoffs = game.target == OUTSIDE, np.zeros((len(paid), model.seats))
        payoffs[ends] = model.payoffs(game.after[ends])
        for move in np.flatnonzero(ends):
            paid[move] = _as_fraction(payoffs[move, seat])
        paid += gains_in(game.after, model.seats)[:, seat].astype(object)
        return game.expected(
            paid if model.goal.fewest is None else paid + game.has(model.goal.fewest)
        )

    def _item(self, what: str, here: bool) -> Item | None:
        if not self._storable:
            return None
        where = f" at {self.model.write(self._state)}" if here else ""
        holds = f"{what}{where} by {','.join(player.name for player in self._players)}"
        return pass_item(self.model.game, self.model.settings, holds)

    def _name(self, event: int | None) -> str:
        return "values" if event is None else f"odds of {self.model.events[event]}"

    def _columns(self, event: int | None) -> list[float]:
        at_opening = np.array_equal(self._state, self.model.opening())
        # With a tail cut off, the checkpoints near the cut would spoil the accuracy of all.
        has_tail = len(self.model.limits) > 0 and len(self._mdp.solution.doubts) > 0
        if self._storable and not (self._responds or has_tail or (at_opening and event is None)):
            known = self._everywhere(event)
            graph = from_position(self.model, self._state, known.keys)
            bounds, accuracy = expected(induce(graph, self._profile_near(graph)), event, known)
            columns = bounds.plainly[0].tolist()
        else:

            def from_here() -> tuple[list[float], Accuracy]:
                profile = self._profile
                induced = induce(self._mdp.graph, profile, brief=event is None)
                bounds, accuracy = expected(induced, event, None)
                return bounds.plainly[0].tolist(), accuracy

            columns, accuracy = kept(self._item(self._name(event), here=True), from_here)
        self._accuracies.append(accuracy)
        return columns

    def _everywhere(self, event: int | None) -> Expectations:
        """The pass from which any position is a short lookahead."""
        item = self._item(self._name(event), here=False)
        assert item

        def rebuilt(header: Any, arrays: Any) -> Expectations:
            keys, rows = np.unique(
                self.model.keys_from(header["codec"], arrays["keys"]), return_index=True
            )
            bounds = Bounds(arrays["upper"], arrays["lower"])[rows]
            return Expectations(keys, bounds, Accuracy(**header["accuracy"]))

        if found := item.load(rebuilt):
            return found
        mdp = SolvedMdp(self.model.game, self._mdp.setup)
        profile, graph = mdp.profile(self._players), mdp.graph
        is_solved = Player(OPTIMAL) in self._players
        stops = stored_nodes(mdp.solution, graph) if is_solved else graph.checkpoint
        nodes, copies = np.flatnonzero(stops), copies_of(graph)
        nodes = nodes[np.argsort(graph.keys[nodes])]
        roots = (nodes[:, None] * copies + np.arange(copies)).ravel()
        bounds, accuracy = expected(induce(graph, profile, roots, brief=event is None), event, None)
        keys, shape = graph.keys[nodes], (len(nodes), copies, -1)
        upper, lower = bounds.upper.reshape(shape), bounds.lower.reshape(shape)
        item.save(
            {"accuracy": asdict(accuracy), "codec": self.model.codec.runs},
            {"keys": keys, "upper": upper, "lower": lower},
        )
        return Expectations(keys, Bounds(upper, lower), accuracy)

    def _tabulated(self, what: str, read: Callable[[Chain], dict[int, float]]) -> dict[int, Number]:
        def compute() -> tuple[list[tuple[int, float]], Accuracy]:
            if (chain := self._chain).may_not_end:
                raise OddsmithError(
                    f"with these strategies the game never ends {chain.endless:.2%} of the time, "
                    "so there is no such distribution: ask 'win' instead"
                )
            return list(read(chain).items()), chain.accuracy

        return dict(self._kept(what, compute))


def _as_fraction(payoff: float) -> Fraction:
    """A payoff such as a third of the win comes as the nearest float."""
    return Fraction(payoff).limit_denominator(10**6)
