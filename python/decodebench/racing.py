"""Races Python functions, each in a process of its own, through the `decodebench` command."""

from __future__ import annotations

import functools
import html
import inspect
import io
import json
import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from decodebench._command import output_of
from decodebench._race.cache import PRELOAD_NAME, SCRIPT_NAME, race_folder

COMPILED = "torch.compile"


class Race:
    """A finished race. It prints as the summary, and a notebook shows it as the report."""

    def __init__(self, summary: dict[str, Any], db: Path) -> None:
        self.summary = summary  # as `decodebench report --format json` gives it
        self.db = db
        self.run_id: int = summary["run"]["id"]
        self._text, self.html = (
            output_of("report", str(self.run_id), "--db", db, "--format", kind) for kind in ("text", "html")
        )

    @property
    def statuses(self) -> dict[str, str]:
        """Each function's status, such as ok, wrong, error or crashed."""
        return {result["variant"]: result["status"] for result in self.summary["results"]}

    @property
    def speedups(self) -> dict[str, float]:
        """Each function's speedup over the first. A function that failed or was wrong is left out."""
        return {each["variant"]: each["speedup"] for each in self.summary["comparisons"] if each["speedup"]}

    @property
    def verdicts(self) -> dict[str, str]:
        return {each["variant"]: each["verdict"] for each in self.summary["comparisons"] if each["speedup"]}

    @property
    def details(self) -> str:
        """The summary with all its figures and notes, as `decodebench report --details` prints it."""
        return output_of("report", str(self.run_id), "--db", self.db, "--details")

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # The iframe keeps the page's styles and the notebook's apart.
        style = "width: 100%; height: 640px; border: 0"
        attributes = f'title="decodebench" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"'
        return f"<iframe {attributes}></iframe>"


def with_lru_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pickled(description: str, value: object) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            # A cached function would be pickled by name, and a worker cannot import the caller's script.
            if isinstance(obj, functools._lru_cache_wrapper) and obj.__module__ == "__main__":
                return with_lru_cache, (obj.__wrapped__, obj.cache_parameters())
            return super().reducer_override(obj)

    file = io.BytesIO()
    try:
        Pickler(file).dump(value)
        return file.getvalue()
    except Exception as error:
        raise TypeError(f"{description} cannot be sent to a process of its own: {error}") from error


def with_shared_parameters(functions: Mapping[str, Any]) -> tuple[Mapping[str, Any], list[list[str]]]:
    """If all the functions are PyTorch modules, returns copies with the same parameters, and the remarks on that."""
    from decodebench._race.parameters import is_module, share_parameters

    if not all(map(is_module, functions.values())):
        return functions, []
    copies = {key: pickle.loads(pickled(repr(key), module)) for key, module in functions.items()}
    first, *others = copies.values()
    return copies, share_parameters(first, others)


def domains_text(domains: Mapping[int | str, Any], function: Any) -> str:
    """Writes the domains as the setting `measure.domains`, in which an argument is named by its place."""
    parts = []
    for key, domain in domains.items():
        if isinstance(key, str):
            names = list(inspect.signature(getattr(function, "forward", function)).parameters)
            if key not in names:
                raise ValueError(f"domains: the first function has no argument '{key}'; it has {', '.join(names)}")
        position = names.index(key) if isinstance(key, str) else key
        text = domain if isinstance(domain, str) else "..".join("" if each is None else str(each) for each in domain)
        parts.append(f"argument {position + 1}={text}")
    return ", ".join(parts)


