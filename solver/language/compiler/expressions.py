"""Expressions."""

import ast
import builtins
import contextlib
from typing import Any

from oddsmith.solver.language.compiler import (
    changing,
    entries,
    library,
    moves,
    names,
    operators,
    sequences,
    storing,
)
from oddsmith.solver.language.compiler.builder import Builder, Path, Unreachable
from oddsmith.solver.language.compiler.ir import Declined, Static
from oddsmith.solver.language.compiler.names import present
from oddsmith.solver.language.compiler.operators import binary, group, relation, truth
from oddsmith.solver.language.compiler.scalars import arithmetic, negated, tabulated, whole
from oddsmith.solver.language.compiler.sequences import collect, each, inside, listed, require_order
from oddsmith.solver.language.compiler.source import Comprehension, sets_variables, source_of
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    FALSE,
    NONE,
    TRUE,
    ZERO,
    Deferred,
    Group,
    Method,
    Once,
    Value,
    as_group,
    domain_of,
    is_scalar,
)
from oddsmith.solver.language.tracebacks import Site

_OUTSIDE: dict[type[ast.AST], str] = {
    ast.Starred: "compiled rules cannot use * here: index the items, or unpack them all",
    ast.Yield: "compiled rules cannot yield: return a list, as in [n for n in dice if ...]",
    ast.YieldFrom: "compiled rules cannot yield: return a list, as in [n for n in dice if ...]",
}
_LONGEST_CONSTANT = 2000


def locate(b: Builder, node: ast.expr | ast.stmt) -> None:
    """What goes wrong in the prelude is put down to the designer's line that called it."""
    b.node = node
    if not b.frame.is_ours and (
        b.site.line != node.lineno or b.site.file != b.frame.function.__code__.co_filename
    ):
        text = source_of(b.frame.function).lines[node.lineno - 1].strip()
        b.site = Site(b.frame.function.__code__.co_filename, node.lineno, text)


def evaluate(b: Builder, node: ast.expr) -> Value:
    outer = b.node, b.site
    locate(b, node)
    try:
        if (value := _evaluate(b, node)) is CONFLICT:
            b.refuse(
                "this gives different kinds of value, such as a number or a roll: give one kind"
            )
        return value
    finally:
        b.node, b.site = outer


def _needed(b: Builder, node: ast.expr | None) -> Value:
    return present(b, evaluate(b, node)) if node else NONE


def _evaluate(b: Builder, node: ast.expr) -> Value:
    match node:
        case ast.Constant(value):
            return Static(value)
        case ast.Name(name):
            return names.look_up(b, name)
        case ast.Attribute(value, name):
            return names.attribute(b, _needed(b, value), name)
        case ast.Subscript(value, ast.Slice(lower, upper, step)):
            return operators.slice_of(b, *(_needed(b, n) for n in (value, lower, upper, step)))
        case ast.Subscript(value, index):
            return operators.subscript(b, _needed(b, value), _needed(b, index))
        case ast.BinOp(left, operation, right):
            return binary(b, operators.NAMES[type(operation)], _needed(b, left), _needed(b, right))
        case ast.UnaryOp(operation, operand):
            return _unary(b, operation, evaluate(b, operand))
        case ast.Compare(left, [relating], [right]):
            return _related(b, relating, evaluate(b, left), evaluate(b, right))
        case ast.Compare():
            holds, fails = split(b, node)
            return b.merge(
                [p._replace(value=TRUE) for p in holds] + [p._replace(value=FALSE) for p in fails]
            )
        case ast.BoolOp(operation, values):
            return _first_that_settles(b, values, isinstance(operation, ast.Or))
        case ast.IfExp(test, body, otherwise):
            holds, fails = split(b, test)
            return b.merge(
                b.follow(holds, lambda: evaluate(b, body))
                + b.follow(fails, lambda: evaluate(b, otherwise))
            )
        case ast.NamedExpr(target, value):
            b.assign(target, found := evaluate(b, value))
            return found
        case ast.Tuple(parts) | ast.List(parts):
            return _display(b, "tuple" if isinstance(node, ast.Tuple) else "list", parts)
        case ast.Set(parts):
            return b.call(Static(set), _display(b, "list", parts))
        case ast.Dict(keys, values):
            return _dictionary(b, keys, values)
        case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            return _comprehension(b, node)
        case ast.Lambda():
            return Deferred(node, b.frame)
        case ast.JoinedStr(parts):
            return tabulated(b, lambda *words: "".join(words), *(evaluate(b, n) for n in parts))
        case ast.FormattedValue(value, -1, spec):
            return tabulated(
                b, format, evaluate(b, value), evaluate(b, spec) if spec else Static("")
            )
        case ast.Call():
            return _call(b, node)
        case ast.Yield(value) if value and b.purpose == "features":
            b.do("note", whole(b, evaluate(b, value)))
            return NONE
        case ast.YieldFrom(value) if b.purpose == "features":
            items = evaluate(b, value)
            for part in items.parts if isinstance(items, Group) else ():
                b.do("note", whole(b, part))
            if not isinstance(items, Group):
                each(b, items, lambda part: b.do("note", whole(b, part)))
            return NONE
    return b.refuse(
        _OUTSIDE.get(type(node), "compiled rules do not have this: write it with if, while and for")
    )


