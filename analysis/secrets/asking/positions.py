"""Reading a position: the table, what the seat to act has seen, and the open choices so far."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.analysis.secrets.asking.patterns import Pattern, history_of, length_as, means
from oddsmith.analysis.secrets.facts import known_variables, usual_values
from oddsmith.analysis.secrets.words import (
    AGAINST,
    DECIDER,
    HISTORY,
    SEAT,
    WAY,
    Words,
    history_as_typed,
    without_number,
    words_of,
)
from oddsmith.solver.language.compiler import declared
from oddsmith.solver.language.guide.typed import TypedPosition, finished, impossible, written
from oddsmith.solver.language.replayer.guards import GUARD
from oddsmith.solver.language.replayer.stops import STARTING
from oddsmith.solver.play.words.usual_notation import read_field
from oddsmith.solver.runtime.errors import OddsmithError, either, quote
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.rules.reading import Reader
from oddsmith.solver.secrets.rules.shortcuts import Cells
from oddsmith.solver.secrets.trees.growing import OPTIONS

_MOST_SPOTS, _LONGEST_IMPLIED, _LONGEST_EXAMPLE = 200_000, 4, 20


class Asked(NamedTuple):
    """This is one decision, as its seat knows it."""

    spot: Spot
    holding: int


def vocabulary(words: Words) -> tuple[dict[str, str], str]:
    """Return the meaning of each field of a position by its name, and an example."""
    meanings = {SEAT: "whose turn it is, from 1"} if words.states.players > 1 else {}
    for name, field in words.states.reader.declared.fields.items():
        each = "a value for each seat, in order" if field.is_per_seat else "its value"
        meanings[name.lower()] = f"{each}, as the turn began"
    for name, sight in words.examples.items():
        seats, what = words.seats_with(name), words.verbs.get(sight.name, "shown value")
        whose = "the seat to act" if seats[1:] else f"seat {seats[0] + 1}" if seats else "everyone"
        later = "a later" if name != without_number(name) else "the"
        meanings[name] = f"{later} {what} that {whose} sees"
    if words.shared:
        meanings[AGAINST] = f"for odds: the other seat's {words.shared}"
    meanings[HISTORY] = "the open choices of this turn so far, in order"
    if "secret choice" in words.verbs.values() and words.states.players > 1:
        meanings[DECIDER] = "which seat is to act, from 1, where both choose in secret"
    return meanings, _example(words)


def _example(words: Words) -> str:
    """Return the second decision of a turn, or else the first."""
    spot, found = Spot(words.network, words.opening, words.opening), list[str]()
    for _ in range(_LONGEST_EXAMPLE):
        held = [
            n
            for n in range(len(spot.holdings[spot.mover]))
            if spot.actions and spot.options_of(n)[1:]
        ]
        found += [words.position(spot, held[len(held) // 2])] if held else []
        if found[1:] or not (following := [*spot.following()]):
            break
        spot = following[len(following) // 2]
    return [written(words.states.typed_fields(words.opening)) or f"{SEAT}=1", *filter(None, found)][
        -1
    ]


class Position:
    """This is a typed position, whose table has been found."""

    def __init__(self, model: SecretModel, text: str) -> None:
        words = self.words = words_of(model)
        known, self._example = vocabulary(words)
        later = (
            name for name in re.findall(r"(\w+_\d+)\s*=", text) if without_number(name) in known
        )
        variables = {
            held.name for stop in model.states.reader.replayer.stops.stops for held in stop.held
        }
        others = [*later, *variables, SEAT, DECIDER, WAY, OPTIONS]
        self.typed = typed = TypedPosition(text, known, self._example, [*model.settings], others)
        self.tokens = history_of(typed.text(HISTORY), model.guide.secrets.synonyms)
        self.decider = typed.whole(DECIDER, 1, 1, 2) - 1 if DECIDER in typed else None
        fields = {SEAT, DECIDER, HISTORY, WAY, *model.states.fields_at(0)}
        sights = {*words.examples, AGAINST, OPTIONS}
        self.patterns = {
            name: Pattern(
                words, name, (words.shared or name) if name == AGAINST else name, typed.text(name)
            )
            for name in typed
            if name not in fields and {name, without_number(name)} & sights
        }
        self.variables = [name for name in typed if name not in (*fields, *self.patterns)]
        self.model = model
        self._refusal: tuple[int, OddsmithError] | None = None

    def _cells(self, reader: Reader, seat: int | None) -> Cells:
        """Return the typed table. A field that is left out has its opening value."""
        states, slots = self.words.states, reader.replayer.slots()
        if reader is states.reader:
            cells = [*reader.cells[self.words.opening]]
        else:
            cells = [*reader.replayer.opening(STARTING)]
        usual = states.typed_fields(self.words.opening)
        for name, field in reader.declared.fields.items():
            is_typed = name.lower() in self.typed
            if is_typed or reader is not states.reader:
                places = reader.declared.cells_of(name).ravel().tolist()
                text = (
                    self.typed.text(name.lower())
                    if is_typed
                    else usual[name.lower()].replace("/", "," if field.is_plain else "/")
                )
                own = read_field(field, slots.get(name, ()), text, [cells[n] for n in places])
                for place, cell in zip(places, own, strict=True):
                    cells[place] = int(cell)
        cells[declared.PAUSE] = STARTING
        cells[declared.SEAT] = states.seat_at(self.words.opening) if seat is None else seat
        return (*cells,)

    def starts(self) -> Iterator[Spot]:
        """Yield the starts of the turns that may be meant, the likeliest first.

        `seat` may be the seat to act, if no turn of that seat has such a table.
        """
        words, typed, states = self.words, self.typed, self.words.states
        seats = range(states.reader.declared.seats)
        seat = typed.whole(SEAT, 1, 1, len(seats)) - 1 if SEAT in typed else None
        has_table = any(name in typed for name in (SEAT, *states.fields_at(0)))
        if not has_table and self.has_a_setup():
            yield Spot(words.network, 0, 0)
        usual, known = states.seat_at(words.opening), dict[int, int]()
        for one in dict.fromkeys([usual if seat is None else seat, usual, *seats]):
            state = states.reader.known(self._cells(states.reader, one))
            known |= {one: state} if state in words.network.vertex_of else {}
        for one, state in known.items():
            if seat not in (None, one):
                self.decider = seat if self.decider is None else self.decider
            yield Spot(words.network, state, state)
        if not known:
            on_turn = {
                states.seat_at(one) for one in words.network.state_of if states.begins_turn(one)
            }
            if seat is not None and seat not in on_turn and self.decider is None:
                self.decider, seat = seat, None
            yield self._unreachable(seat)

    def has_a_setup(self) -> bool:
        """Say whether `setup` rolls or chooses."""
        states = self.words.states
        return not (states.begins_turn(0) or states.begins_turn(states.targets[0][0]))

    def as_an_opening(self, head_start: Sequence[int]) -> SecretModel:
        """Return the game that opens at the typed table."""
        return self._with_table(None, head_start)

    def _with_table(self, seat: int | None, head_start: Sequence[int] = ()) -> SecretModel:
        model, reader = self.model, self.words.states.reader
        with GUARD:
            rules = reader.replayer.rules_at(self._cells(reader, seat))
            if reader.explained(lambda _: rules.over(), self.words.opening):
                if head_start:
                    raise OddsmithError("that head start ends the game: try a smaller one")
                raise finished("over() says so there")
        table = functools.partial(self._cells, seat=seat)
        return SecretModel(model.game, model.settings, model.tolerance, table, head_start)

    def _unreachable(self, seat: int | None) -> Spot:
        """Solve the game again, with the typed table as one more start."""
        self.model = self._with_table(seat)
        state = self.model.network.state_of[1]
        self.words = words_of(self.model)
        return Spot(self.model.network, state, state)

    def spots(self, start: Spot, implied: int = 0) -> Iterator[Spot]:
        """Yield the spots after the typed history, nearest first, and up to the next open choice.

        So many more open choices may be `implied`.
        """
        waiting, met = [(start, 0, 0)], set()
        for spot, used, more in itertools.islice(waiting, _MOST_SPOTS):
            is_done = used == len(self.tokens)
            if is_done:
                yield spot
            elif spot.actions:
                self._refuse_move(spot, used)
            for after in filter(self._agrees, spot.following()):
                is_chosen = len(after.history) > len(spot.history)
                length = length_as(after.history[-1][1], self.tokens[used:]) if is_chosen else 0
                is_implied = is_chosen and is_done and more < implied
                given = len(self.patterns.keys() & self.words.named(after.shown))
                key = after.state, after.edges, after.board, given, used + length, more + is_implied
                if (length or is_implied or not is_chosen) and key not in met:
                    met.add(key)
                    waiting.append((after, *key[4:]))

    def _agrees(self, spot: Spot) -> bool:
        shown = self.words.named(spot.shown).items()
        own = ((self.patterns.get(name), sight) for name, sight in shown)
        return all(one.term or one.fits(sight) for one, sight in own if one)

    def _refuse_move(self, spot: Spot, used: int) -> None:
        """Note why the history may go no further here, in case that is as far as it gets."""
        is_open = not spot.node or any(edge.action is not None for edge in spot.node.edges)
        if not is_open or (self._refusal and self._refusal[0] >= used):
            return
        number, rest = len(spot.history) + 1, self.tokens[used:]
        if legal := max((length_as(action, rest) for action in spot.actions), default=0):
            cause = (
                "the turn has no more choices after that history: give a position before its end"
            )
            self._refusal = (
                used,
                OddsmithError(
                    cause
                    if legal == len(rest)
                    else f"the turn is over after move {number} of the history: leave out the rest"
                ),
            )
            return
        move = "".join(
            word
            for word, _ in itertools.takewhile(
                lambda one: one is rest[0] or (one[0].isdecimal() and rest[0][0].isalpha()),
                rest[:2],
            )
        )
        self._refusal = (
            used,
            OddsmithError(
                f"move {number} of the history, {quote(move)}, is not legal: "
                f"seat {spot.mover + 1} may "
                f"{'' if all(one[:1].isalpha() for one in spot.actions) else 'choose '}"
                f"{either(spot.actions)}"
            ),
        )

    def refusal(self) -> OddsmithError:
        """Say why no spot fits."""
        if not self.model.decisions:
            return OddsmithError(
                "nobody has a choice under these settings: ask for the odds instead"
            )
        if self._refusal:
            return self._refusal[1]
        return impossible(f'no decision fits all that it says: try one like "{self._example}"')

    def decision(self) -> Asked:
        """Return the one decision that is meant."""
        errors: list[OddsmithError] = []
        for start in self.starts():
            try:
                return self._decision_from(start)
            except OddsmithError as error:
                errors.append(error)
        raise errors[0]

    def _decision_from(self, start: Spot) -> Asked:
        if self.variables and not self.tokens and (found := self._open_ones()):
            return self._only(found)
        public = (name for name in self.patterns if not self.words.seats_with(name))
        may_imply = HISTORY not in self.typed and {*public} - {AGAINST, OPTIONS}
        first = None
        for implied in (0, _LONGEST_IMPLIED) if may_imply else (0,):
            decisions = (one for one in self.spots(start, implied) if one.actions)
            decisions = (one for one in decisions if self.decider in (None, one.mover))
            for _, alike in itertools.groupby(
                decisions, lambda one: (len(one.edges), len(one.earlier))
            ):
                spots = [*alike]
                first = first or spots[0]
                found = [Asked(spot, holding) for spot in spots for holding in self._holdings(spot)]
                if any(spot.options_of(holding)[1:] for spot, holding in found) or (
                    found and (self.tokens or self.patterns)
                ):
                    return self._only(found + self._namesakes(found, start, implied))
        if self.patterns and not self.tokens and (found := self._open_ones()):
            return self._only(found)
        raise self._unseen(first) if first else self.refusal()

    def _namesakes(self, found: Sequence[Asked], start: Spot, implied: int) -> list[Asked]:
        """Return the other decisions with secrets that are written just as one that was found."""
        first, position = found[0].spot, self.words.position(*found[0])
        if found[1:] or not first.stage:
            return []
        later = (
            one
            for one in itertools.islice(self.spots(start, implied), _MOST_SPOTS // 100)
            if one.stage and one.mover == first.mover and one.shown == first.shown
            if (one.state, one.edges) != (first.state, first.edges)
        )
        every = (Asked(one, holding) for one in later for holding in self._holdings(one))
        return [one for one in every if self.words.position(*one) == position]

    def _open_ones(self) -> list[Asked]:
        """Return the decisions with no secret whose table and variables are as typed."""
        network, states = self.words.network, self.words.states
        seat = self.typed.whole(SEAT, states.seat_at(self.words.opening) + 1, 1, 2) - 1
        table = self._cells(states.reader, seat)
        spots = (
            Spot(network, state, state)
            for state, mover in zip(network.state_of, network.movers, strict=True)
            if mover >= 0
            and states.reader.cells[state][declared.TABLE : len(table)] == table[declared.TABLE :]
        )
        return [
            Asked(one, 0)
            for one in spots
            if states.seat_at(one.state) == seat and self._holdings(one)
        ]

    def _holdings(self, spot: Spot) -> list[int]:
        """Return the holdings with which the mover has seen all that was typed."""
        words, states, found = self.words, self.words.states, []
        variables = {name: [value] for name, value in states.variables_at(spot.state).items()}
        variables = known_variables(words, spot.node) if spot.node and self.variables else variables
        for holding, held in enumerate(spot.holdings[spot.mover]):
            seen = words.named(spot.shown, held)
            # In the open, a sight may also be known by the variable that still holds it.
            own = {n for n in self.patterns if n not in seen and not spot.stage}
            sights = {n: one for n, one in self.patterns.items() if n not in own}
            fits = (n in seen and one.fits(seen[n]) for n, one in sights.items())
            known = (
                n in variables and means(self.typed.text(n), variables[n][holding])
                for n in (*self.variables, *own)
            )
            found += [holding] * bool(spot.options_of(holding) and all(fits) and all(known))
        return found

    def _unseen(self, spot: Spot) -> OddsmithError:
        """Say why nothing that the mover can hold at a spot fits."""
        words, who = self.words, f"seat {spot.mover + 1}, who is to act,"
        options = [n for n in range(len(spot.holdings[spot.mover])) if spot.options_of(n)]
        seen = [words.named(spot.shown, spot.holdings[spot.mover][n]) for n in options]
        known = (
            known_variables(words, spot.node)
            if spot.node
            else words.states.variables_at(spot.state)
        )
        for name in (*self.patterns, *self.variables):
            if name in known and name in self.variables:
                continue
            if not (values := [words.typed(own[name]) for own in seen if name in own]):
                is_other = name == AGAINST or words.seats_with(name) == [1 - spot.mover]
                is_later = not is_other and name in self.patterns
                if is_later or (name in usual_values(words) and name in self.variables):
                    return impossible(
                        f"{who} has not seen {name} here: leave it out, or add to history="
                    )
                more = ", or add the choices so far with history=" * (
                    not self.tokens and name != AGAINST
                )
                return OddsmithError(f"{who} cannot see {name}: leave it out{more}")
            if self.patterns[name].term:
                return OddsmithError(f"advice needs {name} exactly, as in {name}={values[0]}")
            if not any(name in own and self.patterns[name].fits(own[name]) for own in seen):
                few = either([*dict.fromkeys(values)][:8] + ["the like"] * (len({*values}) > 8))
                return impossible(
                    f"{name} cannot be {quote(self.typed.text(name))} here: give {few}"
                )
        return impossible(f'no decision fits all that it says: try one like "{self._example}"')

    def _only(self, found: Sequence[Asked]) -> Asked:
        fields = [self.words.fields_at(*one) for one in found[: _MOST_SPOTS // 100]]
        names = [*dict.fromkeys(n for own in fields for n in own if own[n] != fields[0].get(n))]
        if found[1:] and not names:
            if WAY in self.typed:
                return found[self.typed.whole(WAY, 1, 1, len(found)) - 1]
            ways = (
                f"{WAY}={n} if play went by lines {_lines(spot)}"
                for n, (spot, _) in enumerate(found, 1)
            )
            raise OddsmithError(f"this fits several decisions: add {either(ways)}")
        if names:
            example = written(fields[len(fields) // 2])
            raise OddsmithError(
                f"seat {found[0].spot.mover + 1} is to act, and also knows {either(names, 'and')}: "
                f'add {"those" if names[1:] else "that"}, as in --at "{example}"'
            )
        return found[0]

    def start(self, is_played: bool) -> Spot:
        """Return where an odds question begins: just after the history, or as the turn begins.

        For play, things that both have seen may imply a history.
        """
        for start in self.starts():
            public = {name for name in self.patterns if not self.words.seats_with(name)} - {AGAINST}
            public = {name for name in public if not self.patterns[name].is_slang}
            if self.variables:
                return self._decision_from(start).spot
            implied = _LONGEST_IMPLIED * bool(is_played and public and HISTORY not in self.typed)
            spots = self.spots(start, implied)
            if implied:
                spots = (one for one in spots if public <= {*self.words.named(one.shown)})
            if not (self.tokens or implied):
                return start
            nearest = next(
                itertools.groupby(spots, lambda one: (len(one.history), len(one.edges))), None
            )
            if nearest and len(found := [*nearest[1]]) == 1:
                return found[0]
            if nearest and self.tokens:
                names = {n for one in found for n in self.words.fields_at(one, None)} & {
                    *self.words.named(found[0].shown)
                }
                raise OddsmithError(
                    f"that history follows {either(sorted(names) or ['a hidden branch'], 'and')}: "
                    "give exactly what was seen"
                )
            if not self.tokens:
                return start
        raise self.refusal()

    def understood(self, spot: Spot) -> str:
        """Write an odds question's position, with its sights as they were typed."""
        if self.variables:
            return self.words.position(spot, None)
        sights = {
            name: ",".join(self.typed.text(name).replace(",", " ").split())
            for name in self.patterns
        }
        history = {HISTORY: history_as_typed(spot.history)} if spot.history else {}
        return written(self.words.table_at(spot.table) | sights | history)


def _lines(spot: Spot) -> str:
    """List the lines of the rules at which play has paused."""
    nodes = [spot.stage.root, *(edge.child for edge in spot.edges)] if spot.stage else [spot]
    return "-".join(str(spot.network.states.pauses[one.state].site.line) for one in nodes)
