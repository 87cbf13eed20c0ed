"""Best play of a game from its opening, averaged over the set-ups that can be drawn.

Measures, charts and cards are all functions of a `Study`.
"""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from oddsmith.analysis.results.answers import Key, pooled
from oddsmith.analysis.results.values import possible
from oddsmith.solver.engine.exact.forecast import is_tiled
from oddsmith.solver.engine.model.model import Model, model_of
from oddsmith.solver.engine.model.standing import with_head_start
from oddsmith.solver.language.guide.draws import Setup
from oddsmith.solver.language.rules.settings import RANDOM
from oddsmith.solver.play.graphs.chain import Chain
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin, Result, averaged, over_seats
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.play import Play
from oddsmith.solver.play.seeded.sampler import BATCHES
from oddsmith.solver.play.spans.outcomes import Number
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import ESTIMATED, Z_95, Accuracy, simulated, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import each_at_once, in_parts
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.passes import kept, pass_item

Found = TypeVar("Found")
_FEW_STATES, _QUICKER_IF_SHARED = 5_000_000, 5


class Study:
    """A study is best play of a whole game.

    It has a `Play` for each set-up, and keeps what they have worked out.
    """

    weight = 1
    """What the chances of its `decisions` must be multiplied by to add up to 1."""

    def __init__(
        self, plan: Plan, head_start: Sequence[int] = (), plays: Sequence[Play] = ()
    ) -> None:
        """A `head_start` gives each seat so much. Some `plays` may stand for all the set-ups."""
        self.plan, self.game, self.settings = plan, plan.game, plan.settings
        self.head_start = tuple(head_start)
        self.plays = plays or [*map(self._play, self.game.setups(self.settings))]
        self.origins = [play.origin for play in self.plays]
        self.setups, self.model = [one.setup for one in self.origins], self.origins[0].model
        self._chains: dict[Decisions, Chain] = {}
        self._found: dict[object, Any] = {}

    def _play(self, setup: Setup) -> Play:
        origin = Origin(self.game, setup)
        if self.head_start:
            origin = origin.at(with_head_start(self.head_start, origin.model))
        return self._from(origin)

    def _from(self, origin: Origin) -> Play:
        # A guide that lists the actions has put them in order on purpose.
        return Play(self.plan, origin, ties_by_name=not self.game.guide.actions)

    def only(self, setup: Setup) -> "Study":
        """Return the study of one of its set-ups."""
        if len(self.plays) == 1:
            return self
        return Study(self.plan, plays=[self._from(Origin(self.game, setup, chance=1))])

    @property
    def is_exact(self) -> bool:
        """Whether it goes through the whole game, and not through seeded games."""
        return not self.plan.is_sampled

    @property
    def stored_as(self) -> str:
        """A few words that tell its stored results from those of another study."""
        return self.plan.variant + (f" from {self.head_start}" if any(self.head_start) else "")

    def item(self, holds: str) -> Item:
        """Return the place in the store for one of its results."""
        return pass_item(self.game, self.settings, holds + self.stored_as)

    def as_played(self, setup: Setup) -> Model:
        """Return a set-up's model with what the user drew, and not another that plays alike."""
        drawn = [one.name for one in self.game.settings if one.example]
        given = {name: self.settings[name] for name in drawn if self.settings[name] != RANDOM}
        return model_of(self.game, {**setup.settings, **given})

    @cached_property
    def states_to_visit(self) -> int:
        """What going through the game takes, in listed states. It is 0 if it is sampled."""
        states = sum(one.states for one in in_parts(self.origins)) if self.is_exact else 0
        return states // _QUICKER_IF_SHARED if states and is_tiled(self.model) else states

    @cached_property
    def _parts(self) -> list[tuple[Play, Decisions]]:
        by_setup = [[(play, one) for one in play.decisions()] for play in in_parts(self.plays)]
        return [part for batch in zip(*by_setup, strict=True) for part in batch]

    @property
    def decisions(self) -> list[Decisions]:
        """Those of best play: for each set-up, or for each batch of its seeded games."""
        return [decisions for _, decisions in self._parts]

    @property
    def varied_decisions(self) -> list[Decisions]:
        """As many different decisions as can be had."""
        return [one for play in in_parts(self.plays) for one in play.decisions(widely=True)]

    def batches(self) -> Iterator["Study"]:
        """If it is sampled, yield a study of each batch of games, which stands for the whole."""
        for start in range(0, 0 if self.is_exact else len(self._parts), len(self.plays)):
            batch = copy.copy(self)
            batch._parts, batch.weight = self._parts[start:][: len(self.plays)], BATCHES
            batch._found = {}
            yield batch

    @property
    def games(self) -> int:
        """How many were played, if it is sampled."""
        return sum(len(decisions.graph.roots) for decisions in self.decisions)

    def once(self, work: Callable[["Study"], Found]) -> Found:
        """Work something out for the first measure that needs it, and keep it for the others."""
        if work not in self._found:
            self._found[work] = work(self)
        return self._found[work]

    def each(self, work: Callable[[Any], Found], items: Sequence[Any]) -> list[Found]:
        """Make several passes over the game, side by side if they take little memory."""
        if len(self.plays) == 1:
            return self.plays[0].each(work, items)
        return [work(item) for item in in_parts(items)]

    def _by_setup(self, work: Callable[[Any], Found], items: Sequence[Any]) -> list[Found]:
        if items[1:] and self.is_exact and all(one.states < _FEW_STATES for one in self.origins):
            # Solving and compiling come first, one at a time.
            _ = [decisions.best for decisions in in_parts(self.decisions)]
            return [*each_at_once(work, in_parts(items))]
        return [work(item) for item in in_parts(items)]

    def over(self, work: Callable[[Decisions], Found]) -> list[Found]:
        """Do some work on each of the `decisions`."""
        return self._by_setup(lambda part: part[0].through(work, part[1]), self._parts)

    def average(self, read: Callable[[Decisions], Any]) -> Any:
        """Return the mean of a number, or an array, that is read from each of the `decisions`."""
        return sum(self.over(lambda one: self.weight * one.chance * read(one)))

    def pooled(self, read: Callable[[Decisions], Mapping[Key, Number]]) -> dict[Key, Number]:
        """Return the mean of a distribution that is read from each of the `decisions`."""
        return pooled(self.over(lambda one: (self.weight * one.chance, read(one))))

    def chain(self, decisions: Decisions) -> Chain:
        """Return their chain, whose accuracy then counts in that of the study."""
        return self._chains.setdefault(decisions, decisions.chain)

    @property
    def solution_accuracy(self) -> Accuracy:
        if self.plan.is_fitted:
            return ESTIMATED
        solutions = (origin.solution for origin in in_parts(self.origins))
        return weakest(one.anywhere if self.head_start else one.accuracy for one in solutions)

    def accuracy(self, others: Sequence[Accuracy] = ()) -> Accuracy:
        """Return the accuracy of a measure that also rests on some `others`."""
        if self.is_exact:
            chains = (chain.accuracy for chain in self._chains.values())
            return weakest([self.solution_accuracy, *chains, *others])
        return weakest(others) if others else simulated(Z_95 / 2 / math.sqrt(self.games))

    def _mean(self, results: Sequence[Result]) -> Result:
        return averaged(results, [origin.chance for origin in self.origins])

    @cached_property
    def opening(self) -> Result:
        """What each seat gets by best play. A fit's values are those of its games."""
        if not self.plan.is_fitted:
            return self._mean([Result(one.values, self.solution_accuracy) for one in self.origins])

        def played() -> tuple[list[float], Accuracy]:
            found = self._mean([play.expect() for play in in_parts(self.plays)])
            return [possible(value, self.model.goal) for value in found.values], found.accuracy

        values, accuracy = kept(self.item("values"), played)
        return Result(np.array(values), accuracy)

    @property
    def point(self) -> float:
        """A percentage point; where the goal is not to win, a hundredth of the game's value."""
        return 0.01 if self.model.goal.is_share else 0.01 * abs(self.opening.values[0])

    def looked_up(self, start_in: Callable[[Model], Ints]) -> Result:
        """Return each seat's value from a state where someone moves, by a lookahead."""
        found = []
        for play in in_parts(self.plays):
            evaluator, states = play.evaluator, start_in(play.model)[None]
            found.append(
                Result(evaluator.values(states, rolls=1)[0], evaluator.accuracy_at(states))
            )
        return self._mean(found)

    def worth(self, start_in: Callable[[Model], Ints]) -> Result:
        """Do what `looked_up` does as accurately as can be, which for a fit is by playing."""
        if not self.plan.is_fitted:
            return self.looked_up(start_in)
        origins = [origin.at(start_in(origin.model)) for origin in self.origins]
        return self._mean([Play(self.plan, origin).expect() for origin in in_parts(origins)])

    def in_each_seat(self, pairs: Sequence[tuple[Player, Player]]) -> list[list[Result]]:
        """For each pair, return the results with one player in each seat against the other."""
        by_setup = self._by_setup(lambda play: play.in_each_seat(pairs), self.plays)
        by_pair = zip(*by_setup, strict=True)
        return [[*map(self._mean, zip(*alike, strict=True))] for alike in by_pair]

    def result_of(self, player: Player) -> tuple[float, Accuracy]:
        """Return what a player gets among the best players, on average over the seats."""
        (by_seat,) = self.in_each_seat([(player, Player(OPTIMAL))])
        found = over_seats(by_seat)
        return float(found.values[0]), self.accuracy([found.accuracy])

    def length_for(self, player: Player) -> Result:
        """Return a game's mean turns and rolls, with one kind of player in every seat."""
        return self._mean(self._by_setup(lambda play: play.length_for(player), self.plays))

    def cost(self, choose: Callable[[Board], Ints]) -> tuple[Floats, Accuracy]:
        """Return what each seat loses by a strategy against best play: see `Play.cost`."""
        player = Player("strategy", choose=choose)
        found = self._mean(self._by_setup(lambda play: Result(*play.cost(player)), self.plays))
        return np.maximum(found.values, 0), found.accuracy

    def trial(self, choose: Callable[[Board], Ints], size: float) -> tuple[Result, Result]:
        """Return a strategy's cost and its chance of a large mistake: see `Play.trial`."""
        player = Player("strategy", choose=choose)
        costs, chances = zip(
            *self._by_setup(lambda play: play.trial(player, size), self.plays), strict=True
        )
        return self._mean(costs), self._mean(chances)