def race(
    functions: Mapping[str, Callable[..., Any]],
    inputs: Any = (),
    *,
    name: str | None = None,
    db: str | os.PathLike[str] = "decodebench.db",
    label: str | None = None,
    vary_inputs: bool = True,
    hard_inputs: bool | str | Sequence[str] = True,
    domains: Mapping[int | str, Any] | None = None,
    share_parameters: bool = True,
    compile: bool = False,
    quiet: bool = False,
    profile: bool = False,
    **settings: Any,
) -> Race:
    """Races the functions on the same arguments. The first is the baseline, and gives the right answers.

    `inputs` is one argument, a tuple of them, or a function that draws them from a numpy.random.Generator.
    `settings` are those of a campaign's case, such as time_budget="10s" or tolerance=1e-3.
    `domains` limits the values of hard inputs, as in {"x": (0, 1), "weights": "positive", "mask": "fixed"}.
    PyTorch modules are raced as copies with the same parameters, unless `share_parameters` is false.
    With `compile`, the first function also races under torch.compile, and speedups are given over that too.
    With `profile`, the summary also shows the functions whose time changed most. That needs py-spy.
    """
    import cloudpickle

    from decodebench._race.arguments import Arguments
    from decodebench._race.module_state import ModuleState
    from decodebench._race.state import CallerState

    if not isinstance(functions, Mapping) or len(functions) < 2:
        raise TypeError('give two or more functions by name, as in race({"old": f, "new": g}, inputs=x)')
    for key, function in functions.items():
        if not isinstance(key, str) or not callable(function):
            raise TypeError(f"{key!r} must be a name, and stand for a function; give the function without calling it")
    arguments = Arguments(inputs, cloudpickle.Pickler)
    functions, remarks = with_shared_parameters(functions) if share_parameters else (functions, [])
    title = name or " vs ".join(functions)
    case = {"name": arguments.describe(), "time_budget": "10s", **settings}
    # A function may return the same buffer every time, so each answer is fetched before the next call.
    measure: dict[str, Any] = {"input_ring": 1, "vary_input": vary_inputs}
    if hard_inputs is not True:
        measure["hard_inputs"] = hard_inputs if isinstance(hard_inputs, (bool, str)) else ", ".join(hard_inputs)
    if domains:
        measure["domains"] = domains_text(domains, next(iter(functions.values())))
    if compile:
        measure["second_baseline"] = COMPILED
    case["measure"] = {**measure, **case.get("measure", {})}
    pickles = {f"function{i}.pickle": pickled(repr(key), each) for i, (key, each) in enumerate(functions.items())}
    all_use_torch = "torch" in sys.modules and (arguments.uses_torch or all(b"torch" in p for p in pickles.values()))
    setup = {
        "path": [os.path.abspath(each) for each in sys.path],
        "count": len(functions),
        "remarks": remarks,
        "preload": ["numpy.ma", CallerState.__module__, ModuleState.__module__, *(["torch"] if all_use_torch else [])],
    }
    files = {
        "setup.json": json.dumps(setup).encode(),
        "arguments.pickle": pickled("inputs", arguments),
        "state.pickle": pickled("the state of NumPy or PyTorch", CallerState()),
        "modules.pickle": pickle.dumps(ModuleState([*functions.values(), arguments])),
        **pickles,
    }
    if arguments.specs and not callable(inputs):
        case["input"] = "arrays.safetensors"
        files["arrays.safetensors"] = arguments.as_safetensors(inputs)
    variants = [{"name": key, "use": f"function{i}"} for i, key in enumerate(functions)]
    if compile:
        variants.insert(1, {"name": COMPILED, "use": "compiled"})
    campaign = {"name": title, "workload": "functions", "device": "cpu", "plugins": [SCRIPT_NAME]}
    files["race.yaml"] = json.dumps({**campaign, "variants": variants, "cases": [case]}, ensure_ascii=False).encode()
    store = Path(db).expanduser().absolute()
    flags = ["--interpreter", sys.executable, "--format=json", *([f"--label={label}"] if label else [])]
    if profile:
        flags.append("--profile")
    with race_folder(files) as folder:
        env = {"DECODEBENCH_PRELOAD": str(folder / PRELOAD_NAME)}
        summary = output_of("run", folder / "race.yaml", "--db", store, *flags, show_progress=not quiet, env=env)
    return Race(json.loads(summary), store)
