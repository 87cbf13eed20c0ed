"""The command that serves the live pages."""

import re
from typing import Annotated

import typer

from oddsmith._cli.options import Text, Texts, takes

_ALL_NETWORKS = "0.0.0.0"


def serve(
    games: Annotated[
        Texts, typer.Argument(metavar="[GAME...]", help="Files of your own, to serve as well.")
    ] = None,
    port: Annotated[Text, takes("N", "0 picks a free one. By default, 8765 if it is free.")] = None,
    host: Annotated[
        Text, takes("[ADDRESS]", "Let a phone on the same network in, with a key and a QR code.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
) -> None:
    """Serve live pages: a table to play at, questions, and a designer's desk."""
    from oddsmith._app import launching

    launching.serve(games or [], port, host, not no_browser)


def with_a_host(arguments: list[str]) -> list[str]:
    """Give a bare `--host` its address, as the parser has no option whose value may be left out."""
    if arguments[:1] != ["serve"] or "--host" not in arguments:
        return arguments
    place = arguments.index("--host") + 1
    following = "".join(arguments[place : place + 1])
    is_address = following == "localhost" or re.fullmatch(
        r"[\d.]+|[\da-fA-F:]*:[\da-fA-F:]*", following
    )
    return arguments if is_address else [*arguments[:place], _ALL_NETWORKS, *arguments[place:]]
