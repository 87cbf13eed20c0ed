"""What the functions of one program share: constants, labels and the causes of faults."""

import struct
from collections.abc import Iterator, Mapping, Sequence

from oddsmith.solver.language.compiler import ir
from oddsmith.solver.language.compiler.ir import Block, Static
from oddsmith.solver.language.machine.program import OptionTable
from oddsmith.solver.language.rules.words import rising
from oddsmith.solver.language.tracebacks import Site

_FIRST_SYMBOL = 2**63 - 2**20


class Module:
    def __init__(
        self,
        entries: Mapping[str, Block],
        cells: tuple[int, int],
        labels: Mapping[str, int],
        tables: Sequence[OptionTable],
        fractions: int,
    ) -> None:
        """`cells` are where the table ends in a state, and where the state does."""
        self.table_end, self.width = cells
        self.labels, self.tables = labels, {table.faces: table for table in tables}
        self.faults: dict[tuple[Site, str], int] = {}
        self.constants: dict[tuple[str, tuple[str, ...]], str] = {}
        self.functions = functions = {name: ir.reachable(entry) for name, entry in entries.items()}
        found = dict.fromkeys(s for blocks in functions.values() for s in _symbols_in(blocks))
        # Above all numbers and in rising order, so that faces are in order as plain integers.
        in_order = sorted(found, key=lambda one: rising(one.value))
        self.symbols = {one: _FIRST_SYMBOL + n for n, one in enumerate(in_order)}
        self.fractions = fractions
        self.marks = 0
        """If not 0: the address where each block of the step notes the move that it ran for."""

    def literal(self, constant: Static, kind: str = "i64") -> str:
        if kind == "double":
            return f"0x{struct.pack('>d', constant.value).hex()}"
        is_number = isinstance(constant.value, int) and ir.LEAST <= constant.value <= ir.MOST
        return str(int(constant.value) if is_number else self.symbols.get(constant, 0))

    def fault(self, site: Site, cause: str) -> int:
        return self.faults.setdefault((site, cause), len(self.faults))


def _symbols_in(blocks: Sequence[Block]) -> Iterator[Static]:
    for op in (op for block in blocks for op in block.ops):
        listed = (
            op.detail
            if op.name in ("find", "pick")
            else op.detail.options
            if op.name == "label"
            else ()
        )
        for one in (*op.args, *listed):
            if isinstance(one, Static) and not (
                isinstance(one.value, int) and ir.LEAST <= one.value <= ir.MOST
            ):
                yield one
