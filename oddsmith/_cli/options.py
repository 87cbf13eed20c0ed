"""The arguments and options that several commands take."""

from typing import Annotated, Any

import typer

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="A name from 'oddsmith games', or your own FILE.py.")
]
Players = Annotated[str | None, typer.Option(metavar="N", help="The number of players.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
]
HouseRules = Annotated[
    str | None,
    typer.Option("--rules", metavar="FILE", help="House rules in TOML; --set overrides them."),
]
Tolerance = Annotated[
    str | None,
    typer.Option(
        metavar="ERROR", help="How near an equilibrium betting must be. By default, 1e-4."
    ),
]
At = Annotated[
    list[str] | None,
    typer.Option(
        metavar="POSITION",
        help="In quotes; 'oddsmith rules GAME' explains it. By default, the opening.",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that Oddsmith did not write, too.")
]
Strategies = Annotated[
    list[str] | None,
    typer.Option(
        "--strategy",
        metavar="NAME",
        help="One for each seat, or one for all; see 'odds GAME --list'. By default, optimal.",
    ),
]
Measures = Annotated[
    list[str] | None,
    typer.Option("--measure", metavar="NAME", help="Such as length or skill. May be repeated."),
]
Formats = Annotated[
    list[str] | None,
    typer.Option("--format", metavar="LIST", help="Any of png,svg,pdf,csv,md. By default, all."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="Your own title.")]
Paper = Annotated[str | None, typer.Option(metavar="SIZE", help="a4 or letter. By default, a4.")]
Method = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="exact or approximate. By default, exact if it takes under 3 minutes."
    ),
]


def keywords(
    players: str | None, changes: list[str] | None, file: str | None, **more: Any
) -> dict[str, Any]:
    """For a twin. Settings are in capitals, so that none is taken for another argument."""
    from solver.description.parsing import assignments

    pairs = [*(changes or []), *([f"players={players}"] if players is not None else [])]
    named = {name.upper(): text for name, text in assignments(pairs).items()}
    if "overwrite" in more:
        more["overwrite"] = "--overwrite" if more["overwrite"] else None
    return {**named, "rules": file, **more}


def position(parts: list[str] | None) -> str:
    return " ".join(parts or ())
