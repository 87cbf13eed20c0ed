"""Letters that our font lacks: they come from another that is installed, or there is a notice."""

import functools
import logging
import unicodedata
from collections.abc import Iterable

from matplotlib import font_manager, ft2font

FONT = "DejaVu Sans"
_said: set[str] = set()
# A font that stands in need not have a bold face.
logging.getLogger(font_manager.__name__).addFilter(lambda one: "weight" not in one.getMessage())


def visible(text: str) -> str:
    """Return text without the characters that take no room, such as a zero-width space."""
    return "".join(one for one in text if unicodedata.category(one) != "Cf")


@functools.cache
def is_lacking(letter: str) -> bool:
    """Say whether our own font lacks a letter."""
    return not (letter.isascii() or letter.isspace() or _has(font_manager.findfont(FONT), letter))


def files_with(letter: str) -> list[str]:
    """List the files of the installed fonts that have a letter."""
    return [font.fname for font in _fonts_with(letter)]


def families_for(text: str) -> list[str]:
    """List the fonts for some text. Matplotlib takes each letter from the first that has it."""
    lacking = {one: _fonts_with(one) for one in visible(text) if is_lacking(one)}
    say_missing(one for one, fonts in lacking.items() if not fonts)
    return list(dict.fromkeys([FONT, *(fonts[0].name for fonts in lacking.values() if fonts)]))


def say_missing(letters: Iterable[str]) -> None:
    """Tell the user of letters that no font has, once for each script."""
    for letter in letters:
        script = unicodedata.name(letter, "unnamed").split()[0]
        if script not in _said:
            _said.add(script)
            logging.getLogger("oddsmith").warning(
                "No font here has %r (%s), so pictures and PDFs show a box for such letters. "
                "Install one that has, and empty matplotlib's cache.",
                letter,
                unicodedata.name(letter, "no name").lower(),
            )


@functools.cache
def _fonts_with(letter: str) -> list[font_manager.FontEntry]:
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    usable = (font for font in upright if not font.name.startswith("Last Resort"))
    return sorted(
        (font for font in usable if _has(font.fname, letter)),
        key=lambda font: (font.weight != 400, font.name),
    )


def _has(file: str, letter: str) -> bool:
    return ord(letter) in _letters_of(file)


@functools.cache
def _letters_of(file: str) -> frozenset[int]:
    try:
        return frozenset(ft2font.FT2Font(file).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()
