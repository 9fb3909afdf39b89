"""Sets up a problem's module, or a candidate's, in a worker of a race of KernelBench's files."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

import numpy
import torch

from decodebench._race.arguments import Arguments
from decodebench._race.calls import Callee
from decodebench._race.kernelbench import Problem, parse_sizes
from decodebench._race.parameters import share_parameters
from decodebench._race.results import checked_arrays
from decodebench._race.workload import CallingWorkload
from decodebench.plugin import Case, Invalid, Unsupported


def problem_of(parameters: dict[str, Any]) -> Problem:
    torch.set_grad_enabled(False)
    # cuDNN would otherwise round the reference's products to 10 bits, and an exact kernel would look wrong.
    torch.backends.cudnn.allow_tf32 = False
    return Problem(Path(parameters["problem"]), parse_sizes(parameters.get("sizes", "")))


def choose_gpu(name: str) -> Any:
    """Returns the GPU that PyTorch calls by this name, or None for the CPU."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return None
    kind, _, index = name.replace("auto", "cuda").partition(":")
    if kind != "cuda" or not (index or "0").isdigit():
        raise Invalid("torch_device", f"'{name}' is no device; write cpu, cuda or cuda:N, also for an AMD GPU")
    if int(index or 0) >= torch.cuda.device_count():
        raise Invalid("torch_device", f"PyTorch {torch.__version__} finds no GPU '{name}'")
    torch.cuda.set_device(int(index or 0))
    return torch.device("cuda", int(index or 0))


def random_state(gpu: Any) -> bytes:
    states = [torch.get_rng_state(), *([torch.cuda.get_rng_state(gpu)] if gpu else [])]
    return b"".join(state.numpy().tobytes() for state in states)


def answer_to_draw(arguments: Arguments, reference: Callee, seed: int) -> dict[str, Any]:
    """Raises a ValueError if the answer depends on more than the inputs."""
    values = arguments.build(arguments.memory.allocate(), arguments.draw_inputs(seed))
    before = random_state(reference.gpu)
    answer = checked_arrays(reference.call(values))
    if random_state(reference.gpu) != before:
        raise ValueError("its forward draws random numbers, so there is no right answer to check")
    return answer


def resolve_problem(workload: CallingWorkload, case: Case) -> None:
    """Declares a case. A problem that cannot be raced is declined, so that the others of a folder still are."""
    gpu = choose_gpu(case.parameters["torch_device"])
    try:
        problem = problem_of(case.parameters)
        problem.require_room()
        module = problem.build(problem.file.Model)
        [remarks] = share_parameters(module, [])
        arguments, reference = problem.arguments(), Callee(module.to(gpu or "cpu"), gpu)
        answer = answer_to_draw(arguments, reference, 1)
        other_answer = checked_arrays(workload.declare(case, arguments, reference))
    except Exception as error:
        if isinstance(error, Invalid) and error.subject:
            raise
        is_own_message = type(error) in (Invalid, MemoryError, ValueError)
        raise Unsupported(str(error) if is_own_message else f"it raises {type(error).__name__}: {error}") from error
    # A candidate is held to the problem's precision, whichever type it returns.
    case.host.parameter("precision", workload.precision)
    if all(numpy.array_equal(array, other_answer.get(name)) for name, array in answer.items()):
        remarks.append("The problem gave one result for two draws of its inputs, so a constant may pass.")
    case.host.identity("problem", hashlib.sha256(problem.path.read_bytes()).hexdigest())
    if gpu:
        case.host.identity("gpu", torch.cuda.get_device_name(gpu))
        remarks.append(f"The modules ran on {gpu}, which is {torch.cuda.get_device_name(gpu)}.")
    for remark in remarks:
        case.host.remark(remark)


def open_module(parameters: dict[str, Any], candidate_file: Path | None = None) -> tuple[Arguments, Callee, list[str]]:
    """Builds the candidate in this file or, without one, the problem's own module."""
    gpu, problem = choose_gpu(parameters["torch_device"]), problem_of(parameters)
    arguments, modules = problem.arguments(), [problem.build(problem.file.Model)]
    if candidate_file:
        modules.append(problem.build(problem.candidate_class(candidate_file)))
    remarks = share_parameters(modules[0], modules[1:])
    return arguments, Callee(modules[-1].to(gpu or "cpu"), gpu), remarks[-1] if candidate_file else []
