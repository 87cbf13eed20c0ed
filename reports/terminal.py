"""Results as text for the terminal."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

from analysis.answers import CHANCE, Odds, Question
from reports.numbers import amount, file_size, one_in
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
    _table(["seat", result.unit, *(setup.about for setup in setups)], rows, numbers=range(1, 9))
    if result.setups and not setups:
        firsts = [setup.values[0] for setup in result.setups]
        _line(
            f"This is the average over {len(firsts)} classes of set-up, in which seat 1 has from "
            f"{min(firsts):.2%} to {max(firsts):.2%}."
        )
    _line(f"Accuracy: {result.accuracy}.")
    if result.worst_position and result.accuracy.kind == "equilibrium":
        _line(
            f"From the worst position the gain is at most {result.worst_position.error:.0e}. "
            "The game may have other equilibria."
        )
    source = " and read from the store" if result.stored else ""
    _line(f"{result.states:,} states, solved in {result.seconds:.2f} s{source}.")
    _notes(result.notes)


def advice(result: Advice) -> None:
    _heading(result)
    frequencies = {o.action: often for o in result.options if (often := getattr(o, "frequency", 0))}
    verdict = _mixture(frequencies) if frequencies else _best_option(result)
    _console().print(f"Seat {result.seat} {verdict}.", style="bold", soft_wrap=True)
    rows = [
        (
            option.action,
            *[f"{frequencies.get(option.action, 0):.1%}"] * bool(frequencies),
            amount(option.value, result.unit, result.accuracy),
            amount(option.loss, result.unit, result.accuracy) if option.loss else "best",
        )
        for option in result.options
    ]
    _table(
        ["action", *["how often"] * bool(frequencies), result.unit, "loss"],
        rows,
        numbers=range(1, 9),
    )
    _line(f"Accuracy: {result.accuracy}.")
    _notes(result.notes)


def _best_option(result: Advice) -> str:
    best, *others = result.options
    equals = [option.action for option in others if option.loss == 0]
    verdict = f"should {best.action}" if others else f"can only {best.action}"
    return verdict + (f" (as good: {', '.join(equals)})" if equals else "")


def _mixture(frequencies: dict[str, float]) -> str:
    used = sorted(
        (action for action in frequencies if frequencies[action] > 0.005),
        key=lambda a: -frequencies[a],
    )
    shares = ", ".join(f"{action} {frequencies[action]:.0%}" for action in used)
    return f"should mix: {shares}" if len(used) > 1 else f"should {used[0]}"


def odds(result: Odds) -> None:
    _heading(result)
    rows = [
        (
            name,
            amount(one.value, one.unit, result.accuracy),
            one_in(one.value) if one.unit == CHANCE else "",
            one.fraction or "",
            one.meaning,
        )
        for name, one in result.answers.items()
    ]
    columns = [
        column
        for column in zip(["question", "answer", "", "exactly", ""], *rows, strict=True)
        if any(column[1:])
    ]
    header, *lines = zip(*columns, strict=True)
    _table(list(header), lines, numbers=[1])
    _line(f"Accuracy: {result.accuracy}.")
    _notes(result.notes)


def questions(listed: Iterable[Question]) -> None:
    _table(["question", "meaning"], ((one.name, one.meaning) for one in listed))


def _heading(result: Advice | Odds) -> None:
    lines = f"{result.game}: {spelled(result.rules)}", result.position and f"At {result.position}"
    _line("\n".join(filter(None, [*lines, result.about])))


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
        _table(["game", "settings", "states", "size"], rows, numbers=[2, 3])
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


def _table(header: list[str], rows: Iterable[Sequence[str]], numbers: Container[int] = ()) -> None:
    table = Table(box=None, padding=(0, 1), header_style="dim")
    for place, title in enumerate(header):
        justify = "right" if place in numbers else "left"
        table.add_column(title, justify=justify, no_wrap=place == 0, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*row)
    console = _console()
    console.print()
    console.print(table)
    console.print()
