"""A user's game: a Python file that defines a class of rules. Loading one runs it.

It and the user's modules that it imports are read afresh each time, so an edit is never missed.
"""

import contextlib
import importlib.abc
import importlib.util
import linecache
import re
import sys
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from oddsmith.solver.language.compiler.source import SOURCE
from oddsmith.solver.language.game import DiceGame, game_of
from oddsmith.solver.language.rules.base import Rules
from oddsmith.solver.language.tracebacks import fault_in
from oddsmith.solver.runtime.errors import GameFault, OddsmithError
from oddsmith.solver.runtime.jit.fingerprint import is_installed, is_ours
from oddsmith.solver.runtime.user_files import read_source

Texts = dict[str, Sequence[str]]
"""By a module's name, its file and its text; both are empty for a folder that only holds others."""
_STEP_FORM = re.compile(r"\bFields\(\)")
_MAIN = ""
"""Among those names, the game file's."""


@dataclass(frozen=True)
class _Loaded:
    texts: Texts
    game: DiceGame


_loaded: dict[str, _Loaded] = {}
"""By file."""
_imported: dict[str, ModuleType] = {}
_running: set[str] = set()
_one_at_a_time = threading.RLock()


def is_file_name(name: object) -> bool:
    """Say whether a game is given by its file, and not by a name."""
    return isinstance(name, Path) or str(name).lower().endswith(".py")


def in_a_command(game: str) -> str:
    """Name a game as a command's argument, without the folders of its author's machine."""
    name = Path(game).name
    return f"./{name}" if name.startswith("-") else name


def load(path: Path, sent: Mapping[str, Sequence[str]] | None = None) -> DiceGame:
    """Run a game file, and return its game.

    Texts that were `sent` take the place of this machine's files.
    """
    file = str(path.expanduser())
    texts: Texts = dict(sent or {_MAIN: (file, read_source(Path(file)))})
    with _one_at_a_time:
        found, known = _Loaded(texts, _run(texts, file)), _loaded.get(file)
    # An earlier game that is just the same has its code compiled already.
    if not (known and known.texts == texts and known.game.stands_for(found.game)):
        _loaded[file] = found
    return _loaded[file].game


def texts_of(game: DiceGame) -> tuple[str, Texts]:
    """Return what another process must `load` to get the same game."""
    if not game.file:
        raise OddsmithError(
            "other processes cannot see this game: put it in a file, and give its name"
        )
    file = next((file for file, one in _loaded.items() if one.game is game), None)
    if file is None:
        if game.file in _running:
            raise OddsmithError(
                f"other processes must run {game.name} to see its game: put the work in it "
                "under if __name__ == '__main__'"
            )
        load(Path(file := game.file))
    return str(Path(file).resolve()), _loaded[file].texts


def fault_in_any(error: BaseException) -> GameFault | None:
    """Return an error as one line, if it came from a game file."""
    files = (file for one in _loaded.values() for file, _ in reversed(one.texts.values()))
    return next(filter(None, (fault_in(error, file) for file in files)), None)


def _execute(module: ModuleType, file: str, text: str) -> None:
    # With no time, so that the file is never read again.
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    vars(module)[SOURCE] = text
    exec(compile(text, file, "exec", dont_inherit=True), vars(module))


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the user's own modules from `texts`, to which it adds those that are not there."""

    def __init__(self, texts: Texts, folder: Path) -> None:
        self._texts, self._folder = texts, folder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        # As in Python, what lies beside the game comes first; but Python's own modules stay.
        is_beside = path is None and name not in sys.stdlib_module_names
        spec = PathFinder.find_spec(name, [str(self._folder)]) if is_beside else None
        spec = spec if spec and spec.origin else PathFinder.find_spec(name, path)
        if name not in self._texts:
            places = spec and ([spec.origin] if spec.origin else spec.submodule_search_locations)
            if not spec or any(map(is_installed, places or ())) or is_ours(ModuleType(name)):
                return None
            if spec.origin and not spec.origin.endswith(".py"):
                return None
            source = spec.origin and read_source(Path(spec.origin), is_imported=True)
            self._texts[name] = spec.origin or "", source or ""
        file = self._texts[name][0]
        own = ModuleSpec(name, self, origin=file or None)
        own.has_location = bool(file)
        if not file or Path(file).stem == "__init__":
            own.submodule_search_locations = list((spec and spec.submodule_search_locations) or ())
        return own

    def exec_module(self, module: ModuleType) -> None:
        _imported[module.__name__] = module
        _execute(module, *self._texts[module.__name__])


@contextlib.contextmanager
def _importing(texts: Texts, folder: Path) -> Iterator[None]:
    # They stay imported until the next game is loaded, as cached code looks for them by name.
    for name, module in _imported.items():
        if sys.modules.get(name) is module:
            del sys.modules[name]
    _imported.clear()
    # What the caller has imported may be out of date, or be another file of the same name.
    hidden = {
        name: sys.modules.pop(name) for name, one in [*sys.modules.items()] if _is_users(name, one)
    }
    importlib.invalidate_caches()
    sys.path.append(str(folder))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), importer := _Importer(texts, folder))
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        sys.path.remove(str(folder))
        sys.modules.update(hidden)


def _is_users(name: str, module: ModuleType) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    is_kept = name in ("__main__", "__mp_main__") or name.startswith("oddsmith")
    return isinstance(file, str) and file.endswith(".py") and not (is_kept or is_installed(file))


def _run(texts: Texts, file: str) -> DiceGame:
    named, text = texts[_MAIN]
    module = ModuleType(f"oddsmith_game_{zlib.crc32(text.encode())}")
    module.__file__ = str(Path(file).resolve())
    sys.modules[module.__name__] = module
    _running.add(file)
    try:
        with _importing(texts, Path(module.__file__).parent):
            _execute(module, file, text)
    except (Exception, SystemExit) as error:
        is_unknown = isinstance(error, ImportError | NameError | AttributeError)
        if is_unknown and any(_STEP_FORM.search(own) for _, own in texts.values()):
            raise OddsmithError(
                f"{named} is in the step form, which Oddsmith no longer runs: rewrite it as a "
                'class of rules, as CHANGELOG.md shows under "The step form"'
            ) from None
        files = [*(own for own, _ in reversed(texts.values())), file]
        faults = filter(None, (fault_in(error, own) for own in files))
        raise next(faults, GameFault(f"{named}: {error}")) from None
    finally:
        _running.discard(file)
    games = [module.GAME] if "GAME" in vars(module) else _classes(module)
    if len(games) > 1:
        raise OddsmithError(f"{named} defines several games: end it with GAME = and the one to use")
    if games and isinstance(games[0], type) and issubclass(games[0], Rules):
        try:
            return game_of(games[0], file=file)
        except OddsmithError as error:
            raise GameFault(f"{named}: {error}") from None
    raise OddsmithError(
        f"{named} defines no game: write a class that derives from Rules, as 'oddsmith new' does"
    )


def _classes(module: ModuleType) -> list[Any]:
    """Its own before those that it imports, and none that another derives from."""
    kinds = {
        one: None
        for one in vars(module).values()
        if isinstance(one, type) and issubclass(one, Rules) and one is not Rules
    }
    own = [one for one in kinds if one.__module__ == module.__name__] or [*kinds]
    return [one for one in own if not any(one in other.__mro__[1:] for other in own)]
