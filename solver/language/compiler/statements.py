"""Statements."""

import ast
from collections.abc import Callable

from oddsmith.solver.language.compiler import names, operators
from oddsmith.solver.language.compiler.builder import PLAY, Builder
from oddsmith.solver.language.compiler.expressions import evaluate, locate, split
from oddsmith.solver.language.compiler.ir import Static
from oddsmith.solver.language.compiler.names import present
from oddsmith.solver.language.compiler.operators import binary, cell_of, snapshot, truth
from oddsmith.solver.language.compiler.scalars import compare
from oddsmith.solver.language.compiler.sequences import each, kind_of, length, load, parts
from oddsmith.solver.language.compiler.values import (
    NONE,
    Deferred,
    Group,
    TableRow,
    Value,
)

_OUTSIDE: dict[type[ast.AST], str] = {
    ast.Try: "rules cannot try and except: test with if",
    ast.With: "rules cannot use with: leave it out",
    ast.Match: "rules cannot match: write if and elif",
    ast.Delete: "rules cannot del: set the variable to 0, or leave it",
    ast.Global: "rules cannot change a global: declare a field, with shared()",
    ast.Nonlocal: "rules cannot use nonlocal: return the value",
    ast.Import: "rules cannot import: do that at the top of the file",
    ast.ImportFrom: "rules cannot import: do that at the top of the file",
    ast.FunctionDef: "rules cannot define a function inside another: make it a method",
    ast.ClassDef: "rules cannot define a class: use tuples",
}


def run(b: Builder, statements: list[ast.stmt]) -> None:
    for statement in statements:
        locate(b, statement)
        _run(b, statement)


def _run(b: Builder, node: ast.stmt) -> None:
    match node:
        case ast.Pass() | ast.AnnAssign(value=None):
            pass
        case ast.Expr(value):
            evaluate(b, value)
        case ast.Assign(targets, value):
            found = evaluate(b, value)
            for target in targets:
                assign(b, target, found)
        case ast.AnnAssign(target, _, ast.expr() as value):
            assign(b, target, evaluate(b, value))
        case ast.AugAssign(target, operation, value):
            _update(b, target, operators.NAMES[type(operation)], value)
        case ast.If(test, body, otherwise):
            holds, fails = split(b, test)
            b.merge(
                b.follow(holds, lambda: run(b, body)) + b.follow(fails, lambda: run(b, otherwise))
            )
        case ast.While():
            _loop(b, node, lambda body: _while(b, node, body))
        case ast.For(target, items):
            _loop(
                b,
                node,
                lambda body: each(b, present(b, evaluate(b, items)), lambda one: body(target, one)),
            )
        case ast.Break() | ast.Continue():
            b.leave(b.frame.loops[-1][isinstance(node, ast.Continue)])
        case ast.Return(value):
            found = evaluate(b, value) if value else NONE
            b.leave(b.frame, b.collect(found, "list") if isinstance(found, Deferred) else found)
        case ast.Assert(test):
            b.check(
                truth(b, evaluate(b, test)), "this assertion does not hold: mend the rules above it"
            )
        case ast.Raise():
            b.fail("the rules raise an error here: mend what leads to it")
        case _:
            b.refuse(
                _OUTSIDE.get(
                    type(node), "this is not part of the language: write it with if, while and for"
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


def _while(b: Builder, node: ast.While, body: Callable[[], None]) -> None:
    done = object()

    def once() -> None:
        b.do("lap", detail=done)
        holds, fails = split(b, node.test)
        b.follow(fails, lambda: b.leave(done))
        b.merge(holds)
        body()

    b.do("enter", detail=done)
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


def assign(b: Builder, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            if isinstance(value, Deferred) and not isinstance(value.node, ast.Lambda):
                value = b.collect(value, "list")
            frame = names.owner_of(b.frame, name)
            assert frame
            b.variables[frame.number, name] = value
        case ast.Tuple(targets) | ast.List(targets):
            items = _unpacked(b, targets, present(b, value))
            targets = [one.value if isinstance(one, ast.Starred) else one for one in targets]
            pairs = [
                (t, v if isinstance(t, ast.Name) else snapshot(b, v))
                for t, v in zip(targets, items, strict=True)
            ]
            for pair in pairs:
                assign(b, *pair)
        case ast.Subscript(row, ast.Slice(None, None, None)):
            if not isinstance(own := evaluate(b, row), TableRow):
                b.refuse(operators.UNCHANGING)
            _store(b, own, value)
        case _:
            cell = _cell(b, target)
            if cell.shape and not b.frame.is_ours:
                _refuse_aliases(b, cell)
            _store(b, cell, value)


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


def _cell(b: Builder, target: ast.expr) -> TableRow:
    match target:
        case ast.Subscript(_, ast.Slice()):
            b.refuse("rules cannot assign to part of a row: set each place in a loop")
        case ast.Subscript(row, index):
            return cell_of(b, evaluate(b, row), evaluate(b, index))
        case ast.Attribute(owner, name) if names.is_rules(b, evaluate(b, owner)):
            if name in b.game.rows:
                return b.game.rows[name]
            if name == "seat":
                b.refuse("self.seat cannot be set: return the seat who goes next from turn")
            is_known = hasattr(type(b.game.rules), name)
            b.refuse(
                f"{name} is {'a setting or a constant' if is_known else 'not declared'}, so it "
                f"cannot be set: declare a field, as in {name} = shared()"
            )
    return b.refuse(operators.UNCHANGING)


def _store(b: Builder, cell: TableRow, value: Value) -> None:
    if b.purpose in ("payoff", "features"):
        b.refuse(f"{b.purpose} cannot change the table: use a variable")
    operators.store(b, cell, present(b, value))
    for field in (b.game.fields[name] for name in sorted(cell.fields)):
        if b.purpose == PLAY and (field.low, field.high) != (None, None):
            b.do("blame", detail=field)


def _update(b: Builder, target: ast.expr, operation: str, node: ast.expr) -> None:
    if isinstance(target, ast.Name):
        old = present(b, evaluate(b, target))
        if isinstance(old, TableRow) or (kind_of(old) == "list" and operation != "add"):
            b.refuse(operators.UNCHANGING)
        if kind_of(old) == "list" and sum(value is old for value in b.variables.values()) > 1:
            b.refuse(
                f"+= would change this list under its other name too: write {target.id} = "
                f"{target.id} + ..."
            )
        assign(b, target, binary(b, operation, old, present(b, evaluate(b, node))))
        return
    cell = _cell(b, target)
    if cell.shape:
        b.refuse("this is a row of numbers: pick one, as in self.score[me] += 1")
    old, stores = load(b, cell), sum(b.stores[name] for name in cell.fields)
    change = present(b, evaluate(b, node))
    # Read again, it need not be remembered while dice are rolled.
    if stores == sum(b.stores[name] for name in cell.fields):
        old = load(b, cell)
    _store(b, cell, binary(b, operation, old, change))
