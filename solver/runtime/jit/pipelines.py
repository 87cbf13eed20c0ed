"""Numba's compiler, set up for the engine's kernels, which it then compiles in under half the time.

Left to itself, Numba optimises each helper three times and makes machine code for it, and does so
again in each caller. Here a kernel is optimised once, together with all its helpers. Like
`numba_internals`, this goes beyond Numba's public interface.
"""

from typing import Any, ClassVar

import llvmlite.binding as llvm
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager

from oddsmith.solver.runtime.jit.lowering import KernelLowering

_PASSES = (
    untyped.TranslateByteCode,
    untyped.FixupArgs,
    untyped.IRProcessing,
    untyped.DeadBranchPrune,
    untyped.GenericRewrites,
    untyped.ReconstructSSA,
    typed.NopythonTypeInference,
    typed.PreLowerStripPhis,
    typed.IRLegalization,
    typed.AnnotateTypes,
    KernelLowering,
    typed.NoPythonBackend,
)
"""Kernels need no others, since they have no closures, array expressions or parallel loops."""


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    def add_linking_library(self, library: Any) -> None:
        """Link a library in. A helper's brings along all that it calls."""
        super().add_linking_library(library)
        if isinstance(library, _HelperCode):
            self._linking_libraries += dict.fromkeys(library._linking_libraries)

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            # Unpacking Python's arguments is long code that runs once.
            if function.name.startswith("_ZN7cpython"):
                function.attributes.update(("noinline", "optnone"))
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperCode(_KernelCode):
    """This is never run by itself, so it is kept as it was written."""

    codegen = property(lambda self: self)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def set_env(self, name: str, environment: object) -> None:
        """Do nothing, where machine code would be told of its Python objects."""


class _Typing:
    """This stands for Numba's typing context, which would look each operator up afresh."""

    _found: ClassVar[dict[object, object]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, given: Any, named: Any) -> object:
        if (call := (function, *given, *dict(named).items())) not in self._found:
            self._found[call] = self._context.resolve_function_type(function, given, named)
        return self._found[call]


class ForKernels(CompilerBase):  # type: ignore[misc]
    """This compiles a function that Python calls."""

    code = _KernelCode

    def define_pipelines(self) -> list[PassManager]:
        state, passes = self.state, PassManager("oddsmith")
        state.library = self.code(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.typingctx = _Typing(state.typingctx)
        for one in _PASSES:
            passes.add_pass(one)
        passes.finalize()
        return [passes]


class ForHelpers(ForKernels):
    """This compiles a function that only compiled code calls."""

    code = _HelperCode
