"""The rewritten twin of each function, and which of its variables are live at each place."""

import ast
import bisect
import contextlib
import dis
from collections import Counter
from collections.abc import Sequence
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from oddsmith.solver.language.compiler.source import codes_in, drop_logs, source_of
from oddsmith.solver.language.replayer.rewriting import CALLEE, HOOKS, pausing_names, rewrite
from oddsmith.solver.runtime.recursion import deep_recursion

_LAST = (
    "RETURN_VALUE",
    "RETURN_CONST",
    "RAISE_VARARGS",
    "RERAISE",
    "JUMP_FORWARD",
    "JUMP_BACKWARD",
)
"""No instruction that begins like one of these goes on to the next."""


class Place(NamedTuple):
    """This is where a frame has got to in its code."""

    key: tuple[Any, ...]
    """The file's number, the function's name, and the lines and columns of the expression."""
    live: tuple[str, ...]
    """The variables that may be read later."""
    is_rewritten: bool


class Twins:
    """These are the rewritten forms of some functions, which call the same `hooks`."""

    def __init__(self, functions: Sequence[FunctionType], hooks: object) -> None:
        self.texts: dict[str, str] = {}
        """By file."""
        for function in functions:
            # A dataclass makes functions that have no text.
            if (file := function.__code__.co_filename) not in self.texts and file != "<string>":
                self.texts[file] = "\n".join(source_of(function).lines)
        self._codes: dict[tuple[str, str, int], CodeType] = {}
        self._rewritten: dict[int, CodeType] = {}
        self._places: dict[tuple[int, int], Place] = {}
        trees = {file: ast.parse(text) for file, text in self.texts.items()}
        pausing = pausing_names(trees.values())
        for file, tree in trees.items():
            with contextlib.suppress(SyntaxError, RecursionError), deep_recursion():
                drop_logs(tree)
                rewrite(tree, pausing)
                self._add(_with_hooks(compile(tree, file, "exec", dont_inherit=True), hooks))
        self._twins = {function: self._twin_of(function) for function in functions}

    def _add(self, module: CodeType) -> None:
        codes = [*codes_in(module)]
        times = Counter(map(_key, codes))
        self._codes |= {_key(code): code for code in codes if times[_key(code)] == 1}
        self._rewritten |= {id(code): code for code in codes if not _is_left_alone(code)}

    def _twin_of(self, function: FunctionType) -> FunctionType:
        old = function.__code__
        code = self._codes.get(_key(old))
        if id(old) in self._rewritten or not code or code.co_freevars != old.co_freevars:
            return function
        twin = FunctionType(
            code, function.__globals__, None, function.__defaults__, function.__closure__
        )
        twin.__kwdefaults__ = function.__kwdefaults__
        return twin

    def of(self, callee: Any) -> Any:
        """Return the twin of a function or a method, or anything else as it is."""
        if type(callee) is MethodType and type(own := callee.__func__) is FunctionType:
            return MethodType(self._twins.get(own) or self._twin_of(own), callee.__self__)
        if type(callee) is FunctionType:
            return self._twins.get(callee) or self._twin_of(callee)
        return callee

    def place_of(self, code: CodeType, offset: int) -> Place:
        """Return the place of a frame that is at some offset in its code."""
        if not (found := self._places.get((id(code), offset))):
            ops = [*dis.get_instructions(code)]
            number = max(0, bisect.bisect_right([op.offset for op in ops], offset) - 1)
            files = [*self.texts]
            file = files.index(code.co_filename) if code.co_filename in files else 0
            key = file, code.co_name, *(own or 0 for own in ops[number].positions or ())
            live = _live_after(code, ops)[number] - {CALLEE}
            names = dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars))
            found = Place(key, tuple(n for n in names if n in live), id(code) in self._rewritten)
            self._places[id(code), offset] = found
        return found


def _key(code: CodeType) -> tuple[str, str, int]:
    return code.co_filename, code.co_name, code.co_firstlineno


def _is_left_alone(code: CodeType) -> bool:
    return code.co_name in ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")


def _with_hooks(code: CodeType, hooks: object) -> CodeType:
    def own(constant: object) -> object:
        if isinstance(constant, CodeType):
            return _with_hooks(constant, hooks)
        return hooks if constant == HOOKS else constant

    return code.replace(co_consts=tuple(map(own, code.co_consts)))


def _live_after(code: CodeType, ops: Sequence[dis.Instruction]) -> list[set[str]]:
    """Return for each instruction the variables that may be read after it, before they are set."""
    number_at = {op.offset: number for number, op in enumerate(ops)}
    following: list[list[int]] = [[] for _ in ops]
    for number, op in enumerate(ops):
        if not op.opname.startswith(_LAST) and number + 1 < len(ops):
            following[number].append(number + 1)
        if op.opcode in dis.hasjrel:
            following[number].append(number_at[op.argval])
    for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        for op in ops:
            if entry.start <= op.offset < entry.end:
                following[number_at[op.offset]].append(number_at[entry.target])
    sees_all = {"locals", "vars", "eval", "exec"} & {*code.co_names}
    always = {*code.co_varnames, *code.co_cellvars} if sees_all else set()
    before: list[set[str]] = [set(always) for _ in ops]
    after: list[set[str]] = [set() for _ in ops]
    known = -1
    while known < (known := sum(map(len, before))):
        for number in reversed(range(len(ops))):
            after[number] = always.union(*(before[one] for one in following[number]))
            read, written = _read_and_written(ops[number])
            before[number] = (after[number] | read) - written
    return after


def _read_and_written(op: dis.Instruction) -> tuple[set[str], set[str]]:
    """Some instructions do two things, of which a store is the first."""
    if op.opcode not in (*dis.haslocal, *dis.hasfree) or op.opname == "MAKE_CELL":
        return set(), set()
    names = op.argval if isinstance(op.argval, tuple) else (op.argval,)
    stores = op.opname.count("STORE_")
    return {*names[stores:]}, {*names[:stores]}