def _unary(b: Builder, operation: ast.unaryop, value: Value) -> Value:
    if isinstance(operation, ast.Not):
        return negated(b, truth(b, value))
    if isinstance(operation, ast.Invert):
        return arithmetic(b, "xor", value, Static(-1))
    return arithmetic(b, "sub" if isinstance(operation, ast.USub) else "add", ZERO, value)


def _related(b: Builder, relating: ast.cmpop, one: Value, other: Value) -> Value:
    if not isinstance(relating, ast.Eq | ast.NotEq | ast.Is | ast.IsNot):
        one, other = present(b, one), present(b, other)
    return relation(b, relating, one, other)


def _first_that_settles(b: Builder, nodes: list[ast.expr], settling: bool) -> Value:
    value = evaluate(b, nodes[0])
    if len(nodes) == 1:
        return value
    branches = (lambda: value), lambda: _first_that_settles(b, nodes[1:], settling)
    return b.either(truth(b, value), *(branches if settling else branches[::-1]))


def split(b: Builder, node: ast.expr) -> tuple[list[Path], list[Path]]:
    """Keeping the paths apart shows that a := in a condition has set its variable."""
    try:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                holds, fails = split(b, operand)
                return fails, holds
            case ast.BoolOp(operation, values):
                return _split_in_turn(b, values, isinstance(operation, ast.Or))
            case ast.Compare(left, relatings, rights) if len(rights) > 1:
                return _split_chain(b, evaluate(b, left), relatings, rights)
        return b.fork(truth(b, evaluate(b, node)))
    except Unreachable:
        return [], []


def _split_in_turn(b: Builder, nodes: list[ast.expr], is_or: bool) -> tuple[list[Path], list[Path]]:
    settled, going = list[Path](), [b.here()]
    for node in nodes:
        if going:
            b.merge(going)
            holds, fails = split(b, node)
            settled += holds if is_or else fails
            going = fails if is_or else holds
    return (settled, going) if is_or else (going, settled)


def _split_chain(
    b: Builder, left: Value, relatings: list[ast.cmpop], rights: list[ast.expr]
) -> tuple[list[Path], list[Path]]:
    holds, fails = [b.here()], list[Path]()
    for relating, node in zip(relatings, rights, strict=True):
        going, holds = holds, []
        with contextlib.suppress(Unreachable):
            b.merge(going)
            holds, more = b.fork(_related(b, relating, left, right := evaluate(b, node)))
            left, fails = right, fails + more
    return holds, fails


def _pieces(b: Builder, nodes: list[ast.expr]) -> list[Value]:
    """Each a Group, unless it is starred and of unknown length."""
    pieces: list[Value] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            items = storing.spread(b, _needed(b, node.value))
            pieces.append(as_group(items) or _if_of_one_length(b, items))
        else:
            pieces.append(Group("tuple", (evaluate(b, node),)))
    return pieces


def _if_of_one_length(b: Builder, items: Value) -> Value:
    """Split a value into its parts if it can only be a tuple of one length, as a pair can."""
    if is_scalar(items) and not (own := domain_of(items)).has_numbers:
        sizes = {len(one.value) if isinstance(one.value, tuple) else -1 for one in own.symbols}
        if len(sizes) == 1 and (size := min(sizes)) >= 0:
            return Group("tuple", (*sequences.parts(b, items, size),))
    return items


def _display(b: Builder, kind: str, nodes: list[ast.expr]) -> Value:
    pieces = _pieces(b, nodes)
    if all(isinstance(piece, Group) for piece in pieces):
        return group(kind, [part for piece in pieces for part in piece.parts])
    return collect(b, kind, *pieces)


def _dictionary(b: Builder, keys: list[ast.expr | None], values: list[ast.expr]) -> Value:
    pairs = [
        (key and evaluate(b, key), evaluate(b, value))
        for key, value in zip(keys, values, strict=True)
    ]
    if all(isinstance(part, Static) for pair in pairs for part in pair):
        return Static({key.value: value.value for key, value in pairs})  # type: ignore[union-attr]
    own = entries.empty(b, "dict") if keys[0] else entries.copy_of(b, pairs.pop(0)[1], "dict")
    for key, value in pairs:
        entries.updated(b, own, Group("tuple", (Group("tuple", (key, value)),)) if key else value)
    return own


