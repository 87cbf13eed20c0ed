"""From a class of rules under some settings to a program that replays them."""

import hashlib
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from oddsmith.solver.language.compiler.declared import PAUSE, TABLE, Declared
from oddsmith.solver.language.compiler.lowering import Forms
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.machine.program import OptionTable, Program
from oddsmith.solver.language.replayer.callbacks import Callbacks
from oddsmith.solver.language.replayer.guards import GUARD, RanOn, TooDeep
from oddsmith.solver.language.replayer.replayer import MOST_ACTIONS, Replayer
from oddsmith.solver.language.replayer.run import State
from oddsmith.solver.language.replayer.stops import OPENING, STARTING
from oddsmith.solver.language.replayer.surroundings import Surroundings
from oddsmith.solver.language.rules.base import has_method
from oddsmith.solver.language.rules.moves import FIRST_FIELD
from oddsmith.solver.language.rules.playtest import no_points
from oddsmith.solver.runtime.errors import GameFault

_FIRST_MOVES, _SAMPLED_MOVES, _LONGEST_GAME = 2000, 3000, 600
_SPARE_VARIABLES = 2


def replayed(
    name: str, declare: Callable[[Forms], Declared], actions: Sequence[str], lessons: Lessons
) -> Program:
    """Make the program, after a first look at the game to see what its states must hold."""
    game = declare({})
    around = Surroundings(game.rules)
    around.require_steady()
    while True:
        loose = [name for name, field in game.fields.items() if not field.is_plain]
        own = declare(dict.fromkeys([*loose, *lessons.loose], 2))
        own.events = [*dict.fromkeys([*own.events, *lessons.events])]
        require_a_result(own, around)
        replayer = Replayer(own, around, lessons, actions)
        try:
            with GUARD:
                opened = GUARD.files_opened
                opening = replayer.opening(OPENING if has_method(own.rules, "setup") else STARTING)
                digest = _looked_at(replayer, opening)
                reads_files = GUARD.files_opened > opened
            break
        except Learned as learned:
            lessons = replace(lessons, **learned.lessons)
    around.require_unchanged()
    reads_the_outside = (
        reads_files
        or lessons.reads_the_outside
        or bool(around.names & {"open", "environ", "getenv"})
    )
    width = own.end + 2 * (max(replayer.stops.most_held, lessons.variables) + _SPARE_VARIABLES)
    return _program(Callbacks(name, replayer, width, reads_the_outside), width, opening, digest)


def require_a_result(game: Declared, around: Surroundings) -> None:
    """Refuse rules that lack a method, or in which nothing counts."""
    for name, signature in ("turn", "turn(self, me)"), ("over", "over(self)"):
        if not has_method(game.rules, name):
            raise GameFault(f"{type(game.rules).__name__} needs a method {signature}: add one")
    if not game.goal.is_share and game.goal.fewest is None:
        game.has_gains = "gain" in around.names
        if not (game.has_gains or has_method(game.rules, "payoff")):
            raise GameFault(no_points(game.fields.get("score")))


def _looked_at(replayer: Replayer, opening: State) -> str:
    """Go through the first moves and some random games, and return a hash of what happened.

    A fault is left for a solve to meet, which says how play comes to it.
    """
    digest, chance = hashlib.sha256(), Random(0)

    def following(moves: Callable[[], Sequence[list[int]]]) -> list[State]:
        try:
            rows = moves()
        except (Learned, TooDeep):
            raise
        except RanOn:
            replayer.moves += _FIRST_MOVES + _SAMPLED_MOVES
            return []
        except (Exception, SystemExit):
            replayer.moves += 1
            return []
        digest.update(
            repr([(row[:FIRST_FIELD], row[TABLE : replayer.game.end]) for row in rows]).encode()
        )
        return [[0] * FIRST_FIELD + row[FIRST_FIELD:] for row in rows]

    # Breadth first, so that the way to each pause is short.
    waiting, seen = deque([opening]), {(*opening,)}
    while waiting and replayer.moves < _FIRST_MOVES:
        for state in following(lambda: replayer.listed(waiting.popleft()).rows):
            if (*state,) not in seen:
                seen.add((*state,))
                waiting.append(state)
    most = replayer.moves + _SAMPLED_MOVES * bool(waiting)
    while replayer.moves < most:
        state = opening
        for _ in range(_LONGEST_GAME):
            if not (after := following(lambda own=state: replayer.sampled(own, chance).rows)):  # type: ignore[misc]
                break
            state = after[0]
    return digest.hexdigest()


def _program(callbacks: Callbacks, width: int, opening: State, played: str) -> Program:
    replayer = callbacks.replayer
    game, stops, lessons = replayer.game, replayer.stops, replayer.lessons
    for number in range(len(stops.stops)):
        stops.describe(number)
    open_ended = [
        cell
        for name, field in game.fields.items()
        if field.high is None
        for cell in game.cells_of(name).ravel()[not field.is_plain :: 2 - field.is_plain].tolist()
    ]
    keeps = OptionTable((), range(MOST_ACTIONS, 2 * MOST_ACTIONS), 0, replayer.keeps)
    facts = (
        played,
        [*replayer.run.twins.texts.values()],
        stops.meaning(opening),
        sys.version_info[:2],
    )
    return Program(
        code=b"",
        width=width,
        memory=len(callbacks.memory),
        stops=stops.stops,
        opening=opening[PAUSE],
        actions=replayer.actions,
        tables=(keeps,),
        events=tuple(game.events),
        faults=callbacks.faults,
        symbols={},
        open_ended=(*open_ended, *range(game.end + 1, width, 2)),
        turns_seats=False,
        has_symmetry=has_method(game.rules, "canonical"),
        has_other_deciders=game.seats > 1,
        has_gains=game.has_gains,
        payoffs=(0, 1) if game.goal.is_share else None,
        outer=((),) * game.seats,
        table=(*opening[TABLE:],),
        forms=game.forms,
        slots=replayer.slots(),
        digest=hashlib.sha256(
            repr((facts, lessons.merges, lessons.has_recursion)).encode()
        ).hexdigest()[:24],
        fractions=callbacks.fractions_at * lessons.has_fractions,
        replay=callbacks,
    )
