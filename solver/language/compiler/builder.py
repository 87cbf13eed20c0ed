"""Writing blocks, while keeping track of what each variable is on each path through them."""

from __future__ import annotations

import ast
import contextlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from oddsmith.solver.language.compiler.declared import Declared
from oddsmith.solver.language.compiler.ir import (
    EFFECTS,
    FLAG,
    REAL,
    Block,
    Declined,
    Op,
    Operand,
    Register,
    Sequence,
    Static,
)
from oddsmith.solver.language.compiler.source import names_bound
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    FALSE,
    NONE,
    TRUE,
    UNBOUND,
    ZERO,
    Group,
    Maybe,
    Pairs,
    TableRow,
    Type,
    Value,
    as_group,
    fresh,
    is_real,
    joined,
    named_registers,
    type_of,
    widened,
)
from oddsmith.solver.language.tracebacks import Site

Key = tuple[int, str]
"""A variable: the number of its frame, and its name."""
Variables = dict[Key, Value]
PLAY = "play"
"""The purpose of the code that may roll and choose. Any other is a method's name."""
_PATIENT_ROUNDS, _MOST_ROUNDS = 2, 30


@dataclass(eq=False)
class Frame:
    """One call of a function, written out in place; or a comprehension, within its `parent`."""

    number: int
    function: Any
    names: frozenset[str]
    caller: Frame | None
    node: Any = None
    parent: Frame | None = None
    is_ours: bool = False
    loops: list[tuple[object, object]] = field(default_factory=list)
    """Where `break` and `continue` go."""

    def callers(self) -> Iterator[Frame]:
        """From itself outward."""
        yield self
        yield from self.caller.callers() if self.caller else ()


def owner_of(frame: Frame, name: str) -> Frame | None:
    """Return the frame that has a variable, from one that reads it."""
    return frame if name in frame.names else frame.parent and owner_of(frame.parent, name)


class Path(NamedTuple):
    """A block that is not finished yet, and what is known at its end."""

    block: Block
    variables: Variables
    happened: frozenset[str]
    """The events that this move may have had."""
    value: Value = NONE


class Unreachable(Exception):
    """The path in hand goes no further."""


