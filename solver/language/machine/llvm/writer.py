"""The lines of one function, and where it keeps its values."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from oddsmith.solver.language.compiler import ir
from oddsmith.solver.language.compiler.ir import Block, Op, Operand, Register, Static
from oddsmith.solver.language.machine import program
from oddsmith.solver.language.machine.llvm.module import Module


def kind_of(operand: Operand) -> str:
    is_real = (
        isinstance(operand.value, float) if isinstance(operand, Static) else operand.type is ir.REAL
    )
    return "double" if is_real else "i64"


class Writer:
    _op: Op
    """The one being written."""

    def __init__(self, module: Module, blocks: Sequence[Block]) -> None:
        self._module, self._blocks = module, {block: f"b{n}" for n, block in enumerate(blocks)}
        self._top, self._lines, self._last = list[str](), list[str](), list[str]()
        self._count, self._values, self._homes = 0, dict[Register, str](), dict[object, str]()
        self._asks: list[str] = []
        # A register that one block has to itself needs no place in memory.
        places = {
            (one, block)
            for block in blocks
            for op in block.ops
            for one in (*op.results, *op.args)
            if isinstance(one, Register)
        }
        moved = {
            one
            for block in blocks
            for op in block.ops
            if op.name in ("move", "ask")
            for one in op.results
        }
        self._local = {
            one for one, n in Counter(one for one, _ in places).items() if n == 1
        } - moved

    def _name(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def _let(self, instruction: str) -> str:
        self._lines.append(f"{(name := self._name('%t'))} = {instruction}")
        return name

    def _home(self, key: object, kind: str = "i64", start: int | None = None) -> str:
        """A place on the stack. That of a sequence holds its length, and then its items."""
        if key not in self._homes:
            name = self._homes[key] = self._name("%v")
            if isinstance(key, Register) and isinstance(key.type, ir.Sequence):
                array = f"[{key.type.most + 2} x i64]"
                self._top += [
                    f"{name}.all = alloca {array}",
                    f"{name} = bitcast {array}* {name}.all to i64*",
                ]
            else:
                self._top.append(f"{name} = alloca {kind}")
            if start is not None:
                self._top.append(f"store i64 {start}, i64* {name}")
        return self._homes[key]

    def _read(self, home: str) -> str:
        return self._let(f"load i64, i64* {home}")

    def _keep(self, home: str, value: object) -> None:
        self._lines.append(f"store i64 {value}, i64* {home}")

    def _value(self, operand: Operand) -> str:
        kind = kind_of(operand)
        if isinstance(operand, Static):
            return self._module.literal(operand, kind)
        if operand in self._local:
            return self._values[operand]
        return self._let(f"load {kind}, {kind}* {self._home(operand, kind)}")

    def _set(self, register: Register, value: str) -> None:
        if register in self._local:
            self._values[register] = value
        else:
            kind = kind_of(register)
            self._lines.append(f"store {kind} {value}, {kind}* {self._home(register, kind)}")

    def _failing(self, cause: object, shown: str) -> list[str]:
        row, size = self._name("%t"), 4 * self._module.width
        return [
            f"{row} = load i32*, i32** %cur",
            f"call void @fail(i64* %memory, i32* %s, i32* {row}, i64 {cause}, i64 {shown}, i64 "
            f"{size})",
            f"ret i64 {program.FAULTY}",
        ]

    def _require(self, holds: str, cause: Any, shown: str = "0", is_flaw: bool = False) -> None:
        """`cause` is words, or a value that numbers them."""
        good, bad = self._name("ok"), self._name("bad")
        number = cause if cause.startswith("%") else self._module.fault(self._op.site, cause)
        targets = (bad, good) if is_flaw else (good, bad)
        self._lines += [f"br i1 {holds}, label %{targets[0]}, label %{targets[1]}", f"{good}:"]
        self._last += [f"{bad}:", *self._failing(number, shown)]

    def _is_set(self, flag: Operand) -> str:
        return self._let(f"icmp ne i64 {self._value(flag)}, 0")
