"""A game's explorer: one page, and its tables in pieces that load as they are needed."""

import hashlib
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oddsmith.analysis.charts.explorer import Table
from oddsmith.analysis.questions.rulebook import Rulebook
from oddsmith.reports.charts.cells import fills_for, ink_on, paler
from oddsmith.reports.charts.sheets.heat import SHADES
from oddsmith.reports.document import html
from oddsmith.reports.output.numbers import difference
from oddsmith.solver.language.game_files import in_a_command
from oddsmith.solver.language.rules.settings import Values, as_options
from oddsmith.solver.runtime.accuracy import Accuracy

_PIECE_BYTES = 250_000


def files(
    book: Rulebook, tables: Sequence[Table], accuracy: Accuracy, links: Mapping[str, str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the names and contents of the explorer's page and its pieces."""
    views = []
    for number, table in enumerate(tables):
        grids = [_json(one | {"settings": _typed(one["settings"])}) for one in table["grids"]]
        each = max(1, _PIECE_BYTES // max(map(len, grids)))
        for piece, start in enumerate(range(0, len(grids), each)):
            script = (
                f'oddsmithPiece("{number}-{piece}",[{",".join(grids[start : start + each])}]);\n'
            )
            yield f"explorer/{number}-{piece}.js", script.encode()
        # The edition keeps a browser from using a piece of an earlier site.
        edition = hashlib.sha256("".join(grids).encode()).hexdigest()[:8]
        flat = [n for setting in table["settings"] for n in setting]
        own = {
            "name": number,
            "settings": flat,
            "per_piece": each,
            "edition": edition,
            **_looks(table),
        }
        if ask := table.get("ask"):
            own["ask"] = ask | {"settings": _typed(ask["settings"])}
        views.append({key: value for key, value in table.items() if key != "grids"} | own)
    index = _json({"game": shlex.quote(in_a_command(book.game)), "views": views})
    heading = {"title": book.title, "subtitle": "Chart explorer", "links": links}
    page = html.rendered("explorer.html", **heading, book=book, accuracy=accuracy, index=index)
    yield "explorer.html", page.encode()


def _json(plain: object) -> str:
    return json.dumps(plain, separators=(",", ":")).replace("<", "\\u003c")


def _looks(table: Table) -> dict[str, Any]:
    """Each entry's style, plain and faint, and what faint means."""

    def styles(fill: str) -> list[str]:
        return [f"background:{colour};color:{ink_on(colour)}" for colour in (fill, paler(fill))]

    if "legend" not in table:
        return {"fills": [styles(shade) for shade in SHADES]}
    fills = dict(zip(table["order"], fills_for(len(table["order"])), strict=True))
    faint = (
        f"mixed with others at least {table['mixed']:.0%} of the time"
        if "mixed" in table
        else f"close: the next best loses under {difference(table['close'], table['unit'])}"
    )
    return {"fills": [styles(fills[entry]) for entry in sorted(fills)], "faint": faint}


def _typed(settings: Values) -> str:
    return "".join(f" {shlex.quote(part)}" for part in as_options(settings))
