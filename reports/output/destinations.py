"""Where output goes. This is checked before any long work, so it imports nothing slow."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oddsmith.reports.output.provenance import is_replaceable, record
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, either, unknown
from oddsmith.solver.runtime.files import drafts_in, new_name_in, replacing

FORMATS = ("png", "svg", "pdf", "csv", "md")
CARD_FORMATS = ("pdf", "png", "svg", "html", "csv", "md")
EXPORT_FORMATS = ("csv", "drn", "efg")
REPORT_FORMATS = ("html", "pdf", "md")
PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11.0)}
"""In inches."""
_ELSEWHERE = "choose another place with --out"
_MEANT_AS_FILES = ("gif", "jpg", "jpeg", "webp", "eps", "html", "htm", "json", "txt", "xlsx")

Content = bytes | Iterable[bytes]
"""A file's bytes. A large file comes in pieces."""


@dataclass(frozen=True)
class Destination:
    """A destination says where files go, in which formats, and whether they may replace others."""

    folder: Path
    formats: tuple[str, ...]
    stem: str | None
    """The user's own name for the files, if `out` named a file."""
    overwrite: bool = False
    """Whether to replace files that are not ours, or that have been edited."""

    def require_free(self, name: str) -> None:
        """Refuse to go on if writing a file of this name would lose someone's work."""
        if not (self.overwrite or is_replaceable(self.folder / name)):
            raise OddsmithError(
                f"{str(self.folder / name)!r} is in the way, and is not as Oddsmith wrote it: move "
                "it, choose another place with --out, or add --overwrite"
            )


def destination(
    out: str | os.PathLike[str],
    formats: Iterable[str] | str | None,
    known: Sequence[str] = FORMATS,
    usual: Sequence[str] = FORMATS,
    overwrite: bool = False,
) -> Destination:
    """Read `out` as a folder, or as a file if it ends in a format, and try writing there."""
    path = parsing.path("out", out)
    chosen = list(dict.fromkeys(known_format(name, known) for name in parsing.listed(formats)))
    is_file_name = path.suffix.lower()[1:] in FORMATS + EXPORT_FORMATS + _MEANT_AS_FILES
    if is_file_name and not os.path.isdir(path):  # noqa: PTH112
        own = known_format(path.suffix, known)
        if chosen and own not in chosen:
            raise OddsmithError(
                f"--out names a {own} file, but --format asks for {either(chosen)}: change one"
            )
        place = Destination(path.parent, tuple(chosen or [own]), path.stem, overwrite)
        place.require_free(f"{path.stem}.{own}")
    else:
        place = Destination(path, tuple(chosen or usual), None, overwrite)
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
    overwrite: bool = False,
) -> Destination | None:
    """Return the destination of work that writes only if it is given an `out`."""
    if out is None and formats:
        raise OddsmithError("formats are for files: say where to write them with out=")
    return None if out is None else destination(out, formats, known, usual, overwrite)


@contextlib.contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Make a hidden folder in `folder`, where files wait until all are ready to `publish`."""
    with contextlib.ExitStack() as stack:
        try:
            drafts = stack.enter_context(drafts_in(folder))
        except OSError as error:
            raise unwritable(folder, error) from None
        yield drafts


def draft(drafts: Path, files: Iterable[tuple[str, Content]]) -> list[str]:
    """Write files by name among the drafts, and return their names."""
    names = []
    for name, content in files:
        try:
            (drafts / name).parent.mkdir(parents=True, exist_ok=True)
            with (drafts / name).open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        except OSError as error:
            raise unwritable(drafts.parent / name, error) from None
        names.append(name)
    return names


def publish(drafts: Path, names: Sequence[str], to: Destination) -> list[Path]:
    """Move drafts into their places: all of them, or none."""
    for name in names:
        to.require_free(name)
    replaced: list[tuple[Path, Path]] = []
    place = drafts.parent
    try:
        spares = new_name_in(drafts)
        spares.mkdir()
        for number, name in enumerate(names):
            place, earlier = drafts.parent / name, spares / str(number)
            place.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(place):
                shutil.copy2(place, earlier, follow_symlinks=False)
            record(drafts / name, place)
            (drafts / name).replace(place)
            replaced.append((place, earlier))
    except BaseException as error:
        for done, earlier in replaced:
            earlier.replace(done) if os.path.lexists(earlier) else done.unlink()
        raise unwritable(place, error) if isinstance(error, OSError) else error from None
    return [place for place, _ in replaced]


def write_all(to: Destination, files: Iterable[tuple[str, Content]]) -> list[Path]:
    """Write files by name. If anything fails, the folder keeps what it had."""
    with drafting(to.folder) as drafts:
        return publish(drafts, draft(drafts, files), to)


def write_text(path: Path, text: str, fix: str = _ELSEWHERE) -> Path:
    """Write a file that is the user's from then on, in place of whatever is there."""
    try:
        with replacing(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise unwritable(path, error, fix) from None
    return path


def write_new(
    out: str | os.PathLike[str], text: str, overwrite: bool = False, fix: str | None = None
) -> Path:
    """Write a file for the user to edit, and so never over one that they may have edited."""
    path = parsing.path("out", out)
    if os.path.lexists(path) and not (path.is_file() and (overwrite or not path.stat().st_size)):
        other = fix or "choose a new file name with --out, or add --overwrite"
        raise OddsmithError(f"{str(out)!r} already exists: {other}")
    return write_text(path, text, fix or _ELSEWHERE)


def known_format(name: str, known: Sequence[str] = FORMATS) -> str:
    """Read the name of a format, which may be a file's suffix."""
    cleaned = parsing.tidy(name).removeprefix(".").replace("markdown", "md")
    if cleaned not in known:
        raise unknown("format", name, known)
    return cleaned


def unwritable(path: Path, error: OSError, fix: str = _ELSEWHERE) -> OddsmithError:
    cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
    return OddsmithError(f"cannot write to {str(path)!r} ({cause}): {fix}")
