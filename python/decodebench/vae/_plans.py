"""Instances of a decoder's variant, one for each shape. Everything here runs on the plugin thread."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Mapping
from typing import Any

import numpy

from decodebench import _abi
from decodebench.embedding.device import Device
from decodebench.embedding.host import Notes, host, offered, raw_arguments, raw_tensor
from decodebench.embedding.thread import Stopped, plugin_thread
from decodebench.plugin import Invalid

MOST_PLANS = 16
MOST_COPIES = 2  # of the weights, which very small pictures, and a lone frame, want packed in another way


def aligned_array(shape: tuple[int, ...]) -> Any:
    memory = numpy.empty(4 * math.prod(shape) + 256, "uint8")
    return memory[-memory.ctypes.data % 256 :][: len(memory) - 256].view("float32").reshape(shape)


class Case:
    """A resolved case of vae_decode. A latent goes in as an input file's would, with the same checks."""

    def __init__(self, given: Mapping[str, Any], latent: Any = None) -> None:
        self.workload = offered("vae", "workload", "vae_decode")
        table = self.workload.parameters[: self.workload.parameter_count]
        self.parameters = raw_arguments(table, given)
        self.notes = host().call(self.workload.resolve, self.workload.self, self._raw(latent), _abi.Problem())
        self.parameters = raw_arguments(table, given, self.notes.parameters)
        self.latent_shape, self.output_shape = self.notes.shapes

    def _raw(self, latent: Any) -> Any:
        file = _abi.Tensors() if latent is None else raw_tensor("latent", latent.shape, latent.ctypes.data)
        return _abi.Case(self.parameters, file)

    def convert(self, latent: Any) -> Any:
        """To what the decoder takes."""
        converted = aligned_array(self.latent_shape)
        target = raw_tensor("latent", converted.shape, converted.ctypes.data)
        host().call(self.workload.read_inputs, self.workload.self, self._raw(latent), target)
        return converted

    def tolerance(self, precision: str) -> float:
        limits = self.workload.tolerances[: self.workload.tolerance_count]
        return float({each.precision.decode(): each.relative_l2 for each in limits}[precision])


class Instance:
    def __init__(self, device: Device, name: str, options: Mapping[str, Any], case: Case) -> None:
        self.device, self.case = device, case
        self.lender: Instance | None = None
        self._variant = offered(f"vae_{device.kind}", "variant", name)
        self._job = _abi.Job(
            case.parameters,
            raw_arguments(self._variant.options[: self._variant.option_count], options),
            raw_arguments([], {f"device.{key}": value for key, value in device.counters.items()}),
            raw_tensor("latent", case.latent_shape, place=device.place),
            raw_tensor("output", case.output_shape, place=device.place),
            device.stream,
        )
        self._handle = ctypes.c_void_p()
        host().call(self._variant.open, self._variant.self, self._job, self._handle)

    def _reuse(self) -> Any:
        return _abi.Reuse.from_address(self._variant.extension(self._variant.self, _abi.REUSE))

    def stage(self, name: str) -> Notes:
        if not plugin_thread.advance(0):
            raise Stopped
        return host().call(getattr(self._variant, name), self._handle)

    def borrow(self, lender: Instance) -> bool:
        lent = ctypes.c_int32()
        host().call(self._reuse().borrow, self._handle, lender._handle, lent)
        self.lender = lender if lent else None
        return bool(lent)

    def planned_bytes(self) -> int:
        return int(self._reuse().planned_bytes(self._handle))

    def run(self, latent: Any) -> Any:
        converted, output = self.case.convert(latent), aligned_array(self.case.output_shape)
        device = self.device
        with device.mirror(converted, is_output=False) as source, device.mirror(output, is_output=True) as target:
            inputs = raw_tensor("latent", converted.shape, source, device.place)
            host().call(
                self._variant.run, self._handle, inputs, raw_tensor("output", output.shape, target, device.place)
            )
        return output

    def close(self) -> None:
        self._variant.close(self._handle)


def decode_once(device: Device, name: str, options: Mapping[str, Any], case: Case, latent: Any) -> Any:
    instance = Instance(device, name, options, case)
    try:
        for stage in ("load", "plan", "prepare"):
            instance.stage(stage)
        return instance.run(latent)
    finally:
        instance.close()


class Plans:
    """Those of `optimized`. They borrow their weights from instances that are only loaded."""

    def __init__(self, device: Device, options: Mapping[str, Any], weights: str) -> None:
        self.device, self.options = device, options
        self.example = Case({"weights": weights})
        if "refusal" in self.example.notes.parameters:
            raise Invalid("weights", self.example.notes.parameters["refusal"])
        self.weights = weights
        self.kept: dict[object, Instance] = {}  # this and the next: the least recently used first
        self._lenders: list[Instance] = []

    def plan_for(self, latent: Any, parameters: Mapping[str, Any]) -> Instance:
        self.device.require_usable()
        key = latent.shape, tuple(parameters.items())
        plan = self.kept.pop(key, None) or self._new_plan(latent, parameters)
        self.kept[key] = plan
        return plan

    def case_for(self, latent: Any, parameters: Mapping[str, Any]) -> Case:
        case = Case({"weights": self.weights, **parameters}, latent)
        if case.notes.identity["weights"] != self.example.notes.identity["weights"]:
            raise RuntimeError(f"{self.weights} has changed since this decoder was made; make another")
        return case

    def _new_plan(self, latent: Any, parameters: Mapping[str, Any]) -> Instance:
        plan = Instance(self.device, "optimized", self.options, self.case_for(latent, parameters))
        try:
            self._lend_to(plan)
            plan.stage("plan")
            budget = parameters.get("memory_budget", self.device.counters.get("memory_bytes", math.inf) / 2)
            while self.kept and (len(self.kept) >= MOST_PLANS or self.kept_bytes() + plan.planned_bytes() > budget):
                self.kept.pop(next(iter(self.kept))).close()
            plan.stage("prepare")
        except BaseException:
            plan.close()
            raise
        return plan

    def _lend_to(self, plan: Instance) -> None:
        if any(plan.borrow(lender) for lender in self._lenders):
            self._lenders.sort(key=lambda lender: lender is plan.lender)
            return
        if len(self._lenders) == MOST_COPIES:
            self._drop_lender()
        lender = Instance(self.device, "optimized", self.options, plan.case)
        try:
            lender.stage("load")
        except BaseException:
            lender.close()
            raise
        self._lenders.append(lender)
        if not plan.borrow(lender):
            raise RuntimeError("the plugin would not share its weights between two equal jobs")

    def _drop_lender(self) -> None:
        lender = self._lenders.pop(0)
        for key in [key for key, plan in self.kept.items() if plan.lender is lender]:
            self.kept.pop(key).close()
        lender.close()

    def kept_bytes(self) -> int:
        return sum(plan.planned_bytes() for plan in self.kept.values())

    def release(self) -> None:
        self.device.require_usable()
        while self.kept:
            self.kept.popitem()[1].close()

    def close(self) -> None:
        self.release()
        while self._lenders:
            self._drop_lender()
