"""What stands above and below a result."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from oddsmith.analysis.results.answers import Odds
from oddsmith.reports.terminal.console import print_line, print_notes, terminal
from oddsmith.solver.language.guide import typed as position
from oddsmith.solver.language.rules.settings import spelled

if TYPE_CHECKING:
    from oddsmith.analysis.questions.advice import Advice
    from oddsmith.analysis.results.values import Solved
    from oddsmith.solver.language.game import DiceGame


class Manner(NamedTuple):
    """This is how much of a result is told, and in which words."""

    is_verbose: bool = False
    spoken: Callable[[str], str] = str
    """This puts an action in a player's words."""
    usual: Mapping[str, object] = {}
    """These settings go without saying."""

    @classmethod
    def of(cls, game: DiceGame, is_verbose: bool = False) -> Manner:
        """Return the manner for a game."""
        return cls(is_verbose, game.guide.spoken, {one.name: one.default for one in game.settings})

    def title(self, result: Advice | Odds | Solved) -> str:
        """Name a result's game and its settings."""
        usual = {} if self.is_verbose else self.usual
        rules = {name: one for name, one in result.rules.items() if usual.get(name, ...) != one}
        return f"{result.game}: {spelled(rules)}" if rules else result.game


def heading(result: Advice | Odds, lead: str, manner: Manner) -> None:
    """Print the answer in a line, and then its game, its settings and its position."""
    terminal().print(lead, style="bold", soft_wrap=True)
    title = manner.title(result) + (f", at {result.position}" if result.position else "")
    print_line("\n".join(filter(None, [title, assumptions(result), result.about])))


def assumptions(result: Advice | Odds) -> str:
    """Say which fields of a position were assumed, if any."""
    return f"Assumed: {position.written(result.assumed)}" if result.assumed else ""


def written(files: Iterable[Path], notes: Iterable[str] = ()) -> None:
    """Print the files that were written, and any notes."""
    for path in files:
        print_line(str(path))
    print_notes(notes)
