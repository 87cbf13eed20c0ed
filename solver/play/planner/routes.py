"""Following a span of play by the cheapest route that there is.

In order: with no solution, if no choice makes a difference; in fractions; on the game's graph; as a
chain of its own; or by seeded games.
"""

import contextlib
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from oddsmith.solver.engine.evaluators import Evaluator
from oddsmith.solver.engine.exact.forecast import is_tiled
from oddsmith.solver.engine.graph.storage import AnyGraph, Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.graphs.chain import Chain, can_count, event_of
from oddsmith.solver.play.graphs.origin import Result
from oddsmith.solver.play.listed.chain import ListedChain
from oddsmith.solver.play.planner.graphs import Graphs
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.seeded.sampler import (
    SEED,
    sampled_endings,
    work_by_lookahead,
    work_by_table,
)
from oddsmith.solver.play.spans.counting import GAINS, GAME, NEVER, Endings, Tally
from oddsmith.solver.play.spans.layers import followed
from oddsmith.solver.play.spans.outcomes import Outcomes, Query, grouped, outcomes_of, read_rows
from oddsmith.solver.play.spans.product import SMALL, product
from oddsmith.solver.play.spans.unfolding import Unfolded, unfolded
from oddsmith.solver.play.spans.walk import STAGE, TO_BE_TOLD, Choose, Walk, at_random, states_in
from oddsmith.solver.play.strategies.choosers import AsAsked, by_table
from oddsmith.solver.play.strategies.named import need_solution
from oddsmith.solver.play.strategies.players import BEST_RESPONSE, GO_FOR_IT, OPTIMAL, Player
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge

# The most moves that are listed: with every option open, with a lookahead at each decision, in a
# short span, and with a table of choices.
_WITH_ALL_OPTIONS, _BY_LOOKAHEAD, _IN_A_TURN, _BY_TABLE = 6000, 2e5, 3e6, 1.5e7
_FEW_NODES = 50_000
"""Up to so many, a whole distribution is quick, and may come in fractions."""
_MOST_LISTED_STATES = 1.5e7
_MOVES_TO_SAMPLE, _NO_DIFFERENCE = 1e7, 1e-13


def refuse_best_response(players: Sequence[Player]) -> None:
    """Refuse a best response, in a game that is too large to go through."""
    if Player(BEST_RESPONSE) in players:
        raise OddsmithError(
            f"{BEST_RESPONSE} takes the whole game, which is too large here: name another strategy"
        )


