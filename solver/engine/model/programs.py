"""Making a game's program: compiled if that is exact, and else replayed as plain Python.

A user's rules are lowered afresh in each process, and known by what they are lowered to. Only the
machine code for that, and the results of checks, are kept on the machine.
"""

import contextlib
import functools
import hashlib
import logging
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from oddsmith.solver.language.compiler.declared import Declared
from oddsmith.solver.language.compiler.ir import Declined
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.machine.program import Program, TurnProgram
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.files import compile_folders, replacing
from oddsmith.solver.runtime.jit.compiling import stopped_clock
from oddsmith.solver.runtime.jit.fingerprint import home_of, package_fingerprint
from oddsmith.solver.runtime.jit.numba_internals import object_code, platform
from oddsmith.solver.runtime.recursion import deep_recursion
from oddsmith.solver.runtime.threads import thread_count

Built = TypeVar("Built")
Trial = Callable[[Values, Program], Any]
"""This makes a model that runs a given program."""
_lessons = weakref.WeakKeyDictionary[DiceGame, dict[str, Lessons]]()


def program_of(game: DiceGame, settings: Values, actions: Sequence[str], trial: Trial) -> Program:
    """Return the program of some rules, in which the given `actions` come first.

    Set-ups that are averaged over must number their actions and events alike. So unless the guide
    lists the actions, all the set-ups are compiled to find them.
    """
    _compile_ahead()
    events, own = [*game.guide.events], partial(_program, game, trial)
    if not actions and any(setting.example for setting in game.settings):
        actions, events = once(
            game,
            partial(_names_in_all, game, settings, own),
            "names",
            spelled(game.with_every_draw(settings)),
        )
    return own(settings, actions, events)


@functools.cache
def _compile_ahead() -> object:
    """On an installation's first use, have another core compile what a solve will need."""
    paths = _paths_for("ahead")
    if any(_read(paths)) or thread_count() == 1:
        return None
    _write(paths, True)
    command = [sys.executable, "-P", "-m", "oddsmith.solver.engine.exact.ahead"]
    with contextlib.suppress(OSError):
        # It ends when its input does, and takes no Ctrl-C from the terminal.
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    return None


def _names_in_all(
    game: DiceGame, settings: Values, own: Callable[..., Program]
) -> tuple[list[str], list[str]]:
    setups = game.setups(game.with_every_draw(settings))
    programs = [own(setup.settings, [], [*game.guide.events]) for setup in setups]
    actions = dict.fromkeys(name for one in programs for name in one.actions)
    return [*actions], [*dict.fromkeys(name for one in programs for name in one.events)]


def _program(
    game: DiceGame, trial: Trial, settings: Values, actions: Sequence[str], events: Sequence[str]
) -> Program:
    declare = partial(Declared, game.configured(settings), events, game.guide.remember)

    def built() -> Program:
        lessons = lessons_for(game, settings)
        while True:
            try:
                return _checked(game, settings, declare, actions, lessons, partial(trial, settings))
            except Declined as declined:
                lessons = replace(lessons, declined=(*declined.causes.items(),))
            except Learned as learned:
                learn(game, settings, lessons := replace(lessons, **learned.lessons))

    with stopped_clock():
        return built() if game.source else once(game, built, spelled(settings), actions, events)


def _checked(
    game: DiceGame,
    settings: Values,
    declare: Any,
    actions: Sequence[str],
    lessons: Lessons,
    trial: Callable[[Program], Any],
) -> Program:
    """Build a program, and check it against CPython if it is new."""
    from oddsmith.solver.engine.model.checking import check_program

    with_marks = None
    if lessons.declined:
        from oddsmith.solver.language.replayer.building import replayed

        program = replayed(game.name, declare, actions, lessons)
    else:
        from oddsmith.solver.language.machine.building import draft

        with deep_recursion():
            own = draft(declare, actions, lessons.may_turn_seats)
        program = replace(own.program, code=_code_for(own.text))

        def with_marks() -> Any:
            return trial(own.with_marks())

    def check() -> None:
        check_program(trial(program), with_marks)

    check_once(game, settings, check, "as in Python", program.digest)
    return program


def turn_program_of(game: DiceGame, settings: Values, whole: Program) -> TurnProgram | None:
    """Return the rules compiled as a turn that tables share, if they can be split so."""

    def built() -> TurnProgram | None:
        from oddsmith.solver.language.machine.building import draft_turn

        own = Declared(game.configured(settings), whole.events, (), whole.forms)
        own.has_fractions = bool(whole.fractions)
        try:
            with deep_recursion():
                program, text = draft_turn(own, whole.actions)
        except Declined:
            # An exit would have to remember what a state cannot hold.
            return None
        return replace(program, code=_code_for(text))

    if not whole.outer[0]:
        return None
    with stopped_clock():
        return built() if game.source else once(game, built, "turn", whole.digest)


def _code_for(text: str) -> bytes:
    return _kept(_paths_for(text), partial(object_code, text))


def lessons_for(game: DiceGame, settings: Values) -> Lessons:
    """Return what earlier programs of these rules have shown."""
    paths = _paths_for(game.code.key(), spelled(settings), game.file)
    found = _lessons.get(game, {}).get(spelled(settings)) or next(_read(paths), None)
    return found or Lessons()


def learn(game: DiceGame, settings: Values, lessons: Lessons) -> None:
    """Keep some lessons for each later program of these rules."""
    _lessons.setdefault(game, {})[spelled(settings)] = lessons
    if game.code.is_complete:
        _write(_paths_for(game.code.digest, spelled(settings), game.file), lessons)


def once(game: DiceGame, work: Callable[[], Built], *facts: object) -> Built:
    """Do some work that depends only on a game's code and some facts, and keep its result.

    It is kept with the compiled code, unless the game reads something that cannot be hashed.
    """
    paths = _paths_for(game.code.digest, game.guide.remember, facts)
    return _kept(paths if game.code.is_complete else [], work)


def check_once(
    game: DiceGame, settings: Values, check: Callable[[], None], name: str, facts: object
) -> None:
    """Run a check of some rules, unless a program with the same `facts` has passed it.

    The set-ups of a built-in game share one check, as the tests go through them all.
    """
    once(game, check, name, facts if game.source else spelled(game.with_every_draw(settings)))


def _paths_for(*facts: object) -> list[Path]:
    # A program names the files of its lines, so another installation's is not this one's.
    tools = package_fingerprint("solver"), home_of("solver"), platform(), sys.version
    digest = hashlib.sha256(repr((facts, tools)).encode()).hexdigest()[:24]
    return [folder / f"rules-{digest}.pickle" for folder in compile_folders()]


def _kept(paths: Sequence[Path], work: Callable[[], Built]) -> Built:
    for found in _read(paths):
        return found
    with stopped_clock():
        found = work()
    _write(paths, found)
    return found


def _read(paths: Sequence[Path]) -> Iterator[Any]:
    for path in paths:
        try:
            yield pickle.loads(path.read_bytes())
        except OSError:
            continue
        except (pickle.UnpicklingError, EOFError):
            logging.getLogger("oddsmith").warning("The compiled code in %s was unusable.", path)


def _write(paths: Sequence[Path], found: object) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            with replacing(path) as file:
                pickle.dump(found, file)
            break
