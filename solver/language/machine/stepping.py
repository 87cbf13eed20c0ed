"""The step of a game: from a state into its variables, and from them into each next state."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from oddsmith.solver.language.compiler import moves, prelude
from oddsmith.solver.language.compiler.builder import PLAY, Builder, Unreachable
from oddsmith.solver.language.compiler.declared import PAUSE, cell
from oddsmith.solver.language.compiler.ir import Block, Domain, Op, Operand, Register, Static
from oddsmith.solver.language.compiler.lowering import Lowering
from oddsmith.solver.language.compiler.operators import storable
from oddsmith.solver.language.compiler.scalars import arithmetic, compare, find, narrowed, picked
from oddsmith.solver.language.compiler.sequences import collect, each, item, length, load
from oddsmith.solver.language.compiler.values import ZERO, Series, Value
from oddsmith.solver.language.machine.layout import Held
from oddsmith.solver.language.machine.liveness import Liveness
from oddsmith.solver.language.machine.program import DICE, NUMBER, Variable
from oddsmith.solver.language.rules.moves import NOBODY


def pause_number(b: Builder, pauses: Sequence[Held]) -> Register:
    return load(b, cell(PAUSE), Domain(0, len(pauses) - 1))


def lower_step(
    b: Lowering,
    pauses: Sequence[Held],
    blocks: Sequence[Block],
    live: Liveness,
    unchecked: Mapping[moves.Pause, frozenset[str]],
) -> Block:
    """It rewrites the `blocks`, so that they stop at their anchors.

    At some pauses, some fields' ranges go `unchecked`.
    """
    numbers, finishes = {held.pause: n for n, held in enumerate(pauses)}, {}
    changed = {op.detail.name for block in blocks for op in block.ops if op.name == "blame"}
    for spared in dict.fromkeys([frozenset[str](), *unchecked.values()]):
        finishes[spared] = b.begin(PLAY)
        _check_ranges(b, changed - spared)
        b.do("leave")
    for block in blocks:
        if (last := block.ops[-1]).name == "ask":
            _keep_across_moves(block, pauses[numbers[last.detail]], live)
        elif last.name in ("anchor", "leave"):
            block.ops.pop()
            block.targets, b.site = (), last.site
            b.begin(PLAY, block)
            with contextlib.suppress(Unreachable):
                _save(b, numbers[last.detail], pauses[numbers[last.detail]])
                b.go_to(finishes[unchecked.get(last.detail, frozenset())])
    entries = tuple(_entry(b, held) for held in pauses)
    step = b.begin(PLAY)
    b.do("switch", pause_number(b, pauses))
    step.targets = entries
    return step


def _check_ranges(b: Builder, changed: set[str]) -> None:
    """Only once a move is over, so that rules may overshoot and then set a number right."""
    for field in (field for name, field in b.game.fields.items() if name in changed):
        flat = replace(b.game.rows[field.name], shape=(field.start.size,), stride=0, seat=ZERO)

        def check(number: Operand, field: Value = field) -> None:
            for low, high in (field.low, None), (None, field.high):
                if low is not None or high is not None:
                    pair = (number, Static(high)) if low is None else (Static(low), number)
                    b.do("check", compare(b, "le", *pair), number, detail=field)

        each(b, flat, check)


def _keep_across_moves(asking: Block, held: Held, live: Liveness) -> None:
    """One move may change the variables that the next must start from again."""
    (moving,) = asking.targets
    if shared := tuple(sorted(held.live & live.at_start[moving], key=lambda one: one.number)):
        copies, site = tuple(Register(one.type) for one in shared), asking.ops[-1].site
        asking.ops.insert(-1, Op("move", copies, shared, None, site))
        moving.ops.insert(0, Op("move", shared, copies, None, site))


def _save(b: Builder, number: int, held: Held) -> None:
    moves.write_cell(b, PAUSE, Static(number))
    for register, variable in held.variables.items():
        first, *rest = variable.cells
        if variable.form == NUMBER:
            moves.write_cell(b, first, _encoded(b, register))
        elif variable.form == DICE:
            moves.write_cell(
                b, first, b.inline(prelude.rank, register, *_ranking(register, variable))
            )
        else:
            count = length(b, register)
            cause = f"{variable.name} has {{}} items, too many to remember: keep counts in a row"
            b.check(compare(b, "le", count, Static(len(rest))), cause, count)
            moves.write_cell(b, first, count)

            def put(place: Operand, items: Register = register, cells: list[int] = rest) -> None:
                where, own = picked(b, place, [*map(Static, cells)]), item(b, items, place)
                b.do("store", where, ZERO, _encoded(b, own), detail=cell(0))

            each(b, Series(narrowed(b, count, Domain(0, len(rest))), lambda place: place), put)


def _ranking(register: Register, variable: Variable) -> tuple[Static, ...]:
    return moves.ranking(variable.among, register.type.most)


def _encoded(b: Builder, value: Register) -> Operand:
    domain = value.type
    if not (symbols := domain.symbols):
        return storable(b, value)

    def as_number() -> Operand:
        number = narrowed(b, value, Domain(domain.low, domain.high))
        shift = arithmetic(b, "mul", compare(b, "le", ZERO, number), Static(len(symbols)))
        return storable(b, arithmetic(b, "add", number, shift))

    place = find(b, value, symbols)
    return (
        b.either(compare(b, "lt", place, ZERO), as_number, lambda: place)
        if domain.has_numbers
        else place
    )


def _decoded(b: Builder, where: Operand, domain: Domain) -> Operand:
    code, words = load(b, replace(cell(0), offset=where)), Static(len(domain.symbols))
    if not domain.symbols:
        return narrowed(b, code, domain)

    def as_word() -> Operand:
        return picked(b, narrowed(b, code, Domain(0, words.value - 1)), domain.symbols)

    def as_number() -> Operand:
        return arithmetic(b, "sub", code, arithmetic(b, "mul", compare(b, "le", ZERO, code), words))

    is_word = arithmetic(b, "and_", compare(b, "le", ZERO, code), compare(b, "lt", code, words))
    return (
        narrowed(b, b.either(is_word, as_word, as_number), domain)
        if domain.has_numbers
        else as_word()
    )


def _entry(b: Lowering, held: Held) -> Block:
    entry, b.site = b.begin(PLAY), held.pause.site
    if not held.following:
        b.do("return", Static(NOBODY))
        return entry
    for register, variable in held.variables.items():
        b.node = register
        b.do("move", _restored(b, register, variable), results=(register,))
    for op in held.recipe:
        _again(b, op)
    b.go_to(held.following)
    return entry


def _again(b: Builder, op: Op) -> None:
    """With checks, since a typed position has not passed those that led to the pause."""
    cause, (result,) = "play cannot get here with these numbers: give another position", op.results
    if op.name in ("floordiv", "mod"):
        b.check(compare(b, "ne", op.args[1], ZERO), cause)
    if op.name == "copy" and not result.type.symbols:
        b.do("check", b.flag("le", Static(result.type.low), *op.args), ZERO, detail=cause)
        b.do("check", b.flag("le", *op.args, Static(result.type.high)), ZERO, detail=cause)
    b.block.ops.append(op)


def _restored(b: Builder, register: Register, variable: Variable) -> Operand:
    first, *rest = map(Static, variable.cells)
    if variable.form == NUMBER:
        return _decoded(b, first, register.type)
    if variable.form == DICE:
        number = load(b, cell(first.value), Domain(0, 2**31))
        return b.inline(prelude.unrank, number, *_ranking(register, variable))
    count = load(b, cell(first.value), Domain(0, len(rest)))
    return collect(
        b, "list", Series(count, lambda n: _decoded(b, picked(b, n, rest), register.type.items))
    )
