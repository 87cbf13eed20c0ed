"""Each method that is named after an operation says what it does.

Every function takes the program's memory, a state, somewhere to write, and a number: for the step,
the table of moves and the length of its rows.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.solver.language.compiler import ir
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.compiler.ir import Limit, Op, Operand, Register, Static
from oddsmith.solver.language.compiler.moves import Pause
from oddsmith.solver.language.compiler.sequences import TOO_MANY
from oddsmith.solver.language.compiler.values import domain_of
from oddsmith.solver.language.machine.llvm.runtime import NO_ROOM_FOR_A_GAIN
from oddsmith.solver.language.machine.llvm.writer import Writer, kind_of
from oddsmith.solver.language.machine.program import ENDLESS_LOOP, MOST_LAPS, TOO_MANY_GAINS
from oddsmith.solver.language.rules.moves import EVENTS, GAIN, LABEL, WEIGHT
from oddsmith.solver.language.rules.words import option_name

_PLAIN = {"and_": "and", "or_": "or", "xor": "xor", "lshift": "shl", "rshift": "ashr"}
_REAL = {"real_add": "fadd", "real_sub": "fsub", "real_mul": "fmul", "real_truediv": "fdiv"}
_COMPARISONS = {"lt": "icmp slt", "le": "icmp sle", "eq": "icmp eq", "ne": "icmp ne"} | {
    f"real_{name}": f"fcmp {code}"
    for name, code in {"lt": "olt", "le": "ole", "eq": "oeq", "ne": "une"}.items()
}


class Function(Writer):
    def text(self, name: str) -> str:
        for number, (block, label) in enumerate(self._blocks.items()):
            self._lines.append(f"{label}:")
            if name == "step" and self._module.marks:
                move = self._read(self._home("the move", start=0))
                where = self._module.marks + number
                self._lines.append(
                    f"call void @mark(i64* %memory, i64 {where}, i32* %s, i64 {move})"
                )
            self._targets = [f"label %{self._blocks[target]}" for target in block.targets]
            for self._op in block.ops:
                self._write(self._op)
        if self._asks:
            self._list_moves()
        start = ["%cur = alloca i32*", "store i32* %s, i32** %cur", *self._top, "br label %b0"]
        head = f"define i64 @{name}(i64* %memory, i32* %s, i32* %out, i64 %n) nounwind {{"
        return "\n".join([head, *start, *self._lines, *self._last, "}"])

    def _write(self, op: Op) -> None:
        name = op.name
        if hasattr(self, f"_{name}_op"):
            found = getattr(self, f"_{name}_op")(*op.args)
        else:
            one, other = map(self._value, op.args)
            code = _PLAIN.get(name) or _REAL.get(name) or _COMPARISONS[name]
            found = self._let(f"{code} {kind_of(op.args[0])} {one}, {other}")
            if name in _COMPARISONS:
                found = self._let(f"zext i1 {found} to i64")
        if found:
            self._set(op.results[0], found)

    def _checked(self, name: str, one: Operand, other: Operand) -> str:
        left, right = self._value(one), self._value(other)
        if not self._op.detail:
            return self._let(f"{name} i64 {left}, {right}")
        pair = self._let(
            f"call {{i64, i1}} @llvm.s{name}.with.overflow.i64(i64 {left}, i64 {right})"
        )
        self._require(
            self._let(f"extractvalue {{i64, i1}} {pair}, 1"), self._op.detail, is_flaw=True
        )
        return self._let(f"extractvalue {{i64, i1}} {pair}, 0")

    def _add_op(self, one: Operand, other: Operand) -> str:
        return self._checked("add", one, other)

    _advance_op = _add_op

    def _sub_op(self, one: Operand, other: Operand) -> str:
        return self._checked("sub", one, other)

    def _mul_op(self, one: Operand, other: Operand) -> str:
        return self._checked("mul", one, other)

    def _floordiv_op(self, one: Operand, other: Operand) -> str:
        """And "mod". Both round down, where the processor rounds toward 0."""
        left, right, is_mod = self._value(one), self._value(other), self._op.name == "mod"
        if min(domain_of(one).low, domain_of(other).low) >= 0:
            return self._let(f"{'urem' if is_mod else 'udiv'} i64 {left}, {right}")
        rest = self._let(f"srem i64 {left}, {right}")
        is_opposed = self._let(f"icmp slt i64 {self._let(f'xor i64 {rest}, {right}')}, 0")
        is_over = self._let(f"and i1 {is_opposed}, {self._let(f'icmp ne i64 {rest}, 0')}")
        change = self._let(f"select i1 {is_over}, i64 {right if is_mod else -1}, i64 0")
        return self._let(
            f"add i64 {rest if is_mod else self._let(f'sdiv i64 {left}, {right}')}, {change}"
        )

    _mod_op = _floordiv_op

    def _copy_op(self, value: Operand) -> str:
        return self._value(value)

    _count_op = _copy_op

    def _select_op(self, flag: Operand, yes: Operand, no: Operand) -> str:
        return self._let(
            f"select i1 {self._is_set(flag)}, i64 {self._value(yes)}, i64 {self._value(no)}"
        )

    def _real_op(self, number: Operand) -> str:
        return self._let(f"sitofp i64 {self._value(number)} to double")

    def _truncate_op(self, number: Operand) -> str:
        return self._let(f"fptosi double {self._value(number)} to i64")

    def _ones_op(self, number: Operand) -> str:
        return self._let(f"call i64 @llvm.ctpop.i64(i64 {self._value(number)})")

    def _argument_op(self) -> str:
        return "%n"

    def _looked_up(self, value: str, cases: Mapping[str, int]) -> str:
        """-1 if the value is none of the cases."""
        keys, places = [*map(int, cases)], [*cases.values()]
        if (
            keys
            and keys == [*range(keys[0], keys[0] + len(keys))]
            and places == [*range(len(keys))]
        ):
            place = self._let(f"sub i64 {value}, {keys[0]}")
            return self._let(
                f"select i1 {self._let(f'icmp ult i64 {place}, {len(keys)}')}, i64 {place}, i64 -1"
            )
        stem = self._name("case")
        arms = " ".join(f"i64 {key}, label %{stem}.{n}" for n, key in enumerate(keys))
        self._lines.append(f"switch i64 {value}, label %{stem}.{len(keys)} [{arms}]")
        self._lines += [f"{stem}.{n}: br label %{stem}" for n in range(len(keys) + 1)]
        self._lines.append(f"{stem}:")
        return self._let(
            "phi i64 " + ", ".join(f"[{own}, %{stem}.{n}]" for n, own in enumerate([*places, -1]))
        )

    def _find_op(self, value: Operand) -> str:
        cases: dict[str, int] = {}
        for place, constant in enumerate(self._op.detail):
            cases.setdefault(self._module.literal(constant), place)
        return self._looked_up(self._value(value), cases)

    def _pick_op(self, place: Operand) -> str:
        kind, constants = kind_of(self._op.results[0]), self._module.constants
        items = tuple(self._module.literal(one, kind) for one in self._op.detail)
        name, array = (
            constants.setdefault((kind, items), f"@table{len(constants)}"),
            f"[{len(items)} x {kind}]",
        )
        entry = self._let(
            f"getelementptr {array}, {array}* {name}, i64 0, i64 {self._value(place)}"
        )
        return self._let(f"load {kind}, {kind}* {entry}")

    def _cell(self, offset: Operand, seat: Operand) -> str:
        index = self._value(offset)
        if self._op.detail.stride:
            before = self._let(f"mul i64 {self._value(seat)}, {self._op.detail.stride}")
            index = self._let(f"add i64 {index}, {before}")
        return self._let(
            f"getelementptr i32, i32* {self._let('load i32*, i32** %cur')}, i64 {index}"
        )

    def _load_op(self, offset: Operand, seat: Operand) -> str:
        return self._let(
            f"sext i32 {self._let(f'load i32, i32* {self._cell(offset, seat)}')} to i64"
        )

    def _store_op(self, offset: Operand, seat: Operand, value: Operand) -> None:
        short = self._let(f"trunc i64 {self._value(value)} to i32")
        self._lines.append(f"store i32 {short}, i32* {self._cell(offset, seat)}")

    def _rotate_op(self, by: Operand) -> None:
        """Turn a field's cells round, so that the one at some place comes first."""
        (size,), row = self._op.detail.shape, self._cell(self._op.detail.offset, Static(0))
        twice = self._home(object(), f"i32, i64 {2 * size}")
        second, first = (
            self._let(f"getelementptr i32, i32* {twice}, i64 {place}")
            for place in (size, self._value(by))
        )
        self._lines += [
            f"call void @llvm.memcpy.p0i32.p0i32.i64(i32* {to}, i32* {of}, i64 {4 * size}, i1 0)"
            for to, of in ((twice, row), (second, row), (row, first))
        ]

    def _item(self, items: Register, place: str) -> str:
        return self._let(
            f"getelementptr i64, i64* {self._home(items)}, i64 {self._let(f'add i64 {place}, 1')}"
        )

    def _new_op(self) -> None:
        self._keep(self._home(self._op.results[0]), 0)

    def _length_op(self, items: Register) -> str:
        return self._read(self._home(items))

    def _shorten_op(self, items: Register, count: Operand) -> None:
        self._keep(self._home(items), self._value(count))

    def _get_op(self, items: Register, place: Operand) -> str:
        return self._read(self._item(items, self._value(place)))

    def _put_op(self, items: Register, place: Operand, value: Operand) -> None:
        self._keep(self._item(items, self._value(place)), self._value(value))

    def _push_op(self, items: Register, value: Operand) -> None:
        count = self._length_op(items)
        self._require(self._let(f"icmp slt i64 {count}, {items.type.most}"), TOO_MANY)
        self._keep(self._item(items, count), self._value(value))
        self._keep(self._home(items), self._let(f"add i64 {count}, 1"))

    def _search_op(self, items: Register, value: Operand) -> str:
        return self._let(f"call i64 @search(i64* {self._home(items)}, i64 {self._value(value)})")

    def _clone_op(self, items: Register) -> None:
        self._copy_items(self._op.results[0], items)

    def _gain_op(self, earlier: Operand, points: Operand) -> str:
        """The points for a move's gain, once some more are added."""
        table = self._let(f"getelementptr i64, i64* %memory, i64 {self._module.fractions}")
        given = f"i64* {table}, i64 {self._value(earlier)}, double {self._value(points)}"
        found = self._let(f"call i64 @gained({given})")
        self._require(self._let(f"icmp ne i64 {found}, {NO_ROOM_FOR_A_GAIN}"), TOO_MANY_GAINS)
        return found

    def _copy_items(self, target: Register, source: Operand) -> None:
        if isinstance(source, Static):
            return self._keep(self._home(target), 0)
        count = self._length_op(source)
        if source.type.most > target.type.most:
            cause = Limit(f"this has grown past {target.type.most} items: keep counts instead")
            self._require(self._let(f"icmp sle i64 {count}, {target.type.most}"), cause)
        size = self._let(f"mul i64 {self._let(f'add i64 {count}, 1')}, 8")
        homes = f"i64* {self._home(target)}, i64* {self._home(source)}"
        return self._lines.append(
            f"call void @llvm.memmove.p0i64.p0i64.i64({homes}, i64 {size}, i1 false)"
        )

    def _move_op(self, *sources: Operand) -> None:
        """All at once."""
        taken: list[Any] = []
        for target, source in zip(self._op.results, sources, strict=True):
            if not isinstance(target.type, ir.Sequence):
                taken.append(self._value(source))
            elif isinstance(source, Register) and source in self._op.results:
                taken.append(Register(source.type))
                self._copy_items(taken[-1], source)
            else:
                taken.append(source)
        for target, value in zip(self._op.results, taken, strict=True):
            if isinstance(value, str):
                self._set(target, value)
            else:
                self._copy_items(target, value)

    def _check_op(self, holds: Operand, shown: Operand) -> None:
        cause = self._op.detail
        own = cause if isinstance(cause, str) else self._read(self._home(cause.name, start=0))
        self._require(self._is_set(holds), own, self._value(shown))

    def _blame_op(self) -> None:
        """If the field ends this move out of its range, that is put down to this line."""
        field = self._op.detail
        ends = [
            f"{end}={limit}"
            for end, limit in (("low", field.low), ("high", field.high))
            if limit is not None
        ]
        cause = (
            f"this takes {field.name} to {{}}, beyond its {' and '.join(ends)}: widen that, or use "
            "min and max"
        )
        self._keep(self._home(field.name, start=0), self._module.fault(self._op.site, cause))

    def _fail_op(self, shown: Operand) -> None:
        self._lines += self._failing(
            self._module.fault(self._op.site, self._op.detail), self._value(shown)
        )

    def _lap_op(self) -> None:
        counter = self._home("the laps", start=0)
        self._keep(counter, laps := self._let(f"add i64 {self._read(counter)}, 1"))
        self._require(self._let(f"icmp slt i64 {laps}, {MOST_LAPS}"), ENDLESS_LOOP)

    def _remember_op(self, *kept: Operand) -> None:
        """It only keeps some variables live."""

    def _note_op(self, number: Operand) -> None:
        self._lines.append(f"call void @note(i32* %out, i64 {self._value(number)})")

    def _label_op(self, option: Operand) -> str:
        pause: Pause = self._op.detail
        module, value = self._module, self._value(option)
        cases = {
            module.literal(one): module.labels[option_name(one.value)] for one in pause.options
        }
        if pause.others == ():
            cases |= {name: label for name, label in module.labels.items() if _is_number(name)}
        known = self._looked_up(value, cases)
        if pause.others is None:
            return known
        table, home, stem = module.tables[pause.others], self._home(object()), self._name("option")
        self._keep(home, known)
        self._lines += [
            f"br i1 {self._let(f'icmp slt i64 {known}, 0')}, label %{stem}.new, label %{stem}",
            f"{stem}.new:",
        ]
        start = self._let(f"getelementptr i64, i64* %memory, i64 {table.address}")
        place = self._let(f"call i64 @intern(i64* {start}, i64 {len(table.labels)}, i64 {value})")
        cause = (
            f"a game has up to {len(table.labels)} different options of this kind: choose in two "
            "steps"
        )
        self._require(self._let(f"icmp sge i64 {place}, 0"), cause)
        self._keep(home, self._let(f"add i64 {place}, {table.labels.start}"))
        self._lines += [f"br label %{stem}", f"{stem}:"]
        return self._read(home)

    def _jump_op(self) -> None:
        self._lines.append(f"br {self._targets[0]}")

    def _branch_op(self, flag: Operand) -> None:
        self._lines.append(f"br i1 {self._is_set(flag)}, {', '.join(self._targets)}")

    def _switch(self, value: str, targets: Sequence[str]) -> None:
        arms = " ".join(f"i64 {number}, {target}" for number, target in enumerate(targets))
        self._lines.append(f"switch i64 {value}, {targets[0]} [{arms}]")

    def _switch_op(self, number: Operand) -> None:
        self._switch(self._value(number), self._targets)

    def _return_op(self, value: Operand) -> None:
        own = self._value(value)
        self._lines.append(
            "ret i64 "
            f"{own if kind_of(value) == 'i64' else self._let(f'bitcast double {own} to i64')}"
        )

    def _ask_op(self, count: Operand, side: Operand, seat: Operand) -> str:
        """The blocks that follow run once for each move, with its number, on a row of their own."""
        asked = self._name("asked")
        for name, value in ("count", count), ("side", side), ("seat", seat):
            self._keep(self._home(f"the {name}"), self._value(value))
        self._keep(self._home("the ask"), len(self._asks))
        self._asks.append(f"label %{asked}")
        self._lines += ["br label %first", f"{asked}:"]
        self._set(self._op.results[0], self._read(self._home("the move", start=0)))
        self._jump_op()
        return ""

    def _leave_op(self) -> None:
        self._lines.append("br label %next")

    def _list_moves(self) -> None:
        """With rows of length 0, the step only says which seat decides."""
        move, end, width = (
            self._home("the move", start=0),
            self._module.table_end,
            self._module.width,
        )
        self._lines += [
            "first:",
            "%only_who = icmp eq i64 %n, 0",
            "br i1 %only_who, label %who, label %row",
            "who:",
        ]
        self._lines += [f"ret i64 {self._read(self._home('the seat'))}", "row:"]
        number = self._let(f"add i64 {self._read(move)}, 1")
        row = self._let(f"getelementptr i32, i32* %out, i64 {self._let(f'mul i64 {number}, %n')}")
        cells = {
            at: self._let(f"getelementptr i32, i32* {row}, i64 {at}")
            for at in (LABEL, WEIGHT, EVENTS, GAIN, SEAT, end)
        }
        table = self._let(f"getelementptr i32, i32* %s, i64 {SEAT}")
        self._lines += [
            *(
                f"store i32 {int(at == WEIGHT)}, i32* {cells[at]}"
                for at in (LABEL, WEIGHT, EVENTS, GAIN)
            ),
            f"call void @llvm.memcpy.p0i32.p0i32.i64(i32* {cells[SEAT]}, i32* {table}, i64 "
            f"{4 * (end - SEAT)}, i1 false)",
            f"call void @llvm.memset.p0i32.i64(i32* {cells[end]}, i8 0, i64 {4 * (width - end)}, "
            "i1 false)",
            f"store i32* {row}, i32** %cur",
        ]
        self._keep(self._home("the laps", start=0), 0)
        self._switch(self._read(self._home("the ask")), self._asks)
        self._lines.append("next:")
        self._keep(move, done := self._let(f"add i64 {self._read(move)}, 1"))
        more = self._let(f"icmp slt i64 {done}, {self._read(self._home('the count'))}")
        self._lines += [f"br i1 {more}, label %row, label %listed", "listed:"]
        self._lines.append(f"store i32 {self._let(f'trunc i64 {done} to i32')}, i32* %out")
        self._lines.append(f"ret i64 {self._read(self._home('the side'))}")


def _is_number(name: str) -> bool:
    return name.removeprefix("-").isdecimal() and name == str(int(name))
