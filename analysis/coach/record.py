"""The record of a game: settings as in a house-rules file, and then the moves.

Each line of moves begins with a seat, as in `1: (4) roll (6) hold`. What a word or a number means
depends on the moment, so a record is read by playing it.
"""

import contextlib
import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from oddsmith.analysis.coach.moment import UNSEEN, Faces, Moment, Step
from oddsmith.solver import games
from oddsmith.solver.language import house_rules
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.language.house_rules import assignment
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.language.rules.settings import RANDOM, Values
from oddsmith.solver.runtime.errors import OddsmithError, either, quote
from oddsmith.solver.runtime.parsing import items, tidy
from oddsmith.solver.runtime.user_files import VERSION, blamed

UNFINISHED, _COMMON = "unfinished", "common"
_LONGEST_MOVE = 100
"""In tokens."""
_WHO = rf"(?:(?:seat|player|p)?\s*(?P<seat>\d{{1,4}})|{_COMMON})\s*:"
_QUOTED = r'''"(?:[^"\\]|\\.)*"'''
_TOKEN = re.compile(
    rf"(?P<who>{_WHO})|[(\[][^()\[\]]*[)\]]|\d+(?:[-–]\d+)+|\d+|[^\W\d_]+(?:-[^\W\d_]+)*"
    r"|(?P<gap>[\s,;.+\u200b]+)|."
)


class _Token(NamedTuple):
    line: int
    seat: int | None
    text: str
    faces: Faces | None = None
    """For dice in brackets, or joined by dashes."""
    name: str | None = None
    """For an action in quotes."""


@dataclass(frozen=True)
class Record:
    """This is a record as it was read, whose moves have not been played yet."""

    path: Path
    game: DiceGame
    settings: Values
    lines: Sequence[tuple[int, str]]
    """Those with moves, and their numbers."""


def written(game: DiceGame, settings: Values, remark: str, steps: Sequence[Step]) -> str:
    """Write a game's record.

    Actions are in quotes if their bare names would not be read back as the same game.
    """
    option = f" --game {shlex.quote(game.name)}" if game.file else ""
    values = {"version": VERSION, "game": game.name, **settings}
    title = f"# A game of {game.manual.title}. See its mistakes with: oddsmith review FILE{option}"
    header = [title, f"# {remark}", *(assignment(*pair) for pair in values.items()), ""]
    ending = [] if steps and steps[-1].after.mover == NOBODY else [UNFINISHED]
    text = "\n".join([*header, *_lines(steps, in_quotes=False), *ending, ""])
    with contextlib.suppress(OddsmithError):
        again = replay(parse(Path(), text, game), steps[0].before) if steps else []
        if _choices(again) == _choices(steps):
            return text
    return "\n".join([*header, *_lines(steps, in_quotes=True), *ending, ""])


def _choices(steps: Sequence[Step]) -> list[str | Faces]:
    return [step.move for step in steps if len(step.before.options) != 1]


def _lines(steps: Sequence[Step], in_quotes: bool) -> list[str]:
    lines: list[str] = []
    who, new_turn = "", True
    for step in steps:
        new_turn |= step.before.begins_turn
        if len(step.before.options) == 1 and not in_quotes:
            continue
        actor = _COMMON if step.before.actor is None else str(step.before.actor + 1)
        if new_turn or actor != who:
            lines.append(f"{actor}:")
        who, new_turn = actor, False
        if isinstance(step.move, str):
            lines[-1] += " " + (
                json.dumps(step.move, ensure_ascii=False) if in_quotes else step.move
            )
        else:
            lines[-1] += f" ({' '.join(map(str, step.move)) or '?'})"
    return lines


def parse(path: Path, text: str, game: DiceGame | None = None) -> Record:
    """Read a record, without playing its moves.

    A game file is code, so it is never run on a record's word: it has to be given.
    """
    lines = text.split("\n")
    said = [_tidied(line) for line in lines]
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


def _tidied(line: str) -> str:
    """Without its comment. What is in quotes stays as it is."""
    code = re.sub(f"({_QUOTED})|#.*", lambda found: found[1] or "", line)
    parts = re.split(f"({_QUOTED})", code)
    return " ".join(
        part if place % 2 else tidy(part.replace("\u200b", "")) for place, part in enumerate(parts)
    ).strip()


