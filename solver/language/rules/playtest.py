"""Playing a whole game as plain Python, where `print` and a debugger work."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.base import (
    Answers,
    Rules,
    event_name,
    goal_of,
    seats_of,
    table_of,
    teams_of,
)
from oddsmith.solver.language.rules.declarations import TableField
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import GameFault, OddsmithError
from oddsmith.solver.runtime.samples import LONGEST_GAME

NO_PAYOFF = (
    "nothing says who wins: declare score = per_seat(), of which the highest wins, or define "
    "payoff(self, seat)"
)
NO_RIVAL = (
    "with nobody to beat, the highest score always wins: define payoff(self, seat), and return 1 "
    'for a win and else 0; or play for Goal("points")'
)


def no_points(score: TableField | None) -> str:
    """Say what is wrong with a game for points in which nothing counts, and how to mend it."""
    fix = "call self.gain(points) in a turn, or define payoff(self, seat)"
    if score and score.start.ndim == score.is_per_seat:
        own = "self.score[seat]" if score.is_per_seat else "self.score"
        fix = f'to count the score, add "def payoff(self, seat): return {own}"'
    return f"the game is for points, but has no gain and no payoff, so it would be worth 0: {fix}"


@dataclass(frozen=True)
class Playtest:
    """The result of `playtest`."""

    values: tuple[float, ...]
    """Each seat's result."""
    table: dict[str, Any]
    """The fields at the end."""
    moves: tuple[Any, ...]
    """The rolls and choices. As a script, they play the same game again."""
    events: tuple[str, ...]
    """In order, with "turn" at the end of each."""


def played(rules: Rules, answers: Answers) -> Playtest:
    game: Any = rules
    game._answers, fields = answers, table_of(rules)

    def pass_to(seat: int | None, usual: int) -> None:
        if seat is not None and seat not in range(seats_of(rules)):
            raise GameFault(f"there is no seat {seat!r}: return one from 0, or nothing")
        game.seat = usual if seat is None else int(seat)
        for field in fields:
            numbers = np.array(game._table[field.name])
            if not field.allows(numbers):
                raise GameFault(
                    f"{field.name} is {numbers.tolist()}, outside its range: widen that"
                )

    pass_to(game.setup() if hasattr(game, "setup") else None, 0)
    for _ in range(LONGEST_GAME):
        pass_to(game.turn(game.seat), (game.seat + 1) % seats_of(rules))
        is_over = game.over()
        answers.events.append("turn")
        if is_over:
            table = {name: np.array(numbers).tolist() for name, numbers in game._table.items()}
            return Playtest(results(game), table, tuple(answers.moves), tuple(answers.events))
    raise GameFault(f"the game is not over after {LONGEST_GAME:,} turns: check over()")


def played_by_script(
    kind: type[Rules], values: Values, script: Iterable[object], seed: int | None
) -> Playtest:
    """Play a game as plain Python, with the rolls and choices of a script and then at random."""
    answers = Answers(script, seed)
    found = played(kind(**values), answers)
    if answers.script:
        raise OddsmithError(f"the game is over before {answers.script[0]!r}: shorten the script")
    return found


def results(game: Any) -> tuple[float, ...]:
    goal, teams, answers = goal_of(game), teams_of(game), game._answers
    counted = 0
    if goal.fewest is not None:
        counted = answers.events.count(event_name(goal.fewest) if goal.fewest else "turn")

    def payoff(team: tuple[int, ...]) -> float:
        if hasattr(game, "payoff"):
            return game.payoff(team[0])
        if not goal.is_share:
            return 0
        if len(teams) == 1 and seats_of(game) == game.players:
            raise GameFault(NO_RIVAL)
        if not hasattr(game, "score"):
            raise GameFault(NO_PAYOFF)
        scripted = [(seat,) for seat in range(game.players, seats_of(game))]
        scores = [max(game.score[seat] for seat in one) for one in (*teams, *scripted)]
        return (scores[teams.index(team)] == max(scores)) / scores.count(max(scores))

    by_team = {team: payoff(team) + counted + sum(answers.gains[n] for n in team) for team in teams}
    return tuple(float(by_team[t]) for seat in range(game.players) for t in teams if seat in t)
