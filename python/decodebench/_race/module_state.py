"""Carries the variables of the user's own modules and classes into the process of each function.

A pickle names a module, and the worker imports it anew. So an assignment such as `config.FAST = True` would be lost.
Only the variables whose names occur in the raced code are carried.
"""

from __future__ import annotations

import dis
import importlib.machinery
import io
import pickle
import sys
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from decodebench._sources import is_installed

MAX_VALUE_BYTES = 64 << 20


def is_users(module: Any) -> bool:
    names = getattr(module, "__dict__", {})
    file, name = names.get("__file__"), str(names.get("__name__"))
    is_source = isinstance(file, str) and file.endswith(".py") and not is_installed(file)
    return is_source and name != "__main__" and name.split(".")[0] != "decodebench"


class LimitedFile(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MAX_VALUE_BYTES:
            raise OverflowError("the value is too large")
        return super().write(data)


class Reach:
    """What some values lead to: the names in their code, and the user's classes."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.assigned: set[str] = set()
        self.classes: list[type] = []
        self._seen: dict[int, Any] = {}

    def pickled(self, value: Any) -> bytes | None:
        """Visits all that the value holds. Returns its pickle, or None if it has none or is too large."""
        visit = self.visit

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, obj: Any) -> Any:
                visit(obj)
                return super().reducer_override(obj)

        file = LimitedFile()
        try:
            Pickler(file).dump(value)
        except Exception:
            return None
        return file.getvalue()

    def visit(self, value: Any) -> None:
        if id(value) in self._seen or not (callable(value) or isinstance(value, (property, classmethod, staticmethod))):
            return
        self._seen[id(value)] = value
        parts = [getattr(value, name, None) for name in ("__wrapped__", "__func__", "fget")]
        module = sys.modules.get(value.__module__) if isinstance(value, type) else None
        if isinstance(value, type) and (is_users(module) or value.__module__ == "__main__"):
            self.classes += [value] if is_users(module) else []
            parts = [*value.__bases__, *vars(value).values()]
        elif isinstance(value, FunctionType) and not is_installed(value.__code__.co_filename):
            self._read(value.__code__)
            self.pickled((value.__closure__, value.__defaults__, value.__kwdefaults__))
        for part in parts:
            self.visit(part)

    def _read(self, code: CodeType) -> None:
        self.names.update(code.co_names)
        self.assigned.update(each.argval for each in dis.get_instructions(code) if each.opname == "STORE_GLOBAL")
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._read(constant)
            elif isinstance(constant, str):  # for getattr
                self.names.add(constant)


def name_of(value: Any) -> tuple[str, ...] | None:
    """Names a function, a class or a module. Their pickles cannot be compared, since they may hold compiled state."""
    if not callable(value) and not isinstance(value, ModuleType):
        return None
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    return (str(getattr(value, "__module__", "")), name) if isinstance(name, str) else None


@dataclass
class Variable:
    owner: str  # the qualified name of its class, or empty in a module
    name: str
    type_name: str
    value_name: tuple[str, ...] | None
    value: bytes | None

    def restore_in(self, module: ModuleType) -> None:
        """Sets the variable, unless importing the module has given it that value already."""
        owner: Any = module
        for part in filter(None, self.owner.split(".")):
            owner = getattr(owner, part)
        fresh = vars(owner).get(self.name)
        if self.name in vars(owner) and type(fresh).__qualname__ == self.type_name:
            is_same = name_of(fresh) == self.value_name if self.value_name else Reach().pickled(fresh) == self.value
            if is_same or self.value is None:
                return
        if self.value is None:
            raise TypeError(
                f"{owner.__name__}.{self.name} was set after its module was imported, and cannot be sent to a process"
                " of its own; set it in the module, or in the function"
            )
        setattr(owner, self.name, pickle.loads(self.value))


class ModuleState:
    def __init__(self, roots: Any) -> None:
        """Records the variables that the functions among `roots` may read."""
        reach = Reach()
        for root in roots:
            reach.pickled(root)
        modules = [(name, "", module) for name, module in list(sys.modules.items()) if is_users(module)]
        found: dict[tuple[str, str, str], Variable] = {}
        count = -1
        while count < len(found):
            count = len(found)
            classes = [(each.__module__, each.__qualname__, each) for each in reach.classes]
            for module, owner, namespace in modules + classes:
                for name in sorted(reach.names & vars(namespace).keys()):
                    if (module, owner, name) in found or name.startswith("__") or "<locals>" in owner:
                        continue
                    value = vars(namespace)[name]
                    reach.visit(value)
                    found[module, owner, name] = Variable(
                        owner, name, type(value).__qualname__, name_of(value), reach.pickled(value)
                    )
        # Code that sets itself up on its first call must do all of that again, if a part cannot be sent.
        incomplete = {module for (module, _, name), each in found.items() if name in reach.assigned and not each.value}
        self.variables: dict[str, list[Variable]] = {}
        for (module, _, name), variable in found.items():
            if module not in incomplete or name not in reach.assigned:
                self.variables.setdefault(module, []).append(variable)

    def apply(self) -> None:
        """Restores the variables of the modules that are imported, and those of any other once it is."""
        if not self.variables:
            return
        original = importlib.machinery.SourceFileLoader.exec_module
        importing: list[ModuleType] = []

        def restore() -> None:
            # A value may need any module, so none may be half imported.
            for name in [] if importing else list(self.variables):
                for variable in self.variables.pop(name, []) if name in sys.modules else []:
                    variable.restore_in(sys.modules[name])

        def exec_module(loader: Any, module: ModuleType) -> None:
            importing.append(module)
            try:
                original(loader, module)
            finally:
                importing.pop()
            restore()

        importlib.machinery.SourceFileLoader.exec_module = exec_module  # type: ignore[assignment]
        restore()
