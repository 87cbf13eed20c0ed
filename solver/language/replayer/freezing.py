"""Any Python value as plain data that can be compared, and that value made again.

A frozen value is a whole number, a string, None, or a tuple that begins with its kind. What can
change is numbered as it is met, so that a second name for it is frozen as that number. The rules
themselves are 0, and to a variable the table's parts have their numbers negated.
"""

import contextlib
import dataclasses
import functools
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from numbers import Number
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from oddsmith.solver.language.rules.dice import Die, Roll
from oddsmith.solver.language.rules.fields import Row, TupleRow
from oddsmith.solver.language.rules.words import is_unique, rising

Frozen = Any
SAME, NAMED, CONSTANT, RECORD, OBJECT = "same", "named", "constant", "record", "object"
_PLAIN = {int, str, type(None)}
_TUPLES: dict[type, str] = {tuple: "tuple", Roll: "roll"}
_LISTS: dict[type, str] = {list: "list", Row: "row", TupleRow: "tuple row"}
_DICTS: dict[type, str] = {dict: "dict", Counter: "counter"}
_SETS: dict[type, str] = {set: "set", frozenset: "frozenset"}
_TYPES = {tag: kind for kind, tag in (_TUPLES | _LISTS | _DICTS | _SETS).items()}
_LARGEST_SPACIOUS = 1000


class Unfreezable(Exception):
    """A value cannot be made again from plain data."""


class Met(dict[int, int]):
    """This numbers, by their ids, the things that can change. It keeps them alive meanwhile."""

    __slots__ = ("things",)

    def __init__(self, first: object) -> None:
        self[id(first)], self.things = 0, [first]

    def add(self, thing: object) -> None:
        self[id(thing)] = len(self.things)
        self.things.append(thing)

    def for_variables(self) -> "Met":
        """Return one that begins afresh, but knows the table's things, which this has met."""
        found = Met(self.things[0])
        found.update({key: -number for key, number in self.items()})
        return found


class Things(list[Any]):
    """These are the things that can change, in the order in which they are thawed."""

    __slots__ = ("of_the_table",)
    of_the_table: Callable[[], list[Any]]

    def numbered(self, number: int) -> Any:
        return self[number] if number >= 0 else self.of_the_table()[-number]


