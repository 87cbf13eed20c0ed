"""Telling a file that Oddsmith wrote, in any release, from someone's own.

It goes by what is in the file, so it holds for a folder that was moved or sent on.
"""

import contextlib
import logging
import re
from pathlib import Path

SIGNATURE = '<meta name="generator" content="Oddsmith">'
_ENOUGH = 2**16
_BEGINNINGS = {
    ".html": rf"(?s).{{0,300}}{SIGNATURE}",
    ".js": r"oddsmithPiece\(",
    ".drn": r"// .*players=.*\n// .*decides.*\n(// .*\n)+@type: MDP",
    ".efg": r'EFG 2 R ".*players=.*" \{ "Seat 1" "Seat 2" \}',
}
_MARKDOWN_ENDING = (
    r"\n(Settings: .*\s+Accuracy: .*|Made by Oddsmith .* makes it again:\s+oddsmith report .*)\n\Z"
)
_HEADERS = (
    r".*decider,action,value,(loss,chosen|frequency)",
    r".*,margin,close,(depends|except_at).*",
    r".*,accuracy,error,problem",
    r"[\w-]+,chance,cumulative",
    r"chart,panel,row,column,mark,action",
    r"class,example,chance_drawn,first_player",
    r"high_die,low_die,name,.*",
    r"strength_from,strength_to,history,.*",
    r"coins,first,second",
    r"players,method,spread,.*",
)
"""Of the tables that can be given any name, or whose columns vary."""
_VARYING_COLUMNS = r"(seat|team)-\d+|set-up|note|against .*|result|endless|.*error"
_PAGE_WIDTHS, _PLOT_WIDTHS = (1653, 1654, 1700, 2200), (1296, 1405, 1870)
"""In pixels: of a chart, and of a picture beside a report in Markdown."""


def is_replaceable(path: Path, new: bytes = b"") -> bool:
    """Whether nothing of anyone's is lost by writing there. `new` is how the new file begins."""
    if not path.is_file():
        return not (path.exists() or path.is_symlink()) or path.is_dir()
    # A damaged file can fail in any way in its library, and is not known to be ours.
    with contextlib.suppress(Exception):
        return path.stat().st_size == 0 or _is_ours(path, new)
    return False


def _is_ours(path: Path, new: bytes) -> bool:
    kind = path.suffix.lower()
    if kind in (".png", ".pdf"):
        return _is_our_png(path) if kind == ".png" else _is_our_pdf(path)
    with path.open(encoding="utf-8", errors="replace") as file:
        text = file.read(-1 if kind in (".md", ".svg") else _ENOUGH)
    if kind == ".csv":
        return _is_our_table(
            text.partition("\n")[0], new.decode(errors="replace").partition("\n")[0]
        )
    if kind == ".md":
        return bool(re.search(_MARKDOWN_ENDING, text[-_ENOUGH:]))
    if kind == ".svg":
        return "Matplotlib" in text and "<!-- Settings: " in text
    return kind in _BEGINNINGS and bool(re.match(_BEGINNINGS[kind], text))


def _is_our_table(header: str, new_header: str) -> bool:
    def fixed_columns(line: str) -> list[str]:
        return [name for name in line.split(",") if not re.fullmatch(_VARYING_COLUMNS, name)]

    return any(re.fullmatch(f"{known}(,note)?", header) for known in _HEADERS) or (
        bool(header) and fixed_columns(header) == fixed_columns(new_header) != []
    )


def _is_our_png(path: Path) -> bool:
    from PIL import Image

    with Image.open(path) as image:
        if image.mode == "P":
            return not image.info and image.width in _PLOT_WIDTHS
        is_drawn = image.info["Software"].startswith("Matplotlib")
        return is_drawn and round(image.info["dpi"][0]) == 200 and image.width in _PAGE_WIDTHS


def _is_our_pdf(path: Path) -> bool:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    reader = PdfReader(path)
    maker = str(reader.metadata and reader.metadata.creator)
    return maker == "Oddsmith" or (
        maker.startswith("Matplotlib") and "Settings: " in reader.pages[0].extract_text()
    )
