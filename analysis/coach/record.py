"""The record of a game: settings as in a house-rules file, and then the moves.

Each line of moves begins with a seat, as in `1: (4) roll (6) hold`. What a word or a number means
depends on the moment, so a record is read by playing it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from analysis.coach.moment import UNSEEN, Faces, Moment, Step
from solver import games
from solver.description import house_rules
from solver.description.game import BaseGame
from solver.description.game_files import is_file_name
from solver.description.moves import CHANCE, NOBODY
from solver.description.parsing import tidy
from solver.description.settings import RANDOM, Values
from solver.description.userfiles import VERSION, blamed
from solver.errors import OddsmithError, either, quote

UNFINISHED, _COMMON = "unfinished", "common"
_WHO = rf"(?:(?:seat|player|p)?\s*(?P<seat>\d{{1,4}})|{_COMMON})\s*:"
_TOKEN = re.compile(
    rf"(?P<who>{_WHO})|[(\[](?P<group>[^()\[\]]*)[)\]]|(?P<joined>\d+(?:[-–]\d+)+|\?)"
    r"|(?P<word>\d+|[^\W\d_]+(?:-[^\W\d_]+)*)|(?P<gap>[\s,;.+\u200b]+)|(?P<stray>.)"
)


class _Token(NamedTuple):
    line: int
    seat: int | None
    text: str
    faces: Faces | None = None
    """For dice in brackets, or joined by dashes."""


@dataclass(frozen=True)
class Record:
    path: Path
    game: games.AnyGame
    settings: Values
    lines: Sequence[tuple[int, str]]
    """Those with moves, and their numbers."""


def written(game: BaseGame, settings: Values, remark: str, steps: Sequence[Step]) -> str:
    lines = [
        f"# A game of {game.manual.title}. See its mistakes with: oddsmith review FILE"
        + f" --game {game.name}" * bool(game.edition),
        f"# {remark}",
        f"version = {VERSION}",
        f"game = {json.dumps(game.name, ensure_ascii=False)}",
        *(f"{name} = {json.dumps(value)}" for name, value in settings.items()),
        "",
    ]
    who, new_turn = "", True
    for step in steps:
        new_turn |= step.before.begins_turn
        if len(step.before.options) == 1:
            continue
        actor = _COMMON if step.before.actor is None else str(step.before.actor + 1)
        if new_turn or actor != who:
            lines.append(f"{actor}:")
        who, new_turn = actor, False
        said = step.move if isinstance(step.move, str) else f"({' '.join(map(str, step.move))})"
        lines[-1] += f" {said}"
    lines += [UNFINISHED] * (not steps or steps[-1].after.mover != NOBODY)
    return "\n".join(lines) + "\n"


def parse(path: Path, text: str, game: games.AnyGame | None = None) -> Record:
    """A game file is code, so it is never run on a record's word: it has to be given."""
    lines = text.split("\n")
    said = [tidy(line.partition("#")[0].replace("\u200b", "")) for line in lines]
    first = next(
        (n for n, line in enumerate(said) if re.match(f"{_WHO}|{UNFINISHED}$", line)), None
    )
    if first is None:
        raise OddsmithError(
            f"{path} has no moves: begin each line of them with a seat and a colon, as in '1: '"
        )
    header = "\n".join(lines[:first])
    if not (named := house_rules.game_named(header)):
        raise OddsmithError(f"{path} does not name its game: put a line such as game = pig on top")
    with blamed(f"{path}, line {named[0]}"):
        if not game and is_file_name(named[1]):
            raise OddsmithError(
                f"this is a game of {quote(named[1])}, which is code: to run it, add --game and "
                "its path"
            )
        game = game or games.find(named[1])
    settings = game.settings.read(house_rules.read(game, path, header))
    for setting in game.settings:
        if settings[setting.name] == RANDOM:
            raise OddsmithError(
                f"{path} does not say which {setting.name} was drawn: add a line such as "
                f"{setting.name} = {setting.example} above the moves"
            )
    return Record(
        path, game, settings, [(n, line) for n, line in enumerate(said, 1) if n > first and line]
    )


