"""Puts decodebench's node pack into a ComfyUI folder. Run it with the Python that runs ComfyUI."""

import argparse
import shutil
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m decodebench.comfyui", description=__doc__)
    parser.add_argument("folder", type=Path, help="ComfyUI's folder, which holds custom_nodes")
    packs = parser.parse_args().folder.expanduser() / "custom_nodes"
    if not packs.is_dir():
        parser.error(f"there is no folder {packs}; name the one that holds custom_nodes")
    source, target = Path(__file__).with_name("pack") / "__init__.py", packs / "decodebench-nodes" / "__init__.py"
    try:
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(source, target)
    except OSError as error:
        parser.error(str(error))
    print(f"Wrote {target}. Restart ComfyUI, and add the node 'VAE Decode (decodebench)'.")


if __name__ == "__main__":
    main()
