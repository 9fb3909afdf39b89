"""Turns a Python file into the descriptors of plugin.h, and its exceptions into statuses.

A name with "raw" in it stands for a ctypes struct of _abi.
"""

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
    registry,
    value_of,
)
from decodebench.tensor import raw_tensors, specs_of, tensors_of

TYPES = {
    "bool": _abi.TYPE_BOOL, "integer": _abi.TYPE_INTEGER, "real": _abi.TYPE_REAL, "text": _abi.TYPE_TEXT,
    "path": _abi.TYPE_PATH, "bytes": _abi.TYPE_BYTES, "seconds": _abi.TYPE_SECONDS,
}  # fmt: skip


def failure_of(error: BaseException, may_lack_packages: bool) -> tuple[int, str, str]:
    """Returns the status, the subject and the message that report an exception to the host."""
    if isinstance(error, Unsupported):
        return _abi.UNSUPPORTED, "", str(error)
    if isinstance(error, Invalid):
        return _abi.INVALID, error.subject, str(error)
    if isinstance(error, ModuleNotFoundError) and may_lack_packages:
        message = f"{sys.executable} has no module '{error.name}'; install it, or name another interpreter"
        return _abi.UNSUPPORTED, "", message
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    # The exception's own line goes before the traceback, because some reports show only a message's first line.
    summary = traceback.format_exception_only(type(error), error)[-1].strip().split("\n")[0]
    trace = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    out_of_memory = (
        isinstance(error, MemoryError) or "OutOfMemory" in type(error).__name__ or "can't allocate memory" in summary
    )
    return _abi.OUT_OF_MEMORY if out_of_memory else _abi.ERROR, "", trace if trace == summary else f"{summary}\n{trace}"


def note_files(host: int, paths: set[str]) -> None:
    for path in paths:
        Host(host).file(path)


def guarded(action: Callable[..., None], may_lack_packages: bool = False) -> Callable[..., int]:
    """Wraps `action` as a callback that returns a status. With `may_lack_packages`, a missing module means a skip."""

    def call(host: int, *arguments: Any) -> int:
        try:
            action(host, *arguments)
        except BaseException as error:
            status, subject, message = failure_of(error, may_lack_packages)
            _abi.Host.from_address(host).fail(host, status, encode(subject), message.encode(errors="replace"))
            return status
        if _sources.WATCHING:
            note_files(host, _sources.new_files())
        return _abi.OK

    return call


def raw_text(value: Any) -> bytes | None:
    """Returns the value as a user would write it in a campaign."""
    return None if value is None else encode(str(value).lower() if isinstance(value, bool) else str(value))


def raw_parameters(parameters: Sequence[Parameter]) -> Any:
    def raw(parameter: Parameter) -> Any:
        kind = parameter.type or {bool: "bool", int: "integer", float: "real"}.get(type(parameter.default), "text")
        bounded = parameter.minimum is not None or parameter.maximum is not None
        return _abi.Parameter(
            encode(parameter.name),
            TYPES[kind],
            encode(parameter.help),
            raw_text(parameter.default),
            encode("|".join(parameter.words)),
            (-1e18 if parameter.minimum is None else parameter.minimum) if bounded else 0,
            (1e18 if parameter.maximum is None else parameter.maximum) if bounded else 0,
            parameter.required * _abi.PARAMETER_REQUIRED + parameter.adjustable * _abi.PARAMETER_ADJUSTABLE,
            raw_text(parameter.exact),
        )

    return array_of(_abi.Parameter, [raw(parameter) for parameter in parameters])


def values_of(arguments: Any) -> dict[str, Any]:
    return {item.name.decode(): value_of(item.value) for item in arguments.items[: arguments.count]}


def raw_extensions(tables: dict[bytes, Any]) -> Any:
    return _abi.Extension(lambda _self, name: ctypes.addressof(tables[name]) if name in tables else None)


def as_arrays(raw: Any, arrays: str | None) -> list[Any]:
    return [getattr(tensor, arrays)() if arrays else tensor for tensor in tensors_of(raw)]


def require_array_package(arrays: str | None, device: str) -> None:
    if arrays not in ("numpy", "torch"):
        return
    module = importlib.import_module(arrays)
    if arrays == "torch" and device != "cpu" and not module.cuda.is_available():
        raise Unsupported(f"PyTorch {module.__version__} finds no GPU")


class Instance:
    """An open variant: an object of the user's class, and the arrays that it has been given so far."""

    def __init__(self, entry: VariantEntry, job: Job) -> None:
        require_array_package(entry.arrays, job.device)
        self.variant = entry.cls(job) if entry.cls.__init__ is not object.__init__ else entry.cls()
        self.arrays = entry.arrays
        self.cached_arrays: dict[tuple[int, ...], list[Any]] = {}

    def arrays_of(self, raw: Any) -> list[Any]:
        key = tuple([raw.items[i].data for i in range(raw.count)])
        if key not in self.cached_arrays:
            self.cached_arrays[key] = as_arrays(raw, self.arrays)
        return list(self.cached_arrays[key])


