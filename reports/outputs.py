"""Where output goes. This is checked before any long work, so it imports nothing slow."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from solver.description.parsing import listed, tidy
from solver.errors import OddsmithError, unknown
from solver.files import replacing

FORMATS = ("png", "svg", "pdf", "csv", "md")
_MEANT_AS_FILES = ("gif", "jpg", "jpeg", "webp", "eps", "html", "json", "txt", "xlsx")


@dataclass(frozen=True)
class Destination:
    folder: Path
    formats: tuple[str, ...]
    stem: str | None
    """The user's own name for the files, if `out` named a file."""


def destination(out: str | os.PathLike[str], formats: Iterable[str] | str | None) -> Destination:
    """Understand `out` as a folder, or as a file if it ends in a format, and try writing there."""
    path = Path(out).expanduser()
    chosen = [known_format(name) for name in listed(formats)]
    if path.suffix.lower()[1:] in FORMATS + _MEANT_AS_FILES and not os.path.isdir(path):  # noqa: PTH112
        place = Destination(path.parent, tuple(chosen or [known_format(path.suffix)]), path.stem)
    else:
        place = Destination(path, tuple(dict.fromkeys(chosen or FORMATS)), None)
    try:
        place.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=place.folder).close()
    except OSError as error:
        raise unwritable(place.folder, error) from None
    return place


def write_new(out: str, text: str) -> Path:
    """Write a file for the user to edit, and so never over one that they may have edited."""
    path = Path(out).expanduser()
    if os.path.lexists(path):
        raise OddsmithError(f"{out!r} already exists: choose a new file name with --out")
    try:
        with replacing(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise unwritable(path, error) from None
    return path


def known_format(name: str) -> str:
    cleaned = tidy(name).removeprefix(".").replace("markdown", "md")
    if cleaned not in FORMATS:
        raise unknown("format", name, FORMATS)
    return cleaned


def unwritable(path: Path, error: OSError) -> OddsmithError:
    cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
    return OddsmithError(
        f"cannot write to {str(path)!r} ({cause}): choose another place with --out"
    )
