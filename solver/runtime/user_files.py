"""Reading the small files that people write, however their editor or spreadsheet saved them."""

import contextlib
import csv
import importlib.util
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.parsing import tidy

LARGEST_FILE = 1_000_000
VERSION = 1
"""Of both the house-rules file and a table. A file that gives none is version 1."""

_ENCODINGS = ["utf_8", "cp1252", "latin_1"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ZIP = b"PK\x03\x04"
"""How a spreadsheet's or a word processor's own file begins."""
_SEPARATORS = ",;\t|"
# Not a spreadsheet's #VALUE!, #N/A or ###, which must not make a row vanish.
_COMMENT = re.compile(r"#+\s|#\d|#\w?[a-z]")


@contextlib.contextmanager
def blamed(place: str) -> Iterator[None]:
    """Put the place in front of any error."""
    try:
        yield
    except OddsmithError as error:
        raise OddsmithError(f"{place}: {error}") from None


def read_text(path: Path) -> str:
    """Read a text file in any usual encoding, with plain line ends."""
    text = _decoded(_content(path)).replace("\ufeff", "")
    return _as_text(path, text, may_be_empty=False)


def read_source(path: Path, is_imported: bool = False) -> str:
    """Read Python code as Python does. What Python would refuse is read as any other text."""
    content = path.read_bytes() if is_imported else _content(path)
    try:
        text = importlib.util.decode_source(content)
    except (SyntaxError, UnicodeError):
        text = "\0"
    return _as_text(path, _decoded(content) if "\0" in text else text, is_imported)


def _content(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "not a file name"
        raise OddsmithError(f"cannot read {str(path)!r} ({cause}): check the path") from None
    if len(content) > LARGEST_FILE:
        raise OddsmithError(f"{path} is over 1 MB, far more than it needs: is it the right file?")
    if content.startswith(_ZIP):
        raise _not_text(path)
    return content


def _decoded(content: bytes) -> str:
    """Return the text in any encoding that editors and spreadsheets save, or else a NUL."""
    # A few lines are too few to judge by their letters, so valid UTF-8 comes first.
    allowed = _WIDE_ENCODINGS if b"\0" in content else _ENCODINGS
    found = charset_normalizer.from_bytes(content, cp_isolation=allowed, threshold=10)
    return str(min(found, key=lambda one: "utf_8" not in one.could_be_from_charset, default="\0"))


def _as_text(path: Path, text: str, may_be_empty: bool) -> str:
    if not (may_be_empty or text.strip()):
        raise OddsmithError(f"{path} is empty: check that it was saved")
    if "\0" in text:
        raise _not_text(path)
    return re.sub(r"\r+\n|\r", "\n", text.rstrip("\x1a"))


def _not_text(path: Path) -> OddsmithError:
    return OddsmithError(f"{path} is not a text file: save it as plain text or CSV")


def require_known_version(version: object) -> None:
    """Refuse a file whose format has a version that this Oddsmith does not know."""
    if tidy(version) != str(VERSION):
        raise OddsmithError(
            f"this is version {quote(version)} of the format, and this Oddsmith reads version "
            f"{VERSION}: upgrade Oddsmith"
        )


@dataclass(frozen=True)
class Row:
    """This is one row of a table, with its place in the file for errors."""

    place: str
    cells: dict[str, str]


def read_table(path: Path, columns: Mapping[str, Sequence[str]]) -> list[Row]:
    """Return the rows under a CSV file's header.

    `columns` gives each wanted one's other spellings.
    """
    text = read_text(path)
    if version := re.search(r"^\W*oddsmith\b.*?\bversion (\w+)", text, re.I | re.M):
        with blamed(str(path)):
            require_known_version(version[1])
    names = {word: name for name, others in columns.items() for word in (name, *others)}
    nearest: tuple[int, str] = (0, f"{path}: no line names the columns")
    for separator in _SEPARATORS:
        records = _records(path, text, separator)
        for place, cells in records:
            header = [names.get(" ".join(re.findall(r"[^\W_]+", tidy(cell)))) for cell in cells]
            if missing := [name for name in columns if name not in header]:
                lacking = f"{place}: the header lacks {' and '.join(missing)}"
                nearest = max(nearest, (len(columns) - len(missing), lacking), key=lambda n: n[0])
                continue
            if twice := [name for name in columns if header.count(name) > 1]:
                raise OddsmithError(f"{place}: the header has {twice[0]} twice: keep one")
            rows = [_row(*record, header, separator) for record in records if record[1] != cells]
            if not rows:
                raise OddsmithError(f"{place}: no rows follow the header: add them below it")
            return rows
    raise OddsmithError(f"{nearest[1]}: start the table with the line {','.join(columns)}")


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    """The lines that are neither empty nor comments, each with its place."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            cells = [cell.replace("\u200b", "").strip() for cell in record]
            if any(cells) and not _COMMENT.match(cells[0]):
                yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise OddsmithError(f"{path}, line {reader.line_num}: {error}: check its quotes") from None


def _row(place: str, cells: list[str], header: list[str | None], separator: str) -> Row:
    if any(cells[len(header) :]):
        raise OddsmithError(
            f"{place}: there are more cells than the header has columns: look for a stray "
            f"{separator!r}"
        )
    cells = cells + [""] * (len(header) - len(cells))
    # Many spreadsheets write 2.0 as 2,0.
    numbers = [re.sub(r"^(\d+),(00?)$", r"\1.\2", cell) for cell in cells]
    return Row(place, {name: cell for name, cell in zip(header, numbers, strict=False) if name})
