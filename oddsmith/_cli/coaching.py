"""The commands that play and review a game."""

from typing import Annotated

import typer

import oddsmith
from oddsmith._cli.options import (
    AsJson,
    GameName,
    Keywords,
    Method,
    Tolerance,
    with_settings,
)
from oddsmith._cli.output import print_json, working


@with_settings("overwrite", "method", "tolerance")
def play(
    settings: Keywords,
    game: GameName,
    seat: Annotated[str, typer.Option(metavar="N", help="Your seat.")] = "1",
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy",
            metavar="NAME",
            help="Your opponents'; see 'odds GAME --list'. By default, optimal.",
        ),
    ] = None,
    seed: Annotated[
        str | None, typer.Option(metavar="N", help="The same seed and moves give the same game.")
    ] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "--save", metavar="FILE", help="Keep the record in this new file."),
    ] = None,
) -> None:
    """Play a game here, with hints on request."""
    from oddsmith.reports.terminal import coach

    result = oddsmith.play(game, seat=seat, strategies=strategies, seed=seed, out=out, **settings)
    print()
    coach.review(result)


def review(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A record from 'play', or typed.")],
    game: Annotated[
        str | None, typer.Option(metavar="FILE", help="For a game of your own: its file.")
    ] = None,
    method: Method = None,
    tolerance: Tolerance = None,
    as_json: AsJson = False,
) -> None:
    """List a game's mistakes, and tell luck from error."""
    from oddsmith.reports.terminal import coach

    with working():
        result = oddsmith.review(file, game=game, method=method, tolerance=tolerance)
    print_json(result) if as_json else coach.review(result)
