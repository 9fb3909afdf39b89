"""The ctypes mirror of the ABI agrees with what a C compiler makes of the headers."""

import ctypes
import importlib.util
import os
import re
import subprocess
from pathlib import Path

from known import SOURCE

from decodebench import _abi

HEADERS = ["decodebench/plugin.h", "decodebench/embedding.h", "decodebench/tuning.h", "ATen/dlpack.h"]
# These are in no C header. Every test of `race` goes through them.
PRIVATE = {"DELIVERY", "Delivery", "HARD_CALLS", "HardCalls"}


def mirrored_facts():
    """Maps C expressions to the values that _abi.py gives them."""
    facts = {}
    for name, value in vars(_abi).items():
        if name in PRIVATE:
            continue
        if name.isupper() and isinstance(value, (int, bytes)):
            facts[f"DCB_{name}"] = value.decode() if isinstance(value, bytes) else value
        elif isinstance(value, type) and ctypes.Structure in value.__bases__:
            struct = name if name.startswith("DL") else "dcb" + re.sub("(?=[A-Z])", "_", name).lower()
            facts[f"sizeof({struct})"] = ctypes.sizeof(value)
            for field, _type in value._fields_:
                facts[f"offsetof({struct}, {field})"] = getattr(value, field).offset
                facts[f"sizeof((({struct}*)0)->{field})"] = getattr(value, field).size
    return facts


def test_every_struct_and_constant_matches_its_header(tmp_path):
    facts = mirrored_facts()
    assert {"DCB_ABI_VERSION", "DCB_REUSE", "offsetof(dcb_plugin, variants)"} <= facts.keys()
    lines = [f"#include <{header}>" for header in ["stddef.h", "stdio.h", *HEADERS]] + ["int main(void) {"]
    for expression, value in facts.items():
        lines.append(f"puts({expression});" if isinstance(value, str) else f'printf("%ld\\n", (long){expression});')
    (tmp_path / "facts.c").write_text("\n".join([*lines, "}"]))
    torch_headers = Path(importlib.util.find_spec("torch").origin).with_name("include")
    flags = ["-std=c11", f"-I{SOURCE / 'core/include'}", f"-I{torch_headers}"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, "facts.c", "-o", "facts"], cwd=tmp_path, check=True)
    compiled = subprocess.check_output([tmp_path / "facts"], text=True).splitlines()
    assert {expression: str(value) for expression, value in facts.items()} == dict(zip(facts, compiled))
