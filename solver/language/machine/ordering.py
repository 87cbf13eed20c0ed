"""Finding the lists and dictionaries whose order can make no difference.

A state keeps those sorted. Otherwise a hand of five cards would be up to 120 states.
"""

from collections.abc import Sequence
from typing import Any

from oddsmith.solver.language.compiler import ir
from oddsmith.solver.language.compiler.ir import Block, Op, Operand, Register


def unordered(blocks: Sequence[Block]) -> set[Register]:
    """Return the registers that the rules change in place, and only ever read in any order."""
    ops = [op for block in blocks for op in block.ops]
    copies = [
        pair
        for op in ops
        if op.name in ("move", "clone")
        for pair in zip(op.args, op.results, strict=True)
        if _has_items(pair[0])
    ]
    ordered = {one for op in ops if _needs_order(op) for one in op.args if _has_items(one)}
    changed = {
        one
        for op in ops
        for one in op.results
        if _has_items(one) and (op.name == "clone" or one.type.kind in ("keys", "values"))
    }
    return _spread(changed, copies) - _spread(ordered, [pair[::-1] for pair in copies])


def _has_items(operand: Operand) -> bool:
    return isinstance(operand, Register) and isinstance(operand.type, ir.Sequence)


def _needs_order(op: Op) -> bool:
    """The detail of a get, a put or a search says that any order would do."""
    is_free = op.name in ("get", "put", "search") and op.detail
    return not (is_free or op.name in ("length", "push", "move", "clone", "remember"))


def _spread(found: set[Any], steps: Sequence[tuple[Any, Any]]) -> set[Register]:
    while more := {target for source, target in steps if source in found} - found:
        found = found | more
    return found
