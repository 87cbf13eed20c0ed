"""All the set-ups that some settings can give, which the measures average over."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from analysis.answers import Key, Number, pooled
from analysis.chain import Chain
from analysis.study import Study
from solver.accuracy import Accuracy, weakest
from solver.description.game import Game
from solver.description.settings import Values
from solver.progress import part


class BalanceStudy(Study):
    memory = 3.0


class Survey:
    def __init__(self, game: Game, settings: Values) -> None:
        self.game, self.settings = game, settings
        self.studies: list[Study] = [BalanceStudy(game, setup) for setup in game.setups(settings)]
        self.model = self.studies[0].model
        self._chains: dict[Study, Chain] = {}

    def __iter__(self) -> Iterator[Study]:
        for number, study in enumerate(self.studies):
            with part(number, len(self.studies)):
                yield study

    def chain(self, study: Study) -> Chain:
        """Of best play."""
        if study not in self._chains:
            self._chains[study] = Chain(study, [study.play.choice] * self.model.seats)
        return self._chains[study]

    def average(self, read: Callable[[Study], Any]) -> Any:
        return sum(study.chance * read(study) for study in self)

    def pooled(self, read: Callable[[Study], Mapping[Key, Number]]) -> dict[Key, Number]:
        return pooled((study.chance, read(study)) for study in self)

    def accuracy(self, others: Iterable[Accuracy] = ()) -> Accuracy:
        return weakest([*(study.solution.accuracy for study in self.studies), *others])

    @cached_property
    def point(self) -> float:
        """A percentage point; where the goal is not to win, a hundredth of the game's value."""
        if self.model.goal.is_share:
            return 0.01
        return 0.01 * abs(self.average(lambda study: study.solution.opening.middle[0, 0]))
