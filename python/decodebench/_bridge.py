"""Turns a Python file into the descriptors of plugin.h, and its exceptions into statuses."""

from __future__ import annotations

import ctypes
import functools
import gc
import importlib
import itertools
import os
import sys
import traceback
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from decodebench import _abi, _sources
from decodebench._abi import array_of
from decodebench.plugin import (
    Case,
    Host,
    Invalid,
    Job,
    Parameter,
    Problem,
    Unsupported,
    VariantEntry,
    WorkloadEntry,
    encode,
    offers,
    value_of,
)
from decodebench.tensor import specs_of, tensors_of

TYPES = {
    "bool": _abi.TYPE_BOOL, "integer": _abi.TYPE_INTEGER, "real": _abi.TYPE_REAL, "text": _abi.TYPE_TEXT,
    "path": _abi.TYPE_PATH, "bytes": _abi.TYPE_BYTES, "seconds": _abi.TYPE_SECONDS,
}  # fmt: skip


def explain(error: BaseException, may_lack_packages: bool) -> tuple[int, str, str]:
    """The status, the subject and the message."""
    if isinstance(error, Unsupported):
        return _abi.UNSUPPORTED, "", str(error)
    if isinstance(error, Invalid):
        return _abi.INVALID, error.subject, str(error)
    if isinstance(error, ModuleNotFoundError) and may_lack_packages:
        return (
            _abi.UNSUPPORTED,
            "",
            f"{sys.executable} has no module '{error.name}'; install it, or name another interpreter",
        )
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    # The cause leads, since some reports show only a message's first line.
    cause = traceback.format_exception_only(type(error), error)[-1].strip().split("\n")[0]
    story = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    exhausted = (
        isinstance(error, MemoryError) or "OutOfMemory" in type(error).__name__ or "can't allocate memory" in cause
    )
    return _abi.OUT_OF_MEMORY if exhausted else _abi.ERROR, "", story if story == cause else f"{cause}\n{story}"


def note_files(host: int, paths: set[str]) -> None:
    for path in paths:
        Host(host).file(path)


def guarded(action: Callable[..., None], may_lack_packages: bool = False) -> Callable[..., int]:
    def call(host: int, *arguments: Any) -> int:
        try:
            action(host, *arguments)
        except BaseException as error:
            status, subject, message = explain(error, may_lack_packages)
            _abi.Host.from_address(host).fail(host, status, encode(subject), message.encode(errors="replace"))
            return status
        if _sources.WATCHING:
            note_files(host, _sources.unseen())
        return _abi.OK

    return call


def written(value: Any) -> bytes | None:
    return None if value is None else encode(str(value).lower() if isinstance(value, bool) else str(value))


def raw_parameters(parameters: Sequence[Parameter]) -> Any:
    def raw(one: Parameter) -> Any:
        kind = one.type or {bool: "bool", int: "integer", float: "real"}.get(type(one.default), "text")
        bounded = one.minimum is not None or one.maximum is not None
        return _abi.Parameter(
            encode(one.name),
            TYPES[kind],
            encode(one.help),
            written(one.default),
            encode("|".join(one.words)),
            (-1e18 if one.minimum is None else one.minimum) if bounded else 0,
            (1e18 if one.maximum is None else one.maximum) if bounded else 0,
            one.required * _abi.PARAMETER_REQUIRED + one.adjustable * _abi.PARAMETER_ADJUSTABLE,
            written(one.exact),
        )

    return array_of(_abi.Parameter, [raw(one) for one in parameters])


def values_of(arguments: Any) -> dict[str, Any]:
    return {item.name.decode(): value_of(item.value) for item in arguments.items[: arguments.count]}


def extension_of(tables: dict[bytes, Any]) -> Any:
    return _abi.Extension(lambda _self, name: ctypes.addressof(tables[name]) if name in tables else None)


def converted(raw: Any, arrays: str | None) -> list[Any]:
    return [getattr(tensor, arrays)() if arrays else tensor for tensor in tensors_of(raw)]