# The host holds an instance's key as its handle.
instances: dict[int, Instance] = {}
ids = itertools.count(1)


def run_instance(_host: int, handle: int, inputs: Any, outputs: Any) -> None:
    instance = instances[handle]
    if instance.variant.run(instance.arrays_of(inputs[0]), instance.arrays_of(outputs[0])) is not None:
        raise TypeError("run returned something; it must write into its outputs, as in outputs[0][...] = result")


# `_fetch` and `_deliver` are private methods, which the worker calls off the clock before and after `run`.
def fetch_arguments(_host: int, handle: int, inputs: Any) -> None:
    instance = instances[handle]
    if hasattr(instance.variant, "_fetch"):
        instance.variant._fetch(instance.arrays_of(inputs[0]))


def deliver_answer(_host: int, handle: int, span: Any) -> None:
    span[0], span[1] = instances[handle].variant._deliver() or (0, 0)


def answer_hard_call(_host: int, handle: int, arguments_file: bytes, answer_file: bytes) -> None:
    instances[handle].variant._answer(Path(os.fsdecode(arguments_file)), Path(os.fsdecode(answer_file)))


def report_instance(host: int, handle: int) -> None:
    getattr(instances[handle].variant, "report", lambda _host: None)(Host(host))
    Host(host).remark(_sources.describe_versions())


def close_instance(handle: int) -> None:
    # Collecting garbage takes 0.1 s once PyTorch is loaded, and a raced function's worker is about to end anyway.
    is_function = hasattr(instances[handle].variant, "_deliver")
    try:
        getattr(instances.pop(handle).variant, "close", lambda: None)()
    except BaseException:
        # The ABI's `close` cannot return a failure, so end the worker rather than hide it.
        traceback.print_exc()
        os._exit(1)
    if not is_function:
        gc.collect()


def raw_tuning(entry: VariantEntry) -> Any:
    def allows(_self: Any, parameters: Any, options: Any) -> bool:
        try:
            return bool(entry.cls.allows(values_of(parameters), values_of(options)))
        except BaseException:
            # The ABI's `allows` cannot return a failure, so end the worker rather than seem to say no.
            traceback.print_exc()
            os._exit(1)

    knobs = [
        _abi.Knob(encode(name), b"|".join(raw_text(value) or b"" for value in values))
        for name, values in entry.knobs.items()
    ]
    return _abi.Tuning(
        array_of(_abi.Knob, knobs), len(knobs), _abi.Allows(allows) if hasattr(entry.cls, "allows") else _abi.Allows()
    )


def raw_variant(entry: VariantEntry, device: str) -> Any:
    def open_instance(host: int, _self: Any, pointer: Any, handle: Any) -> None:
        raw = pointer[0]
        job = Job(
            Host(host), values_of(raw.parameters), values_of(raw.options), values_of(raw.settings),
            specs_of(raw.inputs), specs_of(raw.outputs), device, raw.outputs.items[0].device_id, raw.stream or 0,
        )  # fmt: skip
        handle[0] = next(ids)
        instances[handle[0]] = Instance(entry, job)

    def stage(name: str) -> Any:
        def call(_host: int, handle: int) -> None:
            getattr(instances[handle].variant, name)()

        return _abi.Stage(guarded(call)) if hasattr(entry.cls, name) else _abi.Stage()

    tables = {_abi.TUNING: raw_tuning(entry)} if entry.knobs else {}
    if hasattr(entry.cls, "_deliver"):
        tables[_abi.DELIVERY] = _abi.Delivery(
            _abi.Fetch(guarded(fetch_arguments)),
            _abi.Deliver(guarded(deliver_answer)),
            _abi.Answer(guarded(answer_hard_call)) if getattr(entry.cls, "takes_hard_inputs", False) else _abi.Answer(),
        )

    return _abi.Variant(
        *map(encode, (entry.workload, entry.name, device, entry.help)),
        raw_parameters(entry.options),
        len(entry.options),
        open=_abi.Open(guarded(open_instance, may_lack_packages=True)),
        close=_abi.Close(close_instance),
        run=_abi.Run(guarded(run_instance)),
        report=_abi.Stage(guarded(report_instance)),
        extension=raw_extensions(tables),
        **{name: stage(name) for name in ("load", "plan", "prepare")},
    )


def case_of(host: int, raw: Any) -> Case:
    return Case(Host(host), values_of(raw.parameters), tensors_of(raw.file))


