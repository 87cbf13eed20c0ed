"""A turn's last choice, where the table alone says which options are open, as on a score sheet.

That choice is a *gate*. The turn's graph offers every option there, and a *probe* lists those that
a table has, so the graph need not know the sheet.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from oddsmith.solver.language.compiler import moves
from oddsmith.solver.language.compiler.builder import PLAY
from oddsmith.solver.language.compiler.declared import CHOICE
from oddsmith.solver.language.compiler.ir import Block, Register, Static
from oddsmith.solver.language.compiler.lowering import Lowering
from oddsmith.solver.language.machine.liveness import Liveness


@dataclass(frozen=True)
class Gate:
    anchor: Block
    listing: set[Block]
    """The blocks that work out the options."""
    asking: Block
    """The last of those."""
    options: Register

    @property
    def pause(self) -> moves.Pause:
        return self.anchor.ops[-1].detail

    def open(self, b: Lowering) -> Block:
        """Offer every option. Returns the probe's anchor, which leads to the listing."""
        ask, b.site = self.asking.ops[-1], self.pause.site
        probe = b.begin(PLAY)
        b.pause = b.do("anchor", detail=replace(self.pause, variables=[])).detail
        probe.targets, self.anchor.targets = self.anchor.targets, (b.begin(PLAY),)
        b.do("new", results=(self.options,))
        for option in self.pause.options:
            b.do("push", self.options, option)
        count = Static(len(self.pause.options))
        b.do("ask", count, *ask.args[1:], detail=self.pause, results=ask.results)
        b.block.targets = self.asking.targets
        ask.detail, self.asking.targets = b.pause, (b.begin(PLAY),)
        moves.offer(b, b.emit("get", self.options.type.items, self.options, *ask.results))
        b.do("leave", detail=b.pause)
        return probe


def gate_in(blocks: Sequence[Block], inside: set[Block], live: Liveness) -> Gate | None:
    """`inside` are the blocks from which a roll or a choice can follow."""
    gates = (_gate_at(one, inside, live) for one in blocks if one.ops[-1].name == "anchor")
    return next(filter(None, gates), None)


def _gate_at(anchor: Block, inside: set[Block], live: Liveness) -> Gate | None:
    pause, (first,) = anchor.ops[-1].detail, anchor.targets
    listing, waiting = set[Block](), [first]
    while waiting:
        if (block := waiting.pop()) not in listing:
            listing.add(block)
            waiting += [] if block.ops[-1].name == "ask" else block.targets
    askings = [one for one in listing if one.ops[-1].name == "ask"]
    if pause.kind != CHOICE or pause.others is not None or len(askings) != 1:
        return None
    ask, (chosen,) = askings[0].ops[-1], askings[0].targets
    ops = [op for block in listing for op in block.ops]
    made = {one for op in ops for one in op.results}
    read = {one for op in ops for one in op.args if isinstance(one, Register)}
    match [*(made & live.at_start[chosen]) - {*ask.results}]:
        case [options] if (
            chosen not in inside
            and live.at_start[first].isdisjoint(read | made)
            and all(isinstance(one, Static) for one in ask.args[1:])
            and any(op.name == "get" and op.args == (options, *ask.results) for op in chosen.ops)
            and len(pause.options) <= options.type.most
        ):
            return Gate(anchor, listing, askings[0], options)
    return None
