"""The base class of the workloads whose variants call a function or a module."""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import Any

from decodebench._race.arguments import Arguments
from decodebench._race.calls import Callee
from decodebench._race.hard.kinds import Harden, HardInputMaker, hard_inputs
from decodebench._race.hard.oracle import Oracle
from decodebench._race.results import as_array, dtype_of, output_specs, precision_of
from decodebench.plugin import Case, HardInput, Host, Invalid
from decodebench.tensor import Tensor

TOLERANCES = {"bf16": 5e-2, "fp16": 1e-2, "fp32": 1e-4, "fp64": 1e-9}


class CallingWorkload:
    """A subclass has a `resolve` that calls `declare`. The other methods then concern the case that it resolved."""

    def declare(self, case: Case, arguments: Arguments, reference: Callee) -> dict[str, Any]:
        """Declares the inputs, and calls the reference once to learn the outputs. Returns that result's leaves."""
        self.arguments = arguments
        case.host.identity("arguments", arguments.identity)
        for spec in arguments.specs.values():
            case.host.input(spec.name, spec.shape or (1,), "uint8" if spec.dtype == "bool" else spec.dtype)
        if not arguments.specs:
            case.host.remark("No argument is an array, so every call is alike, and a remembered answer would pass.")
        inputs = self.inputs_from_file(case) if case.file else arguments.draw_inputs(0)
        result_leaves = reference.call(arguments.build(arguments.memory.allocate(), inputs))
        for output in output_specs(result_leaves):
            case.host.output(*output)
        self.precision = precision_of({dtype_of(leaf, as_array(name, leaf)) for name, leaf in result_leaves.items()})
        case.host.precision(self.precision)
        self.oracle = Oracle(reference, arguments, result_leaves)
        self.maker = HardInputMaker(arguments, self.oracle)
        return result_leaves

    def inputs_from_file(self, case: Case) -> list[Any]:
        by_name = {tensor.name: tensor for tensor in case.file}
        return [by_name[spec.name].memory() for spec in self.arguments.specs.values()]

    def make_inputs(self, _case: Case, seed: int, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.arguments.draw_inputs(seed)):
            tensor.memory()[:] = memory.data

    def read_inputs(self, case: Case, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.inputs_from_file(case)):
            tensor.memory()[:] = memory

    def hard_inputs(self, _case: Case) -> list[HardInput]:
        return hard_inputs(self.arguments)

    def _prepare(
        self, kind: str, ordinary: list[Tensor], fixed: list[str], harden: Harden, arguments_file: Path
    ) -> None:
        call = self.maker.make(kind, [tensor.memory() for tensor in ordinary], fixed, harden)
        self.oracle.expect(call)
        arguments_file.write_bytes(pickle.dumps(call))

    def _judge(self, host: Host, answer_file: Path, float_limit: float, integer_limit: float) -> None:
        fault = self.oracle.find_fault(pickle.loads(answer_file.read_bytes()), float_limit, integer_limit)
        if fault:
            host.identity("output", fault.output)
            host.identity("index", " ".join(map(str, fault.index)))
            raise Invalid("", fault.message)