def raw_hard_inputs(entry: WorkloadEntry, workload: Callable[[], Any]) -> Any:
    def list_inputs(host: int, _self: Any, case: Any, add: Any, context: int) -> None:
        for each in workload().hard_inputs(case_of(host, case[0])):
            flags = each.quick * _abi.HARD_INPUT_QUICK + each.optional * _abi.HARD_INPUT_OPTIONAL
            add(context, _abi.HardInput(*map(encode, (each.kind, each.help, each.parameters)), flags))

    def make(host: int, _self: Any, case: Any, kind: bytes, inputs: Any) -> None:
        workload().make_hard_input(case_of(host, case[0]), kind.decode(), as_arrays(inputs[0], entry.arrays))

    return _abi.HardInputs(
        _abi.ListHard(guarded(list_inputs)),
        _abi.MakeHard(guarded(make)) if hasattr(entry.cls, "make_hard_input") else _abi.MakeHard(),
    )


def raw_hard_calls(workload: Callable[[], Any]) -> Any:
    """Offers the private methods with which a workload of functions handles hard arguments."""

    def prepare(_host: int, kind: bytes, inputs: Any, fixed: bytes, harden: Any, context: int, file: bytes) -> None:
        workload()._prepare(
            kind.decode(),
            tensors_of(inputs[0]),
            fixed.decode().split(","),
            lambda arrays: harden(context, raw_tensors(arrays)),
            Path(os.fsdecode(file)),
        )

    def judge(host: int, file: bytes, float_limit: float, integer_limit: float) -> None:
        workload()._judge(Host(host), Path(os.fsdecode(file)), float_limit, integer_limit)

    return _abi.HardCalls(_abi.Prepare(guarded(prepare)), _abi.Judge(guarded(judge)))


def raw_workload(entry: WorkloadEntry) -> Any:
    workload = functools.cache(entry.cls)
    cases = array_of(ctypes.c_char_p, [*map(encode, entry.check_cases), None])

    def resolve(host: int, _self: Any, case: Any, problem: Any) -> None:
        require_array_package(entry.arrays, "cpu")
        resolved = workload().resolve(case_of(host, case[0])) or Problem()
        problem[0] = _abi.Problem(resolved.flop, 0, resolved.bytes, *resolved.output_range)

    def make_inputs(host: int, _self: Any, case: Any, seed: int, inputs: Any) -> None:
        workload().make_inputs(case_of(host, case[0]), seed, as_arrays(inputs[0], entry.arrays))

    def read_inputs(host: int, _self: Any, case: Any, inputs: Any) -> None:
        workload().read_inputs(case_of(host, case[0]), as_arrays(inputs[0], entry.arrays))

    def compare(host: int, _self: Any, case: Any, inputs: Any, got: Any, want: Any, tolerance: float) -> None:
        tensors = [as_arrays(raw[0], entry.arrays) for raw in (inputs, got, want)]
        fault = workload().compare(case_of(host, case[0]), *tensors, tolerance)
        if not isinstance(fault, (str, type(None))):
            raise TypeError("compare must return a sentence that says what is wrong, or None")
        if fault:
            raise Invalid("", fault)

    tables = {_abi.CHECK_CASES: cases}
    if hasattr(entry.cls, "compare"):
        tables[_abi.COMPARISON] = _abi.Comparison(_abi.Compare(guarded(compare)))
    if hasattr(entry.cls, "hard_inputs"):
        tables[_abi.HARD_INPUTS] = raw_hard_inputs(entry, workload)
    if hasattr(entry.cls, "_judge"):
        tables[_abi.HARD_CALLS] = raw_hard_calls(workload)

    return _abi.Workload(
        encode(entry.name),
        encode(entry.help),
        raw_parameters(entry.parameters),
        len(entry.parameters),
        array_of(_abi.Tolerance, [_abi.Tolerance(encode(name), limit) for name, limit in entry.tolerances.items()]),
        len(entry.tolerances),
        encode(entry.reference),
        extension=raw_extensions(tables),
        resolve=_abi.Resolve(guarded(resolve, may_lack_packages=True)),
        make_inputs=_abi.MakeInputs(guarded(make_inputs)),
        read_inputs=_abi.ReadInputs(guarded(read_inputs)) if hasattr(entry.cls, "read_inputs") else _abi.ReadInputs(),
    )


@functools.cache
def raw_plugin(path: Path) -> Any:
    """Runs the file, with its folder first on sys.path, and returns its descriptor.

    It is compiled from its source and not from cached bytecode, so the code that runs is the code that was hashed.
    """
    module = types.ModuleType(f"decodebench_plugin_{next(ids)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    registry.variants.clear()
    registry.workloads.clear()
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    if not registry.variants and not registry.workloads:
        raise ValueError("the file offers nothing; put @decodebench.variant(WORKLOAD, NAME) before a class")
    workloads = [raw_workload(entry) for entry in registry.workloads]
    variants = [raw_variant(entry, device) for entry in registry.variants for device in entry.devices]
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
    plugin[0] = ctypes.pointer(raw_plugin(script))
    note_files(host, _sources.new_files() | _sources.local_imports(script))


load_plugin = guarded(_load, may_lack_packages=True)
