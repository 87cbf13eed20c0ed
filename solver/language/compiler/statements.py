"""Statements."""

import ast
import contextlib
from collections.abc import Callable
from typing import Any

from oddsmith.solver.language.compiler import aliasing, changing, entries, names, operators
from oddsmith.solver.language.compiler.builder import Builder, Path, Unreachable
from oddsmith.solver.language.compiler.cells import load
from oddsmith.solver.language.compiler.expressions import evaluate, locate, split
from oddsmith.solver.language.compiler.ir import Block, Declined, Static
from oddsmith.solver.language.compiler.names import present
from oddsmith.solver.language.compiler.operators import binary, truth
from oddsmith.solver.language.compiler.scalars import compare
from oddsmith.solver.language.compiler.sequences import (
    CHANGED_IN_A_LOOP,
    cloned,
    collect,
    each,
    item,
    kind_of,
    length,
    parts,
)
from oddsmith.solver.language.compiler.source import names_bound
from oddsmith.solver.language.compiler.storing import cell_of, loosen, snapshot, store
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    NONE,
    Deferred,
    Group,
    Produced,
    Series,
    TableRow,
    Value,
    is_scalar,
)

_OUTSIDE: dict[type[ast.AST], str] = {
    ast.Try: "compiled rules cannot try and except: test with if",
    ast.With: "compiled rules cannot use with: leave it out",
    ast.Match: "compiled rules cannot match: write if and elif",
    ast.Delete: "compiled rules cannot del: set the variable to 0, or leave it",
    ast.Global: "compiled rules cannot change a global: declare a field, with shared()",
    ast.Nonlocal: "compiled rules cannot use nonlocal: return the value",
    ast.Import: "compiled rules cannot import: do that at the top of the file",
    ast.ImportFrom: "compiled rules cannot import: do that at the top of the file",
    ast.FunctionDef: "compiled rules cannot define a function inside another: make it a method",
    ast.ClassDef: "compiled rules cannot define a class: use tuples",
}


def run(b: Builder, statements: list[ast.stmt]) -> None:
    """Write some statements. After one that is declined, the rest are still tried."""
    for statement in statements:
        locate(b, statement)
        before, loops = b.here()._replace(variables=dict(b.variables)), len(b.frame.loops)
        try:
            _run(b, statement)
        except Declined as declined:
            if b.frame.is_ours:
                raise
            b.declined = declined.causes | b.declined
            del b.frame.loops[loops:]
            _pass_over(b, statement, before)


def _pass_over(b: Builder, node: ast.stmt, before: Path) -> None:
    """Forget what a statement sets, and look for more to decline within it."""
    b.resume(before._replace(block=Block()))
    own = [*(getattr(part, "name", "") for part in ast.walk(node)), *names_bound(node)]
    b.variables.update({(b.frame.number, name): CONFLICT for name in own})
    for body in (getattr(node, part, []) for part in ("body", "orelse")):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            start = b.here()._replace(variables=dict(b.variables))
            b.frame.loops.append((None, None))
            with contextlib.suppress(Unreachable):
                run(b, body)
            b.frame.loops.pop()
            b.resume(start._replace(block=Block()))


def _run(b: Builder, node: ast.stmt) -> None:
    match node:
        case ast.Pass() | ast.AnnAssign(value=None):
            pass
        case ast.Expr(value):
            evaluate(b, value)
        case ast.Assign(targets, value):
            found = evaluate(b, value)
            for target in targets:
                assign(b, target, found, None if targets[1:] else value)
        case ast.AnnAssign(target, _, ast.expr() as value):
            assign(b, target, evaluate(b, value), value)
        case ast.Delete([ast.Subscript(owner, index)]) if not isinstance(index, ast.Slice):
            changing.call(b, owner, evaluate(b, owner), "pop", (evaluate(b, index),), {})
        case ast.AugAssign(target, operation, value):
            _update(b, target, operators.NAMES[type(operation)], value)
        case ast.If(test, body, otherwise):
            holds, fails = split(b, test)
            b.merge(
                b.follow(holds, lambda: run(b, body)) + b.follow(fails, lambda: run(b, otherwise))
            )
        case ast.While():
            _loop(b, node, lambda body: _while(b, node, body))
        case ast.For():
            _loop(b, node, lambda body: _for(b, node, body))
        case ast.Break() | ast.Continue():
            b.leave(b.frame.loops[-1][isinstance(node, ast.Continue)])
        case ast.Return(value):
            found = evaluate(b, value) if value else NONE
            is_lazy = isinstance(found, Deferred | Produced)
            b.leave(b.frame, names.run_out(b, found) if is_lazy else found)
        case ast.Assert(test):
            b.check(
                truth(b, evaluate(b, test)), "this assertion does not hold: mend the rules above it"
            )
        case ast.Raise():
            b.fail("the rules raise an error here: mend what leads to it")
        case _:
            b.refuse(
                _OUTSIDE.get(
                    type(node), "compiled rules do not have this: write it with if, while and for"
                )
            )


