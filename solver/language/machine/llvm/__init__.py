"""Blocks as LLVM's text."""

from oddsmith.solver.language.machine.llvm.module import Module
from oddsmith.solver.language.machine.llvm.operations import Function
from oddsmith.solver.language.machine.llvm.runtime import RUNTIME


def text_of(module: Module) -> str:
    """The module gathers its constants and faults as this goes."""
    bodies = [Function(module, blocks).text(name) for name, blocks in module.functions.items()]
    constants = [
        f"{name} = private unnamed_addr constant [{len(items)} x {kind}] "
        f"[{', '.join(f'{kind} {item}' for item in items)}]"
        for (kind, items), name in module.constants.items()
    ]
    return "\n".join([RUNTIME, *constants, *bodies])
