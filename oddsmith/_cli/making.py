"""The commands for a game of one's own."""

from typing import Annotated

import typer

import oddsmith
from oddsmith._cli.options import (
    AsJson,
    Changes,
    HouseRules,
    Players,
    keywords,
)
from oddsmith._cli.output import print_json, terminal, working


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The file will be NAME.py.")],
    as_json: AsJson = False,
) -> None:
    """Write a working game to start from."""
    path = oddsmith.new(name)
    if as_json:
        print_json({"files": [path]})
    else:
        print(f"Wrote {path}. Try: oddsmith check {path}")


def check(
    game: Annotated[str, typer.Argument(metavar="FILE", help="A game file. It is run as code.")],
    players: Players = None,
    changes: Changes = None,
    file: HouseRules = None,
    as_json: AsJson = False,
) -> None:
    """Look for faults in a game of your own."""
    with working():
        result = oddsmith.check(game, **keywords(players, changes, file))
    print_json(result) if as_json else terminal().checked(result)
