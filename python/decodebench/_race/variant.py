"""The base class of the variants that call a function or a module."""

from __future__ import annotations

import pickle
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from decodebench._arrays import is_torch
from decodebench._race.arguments import Arguments
from decodebench._race.calls import Callee
from decodebench._race.results import as_array, precision_of, write_outputs
from decodebench.plugin import Host
from decodebench.tensor import Tensor

# Rebuilding the arguments, and the other variants' turns, leave the caches cold and the threads asleep. That slows a
# call this short, so an untimed call comes first. The cost of starting cold is small beside this limit, or it could
# keep one of two equal functions from ever being warmed up.
SHORT_CALL_NS = 5_000_000
# The warm-up call needs two more copies of the arguments, so larger arguments do without it.
MAX_WARM_UP_BYTES = 64 << 20


class CallingVariant:
    takes_hard_inputs = True

    def __init__(self, arguments: Arguments, callee: Callee, remarks: Sequence[str] = (), precision: str = "") -> None:
        """`precision` selects the tolerance. If it is empty, the types that the function returns select it."""
        self.arguments = arguments
        self.callee = callee
        self.remarks = remarks
        self.precision = precision
        for remark in remarks:
            print(remark)  # the report shows this if the variant fails, and the remarks if it does not
        self.dtypes: set[str] = set()
        self.values: tuple[Any, ...] | None = None
        self.is_short = False
        self.random = random.Random()
        # All of this memory is touched now, so that it does not count as the function's working memory.
        self.previous_inputs = [bytearray(size) for size in self.arguments.input_sizes]
        self.may_warm_up = sum(self.arguments.memory.block_sizes) <= MAX_WARM_UP_BYTES
        self.blocks = [self.arguments.memory.allocate() for _ in range(2 if self.may_warm_up else 1)]
        for blocks in self.blocks:
            self.arguments.build(blocks, self.previous_inputs)
        if not self.may_warm_up:
            self.previous_inputs = []

    def _build(self, blocks: list[Any], inputs: list[Any]) -> tuple[Any, ...]:
        return self.callee.place(self.arguments.build(blocks, inputs))

    def _fetch(self, inputs: list[Tensor]) -> None:
        """Builds the next call's arguments. The worker calls this off the clock, before `run`."""
        memories = [tensor.memory() for tensor in inputs]
        # The warm-up gets the previous call's values, or a function could cache its answer for the timed call.
        # With a fixed number of warm-up calls, they could take every stall or wrong answer that comes periodically.
        if self.is_short and self.random.getrandbits(1):
            self.callee.timed_call(self._build(self.blocks[1], self.previous_inputs))
        warm_up_values = self._build(self.blocks[1], self.previous_inputs) if self.is_short else None
        for copy, memory in zip(self.previous_inputs, memories):
            copy[:] = memory
        self.values = self._build(self.blocks[0], memories)
        if warm_up_values is not None:
            self.callee.timed_call(warm_up_values)

    def run(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        if self.values is None:  # `decodebench debug` calls `run` without `_fetch`.
            self._fetch(inputs)
        values, self.values = self.values or (), None
        self.answer = outputs, *self.callee.timed_call(values)

    def _deliver(self) -> tuple[int, int]:
        """Writes the result into the outputs, off the clock, and returns when the function's call began and ended."""
        outputs, result_leaves, began, ended = self.answer
        del self.answer
        self.dtypes |= write_outputs(result_leaves, outputs)
        self.is_short |= self.may_warm_up and ended - began < SHORT_CALL_NS
        return began, ended

    def _answer(self, arguments_file: Path, answer_file: Path) -> None:
        """Calls the function on the hard arguments that the workload has written, and writes its result."""
        values = pickle.loads(arguments_file.read_bytes()).build(self.arguments)
        result_leaves = self.callee.call(values)
        portable = {name: as_array(name, leaf) if is_torch(leaf) else leaf for name, leaf in result_leaves.items()}
        answer_file.write_bytes(pickle.dumps(portable))

    def report(self, host: Host) -> None:
        host.precision(self.precision or precision_of(self.dtypes))
        for remark in self.remarks:
            host.remark(remark)
