"""The workload torch_modules, whose cases are problems in KernelBench's format, and its variants.

PyTorch is imported only when a case needs it, so that listing what this file offers is quick.
"""

from __future__ import annotations

from pathlib import Path

import decodebench
from decodebench import Case, Job, Parameter
from decodebench._race.variant import CallingVariant
from decodebench._race.workload import TOLERANCES, CallingWorkload

PARAMETERS = [
    Parameter("problem", None, "The file that defines Model, get_inputs and get_init_inputs", "path", required=True),
    Parameter("sizes", None, "Overrides of its sizes, as in 'batch_size=4; dim=1024'"),
    Parameter("torch_device", "auto", "cpu, cuda or cuda:N; auto is a GPU if PyTorch has one"),
]


@decodebench.workload("torch_modules", reference="eager", tolerances=TOLERANCES, parameters=PARAMETERS)
class Modules(CallingWorkload):
    """A PyTorch module in KernelBench's format"""

    def resolve(self, case: Case) -> None:
        from decodebench._race.modules import resolve_problem

        resolve_problem(self, case)


@decodebench.variant("torch_modules", "eager")
class Eager(CallingVariant):
    """The problem's own Model"""

    def __init__(self, job: Job) -> None:
        from decodebench._race.modules import open_module

        super().__init__(*open_module(job.parameters), job.parameters["precision"])


@decodebench.variant("torch_modules", "compiled")
class Compiled(CallingVariant):
    """The problem's own Model, under torch.compile"""

    takes_hard_inputs = False

    def __init__(self, job: Job) -> None:
        from decodebench._race.modules import open_module

        arguments, callee, remarks = open_module(job.parameters)
        super().__init__(arguments, callee.compiled(), remarks, job.parameters["precision"])


@decodebench.variant("torch_modules", "candidate", options=[Parameter("file", None, "It defines ModelNew", "path")])
class Candidate(CallingVariant):
    """The ModelNew of a file"""

    def __init__(self, job: Job) -> None:
        if "file" not in job.options:
            raise decodebench.Unsupported("it has no file for this problem")
        from decodebench._race.modules import open_module

        super().__init__(*open_module(job.parameters, Path(job.options["file"])), job.parameters["precision"])
