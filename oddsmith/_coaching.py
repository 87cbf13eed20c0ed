"""The Python twins of `play` and `review`."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from oddsmith._arguments import (
    AnyGame,
    File,
    Number,
    Strategies,
    configured,
    consent,
    keyword,
    table_around,
)
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.coach import record
from oddsmith.analysis.coach.moment import Step
from oddsmith.analysis.coach.review import Review
from oddsmith.analysis.coach.review import review as reviewed
from oddsmith.reports.output.destinations import write_new, write_text
from oddsmith.reports.terminal import coach, real_table
from oddsmith.reports.terminal.console import print_line, print_notes
from oddsmith.reports.terminal.progress import shown
from oddsmith.solver.games import find
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import RANDOM, spelled
from oddsmith.solver.play.strategies.players import rests_on_best_play
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.accuracy import EXACT
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.user_files import read_text


@relearning
def play(
    game: AnyGame,
    *,
    seat: int | str = 1,
    strategies: Strategies = None,
    seed: int | str | None = None,
    out: File | None = None,
    real: bool | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Review:
    """Play a game, typing your moves, and get its review. With `out`, its record is kept there.

    `strategies` has one for all the other seats, or one for each of them. At a `real` table, you
    type every seat's dice and moves.
    """
    game = find(game)
    replacing = consent(game, overwrite, settings)
    is_real = parsing.switch("real", keyword(game, "real", real, settings))
    found, chosen = configured(game, rules, settings)
    if is_real and (strategies or seed is not None):
        raise OddsmithError(
            "a real table has its own players and dice: leave out --strategy and --seed"
        )
    chosen = real_table.drawn_at_the_table(found, chosen) if is_real else chosen
    you = parsing.whole("the seat", seat, 1, chosen["players"]) - 1
    number = (
        secrets.randbelow(10**6) if seed is None else parsing.whole("the seed", seed, 0, 10**18 - 1)
    )
    draw = Random(f"set-up {number}")
    drawn = {s.name: draw.choice(s.pool()) for s in found.settings if chosen[s.name] == RANDOM}
    analyst = analyst_for(found, {**chosen, **drawn}, tolerance, method)
    players, opening = table_around(analyst, you, strategies), analyst.opening()
    with shown():
        unsolved = analyst.why_unsolved()
    needs_solution = any(map(rests_on_best_play, players)) and not is_real
    if unsolved and needs_solution:
        raise OddsmithError(
            f"there is no optimal opponent, since {unsolved}: add --strategy random"
        )
    names = [player.name if unsolved else analyst.name_of(player) for player in players]
    seats = ", ".join(f"seat {n + 1} is {name}" for n, name in enumerate(names))
    remark = "At a real table." if is_real else f"Seed {number}: {seats}."

    def text(steps: Sequence[Step]) -> str:
        return record.written(found, analyst.settings, remark, steps)

    def keep(steps: Sequence[Step]) -> None:
        if path:
            write_text(path, text(steps))

    path = None if out is None else write_new(out, text([]), replacing)
    try:
        with shown():
            _ = unsolved or opening.values()
    except TooLarge as error:
        if needs_solution:
            raise
        unsolved = str(error).partition(": ")[0]
    notes = [f"There are no hints and no review, since {unsolved}."] if unsolved else analyst.notes
    print_line(f"{found.manual.title}: {spelled(analyst.settings)}\n{remark}")
    print_notes(notes)
    if is_real:
        steps = real_table.follow(opening, keep, not unsolved)
    else:
        steps = coach.play(opening, you, players, number, keep, not unsolved)
    keep(steps)
    files = (path,) if path else ()
    if unsolved:
        is_over = bool(steps) and steps[-1].after.mover == NOBODY
        return Review(
            found.name, dict(analyst.settings), is_over, (), (), opening.goal.unit, EXACT, (), files
        )
    # Read back from the record, so that each mistake has its line.
    kept = record.parse(path or Path(), text(steps), found)
    return replace(reviewed(kept, opening, record.replay(kept, opening)), files=files)


@relearning
def review(
    file: File,
    *,
    game: AnyGame | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
) -> Review:
    """Each mistake in a game's record with its cost, and the result split into luck and error.

    The record of a game of your own needs that `game` too.
    """
    path = parsing.path("the record", file)
    kept = record.parse(path, read_text(path), find(game) if game else None)
    opening = analyst_for(kept.game, kept.settings, tolerance, method).opening()
    return reviewed(kept, opening, record.replay(kept, opening))
