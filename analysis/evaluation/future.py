"""Any span of play from one position, by the cheapest way that there is.

In order: with no solution, if no choice makes a difference; in fractions; on the game's
graph; as a chain of its own; or simulated.
"""

import contextlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.chains import can_count
from oddsmith.analysis.evaluation.chains.listed import ListedChain
from oddsmith.analysis.evaluation.exact import ExactEvaluation
from oddsmith.analysis.evaluation.forms import best_form
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import EXACT as EXACTLY
from oddsmith.analysis.evaluation.method import is_tiled
from oddsmith.analysis.evaluation.sampler import SEED, refuse_best_response
from oddsmith.analysis.results.answers import Number
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.exact.optimal import Interests
from oddsmith.solver.policies.choosers import AsAsked, by_table
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.policies.named import need_solution
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.spans.counting import GAME, Endings, Tally
from oddsmith.solver.spans.layers import followed
from oddsmith.solver.spans.numbering import Numbering
from oddsmith.solver.spans.product import SMALL, product
from oddsmith.solver.spans.sampling import sampled
from oddsmith.solver.spans.unfolding import Unfolded, unfolded
from oddsmith.solver.spans.walk import (
    STAGE,
    TO_BE_TOLD,
    TRAPPED,
    Choose,
    Walk,
    at_random,
    states_in,
)

_WITH_ALL_OPTIONS, _BY_LOOKAHEAD, _IN_A_TURN, _BY_TABLE = 6000, 2e5, 3e6, 1.5e7
"""The most moves that are listed."""
_LISTED = 1.5e7
"""In states."""
_MOVES_TO_SAMPLE, _NO_DIFFERENCE = 1e7, 1e-13

Outcome = tuple[Hashable, tuple[int, ...]]
"""What was read at the end, and the counts."""


class Query(NamedTuple):
    tally: Tally
    read: Callable[[Walk, Ints], tuple[Sequence[Hashable], Ints]] | None = None
    """Of some rows: the distinct things that are found there, and which of them each has."""
    verdict: Callable[[Outcome], Hashable] = lambda outcome: outcome
    """What the answer depends on. For the next roll, None says that there was none."""
    with_dice: bool = False
    is_real: bool = True
    """Whether it reads what the canonical form may change."""


@dataclass
class Outcomes:
    chances: dict[Outcome, Number]
    left_out: float
    games: int
    """If they were simulated."""
    endless: float
    """The chance that play is caught in a cycle."""
    is_played: bool = False
    """Whether the strategies make a difference."""
    beyond: Callable[[], tuple[float, Sequence[Hashable]]] = lambda: (0, [])
    """Of what is left out: the most that its counts come to on average, and all it could read."""


@dataclass
class LineUp:
    """The game is not solved, nor even sized up, until a choice has to be known."""

    players: Sequence[Player]
    evaluation_of: Callable[[bool], Evaluation]
    """For the whole game, or else for what is nearby."""
    consulted: list[Evaluation] = field(default_factory=list)

    def evaluation(self, is_whole: bool = False) -> Evaluation:
        if (found := self.evaluation_of(is_whole)) not in self.consulted:
            self.consulted.append(found)
        return found


