"""What a game's Guide needs to read what people type, and to word what they are told."""

from oddsmith.solver.language.guide.typed import (
    by_seat,
    finished,
    impossible,
    lead_in_words,
    written,
)
from oddsmith.solver.runtime.errors import counted, either, quote
from oddsmith.solver.runtime.parsing import faces, tidy, whole, wholes
from oddsmith.solver.runtime.parsing import typed as as_typed
from oddsmith.solver.runtime.user_files import Row, blamed, read_table, read_text

__all__ = [
    "Row",
    "as_typed",
    "blamed",
    "by_seat",
    "counted",
    "either",
    "faces",
    "finished",
    "impossible",
    "lead_in_words",
    "quote",
    "read_table",
    "read_text",
    "tidy",
    "whole",
    "wholes",
    "written",
]
