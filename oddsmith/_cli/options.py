"""The arguments and options that several commands take."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Text = str | None
Texts = list[str] | None


def takes(kind: str, about: str, *flags: str) -> Any:
    """An option with a value, which stays text until the Python twin reads it."""
    return typer.Option(*flags, metavar=kind, help=about)


GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="A name from 'oddsmith games', or your own FILE.py.")
]
Players = Annotated[Text, takes("N", "The number of players.")]
Changes = Annotated[Texts, takes("KEY=VALUE", "Change a setting. May be repeated.", "--set")]
HouseRules = Annotated[Text, takes("FILE", "House rules in TOML; --set overrides them.", "--rules")]
Tolerance = Annotated[
    Text, takes("ERROR", "How near an equilibrium betting must be. By default, 1e-4.")
]
At = Annotated[
    Texts,
    takes("POSITION", "In quotes; 'oddsmith rules GAME' explains it. By default, the opening."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that Oddsmith did not write, too.")
]
Strategies = Annotated[
    Texts,
    takes(
        "NAME",
        "One for each seat, or one for all: a name from 'odds GAME --list', or a line such as "
        "'hold if total >= 20 else roll'. By default, optimal.",
        "--strategy",
    ),
]
Measures = Annotated[Texts, takes("NAME", "Such as length or skill. May be repeated.", "--measure")]
Formats = Annotated[Texts, takes("LIST", "Any of png,svg,pdf,csv,md. By default, all.", "--format")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Title = Annotated[Text, takes("TEXT", "Your own title.")]
Paper = Annotated[Text, takes("SIZE", "a4 or letter. By default, a4.")]
Method = Annotated[
    Text, takes("NAME", "exact or approximate. By default, exact if it takes under 3 minutes.")
]


Processes = Annotated[Text, takes("N", "At most so many at once. By default, one a core.")]
Scheduler = Annotated[Text, takes("ADDRESS", "Run on this Dask cluster instead.")]
Between = Annotated[
    Texts,
    takes("NAME,NAME", "The settings that pick each side's character, the first seat's first."),
]
Full = Annotated[bool, typer.Option("--full", help="Add the sections that take long.")]
PagePlace = Annotated[str, takes("PATH", "A folder, or a file name.")]
PageFormats = Annotated[Texts, takes("LIST", "Any of html,pdf,md. By default, html.", "--format")]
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
    from oddsmith.solver.runtime.parsing import assignments

    pairs = [*(changes or []), *([f"players={players}"] if players is not None else [])]
    if "overwrite" in more:
        more |= as_options(overwrite=more["overwrite"])
    return {name.upper(): text for name, text in assignments(pairs).items()} | more


def as_options(**values: Any) -> Keywords:
    """For the options that a game's setting may be named like."""
    from oddsmith._arguments import AsOption

    return {name: AsOption(value) for name, value in values.items()}


def position(parts: list[str] | None) -> str:
    return " ".join(parts or ())