class Routes:
    """The routes from one origin, for one line-up of players."""

    def __init__(
        self,
        plan: Plan,
        graphs: Graphs,
        players: Sequence[Player],
        table: Model,
        first: int | None = None,
    ) -> None:
        """The `table` is a model that plays like the origin's. `first` is as for a `Walk`."""
        self._plan, self._graphs, self._players = plan, graphs, players
        self._origin, self._model, self._first = graphs.listed.origin, table, first
        self._is_best_play = set(players) == {Player(OPTIMAL)}
        self._chains: dict[Hashable, Unfolded | None] = {}

    def outcomes(self, query: Query) -> Outcomes:
        """Return the chance of each outcome. Rarer ones than usual are never simulated."""
        if Player(GO_FOR_IT) in self._players:
            return self._going_for_it(query)
        tally, walk = query.tally, self._walk(query, not query.is_real)
        if not tally.depth and (free := self._without_play(query)):
            return free
        choose = self.by_lookahead if tally.span.is_short else self._by_table or self.by_lookahead
        if not tally.depth and (short := self.in_fractions(query, choose)):
            return grouped(query, *short)
        if tally.span == GAME and (endings := self._on_the_graph(query, walk)):
            return grouped(query, walk, endings)
        chain = self._own_chain(query)
        if not chain and tally.span != GAME and (endings := self._on_the_list(query)):
            return grouped(query, walk, endings)
        if chain and (endings := followed(chain, tally)):
            return grouped(query, chain.walk, endings)
        if tally.depth:
            raise TooLarge("there are too many rare outcomes to follow")
        self._chains.clear()
        return grouped(query, walk, self._sampled(walk, tally))

    def occurrences(self, event: int) -> Result | None:
        """Return what `Play.occurrences` does, if the game's graph is large and will serve."""
        if Player(GO_FOR_IT) in self._players or not (chain := self._whole_game):
            return None
        return Result(np.array([chain.chance(event), chain.count(event)]), chain.accuracy)

    @cached_property
    def _whole_game(self) -> Chain | None:
        """The players' game on a graph, if that is large and they are sure to end it."""
        is_plain = self._first is None and not (self._has_own_chooser or len(self._model.limits))
        if not (is_plain and self._by_table and len(self._profile[0]) > _FEW_NODES):
            return None
        from oddsmith.solver.play.shared.chain import TiledChain

        graph, profile = self._profile
        chain: Chain | None = None
        if isinstance(graph, Graph):
            chain = ListedChain(graph, profile)
        elif shared := self._graphs.shared:
            in_detail = self._is_best_play and shared.sweeper.has_cycles
            chain = TiledChain(shared, profile, in_detail)
        return None if chain is None or chain.may_not_end else chain

    def _going_for_it(self, query: Query) -> Outcomes:
        """Leave the bold seats' options open, and then take the best for the query."""
        from oddsmith.solver.play.spans.aiming import aimed, first_action

        tally = query.tally
        seats = [seat for seat, one in enumerate(self._players) if one == Player(GO_FOR_IT)]
        others = [one for one in self._players if one != Player(GO_FOR_IT)]
        stand_ins = [
            others[0] if seat in seats and others else one for seat, one in enumerate(self._players)
        ]
        theirs = Routes(self._plan, self._graphs, stand_ins, self._model)

        def choose(states: Ints, deciders: Ints) -> Ints:
            places, is_other = at_random(states, deciders), ~np.isin(deciders, seats)
            if is_other.any():
                way = (
                    theirs.by_lookahead
                    if tally.span.is_short
                    else theirs._by_table or theirs.by_lookahead
                )
                places[is_other] = way(states[is_other], deciders[is_other])
            return places

        most = _IN_A_TURN if tally.span.is_short else _BY_TABLE
        chain = unfolded(self._walk(query, not query.is_real), choose, most, tally.depth)
        chain = chain and aimed(chain, query, seats, most)
        small = chain and product(chain, tally)
        if not (chain and (endings := small.endings if small else followed(chain, tally))):
            raise TooLarge(
                'there are too many ways to go for it: look less far, as with --within "1 turn"'
            )
        found = grouped(query, chain.walk, endings)
        found.first_action = (
            None
            if chain.walk.is_canonical and self._model.guide.canonical_actions
            else first_action(chain)
        )
        return found

    def _without_play(self, query: Query) -> Outcomes | None:
        """Answer with every option open, if the span is small and no choice makes a difference."""
        chain = self._chain(query, at_random, _WITH_ALL_OPTIONS)
        if not (chain and (small := product(chain, query.tally))):
            return None
        endings, kinds = small.endings, dict[Hashable, int]()
        outcomes, which = outcomes_of(query, chain.walk, endings)
        verdicts = [kinds.setdefault(query.verdict(one), len(kinds)) for one in outcomes]
        # Distributions that differ almost surely differ in the mean of a random number for each.
        kind = np.array(verdicts)[which]
        merits = np.random.default_rng(SEED).random(len(kinds))[kind]
        if query.tally.span.is_next_roll and (counts := kind != kinds.get(None, -1)).any():
            usual = np.average(merits[counts], weights=endings.chances[counts].astype(float))
            merits = (merits - usual) * counts
        if small.swing(merits) > _NO_DIFFERENCE:
            return None
        return grouped(query, chain.walk, endings, is_played=False)

    def in_fractions(self, query: Query, choose: Choose) -> tuple[Walk, Endings] | None:
        """Follow a span in fractions, if it is small and no position in it can repeat."""
        chain = self._chain(query, choose, SMALL)
        small = chain and product(chain, query.tally)
        return (chain.walk, small.endings) if chain and small else None

    def _own_chain(self, query: Query) -> Unfolded | None:
        """List the span's moves, if they are few enough."""
        span, is_canonical = query.tally.span, not query.is_real
        if depth := query.tally.depth:
            # A table of choices is not to be trusted near the place where the solve was cut off.
            is_near = span.is_short or (self._is_solved and len(self._model.limits) > 0)
            choose = self.by_lookahead if is_near else self._by_table or self.by_lookahead
            return unfolded(self._walk(query, is_canonical), choose, _IN_A_TURN, depth)
        if span.is_short:
            return self._chain(query, self.by_lookahead, _IN_A_TURN, is_canonical)
        if not self._by_table and (self._is_solved or self._has_own_chooser):
            if span == GAME:
                return None
            return self._chain(query, self.by_lookahead, _BY_LOOKAHEAD, is_canonical)
        most = _IN_A_TURN if self._suits_a_list(query) else _BY_TABLE
        return self._chain(query, self._by_table or self.by_lookahead, most, is_canonical)

    def _walk(self, query: Query, is_canonical: bool) -> Walk:
        start, is_canonical = self._origin.state, is_canonical and self._model.has_symmetry
        return Walk(
            self._model, start, query.tally.span, self._first, query.with_dice, is_canonical
        )

    def _chain(
        self, query: Query, choose: Choose, most: float, is_canonical: bool = False
    ) -> Unfolded | None:
        key = query.tally.span, query.with_dice, choose, most, is_canonical
        if key not in self._chains:
            self._chains[key] = unfolded(self._walk(query, is_canonical), choose, most)
        return self._chains[key]

    @property
    def _is_solved(self) -> bool:
        return need_solution(self._model, self._players)

    @property
    def _has_own_chooser(self) -> bool:
        """Whether a player brings a function for their choices, as the fitted strategy does."""
        return any(player.choose for player in self._players)

    @cached_property
    def by_lookahead(self) -> Choose:
        """The players' choices, found from each position as it comes up."""
        if Player(BEST_RESPONSE) in self._players and self._by_table:
            return self._by_table
        refuse_best_response(self._players)
        evaluator = partial(self._plan.evaluator, self._origin.model)
        return AsAsked(self._model, self._players, evaluator, remembers=True)

    @cached_property
    def _profile(self) -> tuple[AnyGraph, list[Ints]]:
        return self._graphs.fixed_profile(self._players)

    @cached_property
    def _by_table(self) -> Choose | None:
        """The players' choices from a table of all decisions, if they need the solution."""
        is_needed = self._is_solved or Player(BEST_RESPONSE) in self._players
        return by_table(*self._profile) if is_needed and not self._plan.is_sampled else None

    def _suits_a_graph(self, query: Query) -> bool:
        is_lost = query.with_dice or (query.is_real and self._model.has_symmetry)
        return can_count(self._model, query.tally) and not (is_lost or query.tally.depth)

    def _suits_a_list(self, query: Query) -> bool:
        if self._first is not None or query.tally.span.is_short or self._has_own_chooser:
            return False
        if not (self._suits_a_graph(query) and self._by_table):
            return False
        return self._origin.states < _MOST_LISTED_STATES

    def _on_the_graph(self, query: Query, walk: Walk) -> Endings | None:
        """Follow the rest of the game on its own graph, which is quicker than a chain."""
        if not self._suits_a_graph(query):
            return None
        if self._first is not None:
            return self._after_first_move(query, walk)
        return (
            self._as_a_length(query, walk)
            or self._on_shared_turns(query, walk)
            or self._on_the_list(query)
        )

    def _as_a_length(self, query: Query, walk: Walk) -> Endings | None:
        """Follow play one event at a time, if nothing matters but how many there are."""
        counters = query.tally.counters
        if len(counters) != 1 or counters[0].kind == GAINS or counters[0].seat is not None:
            return None
        if counters[0].cap != NEVER or not (chain := self._whole_game) or not chain.moves:
            return None
        rows = chain.rows(chain.ends)
        if np.ptp(read_rows(query, walk, rows)[1]):
            return None
        return chain.length_endings(event_of(counters[0]), rows[:1])

    def _on_the_list(self, query: Query) -> Endings | None:
        if not self._suits_a_list(query):
            return None
        with contextlib.suppress(TooLarge):
            listed = self._graphs.listed
            graph, profile = self._profile
            profile = profile if isinstance(graph, Graph) else listed.profile(self._players)
            chain = ListedChain(listed.graph, profile)
            return None if chain.may_not_end else chain.endings(query.tally, self._origin.state)
        return None

    def _on_shared_turns(self, query: Query, walk: Walk) -> Endings | None:
        may_suit = len(query.tally.counters) <= 1 and is_tiled(self._model, listable=False)
        if not (may_suit and not self._plan.is_fitted and (shared := self._graphs.shared)):
            return None
        from oddsmith.solver.play.shared.chain import TiledChain

        # Best play needs no table of choices, so it is followed at any size.
        profile = None
        if not self._plan.is_sampled and shared.graph.turn.is_listable:
            graph, profile = self._profile
            if graph is not shared.graph:
                return None
        elif not self._is_best_play:
            return None
        average = float(self._origin.solution.opening.middle.max())
        chain = TiledChain(shared, profile)
        return chain.endings(query.tally, lambda rows: read_rows(query, walk, rows)[1], average)

    def _after_first_move(self, query: Query, walk: Walk) -> Endings | None:
        """A profile's graph knows only the strategies' own moves."""
        real, tally = replace(walk, is_canonical=False), query.tally
        rows, counts = real.opening(), np.zeros((1, len(tally.caps)), np.int64)
        while rows[0, STAGE] == TO_BE_TOLD:
            stand = real.stand(rows, True)
            taken = [(self._first or 0) if len(stand.found.after) > 1 else 0]
            owner, after = stand.found.owner[taken], stand.found.after[taken]
            facts, rows = real.made(stand, real.deciders(stand), owner, after)
            # A turn that goes on is counted with the rest.
            ended = facts._replace(begins_turn=facts.events >> END_OF_TURN & 1)
            counts += tally.steps(self._model, ended)
        if real.stand(rows, False).is_end[0]:
            return None
        graphs = Graphs(self._origin.at(states_in(rows)[0]))
        found = Routes(self._plan, graphs, self._players, self._model)._on_the_graph(query, walk)
        return found and found._replace(counts=tally.after(found.counts, counts))

    def _sampled(self, walk: Walk, tally: Tally) -> Endings:
        share = self._origin.chance
        if self._by_table or not (self._is_solved or self._has_own_chooser):
            choose = self._by_table or self.by_lookahead
            return sampled_endings(walk, choose, tally, _MOVES_TO_SAMPLE * share, work_by_table)
        evaluator = self.evaluator_in_play()
        choose = AsAsked(self._model, self._players, lambda: evaluator)
        rolls = self._plan.effort.rolls * share
        return sampled_endings(walk, choose, tally, rolls, work_by_lookahead)

    def evaluator_in_play(self) -> Evaluator:
        """Return the evaluator that is quickest for many games from the origin."""
        plan = self._plan
        return plan.evaluator(self._origin.model) if plan.is_fitted else self._graphs.evaluator()
