"""Opens and caches instances of a decoder's variant, one for each shape. Everything here runs on the plugin thread."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy

from decodebench import _abi
from decodebench.embedding.device import Device
from decodebench.embedding.host import Notes, find_descriptor, host, raw_arguments, raw_tensor
from decodebench.embedding.thread import Cancelled, plugin_thread
from decodebench.plugin import Invalid

MAX_PLANS = 16
# Very small pictures and single frames need the weights packed in another way, and so a second copy of them.
MAX_LENDERS = 2


def aligned_array(shape: tuple[int, ...]) -> Any:
    memory = numpy.empty(4 * math.prod(shape) + 256, "uint8")
    return memory[-memory.ctypes.data % 256 :][: len(memory) - 256].view("float32").reshape(shape)


class Case:
    """A resolved case of vae_decode. The latent is passed as the case's input file, so it gets the same checks."""

    def __init__(self, given: Mapping[str, Any], latent: Any = None) -> None:
        self.workload = find_descriptor("vae", "workload", "vae_decode")
        table = self.workload.parameters[: self.workload.parameter_count]
        self.parameters = raw_arguments(table, given)
        self.notes = host().call(self.workload.resolve, self.workload.self, self._raw(latent), _abi.Problem())
        self.parameters = raw_arguments(table, given, self.notes.parameters)
        self.latent_shape, self.output_shape = self.notes.shapes
        self._given_shape = self.latent_shape if latent is None else latent.shape

    def _raw(self, latent: Any) -> Any:
        file = _abi.Tensors() if latent is None else raw_tensor("latent", latent.shape, latent.ctypes.data)
        return _abi.Case(self.parameters, file)

    def convert(self, latent: Any) -> Any:
        """Has the workload convert the user's latent to what the decoder takes."""
        converted = aligned_array(self.latent_shape)
        target = raw_tensor("latent", converted.shape, converted.ctypes.data)
        host().call(self.workload.read_inputs, self.workload.self, self._raw(latent), target)
        return converted

    @functools.cached_property
    def scaling(self) -> tuple[Any, Any] | None:
        """The gain and the offset that `convert` applies to each value of its result, or None if it applies none."""
        if "latent" not in self.notes.identity:
            return None
        large = 2.0**20  # It keeps the offset from costing the gain any of its digits.
        offset, scaled = (self.convert(numpy.full(self._given_shape, value, "float32")) for value in (0, large))
        return (scaled - offset) / large, offset

    def tolerance(self, precision: str) -> float:
        limits = self.workload.tolerances[: self.workload.tolerance_count]
        return float({each.precision.decode(): each.relative_l2 for each in limits}[precision])


def default_case(weights: str) -> Case:
    """Resolves a case that gives only the weights, or raises Invalid if our decoders cannot run them."""
    case = Case({"weights": weights})
    if "refusal" in case.notes.parameters:
        raise Invalid("weights", case.notes.parameters["refusal"])
    return case


class Instance:
    """An open variant, for one case on one device."""

    def __init__(self, device: Device, name: str, options: Mapping[str, Any], case: Case) -> None:
        self.device, self.case = device, case
        self.lender: Instance | None = None
        self._variant = find_descriptor(f"vae_{device.kind}", "variant", name)
        self._job = _abi.Job(
            case.parameters,
            raw_arguments(self._variant.options[: self._variant.option_count], options),
            raw_arguments([], {f"device.{key}": value for key, value in device.counters.items()}),
            raw_tensor("latent", case.latent_shape, dlpack_device=device.dlpack_device),
            raw_tensor("output", case.output_shape, dlpack_device=device.dlpack_device),
            device.stream,
        )
        self._handle = ctypes.c_void_p()
        host().call(self._variant.open, self._variant.self, self._job, self._handle)

    def _reuse(self) -> Any:
        return _abi.Reuse.from_address(self._variant.extension(self._variant.self, _abi.REUSE))

    def run_stage(self, name: str) -> Notes:
        if not plugin_thread.advance(0):
            raise Cancelled
        return host().call(getattr(self._variant, name), self._handle)

    def borrow(self, lender: Instance) -> bool:
        """Shares the lender's weights instead of loading. Returns False if this case needs them packed differently."""
        lent = ctypes.c_int32()
        host().call(self._reuse().borrow, self._handle, lender._handle, lent)
        self.lender = lender if lent else None
        return bool(lent)

    def planned_bytes(self) -> int:
        return int(self._reuse().planned_bytes(self._handle))

    def run(self, latent: Any) -> Any:
        converted, output = self.case.convert(latent), aligned_array(self.case.output_shape)
        device = self.device
        with device.on_device(converted, is_output=False) as source, device.on_device(output, is_output=True) as target:
            self.run_at(source, target)
        return output

    def run_at(self, latent_address: int, output_address: int) -> None:
        """Queues a decode between two dense fp32 tensors in the device's memory. The latent is already converted."""
        inputs = raw_tensor("latent", self.case.latent_shape, latent_address, self.device.dlpack_device)
        outputs = raw_tensor("output", self.case.output_shape, output_address, self.device.dlpack_device)
        host().call(self._variant.run, self._handle, inputs, outputs)

    def close(self) -> None:
        self._variant.close(self._handle)


