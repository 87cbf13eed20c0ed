"""Where Oddsmith keeps its files, and how it writes them without ever leaving half of one."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

UNFINISHED = ".part"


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
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}{UNFINISHED}")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
