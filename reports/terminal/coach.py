"""Playing at the terminal, and printing a review."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from oddsmith.analysis.coach.moment import UNSEEN, Moment, Step
from oddsmith.analysis.coach.playing import steps_of
from oddsmith.analysis.results.answers import is_share
from oddsmith.reports.output.numbers import amount, for_reading
from oddsmith.reports.terminal import answers, frame
from oddsmith.reports.terminal.console import print_line, print_table
from oddsmith.reports.terminal.prompts import HINT, QUIT, Prompt, command_in, line_after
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

    hint = f" {HINT} for the worth of each," if has_hints else ""
    print_line(f"Type an action or its short form,{hint} or {QUIT}.\n")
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
    """Tell what a step did. At a real table there is no `you`, and nothing is kept secret."""
    actor, move = step.before.actor, step.move
    who, s = ("You", "") if actor == you else (f"Seat {(actor or 0) + 1}", "s")
    if step.before.options and move == UNSEEN:
        told = f"{who} chooses in secret."
    elif isinstance(move, str):
        options = step.before.options
        is_news = actor != you and len(options) > 1
        hidden = step.before.is_secret and you not in (None, actor)
        told = (
            f"{who} chooses in secret."
            if hidden
            else f"{who}: {move}."
            if is_news or (step.after.begins_turn and not options[1:] and step.after.news)
            else ""
        )
    elif actor is None and step.before.is_secret and (you is not None or not move):
        told = f"A {step.before.verb} is made face down."
    elif actor is None:
        what = (
            "draw is"
            if step.before.verb == "draw"
            else "common dice are"
            if move[1:]
            else "common die is"
        )
        told = f"The {what} {'-'.join(map(str, move))}."
    else:
        hidden = not move or (step.before.is_secret and you not in (None, actor))
        between = "-" if all(isinstance(face, int) and face >= 0 for face in move) else ", "
        faces = between.join(map(str, move)).replace("_", " ")
        told = f"{who} {step.before.verb}{s} {'in secret' if hidden else faces}."
    if line := " ".join([told, *step.after.news]).strip():
        print_line(line)


def print_hint(moment: Moment, has_hints: bool) -> None:
    """Print advice for a moment of the game, or why there is none."""
    if advice := has_hints and moment.advice(with_reasons=True):
        answers.options(advice)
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
    frame.written(result.files, result.notes)
