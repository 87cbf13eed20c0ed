"""Machine code, by the LLVM that Numba brings. It takes a small part of Numba's own time."""

import llvmlite.binding as llvm

from oddsmith.solver.machine.program import FUNCTIONS


def _machine() -> llvm.TargetMachine:
    """For any processor of this kind, so that cached code can be shared."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(opt=1, codemodel="jitdefault", jit=True)


def platform() -> str:
    return f"{llvm.get_process_triple()} {llvm.llvm_version_info}"


def object_code(text: str) -> bytes:
    machine, module = _machine(), llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


class Linked:
    """Code in memory, which stays there for as long as this does."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.addresses: list[int] = [self._engine.get_function_address(name) for name in FUNCTIONS]