def replay(record: Record, moment: Moment) -> list[Step]:
    """Return every step of the game, with those that the record leaves unspoken."""
    tokens, steps, place = list(_tokens(record)), list[Step](), 0
    while place < len(tokens):
        token = tokens[place]
        with blamed(f"{record.path}, line {token.line}"):
            if token.text == UNFINISHED and (
                token.seat is None or UNFINISHED not in moment.options
            ):
                if tokens[place + 1 :]:
                    raise OddsmithError(f"moves follow {UNFINISHED!r}: take that word out")
                return steps
            ahead = [one for one in tokens[place : place + _LONGEST_MOVE] if one[:2] == token[:2]]
            quiet = unspoken_steps(moment, token.line)
            for skipped, at in enumerate([moment, *(step.after for step in quiet)]):
                if token.seat == at.actor and (found := _read_move(at, ahead)):
                    steps += [*quiet[:skipped], found[0]]
                    moment, place = found[0].after, place + found[1]
                    break
            else:
                # A roll that needs no decision may be announced all the same.
                is_due = [moment, *(step.after for step in quiet)][-1].mover == CHANCE
                if not (
                    is_due and token.text == "roll" and len(ahead) > 1 and ahead[1].text != "roll"
                ):
                    raise _illegal(moment, quiet, token)
                place += 1
    # A game may end on a choice that nobody announced.
    quiet = unspoken_steps(moment, record.lines[-1][0])
    return steps + quiet * bool(quiet and quiet[-1].after.mover == NOBODY)


def unspoken_steps(moment: Moment, line: int = 0) -> list[Step]:
    """The steps that could come next without a word being said."""
    steps: list[Step] = []
    while moment.unspoken and len(steps) < 20:
        steps.append(Step(moment, moment.unspoken, moment.after(moment.unspoken), line))
        moment = steps[-1].after
    return steps


def _read_move(moment: Moment, ahead: Sequence[_Token]) -> tuple[Step, int] | None:
    """The longest reading of the first tokens that is legal here, and how many it takes."""
    line = ahead[0].line
    if moment.mover != CHANCE and not (moment.is_secret and ahead[0].faces == UNSEEN):
        found = _read_action(moment.options, ahead)
        return found and (Step(moment, found[0], moment.after(found[0]), line), found[1])
    readings = (
        [(ahead[0].faces, 1)]
        if ahead[0].faces is not None
        else [
            (
                tuple(int(t.text[:10]) if t.text.isdecimal() else t.text for t in ahead[:count]),
                count,
            )
            for count in range(min(moment.dice, len(ahead)), 0, -1)
            if all(token.text.isalnum() for token in ahead[:count])
        ]
    )
    for faces, count in readings:
        if after := moment.after_roll(faces):
            return Step(moment, faces, after, line), count
    return None


def _read_action(options: Sequence[str], ahead: Sequence[_Token]) -> tuple[str, int] | None:
    if ahead[0].name in options:
        return str(ahead[0].name), 1
    words = [_key(token.text) for token in ahead]
    for count in range(len(ahead), 0, -1):
        said = tuple(part for word in words[:count] for part in word)
        for fitting in (
            [name for name in options if _key(name) == said],
            [name for name in options if tuple(filter(str.isalnum, _key(name))) == said],
        ):
            if len(fitting) > 1:
                raise OddsmithError(
                    f"{either(map(repr, fitting))} could be meant: put the action in double quotes"
                )
            if fitting and said:
                return fitting[0], count
    return None


def _key(name: str) -> tuple[str, ...]:
    """An action's words and signs, without the hyphens that join words."""
    text = re.sub(r"(?<=[^\W\d_])-(?=\w)", "", tidy(name))
    return tuple(found[0] for found in _TOKEN.finditer(text) if not found["gap"])


def _illegal(moment: Moment, quiet: Sequence[Step], token: _Token) -> OddsmithError:
    def awaited(at: Moment) -> str:
        dice = (
            f"{at.dice} {'common ' if at.actor is None else ''}{'die' if at.dice == 1 else 'dice'}"
        )
        if at.actor is None:
            return f"the {dice} come next, on a line that begins '{_COMMON}:'"
        return f"seat {at.actor + 1} " + (
            f"rolls {dice}" if at.dice else f"may {either(at.options)}"
        )

    if moment.mover == NOBODY:
        return OddsmithError(f"the game is over before {quote(token.text)}: check the moves above")
    if token.faces is None and token.name is None and not token.text.replace("-", "").isalnum():
        return OddsmithError(
            f"cannot read {quote(token.text)}: write actions by name, and dice as in (2 5)"
        )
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
            for place, part in enumerate(re.split(f"({_QUOTED})", line)):
                if place % 2:
                    yield _Token(number, seat, part[1:-1], name=_unquoted(part))
                    continue
                for found in _TOKEN.finditer(part):
                    if found["who"]:
                        seat = int(found["seat"]) - 1 if found["seat"] else None
                    elif not found["gap"]:
                        yield _Token(number, seat, found[0], _dice(found[0]))


def _unquoted(text: str) -> str:
    try:
        return json.loads(text)
    except ValueError:
        return text[1:-1]


def _dice(text: str) -> Faces | None:
    parts = items(text)
    if parts == ["?"]:
        return UNSEEN
    faces = tuple(int(part) if re.fullmatch(r"-?\d{1,10}", part) else part for part in parts)
    are_numbers = not text.isdecimal() and all(isinstance(face, int) for face in faces)
    return faces if are_numbers or (text[0] in "([" and len(text) > 2) else None
