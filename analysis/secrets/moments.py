"""The moments of a game with secrets, for playing it and for reviewing it.

At a real table some dice are never seen, so a moment has each *world* that they leave possible.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.coach.moment import UNSEEN, Faces, Sheet, Unshown
from oddsmith.analysis.questions.advice import Advice
from oddsmith.analysis.secrets.asking.advice import advise, decision_at
from oddsmith.analysis.secrets.asking.patterns import means
from oddsmith.analysis.secrets.asking.positions import Asked
from oddsmith.analysis.secrets.facts import Positions, known_fields
from oddsmith.analysis.secrets.strategies import open_decisions, policy_of
from oddsmith.analysis.secrets.words import words_of
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.language.rules.words import face_word, rising
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import counted
from oddsmith.solver.secrets.consulting import followed
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, at_random, starting
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.rules.exploring import is_secret
from oddsmith.solver.secrets.rules.moves import Pause, Sights, view_of
from oddsmith.solver.secrets.rules.states import as_typed
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.secrets.solving.equilibrium import require_room
from oddsmith.solver.secrets.trees.growing import OPTIONS
from oddsmith.solver.secrets.trees.nodes import SPLIT

_UNSHOWN = "what happens next depends on a secret that was not shown: give it in place of the ?"


class _World(NamedTuple):
    state: int
    held: tuple[Sights, Sights] = ((), ())


def opening(model: SecretModel) -> SecretMoment:
    """Return the first moment of a game."""
    require_room(model.network, model.tolerance)
    start = SecretMoment(model, (_World(0),), Spot(model.network, 0, 0))
    return replace(start.settled(), news=(), begins_turn=True)


@dataclass(frozen=True, eq=False)
class SecretMoment:
    """This is a `Moment`. Whatever it tells of a seat is what that seat has seen."""

    model: SecretModel
    worlds: tuple[_World, ...]
    spot: Spot
    """Once no secret bears on a choice any more, it stays where it was."""
    gains: tuple[float, ...] = (0, 0)
    news: tuple[str, ...] = ()
    begins_turn: bool = False
    is_open: bool = True
    banked: tuple[float, ...] = (0, 0)
    """These are the gains up to the last open moment. A stage's values count the rest."""

    @property
    def _pause(self) -> Pause:
        return self.model.states.pauses[self.worlds[0].state]

    @property
    def mover(self) -> int:
        return self._pause.mover

    @property
    def actor(self) -> int | None:
        pause, states = self._pause, self.model.states
        if pause.mover >= 0:
            return pause.mover
        if pause.seen_by:
            return pause.seen_by[0]
        is_own = (
            self.is_open and pause.seen_by is None and pause.mover == CHANCE and not self.spot.stage
        )
        return states.seat_at(self.worlds[0].state) if is_own else None

    @property
    def options(self) -> Sequence[str]:
        pauses = self.model.states.pauses
        return [*dict.fromkeys(name for one in self.worlds for name in pauses[one.state].actions)]

    @property
    def unspoken(self) -> str | None:
        return next((one for one in self.options if one in self.model.guide.unspoken), None)

    @property
    def verb(self) -> str:
        return self._pause.verb or "roll"

    @property
    def is_secret(self) -> bool:
        return self._pause.seen_by is not None

    @property
    def dice(self) -> int:
        return len(_faces(self._pause, 0)) if self.mover == CHANCE else 0

    @property
    def faces(self) -> Faces:
        moves = range(len(self._pause.sights) * (self.mover == CHANCE))
        return tuple(sorted({one for n in moves for one in _faces(self._pause, n)}, key=rising))

    @property
    def goal(self) -> Goal:
        return self.model.goal

    @property
    def accuracy(self) -> Accuracy:
        return fetch(self.model, []).accuracy

    def after(self, action: str) -> SecretMoment:
        pauses = self.model.states.pauses
        able = (one for one in self.worlds if action in pauses[one.state].actions)
        return self._made((one, pauses[one.state].actions.index(action)) for one in able).settled()

    def after_roll(self, faces: Faces) -> SecretMoment | None:
        pauses, text = self.model.states.pauses, ",".join(map(str, faces))

        @functools.cache
        def fitting(pause: Pause) -> list[int]:
            if faces == UNSEEN:
                return [*range(len(pause.sights) * self.is_secret)]
            own = (_faces(pause, move) for move in range(len(pause.ways)))
            return [n for n, one in enumerate(own) if len(one) == len(faces) and means(text, one)]

        moves = [(one, move) for one in self.worlds for move in fitting(pauses[one.state])]
        return self._made(moves).settled() if moves else None

    def throw(self, dice: Random) -> Faces:
        pause = self._pause
        faces = _faces(pause, dice.choices(range(len(pause.ways)), pause.ways)[0])
        return faces[::-1] if words_of(self.model).has_showdown else faces

    def settled(self) -> SecretMoment:
        """Go on through all that needs no word: a turn's start, a roll of no dice, a showdown."""
        now, pauses = self, self.model.states.pauses
        while now.mover == CHANCE and (
            now._pause.score
            or not all(pauses[w.state].sights and _faces(pauses[w.state], 0) for w in now.worlds)
        ):
            now = (
                now._shown_down()
                if now._pause.score
                else now._made(((one, 0) for one in now.worlds), now)
            )
        return now

    def _shown_down(self) -> SecretMoment:
        holdings, words, spot = (
            [self._holding(seat) for seat in range(2)],
            words_of(self.model),
            self.spot,
        )
        if None in holdings:
            raise Unshown("a showdown shows both hands: give the dice in place of the ?")
        assert spot.node and spot.node.under
        first, second = (
            spot.node.under.ranks[seat][spot.board, own] for seat, own in enumerate(holdings)
        )
        seats = sorted(range(2), key=lambda seat: seat != self.model.states.seat_at(spot.state))
        told = (
            f"Seat {n + 1} shows {words.holding_in_words(spot, n, holdings[n] or 0)}."
            for n in seats
        )
        before = replace(
            self, news=(*self.news, *told, *["The pot is split."] * bool(first == second))
        )
        return self._made([(self.worlds[0], int(SPLIT - np.sign(first - second)))], before)

    def _made(
        self, moves: Iterable[tuple[_World, int]], before: SecretMoment | None = None
    ) -> SecretMoment:
        """Make a move in each of some worlds. It goes on from the news of a moment `before`."""
        states, words, seen = self.model.states, words_of(self.model), set()
        worlds: dict[_World, None] = {}
        for world, move in moves:
            effect, target = states.effects[world.state][move], states.targets[world.state][move]
            view, after = view_of(states.pauses[world.state], move, effect), states.pauses[target]
            is_table = states.is_table(target)
            held = (
                ((), ()) if is_table else (world.held[0] + view.first, world.held[1] + view.second)
            )
            worlds[_World(target, held)] = None
            shown = tuple(sight for to, sight in effect.shown if to is None)
            seen.add(
                (
                    view.public,
                    shown,
                    effect.tally * is_table,
                    target if is_table else (after.place, after.mover),
                )
            )
        if len(seen) > 1:
            raise Unshown(_UNSHOWN)
        news = [
            *(before.news if before else ()),
            *(f"Shown: {words.spoken([one])}." for one in shown),
        ]
        if is_table and states.begins_turn(self.spot.table):
            news += _changes(self.model, self.spot.table, target)
        gains = tuple(
            map(sum, zip(self.gains, self.model.network.results_of(effect.tally), strict=False))
        )
        is_open = is_table or (self.is_open and not is_secret(self._pause) and not self.spot.stage)
        found = SecretMoment(
            self.model,
            (*worlds,),
            self.spot,
            gains,
            (*news,),
            is_table or bool(before and before.begins_turn),
            is_open,
            gains if is_open else self.banked,
        )
        spot = found._spot_after(self.spot, move, *view.public)
        if (opened := spot.opened()) is spot:
            return replace(found, spot=spot)
        return replace(found, spot=opened, worlds=(_World(target),), is_open=True, banked=gains)

    def _spot_after(self, spot: Spot, move: int, action: str | None, shown: Sights) -> Spot:
        network, state = self.model.network, self.worlds[0].state
        if self.model.states.is_table(state):
            return Spot(network, state, state)
        if not (node := spot.node) or node.mover == NOBODY:
            is_known = self.is_open or (node and node.is_showdown)
            history = spot.history + (() if action is None else ((spot.mover, action),))
            found = (
                Spot(network, spot.table, state, history, spot.shown + shown)
                if is_known or not node
                else spot
            )
            return _past_one_board(found)
        if node.boards:
            return spot.along(node.edges[0], move)
        for edge in node.edges:
            after = spot.along(edge)
            is_alike = action == (None if edge.action is None else node.actions[edge.action])
            if is_alike and edge.child.shown == node.shown + shown and self._is_at(after):
                return _past_one_board(after)
        raise AssertionError(spot)

    def _is_at(self, spot: Spot) -> bool:
        assert spot.node
        weights, state = spot.node.weights, self.worlds[0].state
        return weights is None or any(case[2] == state for case in weights)

    def _holding(self, seat: int) -> int | None:
        """Return a seat's place among its holdings, if that is known."""
        held, spot = {one.held[seat] for one in self.worlds}, self.spot
        if len(held) > 1:
            return None
        fitting = (
            number
            for number, own in enumerate(spot.holdings[seat])
            if not spot.stage or tuple(one for one in own if one.name != OPTIONS) in held
        )
        weights, states = spot.node and spot.node.weights, {one.state for one in self.worlds}
        possible = {case[seat] for case in weights or () if case[2] in states}
        found = [number for number in fitting if not weights or number in possible]
        return found[0] if len(found) == 1 else None

    def _paths(self) -> Paths:
        if not (stage := self.spot.stage):
            return open_decisions(self.model.network)[self.spot.vertex]
        paths = starting(stage)
        for edge in self.spot.edges:
            paths.shares = at_random(paths) if paths.node.actions else None
            paths = followed(paths, edge, self.spot.board)
        return paths

    def pick(self, player: Player, whim: Random) -> str:
        spot, holding = self.spot, self._holding(self.mover)
        if player == Player(OPTIMAL):
            shares = decision_at(fetch(self.model), spot).frequencies[:, holding]
        else:
            shares = policy_of(self.model, player)(self._paths())[0, :, holding]
        return whim.choices(spot.actions, shares.tolist())[0]

    def board(self) -> str:
        rows, words = self.sheet()
        told = [f"{name.capitalize()} {' : '.join(own)}." for name, own in rows]
        return " ".join(filter(None, [*told, words]))

    def spoken(self, action: str) -> str:
        return self.model.guide.spoken(action)

    def sheet(self) -> Sheet:
        states, spot = self.model.states, self.spot
        fields = states.fields_at(self.worlds[0].state if self.is_open else spot.table)
        if spot.node and not self.is_open:
            fields = fields | known_fields(words_of(self.model), spot.node)
        rows = [
            (name, [*map(as_typed, own if isinstance(own, list) else [own])])
            for name, own in fields.items()
            if not (self.model.guide.board and spot.stage and self.mover >= 0)
        ]
        return Sheet(rows, " ".join(self._seen()) if self.mover >= 0 else "")

    def position(self) -> str | None:
        holding = self._holding(self.mover)
        return None if holding is None else words_of(self.model).position(self.spot, holding)

    def _seen(self) -> Iterator[str]:
        """Yield what the mover sees besides the fields."""
        words, spot, guide = words_of(self.model), self.spot, self.model.guide
        if not spot.stage:
            variables = self.model.states.variables_at(spot.state).items()
            yield from (f"{n.capitalize()} {as_typed(own)}." for n, own in variables if n != "me")
            return
        holding = self._holding(self.mover)
        if guide.board:
            yield guide.board(_One(Positions(words, self._paths()), holding or 0))
        for name, one in words.named(spot.shown).items():
            yield f"{name.capitalize()}: {words.spoken([one])}."
        if holding is not None and spot.holdings[self.mover][holding]:
            yield f"You hold {words.holding_in_words(spot, self.mover, holding)}."

    def advice(self, with_reasons: bool = False) -> Advice | None:
        holding = self._holding(self.mover)
        if holding is None:
            return None
        return advise(self.model, Asked(self.spot, holding)).with_gains(self.banked[self.mover])

    def values(self) -> Floats | None:
        if not self.is_open:
            return None
        vertex = self.model.network.vertex_of[self.worlds[0].state]
        results = fetch(self.model, []).results(vertex)
        return np.array(results) + self.gains[: len(results)]