class Future:
    def __init__(
        self, line_up: LineUp, setup: Setup, model: Model, start: Ints, first: int | None = None
    ) -> None:
        """The `model` plays like the set-up's. `first` is as for a `Walk`."""
        self._line_up, self._setup, self._players = line_up, setup, line_up.players
        self.model, self._start, self._first = model, start, first
        self._chains: dict[Hashable, Unfolded | None] = {}

    def outcomes(self, query: Query) -> Outcomes:
        """Return the chance of each outcome. Rarer ones than usual are never simulated."""
        if query.tally.depth:
            return self._with_rarer_outcomes(query)
        if free := self.without_play(query):
            return free
        span, is_large = query.tally.span, False
        if span.is_short:
            choose, most = self._near, _IN_A_TURN
        elif table := self._table:
            choose, most = table, _BY_TABLE
        else:
            is_large = need_solution(self.model, self._players) or self._is_fitted
            choose, most = self._near, _BY_LOOKAHEAD if is_large else _BY_TABLE
        chain = self._chain(query, choose, SMALL, False)
        if chain and (small := product(chain, query.tally)):
            return _grouped(query, chain.walk, small.endings)
        walk = self._walk(query, not query.is_real)
        if span == GAME and (endings := self._on_the_graph(query, walk)):
            return _grouped(query, walk, endings)
        if not (chain or (is_large and span == GAME)):
            budget = _IN_A_TURN if self._suits_a_list(query) else most
            chain = self._chain(query, choose, budget, not query.is_real)
        if not chain and span != GAME and (endings := self._on_the_list(query)):
            return _grouped(query, walk, endings)
        if chain and (endings := followed(chain, query.tally)):
            return _grouped(query, chain.walk, endings)
        self._chains.clear()
        return _grouped(query, walk, self._sampled(walk, query.tally))

    def _with_rarer_outcomes(self, query: Query) -> Outcomes:
        is_solved = need_solution(self.model, self._players)
        # A table of choices is not to be trusted near the place where the solve was cut off.
        is_near = query.tally.span.is_short or (is_solved and len(self.model.limits) > 0)
        choose = self._near if is_near else self._table or self._near
        chain = unfolded(
            self._walk(query, not query.is_real), choose, _IN_A_TURN, query.tally.depth
        )
        if not (chain and (endings := followed(chain, query.tally))):
            raise TooLarge("there are too many rare outcomes to follow")
        return _grouped(query, chain.walk, endings)

    def without_play(self, query: Query) -> Outcomes | None:
        """If the span is small, and no choice in it makes a difference."""
        chain = self._chain(query, at_random, _WITH_ALL_OPTIONS, False)
        if not (chain and (small := product(chain, query.tally))):
            return None
        endings, kinds = small.endings, dict[Hashable, int]()
        outcomes, which = _outcomes_of(query, chain.walk, endings)
        verdicts = [kinds.setdefault(query.verdict(one), len(kinds)) for one in outcomes]
        # Distributions that differ almost surely differ in the mean of a random number for each.
        kind = np.array(verdicts)[which]
        merits = np.random.default_rng(SEED).random(len(kinds))[kind]
        if query.tally.span.is_next_roll and (counts := kind != kinds.get(None, -1)).any():
            usual = np.average(merits[counts], weights=endings.chances[counts].astype(float))
            merits = (merits - usual) * counts
        if small.swing(merits) > _NO_DIFFERENCE:
            return None
        return _grouped(query, chain.walk, endings, is_played=False)

    def choice_at(self, state: Ints) -> int:
        return int(self._near(state[None], np.array([self.model.to_act(state)]))[0])

    @property
    def evaluator(self) -> Evaluator:
        return self._line_up.evaluation().evaluator(self._setup)

    @property
    def accuracy(self) -> Accuracy:
        """Of what was played. Figures for one equilibrium of several say so."""
        is_solved = (
            Player(OPTIMAL) in self._players and self._line_up.evaluation().method == EXACTLY
        )
        if is_solved and self._mdp.solution.interests == Interests.MIXED:
            return self.evaluator.accuracy_at(self._start[None])
        return EXACT

    @property
    def _is_fitted(self) -> bool:
        return any(player.choose for player in self._players)

    def _walk(self, query: Query, is_canonical: bool) -> Walk:
        is_canonical &= self.model.has_symmetry
        span = query.tally.span
        return Walk(self.model, self._start, span, self._first, query.with_dice, is_canonical)

    def _chain(
        self, query: Query, choose: Choose, most: float, is_canonical: bool
    ) -> Unfolded | None:
        if (
            key := (query.tally.span, query.with_dice, choose, most, is_canonical)
        ) not in self._chains:
            self._chains[key] = unfolded(self._walk(query, is_canonical), choose, most)
        return self._chains[key]

    @cached_property
    def _mdp(self) -> SolvedMdp:
        return SolvedMdp(self.model.game, self._setup, self._start)

    @cached_property
    def _near(self) -> Choose:
        if Player(BEST_RESPONSE) not in self._players:
            return AsAsked(self.model, self._players, lambda: self.evaluator, remembers=True)
        if not self._table:
            refuse_best_response(self._players)
        assert self._table
        return self._table

    @cached_property
    def _form(self) -> SolvedMdp | None:
        """If the game can be gone through."""
        is_exact = isinstance(self._line_up.evaluation(is_whole=True), ExactEvaluation)
        return best_form(self._mdp) if is_exact else None

    @cached_property
    def _profile(self) -> list[Ints]:
        assert self._form
        return self._form.profile(self._players)

    @cached_property
    def _table(self) -> Choose | None:
        responds = Player(BEST_RESPONSE) in self._players
        if not (responds or need_solution(self.model, self._players)) or not self._form:
            return None
        if responds:
            return by_table(self._mdp.graph, self._mdp.profile(self._players))
        return by_table(self._form.graph, self._profile)

    def _on_the_graph(self, query: Query, walk: Walk) -> Endings | None:
        """The game's own, which is quicker to go through."""
        if not self._suits_a_graph(query):
            return None
        if self._first is not None:
            return self._after_first_move(query, walk)
        is_shared = len(query.tally.counters) <= 1 and self._table_is_shared
        return self._on_shared_turns(query, walk) if is_shared else self._on_the_list(query)

    def _suits_a_graph(self, query: Query) -> bool:
        is_lost = query.with_dice or (query.is_real and self.model.has_symmetry)
        return can_count(self.model, query.tally) and not is_lost

    def _suits_a_list(self, query: Query) -> bool:
        is_solved = need_solution(self.model, self._players) and not self._is_fitted
        if not (is_solved and self._first is None and self._suits_a_graph(query)):
            return False
        return not query.tally.span.is_short and bool(self._form) and self._mdp.states < _LISTED

    def _on_the_list(self, query: Query) -> Endings | None:
        if not self._suits_a_list(query):
            return None
        with contextlib.suppress(TooLarge):
            if isinstance(chain := self._mdp.chain_of(self._players), ListedChain):
                return None if chain.may_not_end else chain.endings(query.tally, self._start)
        return None

    def _on_shared_turns(self, query: Query, walk: Walk) -> Endings | None:
        from oddsmith.analysis.evaluation.chains.tiled import TiledChain

        chain: object
        if set(self._players) == {Player(OPTIMAL)} and self._mdp.tiled:
            is_listed = self._mdp.tiled.graph.turn.is_listable and self._form
            chain = TiledChain(self._mdp.tiled, self._profile if is_listed else None)
        else:
            chain = self._form and self._form.chain_of(self._players)
        if not isinstance(chain, TiledChain):
            return None
        average = float(self._mdp.solution.opening.middle.max())
        return chain.endings(query.tally, lambda rows: _read(query, walk, rows)[1], average)

    def _after_first_move(self, query: Query, walk: Walk) -> Endings | None:
        """A profile's graph knows only the strategies' own moves."""
        real, tally = replace(walk, is_canonical=False), query.tally
        rows, counts = real.opening(), np.zeros((1, len(tally.caps)), np.int64)
        while rows[0, STAGE] == TO_BE_TOLD:
            stand = real.stand(rows, True)
            taken = [self._first or 0 if len(stand.found.after) > 1 else 0]
            owner, after = stand.found.owner[taken], stand.found.after[taken]
            facts, rows = real.made(stand, real.deciders(stand), owner, after)
            # A turn that goes on is counted with the rest.
            ended = facts._replace(begins_turn=facts.events >> END_OF_TURN & 1)
            counts += tally.steps(self.model, ended)
        rest = Future(self._line_up, self._setup, self.model, states_in(rows)[0])
        is_over = real.stand(rows, False).is_end[0]
        found = None if is_over else rest._on_the_graph(query, walk)
        return found and found._replace(counts=tally.after(found.counts, counts))

    @property
    def _table_is_shared(self) -> bool:
        if Player(BEST_RESPONSE) in self._players or not is_tiled(self.model, listable=False):
            return False
        return self._line_up.evaluation().method == EXACTLY and self._mdp.tiled is not None

    def _sampled(self, walk: Walk, tally: Tally) -> Endings:
        choose, moves = self._table or self._near, _MOVES_TO_SAMPLE
        if not self._table and (need_solution(self.model, self._players) or self._is_fitted):
            evaluation = self._line_up.evaluation(is_whole=True)
            evaluator, moves = evaluation.in_play(self._mdp), 3 * evaluation.effort.rolls
            choose = AsAsked(self.model, self._players, lambda: evaluator)
        return sampled(walk, choose, tally, moves * float(self._setup.chance), SEED)