def decode_once(device: Device, name: str, options: Mapping[str, Any], case: Case, latent: Any) -> Any:
    instance = Instance(device, name, options, case)
    try:
        for stage in ("load", "plan", "prepare"):
            instance.run_stage(stage)
        return instance.run(latent)
    finally:
        instance.close()


class PlanCache:
    """Caches plans, which are prepared instances of the variant `optimized`, by the latent's shape and the parameters.

    The plans borrow their weights from lenders, which are instances that have been loaded and never planned.
    """

    def __init__(self, device: Device, options: Mapping[str, Any], weights: str) -> None:
        self.device, self.options = device, options
        self.default_case = default_case(weights)
        self.weights = weights
        # Both are in order of use, with the least recently used first.
        self._plans: dict[object, Instance] = {}
        self._lenders: list[Instance] = []

    def plan_for(self, latent: Any, parameters: Mapping[str, Any]) -> Instance:
        self.device.require_usable()
        key = latent.shape, tuple(parameters.items())
        plan = self._plans.pop(key, None) or self._new_plan(latent, parameters)
        self._plans[key] = plan
        return plan

    def case_for(self, latent: Any, parameters: Mapping[str, Any]) -> Case:
        case = Case({"weights": self.weights, **parameters}, latent)
        if case.notes.identity["weights"] != self.default_case.notes.identity["weights"]:
            raise RuntimeError(f"{self.weights} has changed since this decoder was made; make another")
        return case

    def _planned(self, latent: Any, parameters: Mapping[str, Any]) -> Instance:
        """Returns an instance that knows how much memory it needs, and has not taken it yet."""
        plan = Instance(self.device, "optimized", self.options, self.case_for(latent, parameters))
        try:
            self._lend_to(plan)
            plan.run_stage("plan")
        except BaseException:
            plan.close()
            raise
        return plan

    def needed_bytes(self, latent: Any, parameters: Mapping[str, Any]) -> int:
        self.device.require_usable()
        with contextlib.closing(self._planned(latent, parameters)) as plan:
            return plan.planned_bytes() + 4 * (math.prod(plan.case.latent_shape) + math.prod(plan.case.output_shape))

    def _new_plan(self, latent: Any, parameters: Mapping[str, Any]) -> Instance:
        plan = self._planned(latent, parameters)
        try:
            budget = parameters.get("memory_budget", self.device.counters.get("memory_bytes", math.inf) / 2)
            while self._plans and (
                len(self._plans) >= MAX_PLANS or self.working_bytes() + plan.planned_bytes() > budget
            ):
                self._plans.pop(next(iter(self._plans))).close()
            plan.run_stage("prepare")
        except BaseException:
            plan.close()
            raise
        return plan

    def _lend_to(self, plan: Instance) -> None:
        if any(plan.borrow(lender) for lender in self._lenders):
            self._lenders.sort(key=lambda lender: lender is plan.lender)
            return
        if len(self._lenders) == MAX_LENDERS:
            self._drop_lender()
        lender = Instance(self.device, "optimized", self.options, plan.case)
        try:
            lender.run_stage("load")
        except BaseException:
            lender.close()
            raise
        self._lenders.append(lender)
        if not plan.borrow(lender):
            raise RuntimeError("the plugin would not share its weights between two equal jobs")

    def _drop_lender(self) -> None:
        lender = self._lenders.pop(0)
        for key in [key for key, plan in self._plans.items() if plan.lender is lender]:
            self._plans.pop(key).close()
        lender.close()

    def working_bytes(self) -> int:
        return sum(plan.planned_bytes() for plan in self._plans.values())

    def release(self, *, weights: bool = False) -> None:
        """Closes the plans, and with `weights` the lenders too. Both are made again when they are needed."""
        self.device.require_usable()
        while self._plans:
            self._plans.popitem()[1].close()
        while weights and self._lenders:
            self._drop_lender()
        # glibc keeps freed memory for itself unless it is asked to give it back.
        ctypes.CDLL(None).malloc_trim(0)
