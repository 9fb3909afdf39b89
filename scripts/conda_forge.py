"""Installs packages from conda-forge in a folder. It needs py-rattler, and neither conda nor micromamba."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(folder: Path, specs: list[str], with_dependencies: bool) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    if not with_dependencies:
        names = {spec.split("=")[0] for spec in specs}
        records = [record for record in records if record.name.normalized in names]
    await rattler.install(records, target_prefix=folder, show_progress=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("specs", nargs="+", metavar="NAME=VERSION")
    parser.add_argument("--no-deps", action="store_true", help="install only the named packages")
    arguments = parser.parse_args()

    # The receipt is written last, so an interrupted installation is repeated. It names the
    # folder, because packages have that path written into them and break if they are moved.
    folder = arguments.folder.resolve()
    receipt, wanted = folder / "installed.txt", "\n".join([str(folder), *arguments.specs])
    if receipt.exists() and receipt.read_text() == wanted:
        return 0
    print(f"Installing in {arguments.folder}: {' '.join(arguments.specs)}", file=sys.stderr)
    try:
        asyncio.run(install(folder, arguments.specs, not arguments.no_deps))
    except Exception as error:  # rattler's exceptions have no base class of their own
        print(f"conda-forge's packages could not be installed: {error}", file=sys.stderr)
        return 1
    receipt.write_text(wanted)
    return 0


if __name__ == "__main__":
    # rattler's threads cannot be stopped, and sometimes crash an interpreter that is shutting down.
    # So the process ends without that shutdown.
    os._exit(main())