def replay(record: Record, moment: Moment) -> list[Step]:
    """Every step of the game, with those that the record leaves unspoken."""
    tokens, steps, place = list(_tokens(record)), list[Step](), 0
    while place < len(tokens):
        token = tokens[place]
        with blamed(f"{record.path}, line {token.line}"):
            if token.text == UNFINISHED:
                if tokens[place + 1 :]:
                    raise OddsmithError(f"moves follow {UNFINISHED!r}: take that word out")
                return steps
            ahead = [one for one in tokens[place : place + 12] if one[:2] == token[:2]]
            quiet = _unspoken(moment, token.line)
            for skipped, at in enumerate([moment, *(step.after for step in quiet)]):
                if token.seat == at.actor and (found := _read_move(at, ahead)):
                    steps += [*quiet[:skipped], found[0]]
                    moment, place = found[0].after, place + found[1]
                    break
            else:
                raise _illegal(moment, quiet, token)
    # A game may end on a choice that nobody announced.
    quiet = _unspoken(moment, record.lines[-1][0])
    return steps + quiet * bool(quiet and quiet[-1].after.mover == NOBODY)


def _unspoken(moment: Moment, line: int) -> list[Step]:
    """The steps that could come next without a word being said."""
    steps: list[Step] = []
    while moment.unspoken and len(steps) < 20:
        steps.append(Step(moment, moment.unspoken, moment.after(moment.unspoken), line))
        moment = steps[-1].after
    return steps


def _read_move(moment: Moment, ahead: Sequence[_Token]) -> tuple[Step, int] | None:
    """The longest reading of the first tokens that is legal here, and how many it takes."""
    line = ahead[0].line
    if moment.mover != CHANCE:
        spoken = {
            tuple(re.findall(r"\d+|[a-z]+", tidy(name).replace("-", ""))): name
            for name in moment.options
        }
        for count in range(len(ahead), 0, -1):
            if action := spoken.get(
                tuple(
                    token.text.replace("-", "") if token.faces is None else ""
                    for token in ahead[:count]
                )
            ):
                return Step(moment, action, moment.after(action), line), count
        return None
    readings = (
        [(ahead[0].faces, 1)]
        if ahead[0].faces is not None
        else [
            (tuple(int(token.text[:9]) for token in ahead[:count]), count)
            for count in range(min(moment.dice, len(ahead)), 0, -1)
            if all(token.text.isdecimal() for token in ahead[:count])
        ]
    )
    for faces, count in readings:
        if after := moment.after_roll(faces):
            return Step(moment, faces, after, line), count
    return None


def _illegal(moment: Moment, quiet: Sequence[Step], token: _Token) -> OddsmithError:
    def awaited(at: Moment) -> str:
        dice = f"{at.dice} {'common ' * (at.actor is None)}{'die' if at.dice == 1 else 'dice'}"
        if at.actor is None:
            return f"the {dice} come next, on a line that begins '{_COMMON}:'"
        return f"seat {at.actor + 1} " + (
            f"rolls {dice}" if at.dice else f"may {either(at.options)}"
        )

    if moment.mover == NOBODY:
        return OddsmithError(f"the game is over before {quote(token.text)}: check the moves above")
    moments = [moment, *(step.after for step in quiet)]
    real = [at for at in moments if len(at.options) > 1 or at.dice] or [moment]
    who = "in common" if token.seat is None else f"by seat {token.seat + 1}"
    return OddsmithError(
        f"{quote(token.text)} {who} is not legal here, where "
        f"{', and then '.join(map(awaited, real))}: check this move and the one before"
    )


def _tokens(record: Record) -> Iterator[_Token]:
    for number, line in record.lines:
        seat = None
        with blamed(f"{record.path}, line {number}"):
            if not re.match(f"{_WHO}|{UNFINISHED}$", line):
                raise OddsmithError(
                    f"cannot tell who plays {quote(line)}: begin the line with a seat and a "
                    "colon, as in '1: '"
                )
            for found in _TOKEN.finditer(line):
                dice = found["joined"] if found["group"] is None else found["group"].strip()
                if found["who"]:
                    seat = int(found["seat"]) - 1 if found["seat"] else None
                elif found["word"]:
                    yield _Token(number, seat, found[0])
                elif dice == "?":
                    yield _Token(number, seat, found[0], UNSEEN)
                elif dice and re.fullmatch(r"\d{1,9}([\s,;+–-]+\d{1,9})*", dice):
                    yield _Token(number, seat, found[0], tuple(map(int, re.findall(r"\d+", dice))))
                elif not found["gap"]:
                    raise OddsmithError(
                        f"cannot read {quote(found[0])}: write actions by name, and dice as in (2 "
                        "5)"
                    )
