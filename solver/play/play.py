"""How a game goes from one start, with a strategy for each seat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from oddsmith.solver.engine.evaluators import Evaluator
from oddsmith.solver.engine.exact.optimal import Interests
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.engine.graph.mixtures import of_one_type
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.rules.moves import END_OF_TURN, NOBODY
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin, Result, over_seats
from oddsmith.solver.play.planner.graphs import Graphs
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.planner.routes import Routes, refuse_best_response
from oddsmith.solver.play.seeded.by_table import sample_by_table
from oddsmith.solver.play.seeded.sampler import Sampler
from oddsmith.solver.play.spans.counting import (
    EVENT,
    GAINS,
    GAME,
    Counter,
    Tally,
    in_points,
    in_steps,
)
from oddsmith.solver.play.spans.outcomes import Outcomes, Query, as_fraction
from oddsmith.solver.play.spans.walk import states_in
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.strategies.players import (
    BEST_RESPONSE,
    GO_FOR_IT,
    OPTIMAL,
    Player,
    rests_on_best_play,
)
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import each_at_once, in_parts
from oddsmith.solver.runtime.samples import Sample

Found = TypeVar("Found")


class Play:
    """Every question about how a game goes is asked of this. Advice needs only an evaluator.

    Its planner picks fractions, the listed graph, shared turns or seeded games, and each answer's
    accuracy says how it was found.
    """

    def __init__(
        self,
        plan: Plan,
        origin: Origin,
        players: Sequence[Player] = (),
        first: int | None = None,
        table: Model | None = None,
        ties_by_name: bool = False,
    ) -> None:
        """By default everyone plays best.

        `first` is the place of the option that is taken at the first decision, whatever the
        strategy. The `table` is a model that plays like the origin's, but has other dice. With
        `ties_by_name`, its `decisions` do not depend on the order in which options are listed.
        """
        self.plan, self.origin, self.model = plan, origin, table or origin.model
        self.players = players or [Player(OPTIMAL)] * len(self.model.sides)
        self._first, self._graphs = first, Graphs(origin, ties_by_name)
        self._routes = Routes(plan, self._graphs, self.players, self.model, first)
        self._duels: dict[tuple[Player, Player], list[Result]] = {}

    def expect(self) -> Result:
        """Return what each seat gets by the end of the game, on average."""
        if Player(GO_FOR_IT) in self.players:
            return self._with_best_play_for_the_bold().expect()
        if self._first is not None:
            return self._after_first_move(self._first)
        is_best_play = set(self.players) == {Player(OPTIMAL)}
        if self.plan.is_fitted or (not is_best_play and self.plan.is_sampled):
            refuse_best_response(self.players)
            return self._sampler.results(self.players)[0]
        if found := self._in_fractions():
            return found
        if is_best_play and not self.origin.solution.are_guarantees(self.origin.guaranteed[None]):
            return Result(
                self.origin.guaranteed, self.evaluator.accuracy_at(self.origin.state[None])
            )
        found = self._graphs.result(self.players)
        return replace(found, accuracy=weakest([found.accuracy, self.accuracy]))

    def distribution(self, query: Query) -> Outcomes:
        """Return the chance of each outcome of a span."""
        return self._routes.outcomes(query)

    def occurrences(self, event: int) -> Result | None:
        """Return the chance of an event in the rest of the game, and its mean count.

        This is a short cut, several times quicker than the count's `distribution`. Where there is
        none, the result is None.
        """
        found = self._routes.occurrences(event)
        return found and replace(found, accuracy=weakest([found.accuracy, self.accuracy]))

    def decisions(self, widely: bool = False) -> list[Decisions]:
        """Return the decisions of best play: all of them, or else batches of seeded games.

        Games that go `widely` have a slip now and then, so that rarer positions come up too.
        """
        if not self.plan.is_sampled:
            return [self._graphs.decisions]
        return self._with_slips if widely else self._batches

    def through(self, work: Callable[[Decisions], Found], decisions: Decisions) -> Found:
        """Do some work on one of the `decisions`.

        Unless the game is sampled there is only one, and the listed graph takes its place for work
        that shared turns cannot do.
        """
        return work(decisions) if self.plan.is_sampled else self._graphs.through(work)

    def sample(self, games: range, seed: int) -> Sample:
        """Play some seeded games, and return their sums.

        The columns are each seat's result, whether a game could never end, and each event's count.
        """
        if self.plan.is_sampled:
            refuse_best_response(self.players)
            return self._sampler.sample(self.players, games, seed)
        graph, profile = self._graphs.fixed_profile(self.players)
        return sample_by_table(graph, self.origin.state, profile, games, seed)

    def in_each_seat(self, pairs: Sequence[tuple[Player, Player]]) -> list[list[Result]]:
        """For each pair of players, return the results with one in each seat against the other.

        Values begin with the first player's, whichever seat that has.
        """
        others = self.model.seats - 1
        if self.plan.is_sampled:
            line_ups = [[one, *[other] * others] for one, other in pairs]
            return [self._sampler.results(players, rotated=True) for players in in_parts(line_ups)]
        new = [pair for pair in pairs if pair not in self._duels]

        def duels(decisions: Decisions) -> list[list[Result]]:
            players = dict.fromkeys(player for pair in new for player in pair)
            own = of_one_type([decisions.profile([player])[0] for player in players])
            choices = dict(zip(players, own, strict=True))
            profiles = [[choices[one], *[choices[other]] * others] for one, other in new]
            return self.each(decisions.rotated, profiles)

        self._duels.update(zip(new, self._graphs.through(duels) if new else (), strict=True))
        return [self._duels[pair] for pair in pairs]

    def length_for(self, player: Player) -> Result:
        """Return a game's mean turns and rolls, with one kind of player in every seat."""
        players = [player] * len(self.model.sides)
        if self.plan.is_sampled:
            return self._sampler.lengths(players)

        def counted(decisions: Decisions) -> Result:
            chain = decisions.chain_for_lengths(decisions.fixed_profile(players))
            return Result(np.array([*map(chain.count, (END_OF_TURN, A_ROLL))]), chain.accuracy)

        return self._graphs.through(counted)

    def cost(self, player: Player) -> tuple[Floats, Accuracy]:
        """Return what a player loses against best play in each seat.

        Seeded games give only the average over the seats, which alone is measured finely enough.
        """
        (by_seat,), goal = self.in_each_seat([(player, Player(OPTIMAL))]), self.model.goal
        if not self.plan.is_sampled:
            return self.origin.shortfall(by_seat)
        seats, got = self.model.seats, over_seats(by_seat)
        even = 1 / seats if goal.is_share and seats > 1 else self.expect().values.mean()
        lost = even - got.values[:1]
        return (lost if goal.fewest is None else -lost).astype(float), got.accuracy

    def trial(self, player: Player, size: float) -> tuple[Result, Result]:
        """Return a player's `cost`, and the chance of a game in which they make a mistake of over
        some size, on average over the seats.
        """
        if self.plan.is_sampled:
            players = [player, *[Player(OPTIMAL)] * (self.model.seats - 1)]
            return Result(*self.cost(player)), self._sampler.erring(players, size)

        def tried(decisions: Decisions) -> tuple[Result, Result]:
            (choice,), errs = decisions.profile([player]), np.zeros(len(decisions.graph), np.bool_)

            def mark(nodes: Ints) -> None:
                options = decisions.options(nodes)
                errs[nodes] = options.loss[options.starts + choice[nodes]] > size

            _ = [*each_at_once(mark, decisions_in(decisions.graph))]
            costs, chance = Result(*self.origin.shortfall(decisions.against_best(choice))), 0.0
            if errs.any():
                chance = min(1.0, decisions.followed(choice, roughly=False, halts=errs)[errs].sum())
            return costs, Result(np.array([chance]), costs.accuracy)

        return self._graphs.through(tried)

    def each(self, work: Callable[[Any], Found], items: Sequence[Any]) -> list[Found]:
        """Make several passes over the game, side by side if they take little memory."""
        if not self.plan.is_sampled and self._graphs.is_light:
            return [*each_at_once(work, items)]
        return [work(item) for item in in_parts(items)]

    def choice_at(self, state: Ints) -> int:
        """Return the place of the option that is taken at one decision. It is below 0 if that is
        left to chance.
        """
        return int(self._routes.by_lookahead(state[None], np.array([self.model.to_act(state)]))[0])

    @property
    def evaluator(self) -> Evaluator:
        return self.plan.evaluator(self.origin.model)

    @property
    def accuracy(self) -> Accuracy:
        """That of the strategies themselves. Figures for one equilibrium of several say so."""
        is_solved = any(map(rests_on_best_play, self.players)) and not self.plan.is_fitted
        if is_solved and self.origin.solution.interests == Interests.MIXED:
            return self.evaluator.accuracy_at(self.origin.state[None])
        return EXACT

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.origin, self._routes.evaluator_in_play(), self.plan.effort.rolls)

    _batches = cached_property(lambda self: self._sampler.decisions(with_slips=False))
    _with_slips = cached_property(lambda self: self._sampler.decisions(with_slips=True))

    def _with_best_play_for_the_bold(self) -> "Play":
        """To go for the game's own goal is to play best against the others."""
        is_best = {*self.players} <= {Player(OPTIMAL), Player(GO_FOR_IT)}
        bold = Player(OPTIMAL if is_best else BEST_RESPONSE)
        players = [bold if one == Player(GO_FOR_IT) else one for one in self.players]
        return Play(self.plan, self.origin, players, self._first, self.model)

    def _in_fractions(self) -> Result | None:
        model, fewest = self.model, self.model.goal.fewest
        is_short = model.moves(self.origin.state)[0] == NOBODY or (
            Player(BEST_RESPONSE) not in self.players and self.origin.solution.anywhere == EXACT
        )
        counters = [Counter(GAINS, seat=seat) for seat in range(model.seats)]
        counters += [] if fewest is None else [Counter(EVENT, fewest)]
        query, routes = Query(Tally(GAME, (*counters,))), self._routes
        if not (found := is_short and routes.in_fractions(query, routes.by_lookahead)):
            return None
        _, endings = found
        paid = np.vectorize(as_fraction, [object])(model.payoffs(states_in(endings.rows)))
        gains, counted = np.hsplit(endings.counts[:, 1:].astype(object), [model.seats])
        results = paid[endings.row] + in_points(model, gains) + counted.sum(axis=1, keepdims=True)
        return Result(endings.chances @ results, EXACT)

    def _after_first_move(self, place: int) -> Result:
        model, fewest = self.model, self.model.goal.fewest
        state, made = model.settled(self.origin.state, past_choices=True)
        made.append(model.moves(state)[1][place])
        found = Play(self.plan, self.origin.at(made[-1].state), self.players, table=model).expect()
        counted = 0 if fewest is None else sum(model.events[fewest] in one.events for one in made)
        gains = in_points(
            model, in_steps(model, np.sum([one.gains for one in made], axis=0)).astype(object)
        )
        return replace(found, values=found.values + np.array(gains, found.values.dtype) + counted)
