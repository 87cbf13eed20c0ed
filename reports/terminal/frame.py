"""What stands above and below a result."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith.analysis.results.answers import Odds
from oddsmith.reports.terminal.console import print_line, print_notes
from oddsmith.solver.language.guide import typed as position
from oddsmith.solver.language.rules.settings import spelled

if TYPE_CHECKING:
    from oddsmith.analysis.questions.advice import Advice


def heading(result: Advice | Odds) -> None:
    """Print the game, the settings and the position of a result."""
    title = f"{result.game}: {spelled(result.rules)}" if result.rules else result.game
    at = result.position and f"At {result.position}"
    print_line("\n".join(filter(None, [title, at, assumptions(result), result.about])))


def assumptions(result: Advice | Odds) -> str:
    """Say which fields of a position were assumed, if any."""
    return f"Assumed: {position.written(result.assumed)}" if result.assumed else ""


def written(files: Iterable[Path], notes: Iterable[str] = ()) -> None:
    """Print the files that were written, and any notes."""
    for path in files:
        print_line(str(path))
    print_notes(notes)