class Builder(ABC):
    def __init__(self, game: Declared) -> None:
        self.game, self.purpose = game, PLAY
        self.pause: Any = None
        """The last that was begun."""
        self.frames: dict[int, Frame] = {}
        self._numbers: dict[object, int] = {}
        self.block, self.variables, self.happened = Block(), Variables(), frozenset[str]()
        self.frame = Frame(0, None, frozenset(), None, is_ours=True)
        self.site = Site("", 0, "")
        self.node: object = None
        """What is being written. It tells one loop or call from another."""
        self.effects, self.stores = 0, Counter[str]()
        self.changes, self.reshapes = Counter[Key](), Counter[Key | str]()
        """How often each variable was changed in place, and each variable's or field's length."""
        self.borrowed: set[Key | str] = set()
        """The variables and fields whose list, set or dictionary may have another name."""
        self.changed_at: dict[Key | str, Site] = {}
        self.lent: dict[Key, Key] = {}
        """By a parameter: the caller's variable that gets its changes."""
        self.fresh_calls: set[object] = set()
        """Those that return nothing which has another name."""
        self.declined: dict[Site, str] = {}
        self.rounds = 1
        """How often at most the loops that are being written go round, multiplied."""
        self._exits: list[tuple[object, Path]] = []
        self._loop: tuple[object, ...] = ()
        self._loop_types: dict[object, dict[tuple[int, str], Type]] = {}

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def split(self, node: ast.expr) -> tuple[list[Path], list[Path]]:
        """The paths on which a condition holds, and those on which it does not."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def call(self, callee: Value, /, *args: Value, **keywords: Value) -> Value: ...

    @abstractmethod
    def collect(self, items: Value, kind: str) -> Register: ...

    @abstractmethod
    def pairs(self, value: Value) -> Pairs: ...

    def new_frame(
        self, node: ast.AST, function: Any, is_ours: bool, parent: Frame | None = None
    ) -> Frame:
        """It has the same number each time that a loop is written."""
        number = self._numbers.setdefault(
            (self.frame.number, self.node, node), len(self._numbers) + 1
        )
        self.frames[number] = Frame(
            number, function, names_bound(node), self.frame, node, parent, is_ours
        )
        return self.frames[number]

    def inline(self, function: Callable[..., Any], *args: Value) -> Value:
        return self.call(Static(function), *args)

    def refuse(self, cause: str) -> NoReturn:
        """Decline what cannot be translated exactly, so that the rules are replayed."""
        raise Declined({self.site: cause})

    def do(
        self, name: str, *args: Operand, detail: Any = None, results: tuple[Register, ...] = ()
    ) -> Op:
        self.effects += name in EFFECTS
        if name == "store":
            self.stores.update(detail.fields)
        self.block.ops.append(op := Op(name, results, args, detail, self.site))
        return op

    def emit(self, name: str, kind: Type, *args: Operand, detail: Any = None) -> Register:
        return self.do(name, *args, detail=detail, results=(Register(kind),)).results[0]

    def fail(self, cause: str, shown: Operand = ZERO) -> NoReturn:
        """An error for when play gets here. A {} in the cause stands for what is `shown`."""
        self.do("fail", shown, detail=cause)
        raise Unreachable

    def check(self, holds: Operand, cause: str, shown: Operand = ZERO) -> None:
        if isinstance(holds, Register):
            self.do("check", holds, shown, detail=cause)
        elif not holds.value:
            self.fail(cause, shown)

    def go_on(
        self, name: str, *args: Operand, detail: Any = None, results: tuple[Register, ...] = ()
    ) -> Op:
        """End the block with an operation, and begin the one that follows it."""
        op = self.do(name, *args, detail=detail, results=results)
        self.block.targets = (following := Block(),)
        self.block = following
        return op

    def here(self, value: Value = NONE) -> Path:
        return Path(self.block, self.variables, self.happened, value)

    def resume(self, path: Path) -> Value:
        self.block, self.variables, self.happened, value = path
        return value

    @contextlib.contextmanager
    def aside(self) -> Iterator[Block]:
        """Try something out in a block that nothing leads to."""
        path, effects, pause = self.here(), self.effects, self.pause
        self.resume(Path(Block(), dict(self.variables), self.happened))
        try:
            yield self.block
        finally:
            self.resume(path)
            self.effects, self.pause = effects, pause

    def fork(self, flag: Operand) -> tuple[list[Path], list[Path]]:
        if isinstance(flag, Static):
            return ([self.here()], []) if flag.value else ([], [self.here()])
        self.do("branch", flag)
        yes, no = self.block.targets = Block(), Block()
        return [Path(yes, dict(self.variables), self.happened)], [
            Path(no, self.variables, self.happened)
        ]

    def follow(self, paths: list[Path], work: Callable[[], Value]) -> list[Path]:
        """Where some paths, taken as one, end after more work: nowhere, or in one place."""
        try:
            self.merge(paths)
            value = work()
        except Unreachable:
            return []
        return [self.here(NONE if value is None else value)]

    def either(self, flag: Operand, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        holds, fails = self.fork(flag)
        return self.merge(self.follow(holds, yes) + self.follow(fails, no))

    def leave(self, label: object, value: Value = NONE) -> NoReturn:
        """Go to wherever the paths with this label are gathered."""
        self._exits.append((label, self.here(value)))
        raise Unreachable

    def gathering(self, label: object, work: Callable[[], Value]) -> list[Path]:
        paths = self.follow([self.here()], work)
        paths += [path for own, path in self._exits if own is label]
        self._exits = [pair for pair in self._exits if pair[0] is not label]
        return paths

    def merge(self, paths: list[Path]) -> Value:
        """Go on from where the paths meet. Returns the value that they bring."""
        if len(paths) < 2:
            if not paths:
                raise Unreachable
            return self.resume(paths[0])
        variables = Variables()
        pairs: list[list[tuple[Value, Value]]] = [[] for _ in paths]

        def common(values: list[Value]) -> Value:
            if all(value is values[0] or value == values[0] for value in values):
                return values[0]
            target = fresh(joined(*map(type_of, values)))
            for own, value in zip(pairs, values, strict=True):
                own.append((target, value))
            return target

        for key in dict.fromkeys(key for path in paths for key in path.variables):
            variables[key] = common([path.variables.get(key, UNBOUND) for path in paths])
        value, meeting = common([path.value for path in paths]), Block()
        for path, own in zip(paths, pairs, strict=True):
            self.resume(path)
            self._jump(meeting, own)
        happened = frozenset[str]().union(*(path.happened for path in paths))
        return self.resume(Path(meeting, variables, happened, value))

    def repeat(
        self, body: Callable[[], Any], counter: tuple[Register, Operand] | None = None
    ) -> NoReturn:
        """A loop, which the body has to `leave`. With a counter and its start, it returns the next.

        The body is written again until the types of the variables at its top hold all along.
        """
        entry, exits, written = self.here(), len(self._exits), len(self.block.ops)
        outer, self._loop = self._loop, (self._loop, self.frame.number, self.node)
        types, happened = self._loop_types.setdefault(self._loop, {}), entry.happened
        for key in types:
            types[key] = joined(types[key], type_of(entry.variables.get(key, UNBOUND)))
        try:
            for rounds in range(_MOST_ROUNDS):
                del self._exits[exits:], entry.block.ops[written:]
                top = Path(
                    Block(), entry.variables | {k: fresh(t) for k, t in types.items()}, happened
                )
                self.resume(entry)
                self._jump(top.block, self._round(top, types, counter))
                ends = self.follow([top._replace(variables=dict(top.variables))], body)
                if not ends:
                    raise Unreachable
                if (
                    not _grew(types, top, ends[0], rounds >= _PATIENT_ROUNDS)
                    and self.happened <= happened
                ):
                    self._jump(
                        top.block, self._round(top, types, counter and (counter[0], ends[0].value))
                    )
                    raise Unreachable
                happened |= self.happened
        finally:
            self._loop = outer
        self.refuse("a variable in this loop keeps taking new words: count with whole numbers")

    def _round(self, top: Path, types: dict[Any, Type], counter: Any) -> list[tuple[Value, Value]]:
        pairs = [(top.variables[key], self.variables.get(key, UNBOUND)) for key in types]
        return [*pairs, counter] if counter else pairs

    def _jump(self, block: Block, pairs: list[tuple[Value, Value]]) -> None:
        with contextlib.suppress(Unreachable):
            moves = [move for pair in pairs for move in self._moves(*pair)]
            if moves := [(target, source) for target, source in moves if target is not source]:
                targets, sources = zip(*moves, strict=True)
                self.do("move", *sources, results=targets)
            self.go_to(block)

    def go_to(self, block: Block) -> None:
        self.do("jump")
        self.block.targets = (block,)

    def _moves(self, target: Value, value: Value) -> Iterator[tuple[Register, Operand]]:
        if isinstance(target, Maybe):
            is_absent = value == target.absent
            own = (
                value
                if isinstance(value, Maybe)
                else Maybe(NONE, FALSE if is_absent else TRUE, value)
            )
            yield from self._moves(target.is_there, own.is_there)
            if is_absent:
                yield from ((one, _filler(one)) for _, one in named_registers("", target.value))
            else:
                yield from self._moves(target.value, own.value)
        elif isinstance(target, Group):
            group = as_group(value)
            assert group
            for pair in zip(target.parts, group.parts, strict=True):
                yield from self._moves(*pair)
        elif isinstance(target, Pairs):
            value = self.pairs(value)
            yield from self._moves(target.keys, value.keys)
            yield from self._moves(target.values, value.values)
        elif isinstance(target, TableRow):
            yield from self._moves(target.offset, value.offset)
            yield from self._moves(target.seat, value.seat)
        elif isinstance(target, Register):
            if isinstance(target.type, Sequence) and not isinstance(type_of(value), Sequence):
                value = self.collect(value, target.type.kind)
            elif target.type is REAL and not is_real(value):
                value = self.emit("real", REAL, value)
            yield target, value

    def flag(self, name: str, *args: Operand) -> Register:
        return self.emit(name, FLAG, *args)


def _filler(register: Register) -> Static:
    """Always the same, so that it tells no states apart."""
    kind = register.type
    if kind is REAL or isinstance(kind, Sequence):
        return Static(0.0 if kind is REAL else ())
    if kind.among:
        return Static(kind.among[0])
    return (
        Static(min(max(kind.low, 0), kind.high)) if kind.has_numbers else (*kind.symbols, ZERO)[0]
    )


def _grew(types: dict[Any, Type], top: Path, end: Path, is_impatient: bool) -> bool:
    grew = False
    for key, value in end.variables.items():
        before = top.variables.get(key, UNBOUND)
        if value is before or value == before or before is CONFLICT:
            continue
        old = types.get(key, type_of(before))
        new = joined(old, type_of(value))
        if is_impatient or (key in types and getattr(new, "among", ()) is None):
            new = widened(old, new)
        grew |= key not in types or new != old
        types[key] = new
    return grew