def require_arrays(arrays: str | None, device: str) -> None:
    if arrays not in ("numpy", "torch"):
        return
    module = importlib.import_module(arrays)
    if arrays == "torch" and device != "cpu" and not module.cuda.is_available():
        raise Unsupported(f"PyTorch {module.__version__} finds no GPU")


class Instance:
    def __init__(self, entry: VariantEntry, job: Job) -> None:
        require_arrays(entry.arrays, job.device)
        self.own = entry.make(job) if entry.make.__init__ is not object.__init__ else entry.make()
        self.arrays = entry.arrays
        self.views: dict[tuple[int, ...], list[Any]] = {}

    def view(self, raw: Any) -> list[Any]:
        key = tuple([raw.items[i].data for i in range(raw.count)])
        if key not in self.views:
            self.views[key] = converted(raw, self.arrays)
        return list(self.views[key])


instances: dict[int, Instance] = {}
numbers = itertools.count(1)


def run_instance(_host: int, number: int, inputs: Any, outputs: Any) -> None:
    instance = instances[number]
    if instance.own.run(instance.view(inputs[0]), instance.view(outputs[0])) is not None:
        raise TypeError("run returned something; it must write into its outputs, as in outputs[0][...] = result")


def fetch_arguments(_host: int, number: int, inputs: Any) -> None:
    instance = instances[number]
    if hasattr(instance.own, "_fetch"):
        instance.own._fetch(instance.view(inputs[0]))


def deliver_answer(_host: int, number: int, span: Any) -> None:
    span[0], span[1] = instances[number].own._deliver() or (0, 0)


def report_instance(host: int, number: int) -> None:
    getattr(instances[number].own, "report", lambda _host: None)(Host(host))
    Host(host).remark(_sources.surroundings())


def close_instance(number: int) -> None:
    try:
        getattr(instances.pop(number).own, "close", lambda: None)()
    except BaseException:
        # The ABI's close has no status, and this must not pass unseen.
        traceback.print_exc()
        os._exit(1)
    gc.collect()


def raw_tuning(entry: VariantEntry) -> Any:
    def allows(_self: Any, parameters: Any, options: Any) -> bool:
        try:
            return bool(entry.make.allows(values_of(parameters), values_of(options)))
        except BaseException:
            # The ABI's allows has no status, and this must not pass for a "no".
            traceback.print_exc()
            os._exit(1)

    knobs = [
        _abi.Knob(encode(name), b"|".join(written(value) or b"" for value in values))
        for name, values in entry.knobs.items()
    ]
    return _abi.Tuning(
        array_of(_abi.Knob, knobs), len(knobs), _abi.Allows(allows) if hasattr(entry.make, "allows") else _abi.Allows()
    )


def raw_variant(entry: VariantEntry, device: str) -> Any:
    def open_instance(host: int, _self: Any, pointer: Any, number: Any) -> None:
        raw = pointer[0]
        job = Job(
            Host(host), values_of(raw.parameters), values_of(raw.options), values_of(raw.settings), specs_of(raw.inputs),
            specs_of(raw.outputs), device, raw.outputs.items[0].device_id, raw.stream or 0,
        )  # fmt: skip
        number[0] = next(numbers)
        instances[number[0]] = Instance(entry, job)

    def stage(name: str) -> Any:
        def call(_host: int, number: int) -> None:
            getattr(instances[number].own, name)()

        return _abi.Stage(guarded(call)) if hasattr(entry.make, name) else _abi.Stage()

    tables = {_abi.TUNING: raw_tuning(entry)} if entry.knobs else {}
    if hasattr(entry.make, "_deliver"):
        tables[_abi.DELIVERY] = _abi.Delivery(
            _abi.Fetch(guarded(fetch_arguments)), _abi.Deliver(guarded(deliver_answer))
        )

    return _abi.Variant(
        *map(encode, (entry.workload, entry.name, device, entry.help)),
        raw_parameters(entry.options),
        len(entry.options),
        open=_abi.Open(guarded(open_instance, may_lack_packages=True)),
        close=_abi.Close(close_instance),
        run=_abi.Run(guarded(run_instance)),
        report=_abi.Stage(guarded(report_instance)),
        extension=extension_of(tables),
        **{name: stage(name) for name in ("load", "plan", "prepare")},
    )


