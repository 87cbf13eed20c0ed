"""Which files Oddsmith wrote, and whether anyone has changed them since.

Each folder that is written to has a hidden list of names and hashes, so it still holds when the
folder is moved or sent on.
"""

import hashlib
import os
from pathlib import Path

LIST_NAME = ".oddsmith-written"
_HEADING = b"# Version 1. Oddsmith replaces a file only while it has a SHA-256 hash listed here.\n"


def is_replaceable(path: Path) -> bool:
    """Say whether a file can be written at this path without losing anyone's work."""
    if not path.is_file():
        # A folder is no danger, since writing fails there.
        return path.is_dir() or not os.path.lexists(path)
    try:
        return path.stat().st_size == 0 or _entry(path, path.name) in _listed(path.parent)
    except OSError:
        return False


def record(draft: Path, place: Path) -> None:
    """List a draft as ours under the name that it is about to get.

    Entries are only ever added, so neither a kill nor another writer can lose one.
    """
    listed, entry = _listed(place.parent), _entry(draft, place.name)
    if entry not in listed:
        with (place.parent / LIST_NAME).open("ab") as file:
            file.write(entry if listed else _HEADING + entry)


def _entry(content: Path, name: str) -> bytes:
    with content.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return digest.encode() + b"  " + os.fsencode(name) + b"\n"


def _listed(folder: Path) -> bytes:
    path = folder / LIST_NAME
    return path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
