"""From a class of rules under some settings to its program."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from oddsmith.solver.language.compiler.declared import TABLE, Declared
from oddsmith.solver.language.compiler.ir import Block, Declined, Domain, Register, reachable
from oddsmith.solver.language.compiler.lowering import (
    Forms,
    Lowering,
    lower_payoff,
    lower_play,
    lowered,
)
from oddsmith.solver.language.machine import hooks
from oddsmith.solver.language.machine.layout import Held, Layout, variable_for, word_for
from oddsmith.solver.language.machine.liveness import prune
from oddsmith.solver.language.machine.llvm import text_of
from oddsmith.solver.language.machine.llvm.module import Module
from oddsmith.solver.language.machine.program import STATE, OptionTable, Program, Stop, TurnProgram
from oddsmith.solver.language.machine.splitting import Split
from oddsmith.solver.language.machine.stepping import lower_step
from oddsmith.solver.language.machine.symmetry import Role, Seats
from oddsmith.solver.language.machine.variables import LIST, NUMBER, PAIRS, Variable
from oddsmith.solver.language.rules.base import optional
from oddsmith.solver.language.rules.moves import MOST_FRACTIONS, MOST_MOVES
from oddsmith.solver.language.rules.words import option_name, scalar
from oddsmith.solver.runtime.jit.numba_internals import object_code

_MOST_KEEPS = 2**14


Declare = Callable[[Forms], Declared]


class Draft(NamedTuple):
    """This is a program that has no machine code yet, and what that is to be made from."""

    program: Program
    text: str
    module: Module

    def with_marks(self) -> Program:
        """Make a slower program whose memory goes on with a mark for each block of the step."""
        self.module.marks = self.program.memory
        code = object_code(text_of(self.module), is_optimised=False)
        blocks = len(self.module.functions["step"])
        return replace(
            self.program, code=code, memory=self.module.marks + blocks, marks=self.module.marks
        )


def draft(declare: Declare, actions: Sequence[str], may_turn_seats: bool = True) -> Draft:
    """Lower some rules, or raise `Declined`. The `actions` are labelled first, in that order."""
    return lowered(declare, lambda b: _draft(b, actions, may_turn_seats))


def _draft(b: Lowering, actions: Sequence[str], may_turn_seats: bool) -> Draft:
    game, play, (payoff, paid) = b.game, lower_play(b), lower_payoff(b)
    if b.declined:
        raise Declined({})
    blocks = reachable(play.turn, *filter(None, [play.setup]))
    live = prune(blocks)
    prune(reachable(payoff))
    layout, split = Layout(game, blocks, live), Split(game, play.turn, live)
    pauses = [Held(play.start, play.turn), Held(play.over, None), *layout.pauses]
    seats = _symmetry(game, Seats(reachable(play.turn, payoff), game.seats), pauses, may_turn_seats)
    opening = next(
        (n for n, h in enumerate(pauses) if play.setup and h.following in play.setup.targets), 0
    )
    # A start that only leads to a checkpoint needs no node, unless a solve by turns would keep it.
    keeps_starts = split.changes_the_outside or not hooks.opens_with_a_roll(play.turn, pauses)
    entries = {
        "step": lower_step(b, pauses, blocks, live, {}),
        "payoff": payoff,
        "canonicalise": hooks.lower_canonicalise(b, pauses, seats),
        "is_checkpoint": hooks.lower_is_checkpoint(b, pauses, keeps_starts),
        "features": hooks.lower_features(b, pauses, layout.width),
    }
    module = _module(game, entries, pauses, layout, actions)
    labels, tables = module.labels, tuple(module.tables.values())
    text, slots = text_of(module), {name: _slots(game, name) for name in game.forms}
    table = _opening_table(game, slots)
    facts = text, table, [*labels], game.events, game.goal, game.teams
    program = Program(
        code=b"",
        width=layout.width,
        memory=_memory(module),
        stops=tuple(_stop(held, labels) for held in pauses),
        opening=opening,
        actions=tuple(labels),
        tables=tables,
        events=tuple(game.events),
        faults=tuple(module.faults),
        symbols={number: word_for(game, symbol) for symbol, number in module.symbols.items()},
        open_ended=_open_ended(game, layout),
        turns_seats=bool(seats),
        has_other_deciders=game.has_other_deciders,
        has_symmetry=bool(seats or game.method("canonical")),
        has_gains=game.has_gains,
        payoffs=_payoffs(game, paid),
        outer=tuple(map(split.outer_cells, range(game.seats))),
        table=table,
        forms=game.forms,
        slots=slots,
        digest=hashlib.sha256(repr(facts).encode()).hexdigest()[:24],
        fractions=module.fractions,
        passes_starts=not keeps_starts,
        is_symmetry_found=bool(seats) and optional(game.rules, "symmetric", None) is None,
    )
    return Draft(program, text, module)


def _slots(game: Declared, name: str) -> tuple[Variable, ...]:
    kind, cells = game.forms[name], game.cells_of(name)
    form = NUMBER if isinstance(kind, Domain) else LIST
    rows = cells.reshape(-1, cells.shape[-1]).tolist()
    return tuple(variable_for(game, name.lower(), kind, form, row) for row in rows)


def _opening_table(game: Declared, slots: Mapping[str, Sequence[Variable]]) -> tuple[int, ...]:
    cells: list[int] = []
    for name, field in game.fields.items():
        if field.is_plain:
            cells += field.start.ravel().tolist()
        for slot in slots.get(name, ()):
            is_one, given = slot.form == NUMBER, field.given
            own = [scalar(one) for one in ([given] if is_one else given)]
            cells += slot.encode(own[0] if is_one else own)
    return (*cells,)


def _memory(module: Module) -> int:
    tables = sum(len(table.labels) for table in module.tables.values())
    return STATE + module.width + tables + MOST_FRACTIONS * bool(module.fractions)


def draft_turn(game: Declared, actions: Sequence[str]) -> tuple[TurnProgram, str]:
    """Lower the rules as a turn that tables share. The text is that of the code that it lacks."""
    b = Lowering(game)
    play = lower_play(b)
    split = Split(game, play.turn, prune(reachable(play.turn)))
    cuts = split.cut(b)
    blocks = reachable(play.turn, *filter(None, [cuts.probe]))
    live = prune(blocks)
    layout = Layout(game, blocks, live)
    pauses = [Held(play.start, play.turn), Held(play.over, None), *layout.pauses]
    numbers = {held.pause: number for number, held in enumerate(pauses)}
    gate, probe = (
        (numbers[one.ops[-1].detail] for one in (split.gate.anchor, cuts.probe))
        if split.gate and cuts.probe
        else (None, None)
    )
    unchecked = {held.pause: split.outer_fields for held in layout.pauses}
    unchecked |= dict.fromkeys(cuts.exits, frozenset(game.fields))
    keeps_form = split.leaves_alone(reachable(hooks.lower_canonicalise(b, pauses, None)))
    step, first_exit = lower_step(b, pauses, blocks, live, unchecked), len(pauses) - len(cuts.exits)
    module = _module(game, {"step": step}, pauses, layout, actions)
    others = sum(len(table.labels) for table in module.tables.values())
    program = TurnProgram(
        code=b"",
        width=layout.width,
        memory=_memory(module),
        labels=len(module.labels) + others,
        open_ended=_open_ended(game, layout),
        outer=tuple(map(split.outer_cells, range(game.seats))),
        first_exit=first_exit,
        gate=gate,
        probe=probe,
        stops=tuple(_stop(held, module.labels) for held in pauses[:first_exit]),
        keeps_form=keeps_form,
        fractions=module.fractions,
    )
    return program, text_of(module)


def _module(
    game: Declared,
    entries: Mapping[str, Block],
    pauses: Sequence[Held],
    layout: Layout,
    actions: Sequence[str],
) -> Module:
    offered = (option_name(one.value) for held in pauses for one in held.pause.options)
    labels = {name: label for label, name in enumerate(dict.fromkeys([*actions, *offered]))}
    tables = _option_tables(pauses, len(labels), STATE + layout.width)
    end = STATE + layout.width + sum(len(table.labels) for table in tables)
    return Module(entries, (game.end, layout.width), labels, tables, end * game.has_fractions)


def _open_ended(game: Declared, layout: Layout) -> tuple[int, ...]:
    fields = (field for field in game.fields.values() for _ in range(field.start.size))
    return *(TABLE + n for n, field in enumerate(fields) if field.high is None), *layout.open_ended


def _symmetry(
    game: Declared, seats: Seats, pauses: Sequence[Held], may_be_found: bool
) -> Seats | None:
    if not 1 < len(game.teams) == game.seats or game.has_gains:
        return None
    held = [register for one in pauses for register in one.variables if seats.role(register)]
    is_proven = seats.are_alike and all(
        seats.role(one) == Role.SEAT and not one.type.symbols for one in held
    )
    return seats if optional(game.rules, "symmetric", is_proven and may_be_found) else None


def _payoffs(game: Declared, paid: Domain) -> tuple[float, float] | None:
    if game.goal.is_share:
        return 0, 1
    is_bounded = game.goal.fewest is None and not game.has_gains and paid.high - paid.low < 2**30
    return (paid.low, paid.high) if is_bounded else None


def _option_tables(pauses: Sequence[Held], label: int, address: int) -> tuple[OptionTable, ...]:
    dice = max((len(roll) for held in pauses for roll in held.pause.rolls), default=0)
    tables = []
    for faces in dict.fromkeys(h.pause.others for h in pauses if h.pause.others is not None):
        # Rolls can be joined, or come in several batches, so there is room to spare.
        ways = math.comb(dice + dice // 4 + len(faces), len(faces))
        size = min(_MOST_KEEPS, max(MOST_MOVES, 1 << ways.bit_length()))
        tables.append(OptionTable(faces, range(label, label + size), address))
        label, address = label + size, address + size
    return tuple(tables)


def _stop(held: Held, labels: Mapping[str, int]) -> Stop:
    pause = held.pause
    variables = dict(held.variables)
    for keys, values in held.pairs.items():
        first, second = variables[keys], variables.pop(values)
        cells, own = first.cells + second.cells, replace(second, cells=(), is_sorted=False)
        variables[keys] = replace(first, form=PAIRS, cells=cells, values=own)
    known = {
        name: variables[own] if isinstance(own, Register) else own
        for name, own in held.aliases.items()
    }
    return Stop(
        kind=pause.kind,
        site=pause.site,
        within=pause.within,
        held=tuple(variables.values()),
        known=known,
        labels=tuple(labels[option_name(one.value)] for one in pause.options),
        has_others=pause.others is not None,
        rolls=tuple(tuple(map(scalar, roll)) for roll in pause.rolls),
        changed=held.changed,
    )
