"""Compiling a game's rules under some settings, once for each machine."""

import contextlib
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from oddsmith.solver.language.compiler.declared import Declared
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.machine.program import Program, TurnProgram
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.files import compile_folders, replacing
from oddsmith.solver.runtime.jit.compiling import stopped_clock
from oddsmith.solver.runtime.jit.fingerprint import home_of, package_fingerprint
from oddsmith.solver.runtime.jit.numba_internals import platform

Built = TypeVar("Built")


def program_of(game: DiceGame, settings: Values, actions: Sequence[str]) -> Program:
    """Return the compiled rules, in which the given `actions` come first.

    Set-ups that are averaged over must number their actions and events alike. So unless the guide
    lists the actions, all the set-ups are compiled to find them.
    """
    events = [*game.guide.events]
    if not actions and any(setting.example for setting in game.settings):
        for setup in game.setups(game.with_every_draw(settings)):
            program = _program(game, setup.settings, [], [*game.guide.events])
            actions = [*dict.fromkeys([*actions, *program.actions])]
            events = [*dict.fromkeys([*events, *program.events])]
    return _program(game, settings, [*actions], events)


def _program(
    game: DiceGame, settings: Values, actions: Sequence[str], events: Sequence[str]
) -> Program:
    def built() -> Program:
        from oddsmith.solver.language.machine.building import build

        return build(Declared(game.configured(settings), events, game.guide.remember), actions)

    return once(game, built, spelled(settings), actions, events)


def turn_program_of(game: DiceGame, settings: Values, whole: Program) -> TurnProgram | None:
    """Return the rules compiled as a turn that tables share, if they can be split so."""

    def built() -> TurnProgram | None:
        from oddsmith.solver.language.machine.building import build_turn

        try:
            return build_turn(Declared(game.configured(settings), whole.events, ()), whole.actions)
        except GameFault:
            # An exit would have to remember what a state cannot hold.
            return None

    facts = "turn", spelled(settings), whole.actions, whole.events
    return once(game, built, *facts) if whole.outer[0] else None


def once(game: DiceGame, work: Callable[[], Built], *facts: object) -> Built:
    """Do some work that depends only on a game's code and some facts, and keep its result.

    It is kept with the compiled code, unless the game reads something that cannot be hashed.
    """
    # A program names the files of its lines, so another installation's is not this one's.
    tools = package_fingerprint("solver"), home_of("solver"), platform(), sys.version
    text = repr((game.code.digest, game.guide.remember, facts, tools))
    name = f"rules-{hashlib.sha256(text.encode()).hexdigest()[:24]}.pickle"
    paths = [folder / name for folder in compile_folders() if game.code.is_complete]
    for path in paths:
        try:
            return pickle.loads(path.read_bytes())
        except OSError:
            continue
        except (pickle.UnpicklingError, EOFError):
            logging.getLogger("oddsmith").warning("The compiled code in %s was unusable.", path)
    with stopped_clock():
        found = work()
    for path in paths:
        with contextlib.suppress(OSError):
            with replacing(path) as file:
                pickle.dump(found, file)
            break
    return found
