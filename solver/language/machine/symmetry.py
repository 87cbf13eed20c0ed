"""Proving that rules look the same from every seat.

They do if a seat's number is only ever compared with another's, counted on round the table, or used
to pick that seat's fields. Anything else, such as `me == 0`, tells the seats apart.
"""

from collections.abc import Sequence
from enum import IntEnum

from oddsmith.solver.language.compiler.ir import Block, Op, Operand, Register, Static


class Role(IntEnum):
    PLAIN, SEAT, BEYOND = range(3)
    """The last is a seat plus some number, not yet taken round the table."""


class Seats:
    def __init__(self, blocks: Sequence[Block], seats: int) -> None:
        self._seats, self._roles = seats, dict[Operand, Role]()
        ops = [op for block in blocks for op in block.ops]
        self._of_all_seats = {
            op.results[0] for op in ops if op.name == "count" and op.detail == seats
        }
        known = -1
        while known < (known := sum(self._roles.values())):
            self.are_alike = False not in [*map(self._is_fair, ops)]

    def role(self, operand: Operand) -> Role:
        return self._roles.get(operand, Role.PLAIN) if isinstance(operand, Register) else Role.PLAIN

    def _give(self, register: Register, role: Role) -> bool:
        self._roles[register] = max(role, self.role(register))
        return self._roles[register] == role

    def _as_seat(self, operand: Operand) -> bool:
        """In a loop over all seats whose order makes no difference, the count is a seat."""
        if isinstance(operand, Register) and operand in self._of_all_seats:
            self._give(operand, Role.SEAT)
        return self.role(operand) == Role.SEAT or _is_symbol(operand)

    def _is_fair(self, op: Op) -> bool:
        roles = [self.role(arg) for arg in op.args]
        match op.name:
            case "argument":
                return self._give(op.results[0], Role.SEAT)
            case "load" | "store":
                if "seat" in op.detail.fields:
                    return (
                        self._as_seat(op.args[2])
                        if op.args[2:]
                        else self._give(op.results[0], Role.SEAT)
                    )
                return not (roles[0] or any(roles[2:])) and (
                    not op.detail.stride or self._as_seat(op.args[1])
                )
            case "ask":
                return not roles[0] and (op.args[2] == Static(-1) or self._as_seat(op.args[2]))
            case "check" | "fail" | "advance" | "remember":
                return op.name != "check" or not roles[0]
            case "move" | "copy":
                return False not in [*map(self._is_copied, op.results, op.args)]
        return not any(roles) or self._is_fair_to_seats(op, roles)

    def _is_copied(self, target: Register, source: Operand) -> bool:
        if _is_symbol(source):
            return True
        return self._give(target, self.role(source)) or (
            self.role(target) == Role.SEAT and self._as_seat(source)
        )

    def _is_fair_to_seats(self, op: Op, roles: list[Role]) -> bool:
        args, one = op.args, Static(1)
        if op.name in ("eq", "ne"):
            return all(map(self._as_seat, args))
        if op.name == "find":
            return roles[0] == Role.SEAT and all(map(_is_symbol, op.detail))
        is_the_other = (op.name, args[0]) == ("sub", one) or (op.name == "xor" and one in args)
        if self._seats == 2 and is_the_other and Role.SEAT in roles:
            return self._give(op.results[0], Role.SEAT)
        if (op.name == "add" and not all(roles)) or (op.name == "sub" and not roles[1]):
            return self._give(op.results[0], Role.BEYOND)
        return (
            op.name == "mod"
            and args[1] == Static(self._seats)
            and self._give(op.results[0], Role.SEAT)
        )


def _is_symbol(operand: Operand) -> bool:
    return isinstance(operand, Static) and not isinstance(operand.value, int)
