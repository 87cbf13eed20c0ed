"""What players call a roll, a draw or a secret choice: by the variable that it goes to."""

import ast
import functools
from collections.abc import Sequence
from typing import Any

_GATHERING = ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.IfExp


def name_at(places: Sequence[Any], texts: Sequence[str]) -> str | None:
    """Return the name for what a pause gives, from the places on its stack and the files' texts."""
    for file, function, _, end_line, _, end_column in reversed(places):
        if function.startswith("<") and (file, function) != places[-1][:2]:
            continue
        calls, parents = _read(texts[file])
        if not (call := calls.get((end_line, end_column))):
            return None
        holder, name = _receiver(call, parents)
        if not isinstance(holder, ast.Return):
            return name
    return None


@functools.lru_cache(maxsize=16)
def _read(text: str) -> tuple[dict[Any, ast.Call], dict[ast.AST, ast.AST]]:
    """Return a file's calls by where they end, and each node's parent."""
    nodes = [*ast.walk(ast.parse(text))]
    calls = {(n.end_lineno, n.end_col_offset): n for n in nodes if isinstance(n, ast.Call)}
    return calls, {child: node for node in nodes for child in ast.iter_child_nodes(node)}


def _receiver(value: ast.AST, parents: dict[ast.AST, ast.AST]) -> tuple[ast.AST, str | None]:
    """Return what takes a value in the end, and the name that it gives it."""
    item, holder = value, parents[value]
    while isinstance(holder, _GATHERING):
        item, value, holder = value, holder, parents[holder]
    match holder:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)) if item in items:
            return holder, _name_of(targets[min(items.index(item), len(targets) - 1)])
        case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.NamedExpr(target):
            return holder, _name_of(target)
        case ast.Call(ast.Attribute(target, "append" | "extend" | "add")):
            return holder, _name_of(target)
    return holder, None


def _name_of(target: ast.expr) -> str | None:
    while isinstance(target, ast.Subscript):
        target = target.value
    name: str = getattr(target, "id", None) or getattr(target, "attr", "")
    return name.lower().strip("_") or None
