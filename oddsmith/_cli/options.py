"""The arguments and options that several commands take."""

import functools
import inspect
from collections.abc import Callable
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


Keywords = dict[str, Any]
"""For a command's twin in Python."""
_SHARED = {
    "overwrite": (Overwrite, False),
    "method": (Method, None),
    "tolerance": (Tolerance, None),
    "players": (Players, None),
    "changes": (Changes, None),
    "rules": (HouseRules, None),
}


def with_settings(*more: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options for a game's settings, and some `more` of the shared ones.

    It gets them together, as its first argument.
    """
    names = [*more, "players", "changes", "rules"]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            command(_keywords(**{name: given.pop(name) for name in names}), **given)

        _, *own = inspect.signature(command).parameters.values()
        for name in names:
            kind, default = _SHARED[name]
            own.append(inspect.Parameter(name, own[-1].kind, default=default, annotation=kind))
        vars(run)["__signature__"] = inspect.Signature(own)
        run.__annotations__ = {one.name: one.annotation for one in own}
        return run

    return decorate


def _keywords(players: str | None, changes: list[str] | None, **more: Any) -> Keywords:
    """Settings are in capitals, so that none is taken for another argument."""
    from oddsmith.solver.reading.parsing import assignments

    pairs = [*(changes or []), *([f"players={players}"] if players is not None else [])]
    if "overwrite" in more:
        more["overwrite"] = "--overwrite" if more["overwrite"] else None
    return {name.upper(): text for name, text in assignments(pairs).items()} | more


def position(parts: list[str] | None) -> str:
    return " ".join(parts or ())
