"""Which registers can still make a difference, at each place in the blocks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from oddsmith.solver.language.compiler.ir import ALWAYS_KEPT, FILLING, Block, Op, Register


@dataclass(frozen=True)
class Liveness:
    at_start: dict[Block, set[Register]]
    across_stores: dict[str, set[Register]]
    """By field: the registers that are live while it is changed."""


def prune(blocks: Sequence[Block]) -> Liveness:
    """Take out what has no effect. A variable that only feeds itself, as a count may, is dead."""
    found = Liveness({block: set() for block in blocks}, defaultdict(set))
    has_changed = True
    while has_changed:
        has_changed = False
        for block in reversed(blocks):
            live, _ = _backward(block, found)
            has_changed |= len(live) > len(found.at_start[block])
            found.at_start[block] = live
    for block in blocks:
        block.ops = _backward(block, found)[1][::-1]
    return found


def changed_before(blocks: Sequence[Block]) -> dict[Block, frozenset[str]]:
    """Return for each block the fields that may be changed on some way to it."""
    found, waiting = dict.fromkeys(blocks, frozenset[str]()), [*reversed(blocks)]
    while waiting:
        block = waiting.pop()
        after = found[block].union(*(op.detail.fields for op in block.ops if op.name == "store"))
        for target in block.targets:
            if not after <= found[target]:
                found[target] |= after
                waiting.append(target)
    return found


def _backward(block: Block, found: Liveness) -> tuple[set[Register], list[Op]]:
    """What is live at its start, and the operations that are needed, from the last."""
    live, needed = set[Register]().union(*(found.at_start[one] for one in block.targets)), []
    for op in reversed(block.ops):
        if op.name == "move":
            pairs = [pair for pair in zip(op.results, op.args, strict=True) if pair[0] in live]
            if not pairs:
                continue
            results, args = zip(*pairs, strict=True)
            op = Op("move", results, args, None, op.site)
        elif (
            op.name not in ALWAYS_KEPT
            and (op.args if op.name in FILLING else op.results)[0] not in live
        ):
            continue
        for field in op.detail.fields if op.name == "store" else ():
            found.across_stores[field] |= live
        live.difference_update(op.results)
        live.update(arg for arg in op.args if isinstance(arg, Register))
        needed.append(op)
    return live, needed
