"""Where output goes. This is checked before any long work, so it imports nothing slow."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from solver.description import parsing
from solver.errors import OddsmithError, either, unknown
from solver.files import UNFINISHED, replacing

FORMATS = ("png", "svg", "pdf", "csv", "md")
CARD_FORMATS = ("pdf", "png", "svg", "html", "csv", "md")
EXPORT_FORMATS = ("csv", "drn", "efg")
REPORT_FORMATS = ("html", "pdf", "md")
PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11.0)}
"""In inches."""
_MEANT_AS_FILES = ("gif", "jpg", "jpeg", "webp", "eps", "html", "htm", "json", "txt", "xlsx")


@dataclass(frozen=True)
class Destination:
    folder: Path
    formats: tuple[str, ...]
    stem: str | None
    """The user's own name for the files, if `out` named a file."""


def destination(
    out: str | os.PathLike[str],
    formats: Iterable[str] | str | None,
    known: Sequence[str] = FORMATS,
    usual: Sequence[str] = FORMATS,
) -> Destination:
    """Understand `out` as a folder, or as a file if it ends in a format, and try writing there."""
    path = parsing.path("out", out)
    chosen = list(dict.fromkeys(known_format(name, known) for name in parsing.listed(formats)))
    is_file_name = path.suffix.lower()[1:] in FORMATS + EXPORT_FORMATS + _MEANT_AS_FILES
    if is_file_name and not os.path.isdir(path):  # noqa: PTH112
        own = known_format(path.suffix, known)
        if chosen and own not in chosen:
            raise OddsmithError(
                f"--out names a {own} file, but --format asks for {either(chosen)}: change one"
            )
        place = Destination(path.parent, tuple(chosen or [own]), path.stem)
    else:
        place = Destination(path, tuple(chosen or usual), None)
    try:
        place.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=place.folder).close()
    except OSError as error:
        raise unwritable(place.folder, error) from None
    return place


def place_for(
    out: str | os.PathLike[str] | None,
    formats: Iterable[str] | str | None,
    known: Sequence[str] = FORMATS,
    usual: Sequence[str] = FORMATS,
) -> Destination | None:
    """For work that writes only if it is given an `out`."""
    if out is None and formats:
        raise OddsmithError("formats are for files: say where to write them with out=")
    return None if out is None else destination(out, formats, known, usual)


@contextlib.contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A hidden folder in `folder`, where files wait until all are ready to `publish`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        drafts = folder / Path(tempfile.mkdtemp(UNFINISHED, ".oddsmith-", folder)).name
    except OSError as error:
        raise unwritable(folder, error) from None
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def draft(drafts: Path, files: Iterable[tuple[str, bytes]]) -> list[str]:
    names = []
    for name, content in files:
        try:
            (drafts / name).parent.mkdir(parents=True, exist_ok=True)
            (drafts / name).write_bytes(content)
        except OSError as error:
            raise unwritable(drafts.parent / name, error) from None
        names.append(name)
    return names


def publish(drafts: Path, names: Sequence[str]) -> list[Path]:
    """Move drafts into their places: all of them, or none."""
    replaced: list[tuple[Path, Path]] = []
    place = drafts.parent
    try:
        spares = Path(tempfile.mkdtemp(dir=drafts))
        for number, name in enumerate(names):
            place, earlier = drafts.parent / name, spares / str(number)
            place.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(place):
                shutil.copy2(place, earlier, follow_symlinks=False)
            (drafts / name).replace(place)
            replaced.append((place, earlier))
    except BaseException as error:
        for done, earlier in replaced:
            earlier.replace(done) if os.path.lexists(earlier) else done.unlink()
        raise unwritable(place, error) if isinstance(error, OSError) else error from None
    return [place for place, _ in replaced]


def write_all(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[Path]:
    """Write files by name. If anything fails, the folder keeps what it had."""
    with drafting(folder) as drafts:
        return publish(drafts, draft(drafts, files))


def write_in_pieces(path: Path, pieces: Iterable[bytes]) -> Path:
    try:
        with replacing(path) as file:
            file.writelines(pieces)
    except OSError as error:
        raise unwritable(path, error) from None
    return path


def write_new(out: str | os.PathLike[str], text: str) -> Path:
    """Write a file for the user to edit, and so never over one that they may have edited."""
    path = parsing.path("out", out)
    if os.path.lexists(path):
        raise OddsmithError(f"{str(out)!r} already exists: choose a new file name with --out")
    return write_in_pieces(path, [text.encode()])


def known_format(name: str, known: Sequence[str] = FORMATS) -> str:
    cleaned = parsing.tidy(name).removeprefix(".").replace("markdown", "md")
    if cleaned not in known:
        raise unknown("format", name, known)
    return cleaned


def unwritable(path: Path, error: OSError) -> OddsmithError:
    cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
    return OddsmithError(
        f"cannot write to {str(path)!r} ({cause}): choose another place with --out"
    )
