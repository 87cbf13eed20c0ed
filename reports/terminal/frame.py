"""What stands above and below a result."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith.analysis.results.answers import Odds
from oddsmith.reports.terminal.console import print_line, print_notes
from oddsmith.solver.description.settings import spelled
from oddsmith.solver.reading import position

if TYPE_CHECKING:
    from oddsmith.analysis.queries.advice import Advice


def heading(result: Advice | Odds) -> None:
    title = f"{result.game}: {spelled(result.rules)}" if result.rules else result.game
    at = result.position and f"At {result.position}"
    print_line("\n".join(filter(None, [title, at, assumptions(result), result.about])))


def assumptions(result: Advice | Odds) -> str:
    return f"Assumed: {position.written(result.assumed)}" if result.assumed else ""


def written(files: Iterable[Path], notes: Iterable[str] = ()) -> None:
    for path in files:
        print_line(str(path))
    print_notes(notes)
