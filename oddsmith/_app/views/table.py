"""The table: following a real game, or playing against the solver."""

import re
import secrets
import shlex
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple
from urllib.parse import urlencode

from oddsmith._app.views.sittings import Seating, Sitting, earlier_games
from oddsmith._app.views.tasks import SETTING, Task, analyst_of
from oddsmith.analysis.coach.moment import UNSEEN, Faces, Moment, Unshown
from oddsmith.analysis.coach.playing import left_out, made, revealed, steps_to_roll
from oddsmith.analysis.coach.telling import told
from oddsmith.reports.document import Block, Heading, Paragraph, Table
from oddsmith.reports.document.html import rendered
from oddsmith.reports.output.hints import hint
from oddsmith.reports.output.numbers import gap
from oddsmith.reports.terminal import prompts
from oddsmith.reports.terminal.coach import ending, review_tables
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import as_told, spelled
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError

_LONGEST_NAME, _LINES_OF_NEWS, _WORST_MOVES = 24, 8, 5
_SOLVER, _NOT_SEEN = "The solver", "?"


class Prompt(NamedTuple):
    """This is what the page asks for next. A move is sent as the places of its buttons."""

    field: str
    heading: str
    options: Sequence[str]
    faces: Sequence[str]
    dice: int
    is_secret: bool
    to_keep: Sequence[str]
    """These are the dice, if the choice is which of them to keep."""


def view(task: Task) -> dict[str, Any]:
    """Do what a form asks, and show the table as it then stands."""
    if task.text("begin"):
        return _shown(task, _begun(task))
    if not task.text("record"):
        return _set_up(task)
    sitting = Sitting.opened(task.found, task.text("record"))
    # A second tap, or a page that another has overtaken, must not make a move of its own.
    if task.text("step") != str(len(sitting.steps)):
        return _shown(task, sitting)
    if task.text("undo") and (steps := sitting.before_the_last_tap()) is not None:
        sitting.go_on(steps)
    if task.text("shown"):
        _reveal(task, sitting)
    if task.text("move") and not task.text("undo"):
        try:
            _move(sitting, _code_in(task, sitting.now))
        except Unshown:
            return _shown(task, sitting, left_out(sitting.steps))
    if task.text("hint") and sitting.now.options and not task.text("undo"):
        return _with_a_hint(task, sitting)
    return _shown(task, sitting)


def _set_up(task: Task) -> dict[str, Any]:
    seats = range(task.settings["players"])
    names = [*task.fields.get("name", []), *[""] * len(seats)][: len(seats)]
    values = {"names": names, "controls": task.controls(), "earlier": earlier_games(task.found)}
    page = rendered("app-set-up.html", **values)
    return {"html": page, "address": urlencode(task.in_the_address())}


def _begun(task: Task) -> Sitting:
    game, settings, seed = task.found, dict(task.settings), secrets.randbelow(10**6)
    seats, is_real = settings["players"], task.text("begin") == "real"
    you = None if is_real else parsing.whole("your seat", task.text("you") or 1, 1, seats) - 1
    for one in game.left_to_a_draw(settings):
        if is_real:
            raise OddsmithError(f"say which {one.name} was drawn")
        settings[one.name] = Random(f"set-up {seed}").choice(one.pool())
    if not is_real and seats > 1 and (why := analyst_of(game, settings).why_unsolved()):
        raise OddsmithError(f"the solver cannot play this, since {why}: choose smaller settings")
    typed = [*map(_printable, task.fields.get("name", [])), *[""] * seats]
    if is_real:
        names = [typed[seat] or f"Player {seat + 1}" for seat in range(seats)]
    else:
        names = [f"Solver {seat + 1}" if seats > 2 else _SOLVER for seat in range(seats)]
        names[you or 0] = typed[you or 0] or typed[0] or "You"
    return Sitting.begun(game, settings, Seating(names, you, seed))


def _printable(name: str) -> str:
    return " ".join("".join(filter(str.isprintable, name)).split())[:_LONGEST_NAME]


def _code_in(task: Task, moment: Moment) -> str:
    """Return the place of the move that a form makes, which may be by dice that are ticked."""
    if task.text("move") != "ticked" or not moment.options:
        return task.text("move")
    action = prompts.Prompt(moment.options).named(",".join(task.fields.get("kept", ["none"])))
    if not action:
        raise OddsmithError("those dice cannot be kept: tick them again")
    return str(moment.options.index(action))


def _meant(moment: Moment, code: str) -> str | Faces:
    if code == _NOT_SEEN and moment.is_secret:
        return UNSEEN
    offered = moment.options or moment.faces
    places = [parsing.whole("a button", one, 0, len(offered) - 1) for one in code.split(",")]
    return offered[places[0]] if moment.options else tuple(offered[place] for place in places)


def _move(sitting: Sitting, code: str) -> None:
    if (now := sitting.now).mover == NOBODY:
        return
    move = _meant(now, code)
    if not (steps := [made(now, move)] if isinstance(move, str) else steps_to_roll(now, move)):
        raise OddsmithError("the dice cannot fall so: tap them again")
    sitting.go_on([*sitting.steps, *steps])


