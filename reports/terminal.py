"""Results as text for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

from reports.numbers import amount, file_size
from solver.description.parsing import typed
from solver.description.settings import spelled

if TYPE_CHECKING:
    from analysis.advice import Advice
    from analysis.rulebook import GameInfo, Rulebook
    from analysis.values import Solved
    from solver.store import Entry

_WIDEST_PROSE = 100
_MOST_SETUPS = 3


def games(infos: Iterable[GameInfo]) -> None:
    rows = [(info.name, info.players, f"{info.title}. {info.summary}") for info in infos]
    _table(["game", "players", ""], rows)


def rules(book: Rulebook) -> None:
    from rich.markdown import Markdown

    console = _console()
    width = min(console.width, _WIDEST_PROSE)
    console.print(book.title, style="bold")
    console.print(book.credit + "\n")
    console.print(Markdown(book.text), width=width)
    if book.rulings:
        console.print("\nRulings, where the rulebook is silent or unclear", style="bold")
        console.print(Markdown("\n".join(f"- {ruling}" for ruling in book.rulings)), width=width)
    console.print("\nSettings, for --set NAME=VALUE", style="bold")
    settings = [(f"{s.name}={typed(s.value)}", s.allowed, s.about) for s in book.settings]
    _table(["setting", "may be", "meaning"], settings)
    console.print("\nPositions, for --at", style="bold")
    _line(f'For example "{book.example}".\nA field that is left out keeps its opening value.')
    _table(["field", "meaning"], book.position.items())
    _line(f"Actions: {book.actions}")
    _notes(book.notes)


def solved(result: Solved) -> None:
    _line(f"{result.game}: {spelled(result.rules)}")
    setups = result.setups if len(result.setups) <= _MOST_SETUPS else ()
    columns = [result.values, *(setup.values for setup in setups)]
    rows = [
        (str(seat + 1), *(amount(values[seat], result.unit, result.accuracy) for values in columns))
        for seat in range(len(result.values))
    ]
    _table(["seat", result.unit, *(setup.about for setup in setups)], rows, numbers_from=1)
    if result.setups and not setups:
        firsts = [setup.values[0] for setup in result.setups]
        _line(
            f"This is the average over {len(firsts)} classes of set-up, in which seat 1 has from "
            f"{min(firsts):.2%} to {max(firsts):.2%}."
        )
    _line(f"Accuracy: {result.accuracy}.")
    if result.accuracy.kind == "equilibrium":
        _line(
            f"From the worst position the gain is at most {result.worst_position.error:.0e}. "
            "The game may have other equilibria."
        )
    source = " and read from the store" if result.stored else ""
    _line(f"{result.states:,} states, solved in {result.seconds:.2f} s{source}.")
    _notes(result.notes)


def advice(result: Advice) -> None:
    _line(f"{result.game}: {spelled(result.rules)}\nAt {result.position}")
    best, *others = result.options
    equals = [option.action for option in others if option.loss == 0]
    verdict = f"should {best.action}" if others else f"can only {best.action}"
    also = f" (as good: {', '.join(equals)})" if equals else ""
    _console().print(f"Seat {result.seat} {verdict}{also}.", style="bold", soft_wrap=True)
    rows = [
        (
            option.action,
            amount(option.value, result.unit, result.accuracy),
            amount(option.loss, result.unit, result.accuracy) if option.loss else "best",
        )
        for option in result.options
    ]
    _table(["action", result.unit, "loss"], rows, numbers_from=1)
    _line(f"Accuracy: {result.accuracy}.")
    _notes(result.notes)


def written(files: Iterable[Path], notes: Iterable[str] = ()) -> None:
    for path in files:
        _line(str(path))
    _notes(notes)


def cache(folder: Path, entries: Sequence[Entry], cleared: bool) -> None:
    if entries and not cleared:
        rows = [
            (e.game, e.problem or spelled(e.rules), f"{e.states or 0:,}", file_size(e.bytes))
            for e in entries
        ]
        _table(["game", "settings", "states", "size"], rows, numbers_from=2)
    count = f"{len(entries)} solution{'' if len(entries) == 1 else 's'}"
    size = file_size(sum(entry.bytes for entry in entries))
    _line(f"Removed {count} ({size}) from {folder}" if cleared else f"{count} ({size}) in {folder}")


def _notes(notes: Iterable[str]) -> None:
    for note in notes:
        _line(f"Note: {note}")


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def _line(text: str) -> None:
    _console().print(text, soft_wrap=True)


def _table(header: list[str], rows: Iterable[Sequence[str]], numbers_from: int = 99) -> None:
    table = Table(box=None, padding=(0, 1), header_style="dim")
    for place, title in enumerate(header):
        numeric = place >= numbers_from
        justify = "right" if numeric else "left"
        table.add_column(title, justify=justify, no_wrap=place == 0, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*row)
    console = _console()
    console.print()
    console.print(table)
    console.print()
