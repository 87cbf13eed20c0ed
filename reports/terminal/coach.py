"""Playing at the terminal, and printing a review."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from oddsmith.analysis.coach.moment import Moment, Step
from oddsmith.analysis.coach.playing import steps_of
from oddsmith.analysis.results.answers import is_share
from oddsmith.reports.output.numbers import amount, for_reading
from oddsmith.reports.terminal import answers
from oddsmith.reports.terminal.console import print_line, print_table
from oddsmith.solver.description.moves import NOBODY
from oddsmith.solver.description.settings import spelled
from oddsmith.solver.policies.players import Player
from oddsmith.solver.reading.parsing import in_digits, items, tidy
from oddsmith.solver.rules.dice import keep_name
from oddsmith.solver.runtime.errors import counted, either

if TYPE_CHECKING:
    from oddsmith.analysis.coach.review import Review

_HINT, _QUIT = "hint", "quit"
_HELPING, _LEAVING = (_HINT, "?", "help", "h"), (_QUIT, "q", "exit")


def play(
    moment: Moment,
    you: int,
    players: Sequence[Player],
    seed: int,
    keep: Callable[[list[Step]], None],
    has_hints: bool,
) -> list[Step]:
    """Play until the game ends or the user leaves. `keep` gets the steps before each question."""
    steps: list[Step] = []

    def ask(at: Moment) -> str | None:
        keep(steps)
        return _asked(at, has_hints)

    hint = f" {_HINT} for the worth of each," if has_hints else ""
    print_line(f"Type an action or its short form,{hint} or {_QUIT}.\n")
    for step in steps_of(moment, you, players, seed, ask):
        steps.append(step)
        _narrate(step, you)
        moment = step.after
    if moment.mover == NOBODY:
        print_line(f"\nThe game is over. {moment.board()}")
    return steps


def _narrate(step: Step, you: int) -> None:
    actor, move = step.before.actor, step.move
    who, s = ("You", "") if actor == you else (f"Seat {(actor or 0) + 1}", "s")
    if isinstance(move, str):
        told = f"{who}: {move}." if actor != you and len(step.before.options) > 1 else ""
    elif actor is None:
        told = f"The common dice are {'-'.join(map(str, move))}."
    else:
        hidden = step.before.is_secret and actor != you
        between = "-" if all(isinstance(face, int) and face >= 0 for face in move) else ", "
        faces = between.join(map(str, move)).replace("_", " ")
        told = f"{who} {step.before.verb}{s} {'in secret' if hidden else faces}."
    if line := " ".join(
        [told, *(f"{news[0].upper()}{news[1:]}." for news in step.after.news)]
    ).strip():
        print_line(line)


def _asked(moment: Moment, has_hints: bool) -> str | None:
    """The user's action, or None if they leave. An action's own name comes before a command."""
    first, *_, last = moment.options
    is_keep = last == keep_name(()) and first.startswith("keep ")
    short = {"all": first} if is_keep else _short_forms(moment.options)
    partly = [] if is_keep else _PARTLY
    print_line(f"  {moment.board()}")
    keys = {action: f" ({key})" for key, action in short.items() if key != action}
    offered = [action + keys.get(action, "") for action in moment.options]
    if is_keep:
        offered = [f"keep all ({first.removeprefix('keep ')})", "some (type them)", "none"]
    while True:
        try:
            typed = input(f"  {either(offered)}? ")
        except (EOFError, UnicodeDecodeError):
            print()
            return None
        typed = _as_kept(typed, moment.options) if is_keep else typed
        words = _squeezed(typed)
        if action := _only_match(typed, moment.options, _WHOLE) or short.get(tidy(typed)):
            return action
        if words.lstrip(":") in _LEAVING:
            return None
        if words.lstrip(":") in _HELPING:
            advice = has_hints and moment.advice()
            answers.options(advice) if advice else print_line("  There are no hints in this game.")
        elif action := short.get(words) or _only_match(typed, moment.options, partly):
            return action
        else:
            taken = {tidy(action) for action in moment.options}
            commands = [":" + word if word in taken else word for word in (_HINT, _QUIT)]
            known = ["all", "some of your dice", "none"] if is_keep else moment.options
            print_line(f"  That is not open here. Type {either([*known, *commands])}.")


def _as_kept(typed: str, options: Sequence[str]) -> str:
    """Dice may be typed in any order, and small ones run together."""
    faces = items(said := tidy(typed).removeprefix("keep").strip())
    for own in faces, [*"".join(faces)]:
        for option in options:
            if sorted(own) == sorted(items(option.removeprefix("keep "))):
                return option
    return said or typed


def _short_forms(options: Sequence[str]) -> dict[str, str]:
    """Initials, or else numbers, or else none: whichever nobody could take for something else."""
    initials = ["".join(re.findall(r"\d+|\b[^\W\d_]", tidy(in_digits(one)))) for one in options]
    for keys in initials, [str(number + 1) for number in range(len(options))]:
        short = dict(zip(keys, options, strict=True))
        is_clear = all(
            key and key not in _LEAVING and _only_match(key, options, _WHOLE) in (None, action)
            for key, action in short.items()
        )
        if is_clear and len(short) == len(options):
            return short
    return {}


def _squeezed(words: str) -> str:
    return "".join(items(words))


Test = Callable[[str, str], bool]
"""Of what was typed, and an action."""
_WHOLE: list[Test] = [
    lambda typed, action: typed.strip() == action.strip(),
    lambda typed, action: tidy(typed) == tidy(action),
    lambda typed, action: _squeezed(typed) == _squeezed(action),
]
_PARTLY: list[Test] = [
    lambda typed, action: _squeezed(typed) == _squeezed(action.split()[-1]),
    lambda typed, action: _squeezed(action).startswith(_squeezed(typed)),
]


def _only_match(typed: str, options: Sequence[str], tests: Sequence[Test]) -> str | None:
    matches = ([one for one in options if typed.strip() and test(typed, one)] for test in tests)
    return next((found[0] for found in matches if len(found) == 1), None)


def review_tables(result: Review) -> list[tuple[list[str], list[list[str]], list[int]]]:
    """The mistakes, if any, and the accounts: each a header, rows, and its columns of numbers."""
    if not result.seats:
        return []
    digits = for_reading(result.accuracy)

    def figure(value: float, signed: bool = False) -> str:
        return amount(value, result.unit, digits, signed=signed)

    least = figure(10.0**-digits.decimals)
    mistakes = [
        [
            str(one.line),
            str(one.seat),
            one.action,
            one.best,
            figure(one.cost) if figure(one.cost).strip("0.%") else f"<{least}",
            one.position,
        ]
        for one in result.mistakes
    ]
    seats = result.seats
    best = result.accuracy.worded("expected with best play")
    accounts = [
        [best, *(figure(one.expected) for one in seats)],
        ["luck", *(figure(one.luck, True) for one in seats)],
        ["own errors", *(figure(one.own_errors, True) for one in seats)],
    ]
    if len(seats) > 1:
        accounts.append(["others' errors", *(figure(one.others_errors, True) for one in seats)])
    last = "result" if result.finished else "expected now"
    accounts.append([last, *(figure(one.result) for one in seats)])
    header = [result.unit, *(f"seat {one.seat}" for one in seats)]
    tables = [(header, accounts, list(range(1, 1 + len(seats))))]
    listed = ["line", "seat", "played", "best", "cost", "position"], mistakes, [0, 1, 4]
    return [listed, *tables] if mistakes else tables


def verdict(result: Review) -> str:
    decisions, count = sum(one.decisions for one in result.seats), len(result.mistakes)
    winners = [f"{one.seat}" for one in result.seats if one.result > 0]
    ending = "The game is not finished. " if not result.finished else ""
    if result.finished and result.seats and is_share(result.unit):
        nobody = "Nobody wins. " if result.seats[1:] else "Seat 1 loses. "
        alone = f"Seat {winners[0]} wins. " if winners else nobody
        how = "win together" if sum(one.result for one in result.seats) > 1.5 else "share the win"
        ending = f"Seats {' and '.join(winners)} {how}. " if winners[1:] else alone
    if not result.seats:
        return "The game is over." if result.finished else ending.strip()
    mistakes = counted(count, "mistake") if count else "No mistakes"
    return f"{ending}{mistakes} in {counted(decisions, 'decision')}."


def review(result: Review) -> None:
    print_line(f"{result.game}: {spelled(result.rules)}\n{verdict(result)}")
    for header, rows, numbers in review_tables(result):
        print_table(header, rows, numbers)
    if result.seats:
        print_line(f"Accuracy: {result.accuracy}.")
    answers.written(result.files, result.notes)
