"""The commands that try many settings."""

from typing import Annotated

import oddsmith
from oddsmith._cli.options import (
    AsJson,
    Between,
    Formats,
    GameName,
    Keywords,
    Measures,
    Processes,
    Scheduler,
    Text,
    Texts,
    as_options,
    takes,
    with_settings,
)
from oddsmith._cli.output import print_json, terminal, working

Vary = Annotated[
    Texts,
    takes("KEY=VALUES", "Such as target=10..16, rounds=1,3 or head_start=0..9. May be repeated."),
]


@with_settings("overwrite", "method", "tolerance")
def sweep(
    settings: Keywords,
    game: GameName,
    vary: Vary = None,
    measures: Measures = None,
    out: Annotated[str, takes("PATH", "A folder, or a file name.")] = "out",
    formats: Formats = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure balance over many settings, and name the fairest."""
    with working():
        settings |= {"out": out, "formats": formats, "processes": processes, "scheduler": scheduler}
        result = oddsmith.sweep(game, vary or [], measures, **settings)
    if as_json:
        rows = result.table.astype(object).where(result.table.notna(), None).to_dict("records")
        print_json(vars(result) | {"table": rows})
    else:
        terminal("measures").sweep(result)
    if result.accuracy is None:
        raise oddsmith.OddsmithError(f"every job failed; the first: {result.table['problem'][0]}")


@with_settings("method", "tolerance")
def tune(
    settings: Keywords,
    game: GameName,
    vary: Vary = None,
    want: Annotated[
        Texts,
        takes("EXPRESSION", 'Over the balance measures, as in "spread < 0.01". May be repeated.'),
    ] = None,
    minimize: Annotated[
        Text, takes("EXPRESSION", "Find the least of this.", "--minimize", "--minimise")
    ] = None,
    between: Between = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Find the smallest change of settings that gives what you want."""
    with working():
        settings |= {
            "processes": processes,
            "scheduler": scheduler,
            **as_options(minimize=minimize, between=between),
        }
        result = oddsmith.tune(game, vary or [], want, **settings)
    print_json(result) if as_json else terminal("tuning").tuned(result)
