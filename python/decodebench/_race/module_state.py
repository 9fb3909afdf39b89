"""Carries the variables of the user's own modules and classes into the process of each function.

A pickle only names a module, and the worker imports it anew, so an assignment such as `config.FAST = True` would be
lost. Only simple values are carried, because a copy of any other object may not work in the place of the original.
"""

from __future__ import annotations

import contextlib
import dis
import enum
import gc
import importlib.machinery
import io
import pickle
import sys
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy

from decodebench._race.arguments import fingerprint
from decodebench._race.layout import is_plain_array
from decodebench._sources import is_installed

MAX_ARRAY_BYTES = 64 << 20
SCALARS = (type(None), bool, int, float, complex, str, bytes)
STORES = {dis.opmap["STORE_GLOBAL"], dis.opmap["STORE_ATTR"]}

# A module's name, followed by the attributes that lead from it to a variable.
Place = tuple[str, ...]


def has_type(value: Any, kinds: type | tuple[type, ...]) -> bool:
    """Unlike isinstance, this runs none of the value's own code."""
    return issubclass(type(value), kinds)


def is_users(module_name: str) -> bool:
    file = getattr(sys.modules.get(module_name), "__dict__", {}).get("__file__")
    is_source = isinstance(file, str) and file.endswith(".py") and not is_installed(file)
    return is_source and module_name != "__main__" and module_name.split(".")[0] != "decodebench"


def is_simple(value: Any, depth: int = 0) -> bool:
    kind = type(value)
    if kind in (tuple, list, set, frozenset, dict):
        return depth < 8 and all(is_simple(each, depth + 1) for each in (value.items() if kind is dict else value))
    if kind.__name__ in ("ndarray", "Tensor") and is_plain_array(value):
        return bool(value.nbytes <= MAX_ARRAY_BYTES)
    is_torch_setting = kind.__module__ == "torch" and kind.__name__ in ("dtype", "device")
    return kind in SCALARS or is_torch_setting or has_type(value, (enum.Enum, PurePath, numpy.dtype, numpy.generic))


def pickled(value: Any) -> bytes | None:
    """Returns the pickle of a simple value, or of a function or a class that has a name. Other values have none."""
    with contextlib.suppress(pickle.PicklingError, AttributeError, TypeError):
        if has_type(value, (FunctionType, type)):
            return bytes((cloudpickle if value.__module__ == "__main__" else pickle).dumps(value))
        if is_simple(value):
            return bytes(cloudpickle.dumps(value))
    return None


def code_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_in(constant)


class Search:
    """Finds the variables that some functions name, and those of the functions and classes that they lead to."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self.values: dict[Place, Any] = {}
        self.code: dict[str, list[CodeType]] = {}  # by module
        self._pending = pending = list(roots)

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, obj: Any) -> Any:
                pending.append(obj)
                return super().reducer_override(obj)

        Pickler(io.BytesIO()).dump(pending[:])
        seen: dict[int, Any] = {}
        while pending:
            value = pending.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                self._visit(value)

    def _visit(self, value: Any) -> None:
        if has_type(value, FunctionType):
            self._visit_function(value)
        elif has_type(value, type):
            if is_users(value.__module__):
                self._pending += [*value.__bases__, *vars(value).values()]
                self._add((value.__module__, *value.__qualname__.split(".")), vars(value), vars(value))
        elif not has_type(value, (ModuleType, *SCALARS)):
            # This finds what a method, a property, a cache or a table of functions calls.
            self._pending += [type(value), *filter(callable, gc.get_referents(value))]

    def _visit_function(self, function: FunctionType) -> None:
        held = [each for cell in function.__closure__ or () for each in gc.get_referents(cell)]
        self._pending += held
        module = function.__globals__.get("__name__", "")
        if module != "__main__" and not is_users(module):
            return
        code = list(code_in(function.__code__))
        self.code.setdefault(module, []).extend(code)
        names = {name for each in code for name in (*each.co_names, *each.co_consts) if isinstance(name, str)}
        candidates = [*held, *(function.__globals__.get(name) for name in names), *map(sys.modules.get, names)]
        self._pending += candidates
        modules = [module, *(each.__name__ for each in candidates if has_type(each, ModuleType))]
        for name in modules:
            if is_users(name):
                for value in self._add((name,), vars(sys.modules[name]), names):
                    if has_type(value, ModuleType) and value.__name__ not in modules:
                        modules.append(value.__name__)

    def _add(self, owner: Place, variables: Any, names: Iterable[str]) -> list[Any]:
        """Records the named variables, and the attributes of any object of the user's among them."""
        found = {name: variables[name] for name in names if name in variables and not name.startswith("__")}
        for name, value in found.items():
            self.values[(*owner, name)] = value
            is_record = type(value) is SimpleNamespace or (is_users(type(value).__module__) and not callable(value))
            if is_record and len(owner) < 3 and type(value).__dictoffset__ and not has_type(value, enum.Enum):
                self._add((*owner, name), vars(value), vars(value))
        self._pending += found.values()
        return list(found.values())

    def assigned_in(self, module: str) -> set[str]:
        """Returns the names to which the code that was found in a module assigns."""
        code = self.code.get(module, [])
        return {each.argval for part in code for each in dis.get_instructions(part) if each.opcode in STORES}


def restore(place: Place, data: bytes) -> None:
    """Sets a variable, unless importing its module has given it that value already."""
    owner: Any = sys.modules[place[0]]
    try:
        for name in place[1:-1]:
            owner = vars(owner)[name]
        fresh, value = vars(owner).get(place[-1]), pickle.loads(data)
    except (KeyError, TypeError, AttributeError, ImportError):
        return  # It belongs to something that the module makes only later.
    if fresh is value or (type(fresh) is type(value) and is_simple(fresh) and fingerprint(fresh) == fingerprint(value)):
        return
    if type(fresh) is type(value) and isinstance(fresh, (list, dict, set)):  # in place, since others may hold it
        fresh.clear()
        (fresh.extend if isinstance(fresh, list) else fresh.update)(value)
    elif has_type(owner, type):
        setattr(owner, place[-1], value)
    else:
        vars(owner)[place[-1]] = value


class ModuleState:
    def __init__(self, roots: Iterable[Any]) -> None:
        """Records the variables that the functions in `roots` may read."""
        search = Search(roots)
        values = {place: pickled(value) for place, value in search.values.items()}
        assigned = {module: search.assigned_in(module) for module in {place[0] for place in values}}
        # Code that sets itself up in its first call must do all of that again, if a part cannot be carried.
        own = {place for place in values if place[-1] in assigned[place[0]]}
        incomplete = {place[:-1] for place in own if values[place] is None}
        self.variables: dict[str, dict[Place, bytes]] = {}
        for place, data in values.items():
            if data is not None and not (place in own and place[:-1] in incomplete):
                self.variables.setdefault(place[0], {})[place] = data

    def apply(self) -> None:
        """Restores the variables of the modules that are imported, and those of any other once it is."""
        original = importlib.machinery.SourceFileLoader.exec_module
        importing: list[ModuleType] = []

        def restore_imported() -> None:
            for module in [name for name in self.variables if name in sys.modules]:
                for place, data in self.variables.pop(module, {}).items():
                    restore(place, data)

        def exec_module(loader: Any, module: ModuleType) -> None:
            importing.append(module)
            try:
                original(loader, module)
            finally:
                importing.pop()
            if not importing:  # A value may need any module, so none may be half imported.
                restore_imported()

        restore_imported()
        if self.variables:
            importlib.machinery.SourceFileLoader.exec_module = exec_module  # type: ignore[assignment]
