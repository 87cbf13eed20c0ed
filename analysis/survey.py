"""All the set-ups that some settings can give, which the measures average over."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from analysis.answers import Key, Number, pooled
from analysis.chain import Chain
from analysis.kept import pass_item
from analysis.study import Study
from solver.accuracy import Accuracy, weakest
from solver.description.game import BaseGame, Game
from solver.description.model import Model
from solver.description.settings import RANDOM, Values
from solver.engine.memory import bytes_for
from solver.progress import part
from solver.store import Item

MEASURING_MEMORY = 3.0
"""What the balance measures take at their peak, in solves."""
_LEAST_BYTES = 3e8


def expected_bytes(game: BaseGame, settings: Values) -> float:
    """Roughly, for measuring a game that is not solved yet."""
    if isinstance(game, Game):
        rules = game.settings.encode(game.setups(settings)[0].settings)
        return _LEAST_BYTES + MEASURING_MEMORY * bytes_for(game.size(rules))
    return _LEAST_BYTES


class Survey:
    def __init__(self, game: Game, settings: Values) -> None:
        self.game, self.settings = game, settings
        self.studies = [Study(game, setup) for setup in game.setups(settings)]
        self.model = self.studies[0].model
        self._chains: dict[Study, Chain] = {}

    def __iter__(self) -> Iterator[Study]:
        for number, study in enumerate(self.studies):
            with part(number, len(self.studies)):
                yield study

    def plan_for(self, memory: float) -> None:
        """Work on a study is refused if there is no room for so many solves."""
        for study in self.studies:
            study.memory = max(study.memory, memory)

    def as_played(self, study: Study) -> Model:
        """The study's model with what the user drew, and not another that plays alike."""
        own = {s.name: self.settings[s.name] for s in self.game.settings if s.example}
        drawn = {name: value for name, value in own.items() if value != RANDOM}
        return Model(self.game, {**study.setup.settings, **drawn})

    def item(self, holds: str) -> Item:
        return pass_item(self.game.name, self.settings, holds)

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
