"""Times the `pytorch` variant under decodebench and the same call alone, in alternating processes.

Run it with an interpreter that has PyTorch. Both sides copy the picture into an output that they were given.
Other load on the machine can slow seconds of calls, so each side's quickest call is compared as well as its median.
"""

import argparse
import importlib
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def time_alone(options: argparse.Namespace) -> dict[str, float]:
    sys.path.insert(0, str(options.build / "lib/decodebench/python"))
    torch = importlib.import_module("torch")
    weights, config = importlib.import_module("decodebench.vae.rivals.weights").read_weights(options.weights)
    family = importlib.import_module("decodebench.vae.rivals.families").family_of(weights)
    module = family.torch_decoder(weights, config).eval()
    latent = torch.empty(1, 4, options.size // 8, options.size // 8)
    picture = torch.empty(1, 3, options.size, options.size)
    times = []
    for _ in range(options.warmup + 1 + options.calls):
        latent.normal_()
        start = time.perf_counter()
        with torch.no_grad():
            picture.copy_(module(latent))
        times.append(time.perf_counter() - start)
    return {"median_s": statistics.median(times[-options.calls :]), "min_s": min(times[-options.calls :])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--model", default="taesd")
    parser.add_argument("--size", type=int, default=96)
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--calls", type=int, default=150)
    parser.add_argument("--warmup", type=int, default=2)
    parser.add_argument("--weights", help="time the call alone, on this file")
    options = parser.parse_args()
    if options.weights:
        print(json.dumps(time_alone(options)))
        return
    with tempfile.TemporaryDirectory() as folder:
        case = {"model": options.model, "height": options.size, "width": options.size}
        settings = {"iterations": options.calls, "replicates": 1, "warmup": options.warmup}
        campaign = Path(folder, "one.yaml")
        campaign.write_text(
            json.dumps(
                {"workload": "vae_decode", "device": "cpu", "variants": ["pytorch"], "defaults": case | settings}
            )
        )

        def raced() -> dict:
            flags = ["--interpreter", sys.executable, "--format=json", "--quiet", "--db", f"{folder}/store.db"]
            summary = subprocess.check_output([options.build / "bin/decodebench", "run", campaign, *flags])
            return json.loads(summary)["results"][0]

        alone_argv = [sys.executable, *sys.argv, "--weights", raced()["parameters"]["weights"]]
        sides = {"raced": raced, "alone": lambda: json.loads(subprocess.check_output(alone_argv))}
        pairs = [
            {name: sides[name]() for name in sorted(sides, reverse=pair % 2 == 1)} for pair in range(options.pairs)
        ]
    for figure in ("median_s", "min_s"):
        logs = [math.log(pair["raced"][figure] / pair["alone"][figure]) for pair in pairs]
        times = ", ".join(
            f"{name} {1e3 * statistics.median(pair[name][figure] for pair in pairs):.2f} ms" for name in sides
        )
        error = statistics.stdev(logs) / math.sqrt(len(logs))
        print(f"{figure}: {times}; ratio {math.exp(statistics.mean(logs)):.3f} (standard error {error:.3f})")


if __name__ == "__main__":
    main()
