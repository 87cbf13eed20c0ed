"""Playing a whole game as plain Python, where `print` and a debugger work."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.base import (
    Answers,
    Rules,
    event_name,
    goal_of,
    has_method,
    seats_of,
    table_of,
    teams_of,
)
from oddsmith.solver.language.rules.fields import Row, TableField
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import GameFault, OddsmithError
from oddsmith.solver.runtime.samples import LONGEST_GAME

NO_PAYOFF = (
    "nothing says who wins: declare score = per_seat(), of which the highest wins, or define "
    "payoff(self, seat)"
)
UNEQUAL_PAY = "members of a team get different payoffs: pay them alike"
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


def _as_it_is(method: Any) -> Any:
    return method


def set_up(game: Any, seats: int, enter: Callable[[Any], Any] = _as_it_is) -> None:
    """Run the rules' `setup`, if they have one. `enter` may put another in a method's place."""
    _pass_to(game, enter(game.setup)() if has_method(game, "setup") else None, 0, seats)


def take_turn(game: Any, seats: int, enter: Callable[[Any], Any] = _as_it_is) -> bool:
    """Run one turn, and say whether the game is over."""
    game._answers.rolled.clear()
    following = enter(game.turn)(game.seat)
    _pass_to(game, following, (game.seat + 1) % seats, seats)
    is_over = bool(enter(game.over)())
    game._answers.events.append("turn")
    return is_over


def _pass_to(game: Any, seat: Any, usual: int, seats: int) -> None:
    if seat is not None and seat not in range(seats):
        raise GameFault(
            f"this returns {seat!r}, but the seats count from 0 to {seats - 1}: return one of "
            "them, or nothing"
        )
    game.seat = usual if seat is None else int(seat)


def require_ranges(game: Any, fields: Iterable[TableField]) -> None:
    """Refuse a table on which a field is outside its range."""
    for field in fields:
        if not field.allows(value := game._table[field.name]):
            raise GameFault(f"{field.name} is {value}, outside its range: widen that")


def played(rules: Rules, answers: Answers) -> Playtest:
    """Play a whole game as plain Python."""
    game: Any = rules
    game._answers, fields, seats = answers, table_of(rules), seats_of(rules)
    set_up(game, seats)
    for _ in range(LONGEST_GAME):
        require_ranges(game, fields)
        if take_turn(game, seats):
            require_ranges(game, fields)
            table = {name: _as_lists(value) for name, value in game._table.items()}
            return Playtest(results(game), table, tuple(answers.moves), tuple(answers.events))
    raise GameFault(f"the game is not over after {LONGEST_GAME:,} turns: check over()")


def _as_lists(value: Any) -> Any:
    return [*map(_as_lists, value)] if isinstance(value, Row) else value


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
    """Return each player's result, once the game is over."""
    goal, teams, answers = goal_of(game), teams_of(game), game._answers
    counted = 0
    if goal.fewest is not None:
        counted = answers.events.count(event_name(goal.fewest) if goal.fewest else "turn")
    by_team = {
        team: payoff_of(game, team) + counted + sum(answers.gains[n] for n in team)
        for team in teams
    }
    return tuple(float(by_team[t]) for seat in range(game.players) for t in teams if seat in t)


def payoff_of(game: Any, team: tuple[int, ...]) -> float:
    """Return what a team gets for the table as it stands."""
    if has_method(game, "payoff"):
        paid, *others = map(game.payoff, team)
        if not isinstance(paid, Real | np.bool_):
            raise GameFault(f"payoff returns {paid!r}: return a number")
        if any(other != paid for other in others):
            raise GameFault(UNEQUAL_PAY)
        return float(paid)
    if not goal_of(game).is_share:
        return 0
    if len(teams := teams_of(game)) == 1 and seats_of(game) == game.players:
        raise GameFault(NO_RIVAL)
    if not isinstance(getattr(game, "score", None), list):
        raise GameFault(NO_PAYOFF)
    scripted = [(seat,) for seat in range(game.players, seats_of(game))]
    scores = [max(game.score[seat] for seat in one) for one in (*teams, *scripted)]
    return (scores[teams.index(team)] == max(scores)) / scores.count(max(scores))