def _read(query: Query, walk: Walk, rows: Ints) -> tuple[Sequence[Hashable], Ints]:
    return query.read(walk, rows) if query.read else ([None], np.zeros(len(rows), np.int64))


def _outcomes_of(query: Query, walk: Walk, endings: Endings) -> tuple[list[Outcome], Ints]:
    """The distinct ones, and which of them each ending has."""
    found, which = _read(query, walk, endings.rows)
    rows = np.ascontiguousarray(np.column_stack([which[endings.row], endings.counts]), np.int64)
    # A count can be too large for the 32 bits of a cell, so it takes two.
    alike = Numbering(2 * rows.shape[1])
    which = alike.of(rows.view(np.int32))
    return [(found[row[0]], tuple(row[1:])) for row in alike.rows.view(np.int64).tolist()], which


def _grouped(query: Query, walk: Walk, endings: Endings, is_played: bool = True) -> Outcomes:
    outcomes, which = _outcomes_of(query, walk, endings)
    sums: Any = np.zeros(len(outcomes), endings.chances.dtype)
    np.add.at(sums, which, endings.chances)
    endless = float(endings.chances[endings.rows[endings.row, STAGE] == TRAPPED].sum())
    chances = dict(zip(outcomes, sums.tolist(), strict=True))

    @cache
    def beyond() -> tuple[float, Sequence[Hashable]]:
        if not (endings.beyond and endings.left_out):
            return 0, []
        counts, rows = endings.beyond()
        return counts, _read(query, walk, rows)[0]

    return Outcomes(chances, endings.left_out, endings.games, endless, is_played, beyond)
