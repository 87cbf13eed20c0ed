"""Writing a kernel as LLVM instructions, with far fewer of them than Numba would use.

An index that is worked out as a kernel runs must not be negative, since it is not counted from the
end. Like `numba_internals`, this goes beyond Numba's public interface.
"""

import collections
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import register_pass
from numba.core.datamodel import DataModelManager, default_manager, models
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


class _PassedWhole(models.TupleModel):  # type: ignore[misc]
    """Numba would take a named tuple of arrays apart at each call, into hundreds of arguments."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


_MODELS = DataModelManager({types.NamedTuple: _PassedWhole}).chain(default_manager)


class _Lower(Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        targets = [
            [one.target.name for one in block.find_insts(ir.Assign)]
            for _, block in sorted(self.func_ir.blocks.items())
        ]
        counts = collections.Counter(name for names in targets for name in names)
        self._fixed = {name: None for name in targets[0] if counts[name] == 1}
        """These variables are set once, at the start, so they need no place in memory."""

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._fixed:
            self._fixed[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._fixed[name] if name in self._fixed else super().loadvar(name)

    def delvar(self, name: str) -> None:
        """Do nothing, since kernels count no references."""

    def lower_getitem(self, kind: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if not (entry := self._entry(array, index)):
            return super().lower_getitem(kind, expr, array, index, signature)
        own = self.typeof(array.name).dtype
        found = self.context.unpack_value(self.builder, own, entry)
        return self.context.cast(self.builder, found, own, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not (entry := self._entry(array, index)):
            return super().lower_setitem(array, index, value, signature)
        own = self.typeof(array.name).dtype
        return self.context.pack_value(self.builder, own, self._cast_var(value, own), entry)

    def _entry(self, array: Any, index: Any) -> Any:
        """Return the address of one entry of an array, or None if the index is of another kind."""
        builder, kind, by = self.builder, self.typeof(array.name), self.typeof(index.name)
        parts = [*by] if isinstance(by, types.BaseTuple) else [by]
        is_plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.ndim == len(parts)
        if not (is_plain and all(map(_counts_from_the_start, parts))):
            return None
        whole, field = self.loadvar(array.name), default_manager[kind].get_field_position
        given, offset = self.loadvar(index.name), None
        places = cgutils.unpack_tuple(builder, given) if by not in parts else [given]
        for axis, (place, own) in enumerate(zip(places, parts, strict=True)):
            place = self.context.cast(builder, place, own, types.intp)
            if axis:
                length = builder.extract_value(whole, [field("shape"), axis])
                place = builder.add(builder.mul(offset, length), place)
            offset = place
        return builder.gep(builder.extract_value(whole, field("data")), [offset])


def _counts_from_the_start(index: Any) -> bool:
    return isinstance(index, types.Integer) and getattr(index, "literal_value", 0) >= 0


@register_pass(mutates_CFG=True, analysis_only=False)
class KernelLowering(NativeLowering):  # type: ignore[misc]
    """This is the compiler's pass that writes the instructions."""

    _name, lowering_class = "oddsmith_lowering", _Lower

    def run_pass(self, state: Any) -> bool:
        state.targetctx = state.targetctx.subtarget(data_model_manager=_MODELS)
        # This one would go on using the context that it was made for.
        vars(state.targetctx).pop("call_conv", None)
        return super().run_pass(state)