def _loop(b: Builder, node: ast.While | ast.For, write: Callable[..., object]) -> None:
    frame, broken, continued = b.frame, object(), object()

    def body(target: ast.expr | None = None, item: Value = NONE) -> None:
        if target:
            assign(b, target, item)
        site = b.site
        frame.loops.append((broken, continued))
        paths = b.gathering(continued, lambda: run(b, node.body))
        frame.loops.pop()
        b.node, b.site = node, site
        b.merge(paths)

    def whole() -> None:
        write(body)
        run(b, node.orelse)

    b.merge(b.gathering(broken, whole))


def _for(b: Builder, node: ast.For, body: Callable[..., None]) -> None:
    keys = [
        key for name in aliasing.viewed(node.iter) if (key := changing.key_of(b, ast.Name(name)))
    ]
    live = _as_it_changes(b, node)
    items = live or present(b, evaluate(b, node.iter))
    counts = b.reshapes if live or entries.is_dictionary(items) else b.changes
    before = [counts[key] for key in keys]
    each(b, items, lambda one: body(node.target, one))
    if before != [counts[key] for key in keys]:
        b.refuse(CHANGED_IN_A_LOOP)


def _as_it_changes(b: Builder, node: ast.For) -> Series | None:
    """Go through a list whose items the loop sets, as in `for n, die in enumerate(dice)`."""
    match node.iter:
        case ast.Call(ast.Name("enumerate"), [ast.Name(name)], []) if any(
            isinstance(part, ast.Subscript)
            and isinstance(part.ctx, ast.Store)
            and getattr(part.value, "id", "") == name
            for part in ast.walk(node)
        ):
            first = names.look_up(b, name)
        case _:
            return None
    if isinstance(first, TableRow) or kind_of(first) != "list" or name in names_bound(node):
        return None
    return Series(
        length(b, first),
        lambda place: Group("tuple", (place, item(b, names.look_up(b, name), place))),
    )


def _while(b: Builder, node: ast.While, body: Callable[[], None]) -> None:
    done = object()

    def once() -> None:
        b.do("lap")
        holds, fails = split(b, node.test)
        b.follow(fails, lambda: b.leave(done))
        b.merge(holds)
        body()

    b.merge(b.gathering(done, lambda: b.repeat(once)))


def _unpacked(b: Builder, targets: list[ast.expr], value: Value) -> list[Value]:
    stars = [place for place, one in enumerate(targets) if isinstance(one, ast.Starred)]
    if not stars:
        return list(parts(b, value, len(targets)))
    items, before, after = b.collect(value, "list"), stars[0], len(targets) - 1 - stars[0]
    enough = compare(b, "le", Static(before + after), length(b, items))
    b.check(enough, f"this has fewer than {before + after} items: give as many")
    return [
        *(operators.subscript(b, items, Static(place)) for place in range(before)),
        operators.slice_of(b, items, Static(before), Static(-after or None), NONE),
        *(operators.subscript(b, items, Static(place)) for place in range(-after, 0)),
    ]


def assign(b: Builder, target: ast.expr, value: Value, source: ast.expr | None = None) -> None:
    """Write an assignment. The `source` is the value's expression, if nothing else gets it."""
    is_shared = aliasing.can_change(value) and not (source and aliasing.is_fresh(b, source))
    match target:
        case ast.Name():
            _set_variable(b, target, value, is_shared)
        case ast.Tuple(targets) | ast.List(targets):
            items = _unpacked(b, targets, present(b, value))
            sources: list[Any] = getattr(source, "elts", [])
            if len(sources) != len(items) or any(isinstance(one, ast.Starred) for one in sources):
                sources = [
                    ast.List([]) if isinstance(one, ast.Starred) else None for one in targets
                ]
            targets = [one.value if isinstance(one, ast.Starred) else one for one in targets]
            items = [
                own if isinstance(one, ast.Name) else snapshot(b, own)
                for one, own in zip(targets, items, strict=True)
            ]
            for each_one in zip(targets, items, sources, strict=True):
                assign(b, *each_one)
        case ast.Subscript(owner, ast.Slice(None, None, None)):
            old = evaluate(b, owner)
            if kind_of(old) != "list":
                b.refuse("only a list can be changed in place: assign to its name instead")
            is_plain = isinstance(old, TableRow) and not old.is_listed
            changing.replace_in_place(
                b, owner, old, value if is_plain else b.collect(value, "list")
            )
        case ast.Subscript(_, ast.Slice()):
            b.refuse("compiled rules cannot assign to part of a row: set each place in a loop")
        case ast.Subscript(owner, index):
            row, place = present(b, evaluate(b, owner)), evaluate(b, index)
            if isinstance(row, TableRow):
                _replace(b, row, cell_of(b, row, place), value, is_shared)
            else:
                changing.set_item(b, owner, _as_it_is_now(b, owner, row), place, value)
        case _:
            _replace(b, None, _field(b, target), value, is_shared)


def _as_it_is_now(b: Builder, owner: ast.expr, value: Value) -> Value:
    """Working out an index may have changed the variable that it is an index of."""
    return present(b, evaluate(b, owner)) if isinstance(owner, ast.Name) else value


