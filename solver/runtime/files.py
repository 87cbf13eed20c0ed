"""Where Oddsmith keeps its files, and how it writes them without ever leaving half of one."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

UNFINISHED = ".part"


def store_folder() -> Path:
    """Return where solutions are kept."""
    chosen = os.environ.get("ODDSMITH_CACHE")
    return Path(chosen).expanduser() if chosen else _user_cache()


def compile_folders() -> list[Path]:
    """Return where compiled code may be kept, best first.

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
    """Make a hidden folder for unfinished files, and remove any that a killed process has left."""
    folder.mkdir(parents=True, exist_ok=True)
    remove_abandoned(folder)
    drafts = new_name_in(folder)
    with _holding(drafts):
        # One from `mkdtemp` would be for its owner alone, and on Windows so would the files made
        # in it, even after they are moved out.
        drafts.mkdir()
        yield drafts


def new_name_in(folder: Path) -> Path:
    """Return a path for a hidden folder, which no other process will pick."""
    return folder / f".oddsmith-{secrets.token_hex(4)}{UNFINISHED}"


def remove_abandoned(folder: Path) -> None:
    """Remove the folders of drafts that no living process holds."""
    for drafts in folder.glob(f".oddsmith-{'?' * 8}{UNFINISHED}"):
        with contextlib.suppress(OSError), _holding(drafts):
            pass


@contextlib.contextmanager
def _holding(drafts: Path) -> Iterator[None]:
    """Lock a folder of drafts, or raise an OSError if it is held. Afterwards, remove it."""
    # It imports asyncio, which a command that only reads should not wait for.
    from filelock import FileLock

    lock = drafts.with_suffix(".lock")
    held = FileLock(lock).acquire(blocking=False)
    try:
        with held:
            try:
                yield
            finally:
                shutil.rmtree(drafts, ignore_errors=True)
    finally:
        lock.unlink(missing_ok=True)
