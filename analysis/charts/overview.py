"""The first player's chance under every set-up that can be drawn."""

from dataclasses import dataclass

import pandas as pd

from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.results.values import setup_values
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.language.rules.settings import RANDOM, Values
from oddsmith.solver.runtime.accuracy import Accuracy, weakest


@dataclass(frozen=True)
class Overview:
    """An overview has the first player's chance under each class of set-up."""

    drawn: str
    """The setting that is drawn."""
    subject: Subject
    cells: pd.DataFrame
    """A row for each class of set-up, the best for the first player on top."""
    average: float
    accuracy: Accuracy

    @property
    def name(self) -> str:
        return f"{self.drawn}s"


def overview(game: DiceGame, settings: Values) -> Overview:
    """Solve every set-up that can be drawn, and tabulate the first player's chance."""
    drawn = next(name for name, value in settings.items() if value == RANDOM)
    parts, solutions, _ = setup_values(game, settings)
    accuracy = weakest(solution.accuracy for solution in solutions)
    cells = pd.DataFrame(
        {
            "class": [part.about for part in parts],
            "example": [setup.settings[drawn] for setup in game.setups(settings)],
            "chance_drawn": [part.chance for part in parts],
            "first_player": [part.values[0] for part in parts],
        }
    )
    subject = Subject(game.manual.title, "", settings, WIN, game.caveats(settings))
    ranked = cells.sort_values("first_player", ascending=False, ignore_index=True)
    average = float(cells["chance_drawn"] @ cells["first_player"])
    return Overview(drawn, subject, ranked.round(accuracy.decimals), average, accuracy)
