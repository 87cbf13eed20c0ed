"""Results as text for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith.reports.output import hints, numbers
from oddsmith.reports.terminal.console import print_line, print_notes, print_table, terminal
from oddsmith.reports.terminal.frame import Manner, heading
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.accuracy import MOST_DECIMALS, TOLERANCE
from oddsmith.solver.runtime.errors import counted, either
from oddsmith.solver.runtime.parsing import typed

if TYPE_CHECKING:
    from oddsmith.analysis.questions.advice import Advice, Option
    from oddsmith.analysis.questions.checking import Checked
    from oddsmith.analysis.questions.rulebook import GameInfo, Rulebook
    from oddsmith.analysis.results.values import Solved
    from oddsmith.solver.store.items import Entry

_WIDEST_PROSE = 100
_MOST_SETUPS, _MOST_LIKELY, _BEST_FEW = 3, 6, 5


def games(infos: Iterable[GameInfo]) -> None:
    rows = [(info.name, info.players, f"{info.title}. {info.summary}") for info in infos]
    print_table(["game", "players", ""], rows)


def rules(book: Rulebook) -> None:
    from rich.markdown import Markdown

    console = terminal()
    width = min(console.width, _WIDEST_PROSE)
    console.print(book.title, style="bold")
    console.print(book.credit + "\n")
    console.print(Markdown(book.text), width=width)
    if book.rulings:
        console.print("\nRulings, where the rulebook is silent or unclear", style="bold")
        console.print(Markdown("\n".join(f"- {ruling}" for ruling in book.rulings)), width=width)
    console.print("\nSettings, for --set NAME=VALUE", style="bold")
    settings = [(f"{s.name}={typed(s.value)}", s.allowed, s.about) for s in book.settings]
    print_table(["setting", "may be", "meaning"], settings)
    console.print("\nPositions, for --at", style="bold")
    print_line(f'For example "{book.example}".\nA field that is left out keeps its opening value.')
    print_table(["field", "meaning"], book.position.items())
    print_line(f"Actions: {book.actions or 'none'}")
    print_notes(book.notes)


def solved(result: Solved, manner: Manner) -> None:
    print_line(manner.title(result))
    setups = result.setups if len(result.setups) <= _MOST_SETUPS else ()
    columns = [result.values, *(setup.values for setup in setups)]
    rows = [
        [
            str(seat),
            *(
                f"{result.bound} {numbers.with_interval(n, result.unit, result.accuracy)}".strip()
                for n in values
            ),
        ]
        for seat, values in enumerate(zip(*columns, strict=True), 1)
    ]
    print_table(
        ["seat", result.unit, *(setup.about for setup in setups)], rows, numbers=range(1, 9)
    )
    if result.setups and not setups:
        firsts = [setup.values[0] for setup in result.setups]
        print_line(
            f"This is the average over {len(firsts)} classes of set-up, in which seat 1 has from "
            f"{min(firsts):.2%} to {max(firsts):.2%}."
        )
    print_line(f"Accuracy: {result.accuracy}.")
    if result.worst_position and result.accuracy.kind == "equilibrium":
        print_line(
            f"From the worst position the gain is at most {result.worst_position.margin:.0e}. "
            "The game may have other equilibria."
        )
    source = " and read from the store" if result.stored else ""
    done = "solved exactly" if result.method == "exact" else "learned from"
    done = (
        "solved"
        if result.accuracy.margin > TOLERANCE
        and not result.worst_position
        and result.method == "exact"
        else done
    )
    print_line(f"{result.states:,} states, {done} in {result.seconds:.2f} s{source}.")
    print_notes(result.notes)


def advice(result: Advice, manner: Manner) -> None:
    heading(result, verdict(result, manner), manner)
    options(result, manner)
    if result.cases:
        print_table(*case_rows(result, manner), numbers=[2], is_first=False)
    print_line(f"Accuracy: {result.accuracy}.")
    print_notes(result.notes)


def options(result: Advice, manner: Manner) -> None:
    """Print the table of options: the best few, and any that best play or the card takes."""
    if by_card := [one for one in result.options if one.card]:
        terminal().print(_by_the_card(result, by_card), style="bold", soft_wrap=True)
    taken, most = [*hints.mixed(result), *by_card], None if manner.is_verbose else _BEST_FEW
    few = [one for one in result.options if one in result.options[:most] or one in taken]
    header, rows = option_rows(replace(result, options=(*few,)), manner)
    print_table(header, rows, numbers=range(1, header.index("loss") + 1 + bool(by_card)))
    if more := len(result.options) - len(few):
        print_line(f"{counted(more, 'more option')} left out; none is better.")
    if result.likely:
        print_line(likely(result.likely))


def likely(chances: Mapping[str, float]) -> str:
    """Say what the other player is most likely to hold."""
    first = [f"{name} ({chance:.0%})" for name, chance in chances.items()][:_MOST_LIKELY]
    if (rest := sum([*chances.values()][_MOST_LIKELY:])) > 0.5:
        return f"The other's secret may be any of {len(chances)}; the likeliest is {first[0]}."
    others = [f"something else ({rest:.0%})"] * (rest > 0.005)
    return f"Going by best play, the other's secret is {either(first + others)}."


def _by_the_card(result: Advice, taken: Sequence[Option]) -> str:
    if taken[1:]:
        why = "" if hints.mixed(result) else ", by what is drawn"
        shares = ", ".join(f"{one.action} {one.card:.0%}" for one in taken)
        return f"The card says{why}: {shares}."
    lost = numbers.gap(taken[0].loss, result.unit, result.accuracy)
    return f"The card says: {taken[0].action}" + (
        f", which loses {lost}." if taken[0].loss else "."
    )


def case_rows(result: Advice, manner: Manner) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table of cases that a position leaves open."""
    has_card = result.options[0].card is not None
    rows = [
        [label, options[0].action, hints.figure(result, options[0].value, _places(result, manner))]
        + [", ".join(one.action for one in options if one.card)] * has_card
        for label, options in result.cases.items()
    ]
    return ["if", "best", result.unit, *["card"] * has_card], rows


