"""Where Oddsmith keeps its files, and how it writes them without ever leaving half of one."""

import contextlib
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

UNFINISHED, _LOCK = ".part", ".lock"
_DRAFTS = re.compile(r"\.oddsmith-\w{8}\.part")
_EARLIER_DRAFT = re.compile(r".+\.(npz|csv|drn|efg|toml|txt|py)\.[0-9a-f]{8}\.part")
"""As the first release named one."""


def store_folder() -> Path:
    """Where solutions are kept."""
    chosen = os.environ.get("ODDSMITH_CACHE")
    return Path(chosen).expanduser() if chosen else _user_cache()


def compile_folders() -> list[Path]:
    """Where compiled code may be kept, best first.

    Numba's cache holds pickles and machine code, so it stays out of a store that may be shared
    unless the user's own cache folder cannot be written.
    """
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    own = Path(chosen) / "oddsmith" if chosen else _user_cache()
    return [own / "compiled", store_folder() / "compiled"]


def _user_cache() -> Path:
    return platformdirs.user_cache_path("oddsmith", appauthor=False)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is completely written."""
    with drafts_in(path.parent) as drafts:
        with (drafts / "draft").open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (drafts / "draft").replace(path)


@contextlib.contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder for unfinished files. Any that a killed process has left there is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    remove_abandoned(folder)
    while True:
        drafts = new_folder_in(folder)
        try:
            with contextlib.ExitStack() as stack:
                try:
                    lock = stack.enter_context((drafts / _LOCK).open("wb"))
                except FileNotFoundError:
                    continue
                # Another process may have taken it for abandoned, in the moment before the lock.
                if _is_free(lock) and (drafts / _LOCK).exists():
                    yield drafts
                    return
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def new_folder_in(folder: Path) -> Path:
    """Make a hidden folder with a new name, and with the permissions of any other folder there.

    One from `mkdtemp` would be for its owner alone, and on Windows so would the files made in it,
    even after they are moved out.
    """
    path = folder / f".oddsmith-{secrets.token_hex(4)}{UNFINISHED}"
    path.mkdir()
    return path


def remove_abandoned(folder: Path) -> None:
    for path in folder.glob(f"*{UNFINISHED}"):
        with contextlib.suppress(OSError):
            if _EARLIER_DRAFT.fullmatch(path.name):
                path.unlink()
            elif _DRAFTS.fullmatch(path.name) and not path.is_symlink():
                with (path / _LOCK).open("ab") as lock:
                    if sys.platform != "win32" and _is_free(lock):
                        shutil.rmtree(path)
                if sys.platform == "win32":
                    # There, a file that is open cannot be removed.
                    (path / _LOCK).unlink()
                    shutil.rmtree(path)


def _is_free(lock: BinaryIO) -> bool:
    """If so, it is now held until it is closed, or the process dies."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True
