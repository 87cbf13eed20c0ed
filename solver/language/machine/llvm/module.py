"""What the functions of one program share: constants, labels and the causes of faults."""

import struct
from collections.abc import Iterator, Mapping, Sequence

from oddsmith.solver.language.compiler import ir
from oddsmith.solver.language.compiler.ir import Block, Site, Static
from oddsmith.solver.language.machine.program import OptionTable

_FIRST_SYMBOL = 2**63 - 2**20


class Module:
    def __init__(
        self,
        entries: Mapping[str, Block],
        cells: tuple[int, int],
        labels: Mapping[str, int],
        tables: Sequence[OptionTable],
    ) -> None:
        """`cells` are where the table ends in a state, and where the state does."""
        self.table_end, self.width = cells
        self.labels, self.tables = labels, {table.faces: table for table in tables}
        self.faults: dict[tuple[Site, str], int] = {}
        self.constants: dict[tuple[str, tuple[str, ...]], str] = {}
        self.functions = functions = {name: ir.reachable(entry) for name, entry in entries.items()}
        found = dict.fromkeys(s for blocks in functions.values() for s in _symbols_in(blocks))
        words = sorted(
            (one for one in found if isinstance(one.value, str)), key=lambda one: one.value
        )
        # Above all numbers and by the alphabet, so that faces are in order as plain integers.
        self.symbols = {
            one: _FIRST_SYMBOL + n for n, one in enumerate(dict.fromkeys([*words, *found]))
        }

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


def option_name(option: Static) -> str:
    return option.value if isinstance(option.value, str) else str(int(option.value))
