"""The plugin ABI in ctypes, with DLPack's two wrappers of a tensor."""

from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

VERSION = 1
OK, ERROR, UNSUPPORTED, INVALID, OUT_OF_MEMORY = range(5)
BOOL, INTEGER, REAL, TEXT, PATH, BYTES, SECONDS = range(1, 8)
NOTE_PARAMETER, NOTE_IDENTITY, NOTE_REMARK, NOTE_PRECISION, NOTE_COUNTER, NOTE_SPAN, NOTE_FILE = range(1, 8)
NOTE_LAYER = 8
INPUT, OUTPUT, IN_PLACE = 1, 2, 3
REQUIRED, ADJUSTABLE = 1, 2
CPU = 1
COPY_TO_DEVICE, COPY_TO_HOST = 1, 2
CHECK_CASES = b"decodebench.check_cases/1"
COMPARISON = b"decodebench.comparison/1"
TUNING = b"decodebench.tuning/1"
PROGRESS = b"decodebench.progress/1"
REUSE = b"decodebench.reuse/1"
DELIVERY = b"decodebench.private.delivery"  # core/worker/variant_session.hpp


def struct(title: str, /, **fields: Any) -> Any:
    return type(title, (Structure,), {"_fields_": list(fields.items())})


def array_of(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def status_of(*arguments: Any) -> Any:
    """The type of a function that takes the host first."""
    return CFUNCTYPE(c_int32, c_void_p, *arguments)


Tensor = struct(
    "Tensor",
    data=c_void_p,
    device_type=c_int32,
    device_id=c_int32,
    ndim=c_int32,
    code=c_uint8,
    bits=c_uint8,
    lanes=c_uint16,
    shape=POINTER(c_int64),
    strides=POINTER(c_int64),
    byte_offset=c_uint64,
)
Tensors = struct("Tensors", items=POINTER(Tensor), names=POINTER(c_char_p), count=c_uint64)
Managed = struct("Managed", tensor=Tensor, context=c_void_p, deleter=c_void_p)
ManagedVersioned = struct(
    "ManagedVersioned",
    major=c_uint32,
    minor=c_uint32,
    context=c_void_p,
    deleter=c_void_p,
    flags=c_uint64,
    tensor=Tensor,
)

Value = struct("Value", type=c_int32, integer=c_int64, real=c_double, text=c_char_p)
Parameter = struct(
    "Parameter",
    name=c_char_p,
    type=c_int32,
    help=c_char_p,
    default_text=c_char_p,
    words=c_char_p,
    minimum=c_double,
    maximum=c_double,
    flags=c_uint32,
    exact_text=c_char_p,
)
Argument = struct("Argument", name=c_char_p, value=Value, given=c_int32)
Arguments = struct("Arguments", items=POINTER(Argument), count=c_uint64)

Extension = CFUNCTYPE(c_void_p, c_void_p, c_char_p)
Fail = status_of(c_int32, c_char_p, c_char_p)
Note = CFUNCTYPE(None, c_void_p, c_int32, c_char_p, POINTER(Value))
Declare = CFUNCTYPE(None, c_void_p, c_int32, c_char_p, POINTER(Tensor))
Host = struct(
    "Host", context=c_void_p, extension=Extension, fail=Fail, note=Note, declare=Declare, cache_folder=c_char_p
)

Device = struct(
    "Device",
    name=c_char_p,
    help=c_char_p,
    device_type=c_int32,
    self=c_void_p,
    extension=Extension,
    open=status_of(c_void_p, c_int32, POINTER(c_void_p), POINTER(c_void_p)),
    close=CFUNCTYPE(None, c_void_p),
    allocate=status_of(c_void_p, c_uint64, POINTER(c_void_p)),
    release=CFUNCTYPE(None, c_void_p, c_void_p),
    copy=status_of(c_void_p, c_int32, c_void_p, c_void_p, c_uint64),
    synchronize=status_of(c_void_p),
    **dict.fromkeys(
        ("start_timer", "stop_timer", "flush_cache", "memory", "reset_peak", "set_activity", "observe"), c_void_p
    ),
)

Case = struct("Case", parameters=Arguments, file=Tensors)
Problem = struct(
    "Problem", flop=c_double, planned_flop=c_double, bytes=c_double, output_low=c_double, output_high=c_double
)
Tolerance = struct("Tolerance", precision=c_char_p, relative_l2=c_double)
Resolve = status_of(c_void_p, POINTER(Case), POINTER(Problem))
MakeInputs = status_of(c_void_p, POINTER(Case), c_uint64, POINTER(Tensors))
ReadInputs = status_of(c_void_p, POINTER(Case), POINTER(Tensors))
Compare = status_of(c_void_p, POINTER(Case), POINTER(Tensors), POINTER(Tensors), POINTER(Tensors), c_double)
Comparison = struct("Comparison", compare=Compare)
Workload = struct(
    "Workload",
    name=c_char_p,
    help=c_char_p,
    parameters=POINTER(Parameter),
    parameter_count=c_uint64,
    tolerances=POINTER(Tolerance),
    tolerance_count=c_uint64,
    reference=c_char_p,
    self=c_void_p,
    extension=Extension,
    resolve=Resolve,
    make_inputs=MakeInputs,
    read_inputs=ReadInputs,
)

Job = struct(
    "Job", parameters=Arguments, options=Arguments, settings=Arguments, inputs=Tensors, outputs=Tensors, stream=c_void_p
)
Open = status_of(c_void_p, POINTER(Job), POINTER(c_void_p))
Close = CFUNCTYPE(None, c_void_p)
Stage = status_of(c_void_p)
Run = status_of(c_void_p, POINTER(Tensors), POINTER(Tensors))
Variant = struct(
    "Variant",
    workload=c_char_p,
    name=c_char_p,
    device=c_char_p,
    help=c_char_p,
    options=POINTER(Parameter),
    option_count=c_uint64,
    self=c_void_p,
    extension=Extension,
    open=Open,
    close=Close,
    load=Stage,
    plan=Stage,
    prepare=Stage,
    run=Run,
    report=Stage,
)

Knob = struct("Knob", option=c_char_p, values=c_char_p)
Allows = CFUNCTYPE(c_int32, c_void_p, Arguments, Arguments)
Tuning = struct("Tuning", knobs=POINTER(Knob), knob_count=c_uint64, allows=Allows)
Fetch = status_of(c_void_p, POINTER(Tensors))
Deliver = status_of(c_void_p, POINTER(c_int64))
Delivery = struct("Delivery", fetch=Fetch, deliver=Deliver)
Advance = status_of(c_double)
Progress = struct("Progress", advance=Advance)
Reuse = struct(
    "Reuse", borrow=status_of(c_void_p, c_void_p, POINTER(c_int32)), planned_bytes=CFUNCTYPE(c_uint64, c_void_p)
)

Plugin = struct(
    "Plugin",
    abi_version=c_uint32,
    build=c_uint32,
    name=c_char_p,
    version=c_char_p,
    devices=POINTER(Device),
    device_count=c_uint64,
    workloads=POINTER(Workload),
    workload_count=c_uint64,
    variants=POINTER(Variant),
    variant_count=c_uint64,
    self=c_void_p,
    extension=Extension,
)
Loader = status_of(c_char_p, POINTER(POINTER(Plugin)))
