"""A typed position, with all that it leaves open."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from oddsmith.solver.engine.model.model import Model, model_of, some_model
from oddsmith.solver.engine.model.positions import states_of
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.guide.draws import Setup, Stakes
from oddsmith.solver.language.guide.typed import MOST_CASES, TypedPosition, written
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.play.graphs.origin import Origin
from oddsmith.solver.play.words.narration import played_out
from oddsmith.solver.play.words.notation import state_at, typed_position
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, either
from oddsmith.solver.runtime.parsing import typed

_FEW_DRAWS = 12


class Draw(NamedTuple):
    """This is one way in which the settings that are drawn can have fallen."""

    settings: Values
    """With nothing left open."""
    setup: Setup
    faces_as: Mapping[int, int] | None
    """If its set-up has to stand in for it."""


@dataclass
class Start:
    """All the draws under which the position is the same state of the same set-up."""

    setup: Setup
    """With the chance of this start."""
    table: Model
    """In which the state was read."""
    state: Ints
    player: int
    """Whom the position is about."""
    did: str = ""
    """What a roll did that left no choice."""
    draws: list[Draw] = field(default_factory=list)

    @property
    def origin(self) -> Origin:
        return Origin(self.table.game, self.setup, self.state)


@dataclass
class Situation:
    """A situation is a typed position, as a state in each set-up that allows it."""

    game: DiceGame
    settings: Values
    position: TypedPosition
    starts: list[Start]
    stakes: Stakes | None
    is_given: bool
    notes: list[str] = field(default_factory=list)
    assumed: dict[str, str] = field(default_factory=dict)
    cases: dict[str, "Situation"] = field(default_factory=dict)
    """By the values of fields that were left out, this one first."""

    @property
    def understood(self) -> str:
        return self.position.understood() if self.is_given else ""

    @property
    def player(self) -> int:
        first, *others = self.starts
        if all(start.player == first.player for start in others):
            return first.player
        played = self.position.played
        return int(played[0].seat if first.did and played else first.state[SEAT])

    @property
    def about(self) -> str:
        return did.pop() if len(did := {start.did for start in self.starts}) == 1 else ""

    def drawn_in(self, *starts: Start) -> str:
        """Empty if there are too many draws to name."""
        draws = [draw.settings for start in starts for draw in start.draws]
        names = _drawn(self.game, self.settings) if len(draws) <= _FEW_DRAWS else ()
        values = (sorted({typed(draw[name]) for draw in draws}) for name in names)
        return written(dict(zip(names, map(either, values), strict=True)))


def situation_at(game: DiceGame, settings: Values, at: str, is_decision: bool = False) -> Situation:
    """Read a typed position under every draw that it allows."""
    draws = _draws(game, settings)
    if at.strip() or is_decision:
        return _with_gaps(game, settings, draws, at, is_decision)
    position, starts = typed_position(some_model(game, settings), ""), []
    for setup in game.setups(settings):
        state = (model := model_of(game, setup.settings)).opening()
        own = [draw for draw in draws if draw.setup.settings == setup.settings]
        starts.append(Start(setup, model, state, model.to_act(state), draws=own))
    stakes = game.guide.stakes(settings, position)
    return Situation(game, settings, position, starts, stakes, False, _averaged(game, settings))


def _drawn(game: DiceGame, settings: Values) -> list[str]:
    return [one.name for one in game.left_to_a_draw(settings)]


def _draws(game: DiceGame, settings: Values) -> list[Draw]:
    names, found = _drawn(game, settings), []
    for values in itertools.product(*(game.settings.named(name).pool() for name in names)):
        (setup,) = game.setups(own := {**settings, **dict(zip(names, values, strict=True))})
        stands_in = names and game.guide.relabelled
        found.append(Draw(own, setup, stands_in(own, setup.settings) if stands_in else None))
    return found


def _averaged(game: DiceGame, settings: Values, share: Fraction = Fraction(1)) -> list[str]:
    fitting = f" that the position allows ({float(share):.0%} of them)" if share < 1 else ""
    return [
        f"This is the average over every {name}{fitting}. For the one that was drawn, add --set "
        f"{name}={game.settings.named(name).example} or the like."
        for name in _drawn(game, settings)
    ]


def _with_gaps(
    game: DiceGame, settings: Values, draws: list[Draw], at: str, is_decision: bool
) -> Situation:
    found, errors = dict[str, Situation](), list[OddsmithError]()
    waiting: list[dict[str, str]] = [{}]
    while waiting and len(found) < MOST_CASES:
        filled = waiting.pop(0)
        one, position = _read(game, settings, draws, f"{at} {written(filled)}", is_decision)
        if (gap := position.gap) and gap.is_drawn and isinstance(one, Situation):
            texts = (f"{at} {gap.name}={value}" for value in gap.values)
            return _pooled([_read(game, settings, draws, t, is_decision)[0] for t in texts], one)
        if gap:
            waiting[:0] = ({**filled, gap.name: value} for value in gap.values)
        elif isinstance(one, Situation):
            found[written(filled)] = one
            one.assumed |= filled
        else:
            errors.append(one)
    if not found:
        raise errors[0]
    label, first = next(iter(found.items()))
    if len(found) > 1:
        names = either((part.partition("=")[0] for part in label.split()), "and")
        cases = f"{'more than ' * bool(waiting)}{len(found)} cases"
        first.notes.append(
            f"The position leaves {names} open. Of {cases}, {label} is taken first: add "
            f"{names} to get just one."
        )
        if first.position.ignored:
            ignored = either(first.position.ignored, "and")
            first.notes.append(f"The rules are done with {ignored} here, so that settles nothing.")
        first.cases = found
    return first


def _pooled(parts: list["Situation | OddsmithError"], usual: Situation) -> Situation:
    """Over who starts a match. It is about the first seat."""
    assert usual.position.gap
    starts = [
        replace(one, setup=replace(one.setup, chance=one.setup.chance / len(parts)), player=0)
        for part in parts
        if isinstance(part, Situation)
        for one in part.starts
    ]
    usual.position.note(usual.position.gap.name, None)
    note = "This is the average over who starts the next match. If that is known, add seat=."
    return replace(
        usual, starts=starts, notes=[*usual.notes, note], assumed=usual.position.assumed()
    )


def _read(
    game: DiceGame, settings: Values, draws: list[Draw], at: str, is_decision: bool
) -> tuple["Situation | OddsmithError", TypedPosition]:
    """Draws under which it cannot be read are left out."""
    starts, read, failed = dict[object, Start](), list[TypedPosition](), []
    for draw in draws:
        table = model_of(game, draw.settings if draw.faces_as is None else draw.setup.settings)
        position = typed_position(table, at)
        position.is_a_decision, position.faces_as = is_decision, draw.faces_as or {}
        position.is_checked = True
        try:
            stakes, state = game.guide.stakes(settings, position), state_at(table, position)
        except OddsmithError as error:
            failed.append((error, position))
            continue
        read.append(position)
        if (key := (spelled(draw.setup.settings), state.tobytes())) not in starts:
            starts[key] = _start(draw, table, state, position)
        starts[key].draws.append(draw)
    if not starts:
        return failed[0]
    for start in starts.values():
        start.setup = replace(start.setup, chance=Fraction(len(start.draws), len(read)))
    position = read[0]
    notes = [*position.remarks, *_averaged(game, settings, Fraction(len(read), len(draws)))]
    own = [*starts.values()]
    found = Situation(game, settings, position, own, stakes, True, notes, position.assumed())
    return found, position


def _start(draw: Draw, table: Model, state: Ints, position: TypedPosition) -> Start:
    if not position.played:
        return Start(draw.setup, table, state, table.to_act(state))
    before, moves = position.played
    with_board = draw.faces_as is None and bool(table.guide.notation or table.guide.board)
    did = played_out(table, states_of(before), moves, with_board)
    return Start(draw.setup, table, state, min(int(before.seat), len(table.sides) - 1), did)