def _reveal(task: Task, sitting: Sitting) -> None:
    if all(step.move != UNSEEN for step in sitting.steps):
        return
    place = left_out(sitting.steps, sitting.now.mover if task.text("hint") else None)
    move = _meant(sitting.steps[place].before, task.text("shown"))
    if not (steps := revealed(sitting.steps, place, move)):
        raise OddsmithError("that does not fit the moves since: look again, or undo them")
    sitting.go_on(steps)


def _with_a_hint(task: Task, sitting: Sitting) -> dict[str, Any]:
    if why := sitting.analyst.why_unsolved():
        return _shown(task, sitting, words=f"There are no hints, since {why}.")
    if not (advice := sitting.now.advice()):
        return _shown(task, sitting, left_out(sitting.steps, sitting.now.mover))
    return _shown(task, sitting, words=hint(advice, sitting.now.spoken))


def _shown(
    task: Task, sitting: Sitting, unseen: int | None = None, words: str = ""
) -> dict[str, Any]:
    """Show the table. It may ask for an `unseen` step's secret, or have a hint's `words`."""
    now, names, you = sitting.now, sitting.seating.names, sitting.seating.you
    rows, seen = now.sheet()
    news = [_named(line, names) for step in sitting.steps if (line := told(step, you))]
    since = sitting.steps[len(sitting.before_the_last_tap() or ()) :]
    latest = [_named(line, names) for step in since if (line := told(step, you))]
    asked = now if unseen is None else sitting.steps[unseen].before
    changed = sitting.analyst.game.settings.changed(sitting.analyst.settings)
    waiting = {} if unseen is None else {"move": _code_in(task, now), "hint": task.text("hint")}
    settings = {SETTING + name: parsing.typed(value) for name, value in changed.items()}
    is_over, position = now.mover == NOBODY, now.position() if now.options else None
    page = rendered(
        "app-table.html",
        record=sitting.name,
        step=len(sitting.steps),
        names=names,
        actor=None if is_over else now.actor,
        rows=rows,
        seen=[] if is_over or not seen else re.split(r"(?<=\.) (?=[A-Z])", _named(seen, names)),
        latest=latest[-_LINES_OF_NEWS:],
        news=news,
        prompt=None if is_over else _prompt(sitting, asked, unseen is not None),
        waiting=waiting,
        hint=words,
        can_undo=sitting.before_the_last_tap() is not None,
        ending=_reviewed(sitting) if is_over and task.text("review") else None,
        question=position is not None
        and urlencode({"at": position, **settings, "show": "options"}),
        settings=as_told(spelled(changed)),
        command=f"oddsmith review {shlex.quote(str(sitting.path))}"
        + f" --game {shlex.quote(task.game)}" * bool(task.found.file),
    )
    return {"html": page, "address": urlencode({"record": sitting.name})}


def _prompt(sitting: Sitting, moment: Moment, is_shown_late: bool) -> Prompt:
    names, actor, spoken = sitting.seating.names, moment.actor, sitting.now.spoken
    dice = f"{moment.dice} {'die' if moment.dice == 1 else 'dice'}" * (moment.verb == "roll")
    if actor is None or actor >= len(names):
        heading = f"{'Face down' if moment.is_secret else 'At the table'}: {moment.verb} {dice}"
    elif is_shown_late:
        heading = f"{names[actor]} shows"
    else:
        heading = names[actor] if moment.options else f"{names[actor]}: {moment.verb} {dice}"
    return Prompt(
        "shown" if is_shown_late else "move",
        heading.strip(),
        [*map(spoken, moment.options)],
        [str(face).replace("_", " ") for face in moment.faces],
        moment.dice,
        moment.is_secret and sitting.seating.you is None and not is_shown_late,
        [] if is_shown_late else _dice_to_keep(moment),
    )


def _dice_to_keep(moment: Moment) -> list[str]:
    is_keep = moment.options and prompts.Prompt(moment.options).is_keep
    return moment.options[0].removeprefix("keep ").split(",") if is_keep else []


def _named(words: str, names: Sequence[str]) -> str:
    """Put the players' names in place of their seats."""

    def name(found: re.Match[str]) -> str:
        own = [*names, found[0]][min(int(found[1]) - 1, len(names))]
        is_within = found[0][0].islower() and own == _SOLVER
        return found[0] if own == "You" else own.lower() if is_within else own

    return re.sub(r"\b[Ss]eat (\d)\b", name, words)


def _reviewed(sitting: Sitting) -> list[Block]:
    """Say who won, how much of that was luck, and which moves cost most."""
    if why := sitting.analyst.why_unsolved():
        return [Paragraph(f"There is no review, since {why}.")]
    result, names, spoken = sitting.reviewed(), sitting.seating.names, sitting.now.spoken
    header, rows, numbers = review_tables(result)[-1]
    blocks: list[Block] = [Heading(ending(result, names) or "The game is over.")]
    blocks += [Heading("Luck against errors", 3), Table([header[0], *names], rows, numbers)]
    worst = sorted(result.mistakes, key=lambda one: -one.cost)[:_WORST_MOVES]
    moves = [
        [
            names[one.seat - 1],
            spoken(one.action),
            spoken(one.best),
            gap(one.cost, result.unit, result.accuracy),
            as_told(one.position),
        ]
        for one in worst
    ]
    if moves:
        blocks += [
            Heading("The worst moves", 3),
            Table(["who", "played", "best", "cost", "at"], moves),
        ]
    return [*blocks, Paragraph(" ".join([f"Accuracy: {result.accuracy}.", *result.notes]), "small")]
