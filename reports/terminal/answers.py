"""Results as text for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith.analysis.questions.advice import NO_CHOICE
from oddsmith.reports.output import numbers
from oddsmith.reports.terminal.console import print_line, print_notes, print_table, terminal
from oddsmith.reports.terminal.frame import heading
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.accuracy import TOLERANCE
from oddsmith.solver.runtime.errors import counted, either
from oddsmith.solver.runtime.parsing import typed

if TYPE_CHECKING:
    from oddsmith.analysis.questions.advice import Advice, Option
    from oddsmith.analysis.questions.checking import Checked
    from oddsmith.analysis.questions.rulebook import GameInfo, Rulebook
    from oddsmith.analysis.results.values import Solved
    from oddsmith.solver.store.items import Entry

_WIDEST_PROSE = 100
_MOST_SETUPS, _MOST_LIKELY = 3, 6

_VERBS = {"bank", "draw", "hold", "keep", "pass", "reroll", "roll", "set", "shut", "stop", "take"}
_VERBS |= {"bet", "bid", "call", "check", "drop", "fold", "raise"}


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


def solved(result: Solved) -> None:
    print_line(f"{result.game}: {spelled(result.rules)}")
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


def advice(result: Advice) -> None:
    heading(result)
    options(result)
    if result.cases:
        print_table(*case_rows(result), numbers=[2], is_first=False)
    print_line(f"Accuracy: {result.accuracy}.")
    print_notes(result.notes)


def options(result: Advice) -> None:
    """Print the verdict and the table of options."""
    terminal().print(verdict(result), style="bold", soft_wrap=True)
    if by_card := [one for one in result.options if one.card]:
        terminal().print(_by_the_card(result, by_card), style="bold", soft_wrap=True)
    header, rows = option_rows(result)
    print_table(header, rows, numbers=range(1, header.index("loss") + 1 + bool(by_card)))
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
        why = "" if _frequencies(result) else ", by what is drawn"
        shares = ", ".join(f"{one.action} {one.card:.0%}" for one in taken)
        return f"The card says{why}: {shares}."
    lost = numbers.gap(taken[0].loss, result.unit, result.accuracy)
    return f"The card says: {taken[0].action}" + (
        f", which loses {lost}." if taken[0].loss else "."
    )


def case_rows(result: Advice) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table of cases that a position leaves open."""
    has_card = result.options[0].card is not None
    rows = [
        [label, options[0].action, numbers.amount(options[0].value, result.unit, result.accuracy)]
        + [", ".join(one.action for one in options if one.card)] * has_card
        for label, options in result.cases.items()
    ]
    return ["if", "best", result.unit, *["card"] * has_card], rows


def _frequencies(result: Advice) -> dict[str, float]:
    return {o.action: often for o in result.options if (often := getattr(o, "frequency", 0))}


def verdict(result: Advice) -> str:
    """Say in a sentence what the player should do."""
    frequencies = _frequencies(result)
    words = _mixture(result, frequencies) if frequencies else _best_option(result)
    return f"Seat {result.seat} {words}."


def option_rows(result: Advice) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table of options."""
    frequencies, reasons = _frequencies(result), any(option.reason for option in result.options)
    rows = [
        [
            option.action,
            *([f"{frequencies.get(option.action, 0):.1%}"] if frequencies else []),
            numbers.amount(option.value, result.unit, result.accuracy),
            numbers.amount(option.loss, result.unit, result.accuracy) if option.loss else "best",
            *([] if option.card is None else [f"{option.card:.0%}"]),
            *([option.reason] if reasons else []),
        ]
        for option in result.options
    ]
    often = ["how often"] if frequencies else []
    card = [] if result.options[0].card is None else ["card"]
    return [
        "action",
        *often,
        result.unit,
        "loss",
        *card,
        *(["what follows"] if reasons else []),
    ], rows


def _best_option(result: Advice) -> str:
    best, *others = result.options
    if best.action == NO_CHOICE:
        return f"has {NO_CHOICE}"
    equals = [option.action for option in others if option.loss == 0]
    act = _as_an_order(result, best.action)
    probably = "probably " if result.accuracy.kind == "estimated" else ""
    advised = f"should {probably}{act}" if others else f"can only {act}"
    return advised + (f" (as good: {', '.join(equals)})" if equals else "")


def _as_an_order(result: Advice, action: str) -> str:
    """A designer's options may be nouns or numbers."""
    is_verb = not is_file_name(result.game) or action.split(" ")[0] in _VERBS
    return action if is_verb else f"choose {action}"


def _mixture(result: Advice, frequencies: dict[str, float]) -> str:
    used = sorted(
        (action for action in frequencies if frequencies[action] > 0.005),
        key=lambda a: -frequencies[a],
    )
    shares = ", ".join(f"{action} ({frequencies[action]:.0%})" for action in used)
    return f"should mix: {shares}" if len(used) > 1 else f"should {_as_an_order(result, used[0])}"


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
