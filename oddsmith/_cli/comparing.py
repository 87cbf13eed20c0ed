"""The commands that set versions of a game, or its characters, against each other."""

from typing import Annotated

import typer

import oddsmith
from oddsmith._cli.options import (
    AsJson,
    Between,
    Full,
    GameName,
    Keywords,
    PageFormats,
    PagePlace,
    Paper,
    Processes,
    Scheduler,
    Text,
    Title,
    takes,
    with_settings,
)
from oddsmith._cli.output import print_json, terminal, working


@with_settings("overwrite", "method", "tolerance")
def compare(
    settings: Keywords,
    before: Annotated[
        str, typer.Argument(metavar="A", help="A game's name, a FILE.py, or house rules in TOML.")
    ],
    after: Annotated[str, typer.Argument(metavar="B", help="The version to compare it with.")],
    game: Annotated[Text, takes("GAME", "For two files of house rules: their game.")] = None,
    full: Full = False,
    out: PagePlace = "out",
    formats: PageFormats = None,
    title: Title = None,
    paper: Paper = None,
    as_json: AsJson = False,
) -> None:
    """Say what changes from one version of a game to another."""
    with working():
        settings |= {"out": out, "formats": formats, "title": title, "paper": paper}
        result = oddsmith.compare(before, after, game=game, full=full, **settings)
    if as_json:
        keys = ("before", "after", "verdict", "findings", "figures", "accuracy", "notes", "files")
        print_json({key: getattr(result, key) for key in (*keys, "method")})
    else:
        terminal("publications").comparison(result)


@with_settings("overwrite", "method", "tolerance")
def matchups(
    settings: Keywords,
    game: GameName,
    between: Between = None,
    out: PagePlace = "out",
    formats: PageFormats = None,
    title: Title = None,
    paper: Paper = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Play each character, deck or faction against each, and rank them."""
    with working():
        settings |= {"out": out, "formats": formats, "title": title, "paper": paper}
        settings |= {"processes": processes, "scheduler": scheduler}
        result = oddsmith.matchups(game, between or [], **settings)
    if as_json:
        keys = ("game", "rules", "between", "verdict", "findings", "shares", "ranking")
        more = ("never_worth_picking", "figures", "accuracy", "notes", "files", "method")
        print_json({key: getattr(result, key) for key in (*keys, *more)})
    else:
        terminal("publications").matchups(result)