class _One:
    """This is one of some positions, whose facts are plain values."""

    def __init__(self, positions: Positions, place: int) -> None:
        self._positions, self._place = positions, place

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._positions, name)
        return found[..., self._place] if isinstance(found, np.ndarray) else found


def _past_one_board(spot: Spot) -> Spot:
    """Where no common dice are left to fall, the one board falls with no move of the rules."""
    node = spot.node
    return (
        spot.along(node.edges[0]) if node and node.boards and node.boards.sights == [()] else spot
    )


def _faces(pause: Pause, move: int) -> Faces:
    value = pause.sights[move].value
    is_roll = pause.verb == "roll" and isinstance(value, tuple)
    return tuple(map(face_word, value if is_roll else [value]))


def _changes(model: SecretModel, before: int, after: int) -> list[str]:
    """Say how a turn has changed the table."""
    old, new, found = model.states.fields_at(before), model.states.fields_at(after), []
    for name in (name for name in new if new[name] != old[name]):
        pairs = [*zip(old[name], new[name], strict=True)] if isinstance(new[name], list) else []
        moved = [b - a for a, b in pairs if isinstance(a, int) and isinstance(b, int)]
        if len(moved) == 2 and not sum(moved) and model.guide.standing:
            found.append(
                f"Seat {1 + (moved[1] > 0)} wins "
                f"{counted(max(moved), model.guide.unit.removesuffix('s'))}."
            )
        else:
            found.append(
                f"{name.capitalize()}: now "
                f"{' : '.join(as_typed(b) for _, b in pairs) or as_typed(new[name])}."
            )
    return found
