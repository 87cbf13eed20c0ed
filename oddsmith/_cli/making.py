"""The commands for a game of one's own."""

from typing import Annotated

import typer

import oddsmith
from oddsmith._cli.options import AsJson, Keywords, with_settings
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


@with_settings()
def check(
    settings: Keywords,
    game: Annotated[str, typer.Argument(metavar="FILE", help="A game file. It is run as code.")],
    as_json: AsJson = False,
) -> None:
    """Look for faults in a game of your own."""
    with working():
        result = oddsmith.check(game, **settings)
    print_json(result) if as_json else terminal().checked(result)
