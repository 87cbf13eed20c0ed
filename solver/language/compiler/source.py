"""Finding the syntax tree of a function."""

import ast
import functools
import linecache
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

from oddsmith.solver.runtime.errors import GameFault

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
SOURCE = "__source__"
"""Among a module's globals: the text that it was run from, if we ran it."""


@dataclass(frozen=True)
class Source:
    node: ast.FunctionDef | ast.Lambda
    lines: list[str]


def source_of(function: Any) -> Source:
    code, scope = function.__code__, function.__globals__
    may_be_stale = SOURCE not in scope and os.path.isfile(code.co_filename)  # noqa: PTH113
    for _ in range(2):
        text = scope.get(SOURCE) or "".join(linecache.getlines(code.co_filename, scope))
        if found := _find(text, code, may_be_stale):
            return found
        linecache.checkcache(code.co_filename)
    cause = (
        "has changed since it was imported: import it again"
        if text
        else "cannot be read: put the rules in a file"
    )
    raise GameFault(f"the text of {function.__qualname__} {cause}")


@functools.lru_cache(maxsize=1024)
def _find(text: str, code: CodeType, may_be_stale: bool) -> Source | None:
    """The function whose text compiles to this very code."""
    nodes, codes, lines = _parsed(text)
    place = code.co_name, code.co_firstlineno
    pairs = list(zip(nodes.get(place, ()), codes.get(place, ()), strict=False))
    for node, own in pairs:
        if _essence(own) == _essence(code) or (len(pairs) == 1 and not may_be_stale):
            return Source(node, lines)
    return None


def _essence(code: CodeType) -> object:
    inner = [_essence(one) if isinstance(one, CodeType) else one for one in code.co_consts]
    return code.co_names, code.co_varnames, inner, code.co_code


@functools.lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[dict[Any, list[Any]], dict[Any, list[CodeType]], list[str]]:
    """The functions' nodes and their code, both by name and first line."""
    nodes: dict[Any, list[Any]] = {}
    codes: dict[Any, list[CodeType]] = {}
    try:
        tree = ast.parse(text)
        module = compile(tree, "", "exec", dont_inherit=True)
    except SyntaxError:
        return nodes, codes, []
    drop_logs(tree)
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.Lambda))
    for node in sorted(functions, key=lambda node: node.col_offset):
        first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
        nodes.setdefault((getattr(node, "name", "<lambda>"), first), []).append(node)
    for code in codes_in(module):
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    return nodes, codes, text.split("\n")


def drop_logs(tree: ast.AST) -> None:
    """Keep empty each local list that is only ever added to, so that no state need hold it."""
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        uses, made, additions = Counter[str](), set[str](), list[tuple[str, ast.Expr, ast.expr]]()
        for node in ast.walk(function):
            match node:
                case ast.Name(name) | ast.arg(name):
                    uses[name] += 1
                case ast.Global(names) | ast.Nonlocal(names):
                    uses.update(names)
                case ast.Assign([ast.Name(name)], ast.List([])):
                    uses[name] -= 1
                    made.add(name)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item], [])):
                    uses[name] -= not isinstance(item, ast.Starred)
                    additions.append((name, node, item))
        for name, statement, item in additions:
            if name in made and name in names_bound(function) and not uses[name]:
                statement.value = item


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield the code of each function and class within some code, however deep it lies."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from codes_in(inner)


@functools.lru_cache(maxsize=1024)
def names_bound(node: ast.AST) -> frozenset[str]:
    """The local variables of a function or a comprehension."""
    if isinstance(node, Comprehension):
        targets = (name for clause in node.generators for name in ast.walk(clause.target))
        return frozenset(name.id for name in targets if isinstance(name, ast.Name))
    names, waiting = set(), list(ast.iter_child_nodes(node))
    while waiting:
        child = waiting.pop()
        if isinstance(child, ast.arg):
            names.add(child.arg)
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            names.add(child.id)
        elif isinstance(child, ast.comprehension):
            waiting += [child.iter, *child.ifs]
        elif not isinstance(child, ast.Lambda):
            waiting += ast.iter_child_nodes(child)
    return frozenset(names)


@functools.lru_cache(maxsize=1024)
def sets_variables(node: ast.AST) -> bool:
    return any(isinstance(part, ast.NamedExpr) for part in ast.walk(node))
