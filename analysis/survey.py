"""All the set-ups that some settings can give, which the measures average over."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from analysis.answers import Key, Number, pooled
from analysis.chain import Chain
from analysis.kept import pass_item
from analysis.method import forecast, models_of
from analysis.source import Source
from analysis.study import Study
from solver.accuracy import ESTIMATED, Accuracy, weakest
from solver.arrays import Floats, Ints
from solver.description.game import BaseGame, Game, Setup
from solver.description.model import Model
from solver.description.settings import RANDOM, Values
from solver.engine.lockstep import Strategy
from solver.progress import part
from solver.store import Item

MEASURING_MEMORY = 3.0
"""What the balance measures take at their peak, in solves."""
_LEAST_BYTES, _SAMPLING_BYTES = 3e8, 2e9


def expected_bytes(game: BaseGame, settings: Values, method: str | None) -> float:
    """Roughly, for measuring a game that is not solved yet."""
    if not isinstance(game, Game):
        return _LEAST_BYTES
    source = Source(game, settings, method, worth_saying=math.inf)
    if source.is_fitted:
        return _SAMPLING_BYTES
    largest = forecast(models_of(game, settings)).bytes
    return _LEAST_BYTES + (1 if source.is_sampled else MEASURING_MEMORY) * largest


def is_quick(game: BaseGame) -> bool:
    """Whether its report has neither betting to learn nor large tables to fit."""
    return isinstance(game, Game) and game.features is None


class Survey:
    is_sampled = False
    weight = 1
    """What the studies' chances must be multiplied by to add up to 1."""

    def __init__(self, source: Source, setups: Sequence[Setup] | None = None) -> None:
        self.source, self.game, self.settings = source, source.game, source.settings
        self.setups = setups or self.game.setups(self.settings)
        self.wholes = [Study(self.game, setup) for setup in self.setups]
        """One for each set-up."""
        for study in self.wholes:
            study.chance /= float(sum(setup.chance for setup in self.setups))
        self.model = self.wholes[0].model
        self._chains: dict[Study, Chain] = {}

    @cached_property
    def studies(self) -> list[Study]:
        return self.wholes

    @cached_property
    def widely(self) -> list[Study]:
        """Studies that hold as many different decisions as can be had."""
        return self.wholes

    def __iter__(self) -> Iterator[Study]:
        return each_of(self.studies)

    def only(self, study: Study) -> "Survey":
        own = Survey(self.source, [study.setup])
        own.wholes = [study]
        return own

    def plan_for(self, memory: float) -> None:
        """Work on a study is refused if there is no room for so many solves."""
        for study in self.wholes:
            study.memory = max(study.memory, memory)

    def as_played(self, study: Study) -> Model:
        """The study's model with what the user drew, and not another that plays alike."""
        own = {s.name: self.settings[s.name] for s in self.game.settings if s.example}
        drawn = {name: value for name, value in own.items() if value != RANDOM}
        return Model(self.game, {**study.setup.settings, **drawn})

    def item(self, holds: str) -> Item:
        return pass_item(self.game, self.settings, holds + self.source.variant)

    def chain(self, study: Study) -> Chain:
        """Of best play."""
        if study not in self._chains:
            self._chains[study] = Chain(study, [study.best] * self.model.seats)
        return self._chains[study]

    def average(self, read: Callable[[Study], Any]) -> Any:
        return sum(self.weight * study.chance * read(study) for study in self)

    def pooled(self, read: Callable[[Study], Mapping[Key, Number]]) -> dict[Key, Number]:
        return pooled((self.weight * study.chance, read(study)) for study in self)

    def accuracy(self, others: Sequence[Accuracy] = ()) -> Accuracy:
        chains = (chain.accuracy for chain in self._chains.values())
        return weakest([*(study.solution.accuracy for study in self.wholes), *chains, *others])

    def looked_up(self, start_in: Callable[[Study], Ints]) -> tuple[Floats, Accuracy]:
        """Each seat's value from a state where someone moves, by lookahead."""
        values, accuracies = np.zeros(self.model.seats), []
        for study in each_of(self.wholes):
            judge, states = self.source.judge(study.setup), start_in(study)[None]
            values += study.chance * judge.values(states, rolls=1)[0]
            accuracies.append(
                ESTIMATED if self.source.is_fitted else judge.accuracy_of(*judge.look_ahead(states))
            )
        return values, weakest(accuracies)

    def worth(self, start_in: Callable[[Study], Ints]) -> tuple[Floats, Accuracy]:
        """The same, as accurately as it can be had."""
        return self.looked_up(start_in)

    def costs(self, strategy: Strategy) -> tuple[Floats, Accuracy]:
        """What each seat loses by a strategy against best play."""
        losses, accuracies = zip(*(study.cost(strategy(study)) for study in self), strict=True)
        mean = np.average(losses, axis=0, weights=[study.chance for study in self.studies])
        return np.maximum(mean, 0), weakest(accuracies)

    @cached_property
    def point(self) -> float:
        """A percentage point; where the goal is not to win, a hundredth of the game's value."""
        if self.model.goal.is_share:
            return 0.01
        return 0.01 * abs(self.average(lambda study: study.solution.opening.middle[0, 0]))


def each_of(studies: Sequence[Study]) -> Iterator[Study]:
    for number, study in enumerate(studies):
        with part(number, len(studies)):
            yield study
