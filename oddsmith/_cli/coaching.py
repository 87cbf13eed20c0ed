"""The commands that play and review a game."""

from typing import Annotated

import typer

import oddsmith
from oddsmith._cli import options
from oddsmith._cli.output import print_json, terminal, working


@options.with_settings("overwrite", "method", "tolerance")
def play(
    settings: options.Keywords,
    game: options.GameName,
    seat: Annotated[str, options.takes("N", "Your seat.")] = "1",
    strategies: Annotated[
        options.Texts,
        options.takes(
            "NAME", "Your opponents'; see 'odds GAME --list'. By default, optimal.", "--strategy"
        ),
    ] = None,
    seed: Annotated[
        options.Text, options.takes("N", "The same seed and moves give the same game.")
    ] = None,
    out: Annotated[
        options.Text, options.takes("FILE", "Keep the record in this new file.", "--out", "--save")
    ] = None,
    real: Annotated[
        bool, typer.Option("--real", help="Follow a real table: type every seat's dice and moves.")
    ] = False,
) -> None:
    """Play a game here, or follow one at a real table, with hints on request."""
    settings |= options.as_options(real=real)
    result = oddsmith.play(game, seat=seat, strategies=strategies, seed=seed, out=out, **settings)
    print()
    terminal("coach").review(result)


def review(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A record from 'play', or typed.")],
    game: Annotated[
        options.Text, options.takes("FILE", "For a game of your own: its file.")
    ] = None,
    method: options.Method = None,
    tolerance: options.Tolerance = None,
    as_json: options.AsJson = False,
) -> None:
    """List a game's mistakes, and tell luck from error."""
    with working():
        result = oddsmith.review(file, game=game, method=method, tolerance=tolerance)
    print_json(result) if as_json else terminal("coach").review(result)
