"""Counts how often `compare` and `history` find a change between runs of the same code."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

CAMPAIGN = """
workload: calibration
variants: {variants}
defaults: {{time_budget: 400ms}}
cases: [{{name: chained}}, {{name: vector, sweep: vector}}]
"""
# For each basis: the variants, and the drift in percent that `compare` allows when there is no history.
BASES = {"time": ("[stencil]", "7"), "speedup": ("[stencil, {name: again, use: stencil}]", "2")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--runs", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:

        def run_json(basis: str, *arguments: str) -> Any:
            command = [
                options.build / "bin/decodebench",
                *arguments,
                "--db",
                f"{folder}/{basis}.db",
                "--format",
                "json",
            ]
            return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

        for _ in range(options.runs):
            for basis, (variants, _default_drift) in BASES.items():
                Path(folder, "same.yaml").write_text(CAMPAIGN.format(variants=variants))
                run_json(basis, "run", f"{folder}/same.yaml")

        print("| By | No allowance | The usual one | From the history | Change points |\n|---|--:|--:|--:|--:|")
        for basis, (_variants, default_drift) in BASES.items():
            cells = []
            for flags in (["--drift", "0"], ["--drift", default_drift], []):
                compared = [
                    run_json(basis, "compare", str(run - 1), str(run), *flags) for run in range(11, options.runs + 1)
                ]
                alarms = sum(
                    any(pair["verdict"] in ("faster", "slower") for pair in each["comparisons"]) for each in compared
                )
                cells.append(f"{alarms} of {len(compared)}")
            series = [each for each in run_json(basis, "history")["series"] if each["basis"] == basis]
            print(f"| {basis} | {' | '.join(cells)} | {sum(len(each['change_points']) for each in series)} |")


if __name__ == "__main__":
    main()