def _set_variable(b: Builder, target: ast.Name, value: Value, is_shared: bool) -> None:
    key = changing.key_of(b, target) or b.refuse(_OUTSIDE[ast.Global])
    frame = b.frames[key[0]]
    if not frame.is_ours:
        if isinstance(value, Deferred) and not isinstance(value.node, ast.Lambda):
            b.refuse("a generator that is kept runs later, and only once: write it as a list")
        value = names.passed(b, frame, target.id, value)
        if (
            isinstance(value, Group)
            and value.kind == "list"
            and target.id in aliasing.reshaped(frame.node)
        ):
            # It is then one variable of a position, and not one for each item.
            value = cloned(b, value, "list")
        # A parameter stands for the caller's list until a statement outside any if sets it.
        if key in b.lent and not b.changes[key] and target in _set_at_the_top(frame.node):
            del b.lent[key]
        if (is_shared and not isinstance(value, TableRow)) or key in b.lent:
            aliasing.note_borrowed(b, key)
    b.variables[key] = value


def _set_at_the_top(function: ast.AST) -> list[ast.expr]:
    body = function.body if isinstance(function, ast.FunctionDef) else []
    return [target for one in body for target in getattr(one, "targets", ())]


def _replace(
    b: Builder, row: TableRow | None, cell: TableRow, value: Value, is_shared: bool
) -> None:
    """Put a value in a field or in a part of a `row`, in the place of what is there."""
    if cell.shape and not b.frame.is_ours:
        _refuse_aliases(b, cell)
    if cell.shape and (cell.form or cell.keys) and is_shared:
        # Only plain rows are copied.
        for name in cell.fields | getattr(value, "fields", frozenset()):
            aliasing.note_borrowed(b, name)
    if row and (row.is_listed or row.is_keyed):
        for name in row.fields:
            aliasing.note_change(b, name)
    store(b, cell, present(b, value))


def _refuse_aliases(b: Builder, row: TableRow) -> None:
    """In Python such a variable would keep the old numbers, and here it would see the new."""
    for (frame, name), value in b.variables.items():
        own = value.parts if isinstance(value, Group) else [value]
        is_alias = any(
            isinstance(one, TableRow)
            and one.fields & row.fields
            and len(one.shape) <= len(row.shape)
            for one in own
        )
        if is_alias and not b.frames[frame].is_ours:
            b.refuse(
                f"this replaces a row that {name} may stand for: write [:] after it to change "
                f"both, or tuple(...) to make {name} a copy"
            )


def _field(b: Builder, target: ast.expr) -> TableRow:
    if not (isinstance(target, ast.Attribute) and names.is_rules(b, evaluate(b, target.value))):
        b.refuse("compiled rules change no object of your own: use fields, lists or tuples")
    if (name := target.attr) not in b.game.rows:
        b.refuse(f"{name} is no field: declare it, as in {name} = shared()")
    return b.game.rows[name]


def _update(b: Builder, target: ast.expr, operation: str, node: ast.expr) -> None:
    row = None
    match target:
        case ast.Subscript(owner, index) if not isinstance(index, ast.Slice):
            row, place = present(b, evaluate(b, owner)), evaluate(b, index)
            if not isinstance(row, TableRow):
                new = binary(b, operation, operators.subscript(b, row, place), _operand(b, node))
                changing.set_item(b, owner, _as_it_is_now(b, owner, row), place, new)
                return
            old = cell_of(b, row, place)
        case ast.Name():
            old = present(b, evaluate(b, target))
        case _:
            old = _field(b, target)
    if isinstance(old, TableRow) and not old.shape:
        _replace(b, row, old, _updated_cell(b, old, operation, node), False)
    elif aliasing.can_change(old):
        _update_in_place(b, target, old, operation, _operand(b, node))
    elif isinstance(old, TableRow):
        _replace(b, row, old, binary(b, operation, snapshot(b, old), _operand(b, node)), False)
    else:
        assign(b, target, binary(b, operation, old, _operand(b, node)))


def _operand(b: Builder, node: ast.expr) -> Value:
    return present(b, evaluate(b, node))


def _updated_cell(b: Builder, cell: TableRow, operation: str, node: ast.expr) -> Value:
    old, stores = load(b, cell), sum(b.stores[name] for name in cell.fields)
    change = _operand(b, node)
    # Read again, it need not be remembered while dice are rolled.
    if stores == sum(b.stores[name] for name in cell.fields):
        old = load(b, cell)
    return binary(b, operation, old, change)


def _update_in_place(b: Builder, target: ast.expr, old: Value, operation: str, more: Value) -> None:
    old = _as_it_is_now(b, target, old)
    if kind_of(old) == "list" and operation == "add":
        if isinstance(old, TableRow) and not old.is_listed:
            if is_scalar(more) and not kind_of(more):
                b.refuse("this is a row of numbers: pick one, as in self.score[me] += 1")
            loosen(b, old)
        new = (
            binary(b, "add", old, more)
            if kind_of(more) == "list"
            else collect(b, "list", old, more)
        )
    else:
        new = binary(b, operation, old, more)
    changing.replace_in_place(b, target, old, new)