class Freezer:
    """A freezer knows the constants of one game, which stay the very same objects."""

    def __init__(self, constants: Sequence[Any]) -> None:
        self._known: dict[int, Frozen] = {}
        self._objects: dict[Frozen, Any] = {}
        for number, value in enumerate(constants):
            if not (_is_fixed(value) or isinstance(value, type | ModuleType)):
                self._register(value, (CONSTANT, number))
        for value in constants:
            if isinstance(value, type) and issubclass(value, Enum):
                for member in value:
                    self.frozen(member, Met(self))
            elif _is_fixed(value) and type(value) is not tuple:
                with contextlib.suppress(Unfreezable):
                    self._register(value, self.frozen(value, Met(self)))

    @property
    def fixed(self) -> Iterable[Frozen]:
        """The constants, and the members of enums."""
        return self._objects.keys()

    def _register(self, value: Any, frozen: Frozen) -> Frozen:
        # Keeping the first that was met keeps its id from being used again.
        if self._objects.setdefault(frozen, value) is value:
            self._known[id(value)] = frozen
        return frozen

    def is_constant(self, value: Any) -> bool:
        return id(value) in self._known

    def frozen(self, value: Any, met: Met) -> Frozen:
        """Return a value as plain data, or raise `Unfreezable`."""
        if (kind := type(value)) in _PLAIN:
            return value
        if known := self._known.get(id(value)):
            return known
        if tag := _TUPLES.get(kind):
            return (tag, *self._each(value, met))
        if id(value) in met:
            return SAME, met[id(value)]
        if tag := _LISTS.get(kind):
            met.add(value)
            return (tag, *self._each(value, met))
        if tag := _DICTS.get(kind):
            met.add(value)
            return (tag, *self._each([*value, *value.values()], met))
        if kind in (bool, float):
            return ("bool", int(value)) if kind is bool else ("float", repr(value))
        return self._set(value, met) if kind in _SETS else self._object(value, met)

    def _each(self, items: Any, met: Met) -> Iterable[Frozen]:
        if {*map(type, items)} <= _PLAIN:
            return items
        known = self._known
        return [
            one if type(one) is int else known.get(id(one)) or self.frozen(one, met)
            for one in items
        ]

    def _set(self, value: Any, met: Met) -> Frozen:
        """A set of numbers keeps its order, which is the same in each run of Python."""
        if type(value) is set:
            met.add(value)
        if {*map(type, value)} <= {int}:
            return (_SETS[type(value)], *value)
        items = [*value] if has_steady_order(value) else sorted(value, key=rising)
        return (_SETS[type(value)], *self._each(items, met))

    def _object(self, value: Any, met: Met) -> Frozen:
        kind: Any = type(value)
        if _is_record(kind):
            parts = self._each([kind, *vars(value), *vars(value).values()], own := Met(self))
            if not own.things[1:]:
                return RECORD, *parts
        if isinstance(value, Enum):
            return self._register(value, ("member", type(value).__qualname__, str(value.name)))
        if _goes_by_name(value):
            line = value.__code__.co_firstlineno if isinstance(value, FunctionType) else 0
            return self._register(
                value, (NAMED, getattr(value, "__qualname__", value.__name__), line)
            )
        if isinstance(value, FunctionType):
            raise Unfreezable
        if not (is_fixed := _is_fixed(value)):
            met.add(value)
        try:
            with warnings.catch_warnings(action="ignore"):
                make, arguments, state, items, entries = (*value.__reduce_ex__(2), *[None] * 3)[:5]
        # Whatever cannot be pickled may say so in its own way.
        except Exception as error:
            raise Unfreezable from error
        state = state.copy() if type(state) is dict else state
        parts = make, arguments, state, (*(items or ()),), (*(entries or ()),)
        return OBJECT, int(is_fixed), *self._each(parts, met)

    def maker_of(self, frozen: Frozen) -> Callable[[Things], Any]:
        """Return a quick way to thaw a value again and again, by copying where that will do."""
        if repr(SAME) in repr(frozen):
            return functools.partial(self.thawed, frozen)
        value = self.thawed(frozen, things := Things())
        if not things:
            if type(frozen) is tuple:
                self._register(value, frozen)
            return lambda _: value
        copy = _COPIES.get(type(value))
        if things[1:] or not copy or [*copy(value)] != [*value]:
            return functools.partial(self.thawed, frozen)

        def make(things: Things) -> Any:
            things.append(made := copy(value))
            return made

        return make

    def thawed(self, frozen: Frozen, things: Things) -> Any:
        """Make a value again. Those of its parts that can change are added to the `things`."""
        if type(frozen) is not tuple:
            return frozen
        kind = _TYPES.get(frozen[0])
        if kind is None:
            return self._thawed_otherwise(frozen, things)
        if kind in _TUPLES or kind is frozenset:
            items = self._all_thawed(frozen, things)
            return _as_set(kind, items) if kind is frozenset else tuple.__new__(kind, items)
        place = len(things)
        things.append(made := dict.__new__(kind) if kind in _DICTS else kind())
        items = self._all_thawed(frozen, things)
        if kind in _DICTS:
            dict.update(made, zip(items, items[len(items) // 2 :], strict=False))
        elif kind is set:
            made = things[place] = _as_set(set, items)
        else:
            made += items
        return made

    def _all_thawed(self, frozen: Frozen, things: Things) -> list[Any]:
        return [self.thawed(one, things) if type(one) is tuple else one for one in frozen[1:]]

    def _thawed_otherwise(self, frozen: Frozen, things: Things) -> Any:
        tag, first, *parts = frozen
        if tag == SAME:
            return things.numbered(first)
        if tag in ("bool", "float"):
            return bool(first) if tag == "bool" else float(first)
        if tag == RECORD and frozen not in self._objects:
            kind, *own = self._all_thawed(frozen, things)
            vars(made := object.__new__(kind)).update(zip(own, own[len(own) // 2 :], strict=False))
            self._register(made, frozen)
        if tag != OBJECT or (first and frozen in self._objects):
            return self._objects[frozen]
        place = len(things)
        things += [] if first else [None]
        make, arguments = (self.thawed(one, things) for one in parts[:2])
        made = make(*arguments)
        if not first:
            things[place] = made
        _fill(made, *(self.thawed(one, things) for one in parts[2:]))
        return made


def _copy_of_counter(counter: Counter[Any]) -> Counter[Any]:
    dict.update(made := dict.__new__(Counter), counter)
    return made


_COPIES: dict[type, Callable[[Any], Any]] = {
    list: list,
    set: set,
    dict: dict,
    Counter: _copy_of_counter,
}


def has_steady_order(items: Iterable[Any]) -> bool:
    """Say whether a set of these items is gone through in the same order in each run of Python."""
    return all(has_steady_order(n) if type(n) is tuple else isinstance(n, Number) for n in items)


@functools.lru_cache(maxsize=256)
def _is_record(kind: Any) -> bool:
    """Say whether a class is a frozen dataclass that is no more than its attributes."""
    own = getattr(kind, "__dataclass_params__", None)
    is_plain = kind.__new__ is object.__new__ and not hasattr(kind, "__slots__")
    return bool(own and own.frozen and own.eq and is_plain)


def _is_fixed(value: Any) -> bool:
    """Say whether a value is equal to any other with the same parts, and can never change."""
    is_frozen = dataclasses.is_dataclass(value) and not is_unique(value)
    is_frozen = is_frozen and not isinstance(value, type) and value.__dataclass_params__.frozen
    try:
        hash(value)
    except TypeError:
        return False
    return is_frozen or isinstance(value, tuple | frozenset | range | slice | Number | Die)


def _goes_by_name(value: Any) -> bool:
    if isinstance(value, FunctionType):
        return not (value.__closure__ or value.__defaults__) or "<locals>" not in value.__qualname__
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, ModuleType | type | None)
    return isinstance(value, type | ModuleType)


def _as_set(kind: Callable[[Any], Any], items: list[Any]) -> Any:
    """Make a set that is gone through in the order of its items, if there is a plain way to."""
    made = kind(items)
    if [*made] == items or not all(type(one) is int for one in items):
        return made
    if [*(backward := kind(items[::-1]))] == items or kind is frozenset:
        return backward
    # A set that was once larger has a slot for each number.
    spacious = set(range(min(max(items), _LARGEST_SPACIOUS) + 1)) | made
    for number in spacious - made:
        spacious.discard(number)
    return spacious if [*spacious] == items else made


def _fill(made: Any, state: Any, items: Sequence[Any], entries: Sequence[Any]) -> None:
    """Do what `pickle` does with the rest of what `__reduce__` gives."""
    if state is not None and hasattr(made, "__setstate__"):
        made.__setstate__(state)
    elif state is not None:
        own, slots = state if type(state) is tuple else (state, None)
        for name, value in {**(own or {}), **(slots or {})}.items():
            object.__setattr__(made, name, value)
    for one in items:
        made.append(one)
    for key, one in entries:
        made[key] = one
