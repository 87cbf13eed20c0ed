"""A user's game: a Python file that defines a `Game`. Loading one runs it."""

import linecache
import sys
import zlib
from pathlib import Path
from types import ModuleType

from solver.description.game import Game
from solver.description.userfiles import read_text
from solver.errors import GameFault, OddsmithError
from solver.plain_rules import fault_in

_loaded: dict[str, tuple[str, Game]] = {}
"""By file: its text when it was last run, and its game."""


def is_file_name(name: object) -> bool:
    return isinstance(name, Path) or str(name).lower().endswith(".py")


def load(path: Path) -> Game:
    path = path.expanduser()
    text, file = read_text(path), str(path)
    known = _loaded.get(file)
    if not known or known[0] != text:
        known = _loaded[file] = text, _run(text, path)
    return known[1]


def fault_in_any(error: BaseException) -> GameFault | None:
    """An error as one line, if it came from a game file."""
    return next(filter(None, (fault_in(error, file) for file in _loaded)), None)


def _run(text: str, path: Path) -> Game:
    file = str(path)
    # The text as we read it, whatever its encoding; with no time, so that it is never read again.
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    module = ModuleType(f"oddsmith_game_{zlib.crc32(text.encode())}")
    module.__file__ = file
    # Compiled code that is loaded from the cache looks for its module by name.
    sys.modules[module.__name__] = module
    sys.path.append(str(path.resolve().parent))
    try:
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise fault_in(error, file) or GameFault(f"{file}: {error}") from None
    finally:
        sys.path.pop()
    games = [value for value in vars(module).values() if isinstance(value, Game)]
    game = vars(module).get("GAME", games[0] if len(games) == 1 else None)
    if not isinstance(game, Game):
        raise OddsmithError(
            f"{file} defines no game: end it with GAME = Game(fields=..., step=...)"
        )
    return game
