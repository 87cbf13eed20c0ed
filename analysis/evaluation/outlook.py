"""The rest of the game from one position in one set-up, by the cheapest exact way."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.chains import Chain, margins, standing_of, whole_points
from oddsmith.analysis.evaluation.forms import chain_of, line_up
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import is_tiled
from oddsmith.analysis.results.answers import Number, as_fraction, pooled
from oddsmith.analysis.results.stored import kept, pass_item
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.moves import END_OF_TURN, NOBODY
from oddsmith.solver.exact.bounds import Bounds
from oddsmith.solver.exact.lookahead import accuracy_of, look_ahead, stored_nodes
from oddsmith.solver.exact.optimal import Interests
from oddsmith.solver.generator.exploration import from_position
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.choosers import AsAsked
from oddsmith.solver.policies.evaluators import SolutionEvaluator
from oddsmith.solver.policies.expectations import Expectations, expected
from oddsmith.solver.policies.induced import copies_of, induce
from oddsmith.solver.policies.named import Consulted, need_solution, profile_on
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.spans.counting import EVENT, GAINS, GAME, Counter, Endings, Tally
from oddsmith.solver.spans.product import SMALL, product
from oddsmith.solver.spans.unfolding import Unfolded, unfolded
from oddsmith.solver.spans.walk import Walk, at_random, states_in
from oddsmith.solver.store.items import Item


class Outlook:
    def __init__(
        self, game: DiceGame, setup: Setup, state: Ints, players: Sequence[Player]
    ) -> None:
        self._mdp, self._players, self._state = SolvedMdp(game, setup, state), players, state
        self.model = self._mdp.model
        self._is_solved = need_solution(self.model, players)
        self._optimal = set(players) == {Player(OPTIMAL)}
        self._responds = Player(BEST_RESPONSE) in players
        self._storable = not any(player.function for player in players)
        self._accuracies = [EXACT]

    def shares(self) -> tuple[list[Number], float]:
        """What each seat gets, and the chance that the game never ends."""
        if paid := self._paid_in_a_short_game():
            return paid, 0
        if self._optimal:
            solution = self._mdp.solution
            graph, policy = look_ahead(solution, self._state[None])
            if not solution.are_guarantees(at_root := policy.bounds[graph.roots].middle):
                self._accuracies.append(accuracy_of(solution, graph, policy))
                return at_root[0].tolist(), 0
        is_shared = self._is_shared if self._is_solved else is_tiled(self.model)
        endless, *values = self._kept("values", self._line_up) if is_shared else self._columns(None)
        return [*values], endless

    def in_game(self, event: int) -> tuple[Number, Number, float]:
        """Also the chance that the game never ends, with which the count means nothing."""
        if short := self._short(Counter(EVENT, event)):
            counts = short.counts[:, 1].astype(object)
            return short.chances @ np.minimum(counts, 1), short.chances @ counts, 0

        def by_the_chain() -> tuple[list[float], Accuracy]:
            chain = self._chain
            return [chain.endless, chain.chance(event), chain.count(event)], chain.accuracy

        if self._is_shared:
            endless, chance, count = self._kept(self._name(event), by_the_chain)
        else:
            endless, chance, count = self._columns(event)
        return chance, count, endless

    def final_margins(self, seat: int) -> dict[int, Number]:
        if short := self._short():
            standings = standing_of(self.model).read(self.model.rules, short.rows[short.row].T)
            ends = zip(short.chances, margins(standings, seat).tolist(), strict=True)
            return pooled((chance, {margin: 1}) for chance, margin in ends)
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
        parts = [*self._accuracies]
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
        return profile_on(Consulted(graph, lambda: self._mdp.solution), self._players)

    @cached_property
    def _short_game(self) -> Unfolded | None:
        """The rest of the game, if it is small enough for fractions."""
        if self.model.moves(self._state)[0] == NOBODY:
            return unfolded(Walk(self.model, self._state, GAME), at_random, SMALL)
        if self._responds or self._mdp.solution.anywhere != EXACT:
            return None
        evaluator = SolutionEvaluator(self._mdp.solution)
        choose = AsAsked(self.model, self._players, lambda: evaluator, remembers=True)
        return unfolded(Walk(self.model, self._state, GAME), choose, SMALL)

    def _short(self, *counters: Counter) -> Endings | None:
        small = self._short_game and product(self._short_game, Tally(GAME, counters))
        return small.endings if small else None

    def _paid_in_a_short_game(self) -> list[Number] | None:
        model, fewest = self.model, self.model.goal.fewest
        gains = [Counter(GAINS, seat=seat) for seat in range(model.seats)]
        if not (short := self._short(*gains, *[Counter(EVENT, fewest)] * (fewest is not None))):
            return None
        paid = np.vectorize(as_fraction, [object])(model.payoffs(states_in(short.rows)))[short.row]
        counts = short.counts[:, 1:].astype(object)
        paid += counts[:, : model.seats] + counts[:, model.seats :].sum(axis=1, keepdims=True)
        return [*short.chances @ paid]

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
        stops = stored_nodes(mdp.solution, graph) if self._is_solved else graph.checkpoint
        nodes, copies = np.flatnonzero(stops), copies_of(graph)
        nodes = nodes[np.argsort(graph.keys[nodes])]
        roots = (nodes[:, None] * copies + np.arange(copies)).ravel()
        bounds, accuracy = expected(induce(graph, profile, roots, brief=event is None), event, None)
        keys, shape = graph.keys[nodes], (len(nodes), copies, bounds.upper.shape[-1])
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
            return list(read(chain).items()), chain.accuracy_of_tables

        return dict(self._kept(what, compute))
