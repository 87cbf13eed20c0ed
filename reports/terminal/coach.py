"""Playing at the terminal, and printing a review."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from oddsmith.analysis.coach.moment import Moment, Step
from oddsmith.analysis.coach.playing import steps_of
from oddsmith.analysis.coach.telling import told
from oddsmith.analysis.results.answers import is_share
from oddsmith.reports.output.numbers import amount, for_reading
from oddsmith.reports.terminal import answers, frame
from oddsmith.reports.terminal.console import print_line, print_table, terminal
from oddsmith.reports.terminal.prompts import HELP, HINT, QUIT, Prompt, command_in, line_after
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.errors import counted

if TYPE_CHECKING:
    from oddsmith.analysis.coach.review import Review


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
        # The record must not give away the secrets of a turn that is still being played.
        ends = [count for count, step in enumerate(steps, 1) if step.after.is_open]
        keep(steps[: max(ends, default=0)])
        return _asked(at, has_hints)

    hint = f" {HINT} for advice," if has_hints else ""
    print_line(f"Type an action or its first letters,{hint} or {QUIT}.\n")
    for step in steps_of(moment, you, players, seed, ask):
        steps.append(step)
        narrate(step, you)
        moment = step.after
    if moment.mover == NOBODY:
        print_end(moment)
    return steps


def print_end(moment: Moment) -> None:
    """Print that the game is over, and how it stands."""
    print_line(f"\nThe game is over. {moment.board()}")


def narrate(step: Step, you: int | None) -> None:
    """Print what a step did, if there is anything to tell."""
    if line := told(step, you):
        print_line(line)


def print_hint(moment: Moment, has_hints: bool) -> None:
    """Print advice for a moment of the game, or why there is none."""
    if advice := has_hints and moment.advice(with_reasons=True):
        manner = frame.Manner(spoken=moment.spoken)
        terminal().print(answers.verdict(advice, manner), style="bold", soft_wrap=True)
        answers.options(advice, manner)
    else:
        why = "without the dice" if has_hints or moment.is_secret else "in this game"
        print_line(f"  There are no hints {why}.")


def _asked(moment: Moment, has_hints: bool) -> str | None:
    """The user's action, or None if they leave."""
    prompt = Prompt(moment.options)
    print_line(f"  {moment.board()}")
    while (typed := line_after(f"  {prompt.offer}? ")) is not None:
        if action := prompt.named(typed):
            return action
        if (command := command_in(typed)) == QUIT:
            break
        if command == HINT:
            print_hint(moment, has_hints)
        elif command == HELP:
            print_line(f"  {prompt.help(has_hints)}")
        elif action := prompt.begun(typed):
            return action
        else:
            print_line(f"  That is not open here. Type {prompt.choices([HINT, QUIT])}.")
    return None


def review_tables(result: Review) -> list[tuple[list[str], list[list[str]], list[int]]]:
    """Return the mistakes, if any, and the accounts: each a header, rows, and its columns of
    numbers.
    """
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
    """Sum up a review in a sentence."""
    if not result.seats:
        return "The game is over." if result.finished else "The game is not finished."
    decisions, count = sum(one.decisions for one in result.seats), len(result.mistakes)
    mistakes = counted(count, "mistake") if count else "No mistakes"
    first = ending(result) if result.finished else "The game is not finished."
    return f"{first} {mistakes} in {counted(decisions, 'decision')}.".strip()


def ending(result: Review, names: Sequence[str] = ()) -> str:
    """Say who has won a game that is played to win. Players go by their `names`, if any."""
    if not is_share(result.unit):
        return ""
    winners = [one.seat for one in result.seats if one.result > 0]
    if not winners and result.seats[1:]:
        return "Nobody wins."
    own = [names[seat - 1] if names else str(seat) for seat in winners or [1]]
    who = ("" if names else "Seats " if own[1:] else "Seat ") + " and ".join(own)
    if own[1:]:
        is_team = sum(one.result for one in result.seats) > 1.5
        return f"{who} {'win together' if is_team else 'share the win'}."
    return f"{who} {'win' if winners else 'lose'}{'s' * (who != 'You')}."


def review(result: Review) -> None:
    print_line(f"{result.game}: {spelled(result.rules)}\n{verdict(result)}")
    for header, rows, numbers in review_tables(result):
        print_table(header, rows, numbers)
    if result.seats:
        print_line(f"Accuracy: {result.accuracy}.")
    frame.written(result.files, result.notes)
