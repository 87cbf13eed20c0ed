"""A game at the page's table, which is kept as a record after every move."""

import datetime
import json
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

import platformdirs

from oddsmith._app.views.tasks import analyst_of
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.coach import record
from oddsmith.analysis.coach.moment import Faces, Moment, Step
from oddsmith.analysis.coach.playing import made
from oddsmith.analysis.coach.review import Review, review
from oddsmith.reports.output.destinations import write_text
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import GameFault, OddsmithError
from oddsmith.solver.runtime.files import store_folder
from oddsmith.solver.runtime.user_files import read_text

_REMARK = "At the page's table: "
_NAME = r"\d{4}-\d\d-\d\d-\d{6}-[0-9a-f]{4}"
_MOST_LISTED = 8


@dataclass(frozen=True)
class Seating:
    """This says who plays. A record has it in a comment, which `review` passes over."""

    names: list[str]
    you: int | None = None
    """This is the one seat that the solver does not play. At a real table there is none."""
    seed: int = 0


class Earlier(NamedTuple):
    """This is a game that was played before."""

    name: str
    when: str
    players: Sequence[str]
    is_finished: bool


def records_folder() -> Path:
    """Return where games are kept. The usual store is a cache, which a system may empty."""
    own = platformdirs.user_data_path("oddsmith", appauthor=False)
    return (store_folder() if os.environ.get("ODDSMITH_CACHE") else own) / "records"


def _stem(game: DiceGame) -> str:
    return re.sub(r"\W+", "-", game.name)


def _seating_in(text: str) -> Seating | None:
    found = re.search(f"^# {_REMARK}(.*)$", text, re.MULTILINE)
    try:
        return Seating(**json.loads(found[1])) if found else None
    except (ValueError, TypeError):
        return None


def earlier_games(game: DiceGame) -> list[Earlier]:
    """Return the last few games that were played, the latest first."""
    paths = sorted(records_folder().glob(f"{_stem(game)}-*.txt"), reverse=True)
    names = {path: path.stem.removeprefix(f"{_stem(game)}-") for path in paths}
    found = []
    for path in [path for path in paths if re.fullmatch(_NAME, names[path])][:_MOST_LISTED]:
        if seating := _seating_in(text := path.read_text("utf-8", "replace")):
            when = f"{names[path][:10]} at {names[path][11:13]}:{names[path][13:15]}"
            is_finished = text.split()[-1] != record.UNFINISHED
            found.append(Earlier(names[path], when, seating.names, is_finished))
    return found


@dataclass
class Sitting:
    """A sitting is one game, with its moves so far."""

    name: str
    analyst: Analyst
    seating: Seating
    opening: Moment
    steps: list[Step] = field(default_factory=list)
    text: str = ""
    """This is the game's record, as it was last read or written."""

    @classmethod
    def begun(cls, game: DiceGame, settings: Values, seating: Seating) -> "Sitting":
        """Begin a game."""
        name = f"{datetime.datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}"
        analyst = analyst_of(game, settings)
        found = cls(name, analyst, seating, analyst.opening())
        found.go_on([])
        return found

    @classmethod
    def opened(cls, game: DiceGame, name: str) -> "Sitting":
        """Return a game as its record has it."""
        path = records_folder() / f"{_stem(game)}-{name}.txt"
        if not (re.fullmatch(_NAME, name) and path.is_file()):
            raise OddsmithError("there is no such game: choose Table to begin one")
        text, known = read_text(path), _last.get(name)
        if known and known.text == text and known.analyst.game is game:
            return known
        kept = record.parse(path, text, game)
        analyst = analyst_of(game, kept.settings)
        opening, seats = analyst.opening(), kept.settings["players"]
        try:
            steps = record.replay(kept, opening)
        except OddsmithError as error:
            if isinstance(error, GameFault) or not game.file:
                raise
            raise OddsmithError(
                f"the moves so far do not fit {game.name} as it is now: undo your edit to go on "
                "with this game, or begin another"
            ) from None
        seating = _seating_in(text) or Seating([f"Seat {n + 1}" for n in range(seats)])
        found = cls(name, analyst, seating, opening, text=text)
        found.steps = found._settled(steps)
        return found._remembered()

    @property
    def path(self) -> Path:
        return records_folder() / f"{_stem(self.analyst.game)}-{self.name}.txt"

    @property
    def now(self) -> Moment:
        return self.steps[-1].after if self.steps else self.opening

    def go_on(self, steps: Sequence[Step]) -> None:
        """Make these the game's steps, add those that nobody has to tap, and keep the record."""
        every, game = self._settled(steps), self.analyst.game
        remark = _REMARK + json.dumps(asdict(self.seating))
        write_text(self.path, text := record.written(game, self.analyst.settings, remark, every))
        self.steps, self.text = every, text
        self._remembered()

    def before_the_last_tap(self) -> list[Step] | None:
        """Return the steps that an undo leaves, if there is anything to take back."""
        tapped = [n for n, step in enumerate(self.steps) if self._is_tapped(step.before)]
        return self.steps[: tapped[-1]] if tapped else None

    def reviewed(self) -> Review:
        """Split the result into luck and errors."""
        kept = record.parse(self.path, self.text, self.analyst.game)
        return review(kept, self.opening, record.replay(kept, self.opening))

    def _is_tapped(self, moment: Moment) -> bool:
        if moment.mover == CHANCE:
            return self.seating.you is None
        return len(moment.options) > 1 and self.seating.you in (None, moment.mover)

    def _settled(self, steps: Sequence[Step]) -> list[Step]:
        found, now = [*steps], steps[-1].after if steps else self.opening
        while now.mover != NOBODY and not self._is_tapped(now):
            # So an undo does not change the dice.
            chance = Random(f"{self.seating.seed} {len(found)}")
            move: str | Faces
            if now.mover == CHANCE:
                move = now.throw(chance)
            elif now.options[1:]:
                move = now.pick(self.analyst.players(None)[now.mover], chance)
            else:
                move = now.options[0]
            found.append(made(now, move))
            now = found[-1].after
        return found

    def _remembered(self) -> "Sitting":
        _last.clear()
        _last[self.name] = self
        return self


_last: dict[str, Sitting] = {}
"""The last game by its name, since to read a record is to play it again."""
