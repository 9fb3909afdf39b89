"""The plugin ABI in ctypes. The headers in core/include/decodebench have the contracts.

Names are those of the headers without their prefix, so `Job` is `dcb_job` and `TYPE_REAL` is `DCB_TYPE_REAL`.
tests/python/package/test_abi.py relies on that to compare this file with the headers.
"""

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

ABI_VERSION = 1
OK, ERROR, UNSUPPORTED, INVALID, OUT_OF_MEMORY = range(5)
DTYPE_INT, DTYPE_UINT, DTYPE_FLOAT, DTYPE_BFLOAT = 0, 1, 2, 4
DEVICE_CPU, DEVICE_CUDA, DEVICE_ROCM = 1, 2, 10
TYPE_BOOL, TYPE_INTEGER, TYPE_REAL, TYPE_TEXT, TYPE_PATH, TYPE_BYTES, TYPE_SECONDS = range(1, 8)
PARAMETER_REQUIRED, PARAMETER_ADJUSTABLE = 1, 2
NOTE_PARAMETER, NOTE_IDENTITY, NOTE_REMARK, NOTE_PRECISION, NOTE_COUNTER, NOTE_SPAN, NOTE_FILE, NOTE_LAYER = range(1, 9)
IDENTITY_SOFTWARE = b"software"
ROLE_INPUT, ROLE_OUTPUT, ROLE_IN_PLACE = 1, 2, 3
COPY_TO_DEVICE, COPY_TO_HOST = 1, 2
CHECK_CASES = b"decodebench.check_cases/1"
COMPARISON = b"decodebench.comparison/1"
HARD_INPUTS = b"decodebench.hard_inputs/1"
HARD_INPUT_QUICK, HARD_INPUT_OPTIONAL = 1, 2
TUNING = b"decodebench.tuning/1"
PROGRESS = b"decodebench.progress/1"
REUSE = b"decodebench.reuse/1"


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})


def array_of(item_type: Any, items: Sequence[Any]) -> Any:
    return (item_type * len(items))(*items)


def status_function(*arguments: Any) -> Any:
    """Returns the type of a function that takes the host and then `arguments`, and returns a status."""
    return CFUNCTYPE(c_int32, c_void_p, *arguments)


Dtype = struct("Dtype", code=c_uint8, bits=c_uint8, lanes=c_uint16)
Tensor = struct(
    "Tensor",
    data=c_void_p,
    device_type=c_int32,
    device_id=c_int32,
    ndim=c_int32,
    dtype=Dtype,
    shape=POINTER(c_int64),
    strides=POINTER(c_int64),
    byte_offset=c_uint64,
)
Tensors = struct("Tensors", items=POINTER(Tensor), names=POINTER(c_char_p), count=c_uint64)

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
Fail = status_function(c_int32, c_char_p, c_char_p)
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
    open=status_function(c_void_p, c_int32, POINTER(c_void_p), POINTER(c_void_p)),
    close=CFUNCTYPE(None, c_void_p),
    allocate=status_function(c_void_p, c_uint64, POINTER(c_void_p)),
    release=CFUNCTYPE(None, c_void_p, c_void_p),
    copy=status_function(c_void_p, c_int32, c_void_p, c_void_p, c_uint64),
    synchronize=status_function(c_void_p),
    # Python never calls these functions.
    **dict.fromkeys(
        ("start_timer", "stop_timer", "flush_cache", "memory", "reset_peak", "set_activity", "observe"), c_void_p
    ),
)

Case = struct("Case", parameters=Arguments, file=Tensors)
Problem = struct(
    "Problem", flop=c_double, planned_flop=c_double, bytes=c_double, output_low=c_double, output_high=c_double
)
Tolerance = struct("Tolerance", precision=c_char_p, relative_l2=c_double)
Resolve = status_function(c_void_p, POINTER(Case), POINTER(Problem))
MakeInputs = status_function(c_void_p, POINTER(Case), c_uint64, POINTER(Tensors))
ReadInputs = status_function(c_void_p, POINTER(Case), POINTER(Tensors))
Compare = status_function(c_void_p, POINTER(Case), POINTER(Tensors), POINTER(Tensors), POINTER(Tensors), c_double)
Comparison = struct("Comparison", compare=Compare)
HardInput = struct("HardInput", kind=c_char_p, help=c_char_p, parameters=c_char_p, flags=c_uint32)
ListHard = status_function(c_void_p, POINTER(Case), CFUNCTYPE(None, c_void_p, POINTER(HardInput)), c_void_p)
MakeHard = status_function(c_void_p, POINTER(Case), c_char_p, POINTER(Tensors))
HardInputs = struct("HardInputs", list=ListHard, make=MakeHard)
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
Open = status_function(c_void_p, POINTER(Job), POINTER(c_void_p))
Close = CFUNCTYPE(None, c_void_p)
Stage = status_function(c_void_p)
Run = status_function(c_void_p, POINTER(Tensors), POINTER(Tensors))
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
Advance = status_function(c_double)
Progress = struct("Progress", advance=Advance)
Reuse = struct(
    "Reuse", borrow=status_function(c_void_p, c_void_p, POINTER(c_int32)), planned_bytes=CFUNCTYPE(c_uint64, c_void_p)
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

# These structs are DLPack's wrappers of a tensor.
DLPackVersion = struct("DLPackVersion", major=c_uint32, minor=c_uint32)
DLManagedTensor = struct("DLManagedTensor", dl_tensor=Tensor, manager_ctx=c_void_p, deleter=c_void_p)
DLManagedTensorVersioned = struct(
    "DLManagedTensorVersioned",
    version=DLPackVersion,
    manager_ctx=c_void_p,
    deleter=c_void_p,
    flags=c_uint64,
    dl_tensor=Tensor,
)

# The rest is private between this package and the worker in core/worker.
Loader = status_function(c_char_p, POINTER(POINTER(Plugin)))
DELIVERY = b"decodebench.private.delivery"
Fetch = status_function(c_void_p, POINTER(Tensors))
Deliver = status_function(c_void_p, POINTER(c_int64))
Answer = status_function(c_void_p, c_char_p, c_char_p)
Delivery = struct("Delivery", fetch=Fetch, deliver=Deliver, answer=Answer)
HARD_CALLS = b"decodebench.private.hard_calls"
Harden = CFUNCTYPE(None, c_void_p, POINTER(Tensors))
Prepare = status_function(c_char_p, POINTER(Tensors), c_char_p, Harden, c_void_p, c_char_p)
Judge = status_function(c_char_p, c_double, c_double)
HardCalls = struct("HardCalls", prepare=Prepare, judge=Judge)