def _comprehension(b: Builder, node: Comprehension) -> Value:
    generator = Deferred(node, b.new_frame(node, b.frame.function, b.frame.is_ours, b.frame))
    found = _as_constant(b, generator)
    if isinstance(node, ast.GeneratorExp):
        return Static(Once(found.value)) if found else generator
    if isinstance(node, ast.SetComp):
        return b.call(Static(set), found) if found else operators.as_set(b, generator)
    if isinstance(node, ast.DictComp):
        return b.call(Static(dict), found or generator)
    return found or collect(b, "list", generator)


def _as_constant(b: Builder, generator: Deferred) -> Static | None:
    """Its items as a list, if going through them takes no operations."""
    node: Any = generator.node
    if sets_variables(node):
        return None
    found: list[Any] = []
    is_entry = isinstance(node, ast.DictComp)
    element = ast.copy_location(ast.Tuple([node.key, node.value]), node) if is_entry else node.elt

    def known(part: ast.expr) -> Any:
        if (
            not isinstance(value := evaluate(b, part), Static)
            or b.block is not trial
            or trial.ops
            or len(found) > _LONGEST_CONSTANT
        ):
            raise Unreachable
        return value.value

    def clauses(first: ast.comprehension, *rest: ast.comprehension) -> None:
        if not hasattr(items := known(first.iter), "__len__") or len(items) > _LONGEST_CONSTANT:
            raise Unreachable
        require_order(b, Static(items))
        for one in listed(items):
            b.assign(first.target, Static(one))
            if all(map(known, first.ifs)):
                clauses(*rest) if rest else found.append(known(element))

    changes = b.changes.total()
    with b.aside() as trial, inside(b, generator.frame), contextlib.suppress(Unreachable, Declined):
        clauses(*node.generators)
        return Static(found) if changes == b.changes.total() else None
    return None


def _call(b: Builder, node: ast.Call) -> Value:
    callee = evaluate(b, node.func)

    def arguments() -> tuple[tuple[Value, ...], dict[str, Value]]:
        args = _display(b, "tuple", node.args)
        if any(keyword.arg is None for keyword in node.keywords):
            b.refuse("compiled rules cannot pass ** arguments: name each one")
        keywords = {str(keyword.arg): evaluate(b, keyword.value) for keyword in node.keywords}
        if own := as_group(args):
            is_ours = isinstance(callee, Method) or (
                isinstance(callee, Static) and library.is_known(callee.value)
            )
            return tuple(present(b, part) if is_ours else part for part in own.parts), keywords
        if callee not in (Static(min), Static(max)) and getattr(callee, "name", "") != "choose":
            b.refuse("how many arguments this gives depends on the game: pass them as one tuple")
        return (args,), keywords

    if isinstance(callee, Method) and names.is_rules(b, callee.receiver):
        return moves.write_move(b, callee.name, arguments)
    if callee in (Static(print), Static(breakpoint)):
        return _only_effects(b, node)
    if (
        isinstance(callee, Method)
        and callee.name in library.CHANGING
        and isinstance(node.func, ast.Attribute)
    ):
        args, keywords = arguments()
        owner = node.func.value
        # The arguments may have changed it.
        old = _needed(b, owner) if isinstance(owner, ast.Name) else callee.receiver
        return changing.call(b, owner, old, callee.name, args, keywords)
    if callee == Static(super) and not node.args:
        return Static(super(names.look_up(b, "__class__").value, b.game.rules))
    args, keywords = arguments()
    return b.call(callee, *args, **keywords)


def _only_effects(b: Builder, node: ast.AST) -> Static:
    """Compiled rules print nothing, but a roll among the arguments is still rolled."""
    for child in ast.iter_child_nodes(node):
        is_conditional = isinstance(child, ast.IfExp | ast.BoolOp | Comprehension)
        if any(_may_act(b, part) for part in (ast.walk(child) if is_conditional else [child])):
            evaluate(b, child)  # type: ignore[arg-type]
        elif not is_conditional:
            _only_effects(b, child)
    return NONE


def _may_act(b: Builder, node: ast.AST) -> bool:
    """Say whether a part of an expression may do more than give a value."""
    match node:
        case ast.Call(ast.Name(name)):
            return name == "next" or not hasattr(builtins, name)
        case ast.Call(ast.Attribute(_, name)):
            return name in library.CHANGING or not any(hasattr(kind, name) for kind in (str, dict))
        case ast.Attribute(_, name):
            return isinstance(getattr(type(b.game.rules), name, None), property)
    return isinstance(node, ast.NamedExpr | ast.Call)