def verdict(result: Advice, manner: Manner) -> str:
    """Say in a line what the player should do, and what that gets."""
    who = f"Seat {result.seat}. " if result.rules["players"] > 1 else ""
    return who + hints.hint(result, manner.spoken, places=1)


def _places(result: Advice, manner: Manner) -> int:
    few = result.options[:_BEST_FEW]
    return MOST_DECIMALS if manner.is_verbose else hints.places_for(result, few, 1)


def option_rows(result: Advice, manner: Manner) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table of options."""
    every, places = result.options, _places(result, manner)
    columns = {
        "action": [one.action for one in every],
        "how often": [f"{hints.frequency_of(one):.1%}" for one in every if hints.mixed(result)],
        result.unit: [hints.figure(result, one.value, places) for one in every],
        "loss": [hints.figure(result, one.loss, places) if one.loss else "best" for one in every],
        "card": [f"{one.card:.0%}" for one in every if one.card is not None],
        "what follows": [one.reason for one in every],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    return [*columns], [[*row] for row in zip(*columns.values(), strict=True)]


def checked(result: Checked) -> None:
    print_line(f"{result.game}: {spelled(result.rules)}\nNo fault in {result.states:,} states:")
    for line in result.passed:
        print_line(f"- {line}")
    print_notes(result.notes)


def cache(folder: Path, entries: Sequence[Entry], cleared: bool) -> None:
    if entries and not cleared:
        rows = []
        for one in entries:
            rules, states = (
                one.problem or spelled(one.rules),
                f"{one.states:,}" if one.states else "",
            )
            rows.append((one.game, rules, one.holds, states, numbers.file_size(one.bytes)))
        print_table(["game", "settings", "holds", "states", "size"], rows, numbers=[3, 4])
    count = counted(len(entries), "solution")
    size = numbers.file_size(sum(entry.bytes for entry in entries))
    print_line(
        f"Removed {count} ({size}) from {folder}" if cleared else f"{count} ({size}) in {folder}"
    )
