"""Making sure that what is changed in place has just one name.

Compiled rules give a variable a new list where Python changes the old one. That comes to the same
only if nothing else can see the old one.
"""

import ast
import functools

from oddsmith.solver.language.compiler.builder import Builder, Key
from oddsmith.solver.language.compiler.sequences import kind_of
from oddsmith.solver.language.compiler.source import Comprehension
from oddsmith.solver.language.compiler.values import Maybe, Value, domain_of, is_fixed, is_scalar

_TWO_NAMES = (
    "this changes a list, a set or a dictionary that may have another name: change a copy, as in "
    "list(...)"
)
_MAKERS = {"list", "set", "dict", "sorted", "Counter", "copy", "union", "difference", "split"}
_PASSING_ON = {"max", "min", "next", "sum", "get", "setdefault", "append", "add", "insert"}
"""These may return or keep an argument that is not their only one."""
_VIEWS = {"enumerate", "zip", "reversed", "items", "keys", "values"}
_READERS = (
    *(ast.Subscript, ast.Compare, ast.BinOp, ast.UnaryOp, ast.Starred, ast.FormattedValue),
    *(ast.If, ast.While, ast.Assert, ast.For, ast.comprehension, ast.AugAssign, ast.Expr),
    *(ast.Return, ast.keyword),
)


def can_change(value: Value) -> bool:
    """Say whether a value may be a list, a set or a dictionary."""
    if isinstance(value, Maybe):
        return can_change(value.value)
    if is_scalar(value):
        return not all(is_fixed(one.value) for one in domain_of(value).symbols)
    return kind_of(value) in ("list", "set", "dict", "counter", "unlike")


def is_fresh(b: Builder, node: ast.expr | None) -> bool:
    """Say whether an expression gives something that has no name yet, or that cannot change."""
    match node:
        case None | ast.Constant() | ast.BinOp() | ast.Subscript(_, ast.Slice()):
            return True
        case ast.List() | ast.Set() | ast.Dict() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            return True
        case ast.IfExp(_, body, otherwise):
            return is_fresh(b, body) and is_fresh(b, otherwise)
        case ast.Call(function):
            return node in b.fresh_calls or _last_name(function) in _MAKERS
    return False


def note_change(b: Builder, key: Key | str) -> None:
    """Record that a variable or a field is changed in place, which nothing else may see."""
    b.changed_at.setdefault(key, b.site)
    is_given_away = not isinstance(key, str) and key[1] in given_away(b.frames[key[0]].node)
    if key in b.borrowed or is_given_away:
        b.refuse(_TWO_NAMES)
    if not isinstance(key, str):
        b.changes[key] += 1


def note_borrowed(b: Builder, key: Key | str) -> None:
    """Record that a variable or a field holds something that may have another name."""
    b.borrowed.add(key)
    if site := b.changed_at.get(key):
        b.declined.setdefault(site, _TWO_NAMES)


def _last_name(function: ast.expr) -> str:
    return getattr(function, "id", None) or getattr(function, "attr", "")


@functools.lru_cache(maxsize=1024)
def given_away(function: ast.AST) -> frozenset[str]:
    """Return the variables of a function whose values it may put under another name."""
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}

    def is_kept(node: ast.AST) -> bool:
        match parent := parents[node]:
            case ast.IfExp(test) if test is node:
                return False
            case ast.IfExp() | ast.BoolOp():
                return is_kept(parent)
            case ast.Attribute(attr=name):
                return name in _VIEWS and is_kept(parents[parent])
            case ast.Call(callee, args):
                if _last_name(callee) in _VIEWS:
                    return is_kept(parent)
                is_alone = len(args) == 1 and isinstance(callee, ast.Name)
                return _last_name(callee) in _PASSING_ON and not is_alone
            case ast.Dict(keys, values):
                return not any(k is None and v is node for k, v in zip(keys, values, strict=True))
            case ast.Assign(targets):
                return not all(isinstance(one, ast.Tuple | ast.List) for one in targets)
        return not isinstance(parent, _READERS)

    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return frozenset(one.id for one in names if isinstance(one.ctx, ast.Load) and is_kept(one))


def returned(function: ast.AST) -> list[ast.expr | None]:
    """Return the expressions whose values a function may return."""
    found = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    found += [function.body] if isinstance(function, ast.Lambda) else []
    for one in found:
        found += (
            [one.body, one.orelse]
            if isinstance(one, ast.IfExp)
            else getattr(one, "values", []) * isinstance(one, ast.BoolOp)
        )
    return [one for one in found if not isinstance(one, ast.IfExp | ast.BoolOp)]


def viewed(node: ast.expr) -> list[str]:
    """Return the variables that going through an expression reads as it goes."""
    match node:
        case ast.Name(name):
            return [name]
        case ast.Call(ast.Attribute(owner, name)) if name in _VIEWS:
            return viewed(owner)
        case ast.Call(ast.Name(name), args) if name in _VIEWS:
            return [own for arg in args for own in viewed(arg)]
        case ast.GeneratorExp():
            return [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
    return []


@functools.lru_cache(maxsize=1024)
def is_read_once(function: ast.AST, name: str) -> bool:
    """Say whether a variable is read in one place, in no loop that it is not also set in."""
    names = [one for one in ast.walk(function) if isinstance(one, ast.Name) and one.id == name]
    reads = [one for one in names if isinstance(one.ctx, ast.Load)]
    for loop in ast.walk(function):
        if isinstance(loop, ast.For | ast.While | Comprehension):
            clause: ast.AST = getattr(loop, "generators", [loop])[0]
            repeated = {*ast.walk(loop)} - {*ast.walk(getattr(clause, "iter", ast.Pass()))}
            if (within := repeated.intersection(names)) and within <= {*reads}:
                return False
    return len(reads) <= 1


@functools.lru_cache(maxsize=1024)
def reshaped(function: ast.AST) -> frozenset[str]:
    """Return the variables that a function adds items to, or takes them from."""
    methods = (node for node in ast.walk(function) if isinstance(node, ast.Attribute))
    own = (node.value for node in methods if node.attr in ("append", "extend", "pop", "remove"))
    return frozenset(node.id for node in own if isinstance(node, ast.Name))
