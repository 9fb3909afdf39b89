"""Makes a clone of this repository a node pack for ComfyUI. The node comes from the package that pip installs."""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent

if __name__ == "decodebench":
    # Python was started beside the clone, and took it for the package. This hands over to the real one.
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != FOLDER.parent]
    spec = importlib.machinery.PathFinder.find_spec(__name__, elsewhere)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"decodebench is not installed; run: {sys.executable} -m pip install {FOLDER}")
    sys.modules[__name__] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[__name__])
elif importlib.util.find_spec("decodebench") is None:
    raise ModuleNotFoundError(
        f"decodebench did not build. To see what it lacks, run: {sys.executable} -m pip install {FOLDER}"
    )
else:
    from decodebench.comfyui.pack import NODE_CLASS_MAPPINGS, NODE_DISPLAY_NAME_MAPPINGS  # noqa: F401
