"""Loading and calling compiled code, by parts of Numba and its LLVM that are not public.

`pyproject.toml` allows only versions on which this module's tests have passed.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.compiler_lock import global_compiler_lock

NOT_FROM_PYTHON, AS_AN_ARGUMENT = {"no_cpython_wrapper": True}, {"no_cfunc_wrapper": False}
WITHOUT_REFERENCE_COUNTS = {"_nrt": False, "no_cfunc_wrapper": True}
"""For the engine's kernels, which allocate nothing."""


def once_for_all_constants(dispatcher: Any) -> Any:
    """Keep Numba from compiling a function again for each constant that it is called with."""
    if typing := getattr(dispatcher, "get_call_template", None):
        plain = numba.types.unliteral
        dispatcher.get_call_template = lambda given, named: typing([*map(plain, given)], named)
    return dispatcher


def load_quickly(dispatcher: Any, signature: Any) -> bool:
    """Load cached code without first setting up the compiler, as Numba's own way in does.

    That set-up is a third of an answer's time. Skipping it takes a private method, so if a new
    Numba has moved that, the usual way is still there.
    """
    try:
        with global_compiler_lock:
            numba.core.runtime.rtsys.initialize(dispatcher.targetctx)
            cached = dispatcher._cache._load_overload(signature, dispatcher.targetctx)
            if cached is not None:
                dispatcher.add_overload(cached)
    except (AttributeError, TypeError):
        return False
    return cached is not None


def pass_quickly(dispatcher: Any) -> None:
    """Whenever a kernel is given this function, Numba would search its one signature twice."""
    (only,) = dispatcher.overloads.values()
    only.library.get_pointer_to_function = functools.cache(only.library.get_pointer_to_function)
    dispatcher.get_compile_result = lambda signature: only


@functools.cache
def unchecked(function: Any) -> Callable[..., Any]:
    """A function's one compiled form, for arguments that are known to be of its types."""
    forms = getattr(function, "overloads", None)
    return next(iter(forms.values())).entry_point if forms else function


@contextlib.contextmanager
def unrolling(wanted: bool) -> Iterator[None]:
    """Whether LLVM unrolls loops of unknown length, as it does unless told otherwise."""
    llvm.set_option("oddsmith", f"-unroll-runtime={int(wanted)}")
    try:
        yield
    finally:
        llvm.set_option("oddsmith", "-unroll-runtime=1")


@contextlib.contextmanager
def configured(name: str, value: object) -> Iterator[None]:
    """Change one of Numba's process-wide settings, while nobody else can compile."""
    with global_compiler_lock:
        usual = getattr(numba.config, name)
        setattr(numba.config, name, value)
        try:
            yield
        finally:
            setattr(numba.config, name, usual)


def _machine(level: int = 1) -> llvm.TargetMachine:
    """For any processor of this kind, so that cached code can be shared."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(opt=level, codemodel="jitdefault", jit=True)


def platform() -> str:
    """Name the processor and the version of LLVM, on which machine code depends."""
    return f"{llvm.get_process_triple()} {llvm.llvm_version_info}"


def object_code(text: str, is_optimised: bool = True) -> bytes:
    """Compile to machine code, by the LLVM that Numba brings.

    It takes a small part of Numba's own time.
    """
    machine, module = _machine(int(is_optimised)), llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    if is_optimised:
        passes = llvm.create_pass_builder(
            machine, llvm.create_pipeline_tuning_options(speed_level=1)
        )
        passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


class Linked:
    """Code in memory, which stays there for as long as this does."""

    def __init__(self, code: bytes, functions: Sequence[str]) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.addresses: list[int] = [self._engine.get_function_address(name) for name in functions]


def address(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    """Return the address of an entry of an array, counted as if it were flat."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [place])


def row_length(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Emit the instruction that reads how long an array's rows are."""
    return builder.extract_value(context.make_array(kind)(context, builder, array).shape, 1)


def disown(_: Any, array: Any, width: Any) -> Any:
    """Return a view of an array that counts no references."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = context.make_array(array)(context, builder, arguments[0])
        parts.meminfo = parts.meminfo.type(None)
        parts.shape = builder.insert_value(parts.shape, arguments[1], array.ndim - 1)
        return parts._getvalue()

    return array(array, numba.intp), build