def raw_workload(entry: WorkloadEntry) -> Any:
    own = functools.cache(entry.make)
    cases = array_of(ctypes.c_char_p, [*map(encode, entry.check_cases), None])

    def case_of(host: int, raw: Any) -> Case:
        return Case(Host(host), values_of(raw.parameters), tensors_of(raw.file))

    def resolve(host: int, _self: Any, case: Any, problem: Any) -> None:
        require_arrays(entry.arrays, "cpu")
        work = own().resolve(case_of(host, case[0])) or Problem()
        problem[0] = _abi.Problem(work.flop, 0, work.bytes, *work.output_range)

    def make_inputs(host: int, _self: Any, case: Any, seed: int, inputs: Any) -> None:
        own().make_inputs(case_of(host, case[0]), seed, converted(inputs[0], entry.arrays))

    def read_inputs(host: int, _self: Any, case: Any, inputs: Any) -> None:
        own().read_inputs(case_of(host, case[0]), converted(inputs[0], entry.arrays))

    def compare(host: int, _self: Any, case: Any, inputs: Any, got: Any, want: Any, tolerance: float) -> None:
        tensors = [converted(raw[0], entry.arrays) for raw in (inputs, got, want)]
        fault = own().compare(case_of(host, case[0]), *tensors, tolerance)
        if not isinstance(fault, (str, type(None))):
            raise TypeError("compare must return a sentence that says what is wrong, or None")
        if fault:
            raise Invalid("", fault)

    tables = {_abi.CHECK_CASES: cases}
    if hasattr(entry.make, "compare"):
        tables[_abi.COMPARISON] = _abi.Comparison(_abi.Compare(guarded(compare)))

    return _abi.Workload(
        encode(entry.name),
        encode(entry.help),
        raw_parameters(entry.parameters),
        len(entry.parameters),
        array_of(_abi.Tolerance, [_abi.Tolerance(encode(name), limit) for name, limit in entry.tolerances.items()]),
        len(entry.tolerances),
        encode(entry.reference),
        extension=extension_of(tables),
        resolve=_abi.Resolve(guarded(resolve, may_lack_packages=True)),
        make_inputs=_abi.MakeInputs(guarded(make_inputs)),
        read_inputs=_abi.ReadInputs(guarded(read_inputs)) if hasattr(entry.make, "read_inputs") else _abi.ReadInputs(),
    )


@functools.cache
def plugin_of(path: Path) -> Any:
    """Runs the file, from its source so that it is the one that was hashed. Its folder comes first on the path."""
    module = types.ModuleType(f"decodebench_plugin_{next(numbers)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    offers.variants.clear()
    offers.workloads.clear()
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    if not offers.variants and not offers.workloads:
        raise ValueError("the file offers nothing; put @decodebench.variant(WORKLOAD, NAME) before a class")
    workloads = [raw_workload(entry) for entry in offers.workloads]
    variants = [raw_variant(entry, device) for entry in offers.variants for device in entry.devices]
    return _abi.Plugin(
        abi_version=_abi.ABI_VERSION,
        name=encode(path.stem),
        version=encode(f"{getattr(module, '__version__', '')} (Python {sys.version.split()[0]})".strip()),
        workloads=array_of(_abi.Workload, workloads),
        workload_count=len(workloads),
        variants=array_of(_abi.Variant, variants),
        variant_count=len(variants),
    )


def _load(host: int, path: bytes, plugin: Any) -> None:
    script = Path(os.fsdecode(path))
    plugin[0] = ctypes.pointer(plugin_of(script))
    note_files(host, _sources.unseen() | _sources.neighbours(script))


load_plugin = guarded(_load, may_lack_packages=True)
