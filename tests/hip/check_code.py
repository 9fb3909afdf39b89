"""Checks the machine code of our kernels for one AMD target, as the built plugins carry it.

Usage: check_code.py TARGET COMPILER FILE...

It prints what it measured of each matrix kernel, and then every rule that is broken.
"""

import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    """What a unit offers: a workgroup processor on RDNA, and a compute unit on CDNA."""

    product: str  # how its matrix instructions begin
    registers: int  # of each of the unit's four SIMDs, for a lane
    granule: int  # in which they are given out
    shared_bytes: int
    waves: int  # that a block puts on each SIMD
    blocks: int  # that each matrix kernel is meant to fit at once


RDNA = Target("v_wmma", 1536, 24, 128 << 10, 2, 3)
CDNA = Target("v_mfma", 512, 8, 64 << 10, 1, 2)
TARGETS = {"gfx1100": RDNA, "gfx1151": RDNA, "gfx1201": RDNA, "gfx90a": CDNA, "gfx942": CDNA}

MOST_LOADS_FOR_A_PRODUCT = 1.0
MOST_EPILOGUE = 1500


@dataclass(frozen=True)
class Instruction:
    address: int
    name: str
    operands: str
    target: int | None  # of a branch


@dataclass(frozen=True)
class Kernel:
    name: str
    facts: dict[str, int]
    code: list[Instruction]


def code_objects(file: Path, target: str) -> Iterator[bytes]:
    """A library holds one of clang's offload bundles for each source file."""
    data = file.read_bytes()
    for bundle in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", data):
        (count,) = struct.unpack_from("<Q", data, bundle.end())
        at = bundle.end() + 8
        for _ in range(count):
            offset, size, length = struct.unpack_from("<QQQ", data, at)
            at += 24 + length
            if data[at - length : at].endswith(b"-" + target.encode()):
                yield data[bundle.start() + offset :][:size]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def instructions(listing: str, start: int) -> list[Instruction]:
    lines = re.findall(r"(?m)^\t(\w+)(.*?)// ([0-9A-F]+):.*?(?:\+0x([0-9a-f]+)>)?$", listing)
    return [
        Instruction(int(address, 16), name, operands, start + int(jump, 16) if jump else None)
        for name, operands, address, jump in lines
        if name not in ("s_code_end", "s_nop")
    ]


def kernels_in(code: bytes, compiler: str) -> Iterator[Kernel]:
    def tool(name: str) -> str:
        return output_of(compiler, "-print-prog-name=llvm-" + name).strip()

    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(code)
        notes = output_of(tool("readelf"), "--notes", file.name)
        listing = output_of(tool("objdump"), "--disassemble", file.name)
    facts = {
        name: {key: int(value) for key, value in re.findall(r"(?m)^    \.(\w+): +(\d+)$", entry)}
        for entry in re.split(r"(?m)^  - ", notes)
        for name in re.findall(r"(?m)^    \.name: +(\w+)$", entry)
    }
    parts = re.split(r"(?m)^([0-9a-f]+) <(\w+)>:$", listing)
    for start, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        readable = output_of(tool("cxxfilt"), name).replace("(anonymous namespace)", "")
        short = re.sub(r"^void |\w*::|\(.*\n", "", readable)
        yield Kernel(short, facts[name], instructions(body, int(start, 16)))


def count(code: list[Instruction], *beginnings: str) -> int:
    return sum(each.name.startswith(beginnings) for each in code)


def main_loop(code: list[Instruction], product: str) -> list[Instruction]:
    """The shortest loop among those with the most products."""
    loops = (
        [each for each in code if branch.target <= each.address <= branch.address]
        for branch in code
        if branch.target is not None
    )
    with_products = (loop for loop in loops if count(loop, product))
    return max(with_products, key=lambda loop: (count(loop, product), -len(loop)), default=[])


def least_cover(loop: list[Instruction], product: str) -> int:
    """The fewest products between a load from memory and the wait that it ends.

    Loads return in order, so waiting until n are left waits for all but the last n.
    """
    products = 0
    pending: list[int] = []
    covers = []
    for each in loop * 3:
        products += each.name.startswith(product)
        if each.name.startswith("global_load"):
            pending.append(products)
        if left := re.search(r"vmcnt\((\d+)\)", each.operands):
            while len(pending) > int(left[1]):
                covers.append(products - pending.pop(0))
    return min(covers)


def resident_blocks(kernel: Kernel, target: Target) -> int:
    taken = -(-kernel.facts["vgpr_count"] // target.granule) * target.granule
    shared = max(kernel.facts["group_segment_fixed_size"], 1)
    return min(target.registers // taken // target.waves, target.shared_bytes // shared)


def patch_faults(kernel: Kernel, loop: list[Instruction]) -> Iterator[str]:
    """The rules for gfx1151's convolution."""
    products = count(loop, RDNA.product)
    # A turn of the loop takes 32 channels, in a step for each column of taps over 16 of them.
    taps = int(kernel.name.split(", ")[1])
    step = products // (1 if taps == 1 else 2 * taps)
    loads = count(loop, "ds_load") / products
    cover = least_cover(loop, RDNA.product)
    epilogue = sum(each.address > loop[-1].address for each in kernel.code)
    print(f"    {loads:.2f} LDS loads a product; cover {cover} of {step}; epilogue {epilogue}")
    if count(loop, "ds_load") != count(loop, "ds_load_b128"):
        yield "loads fewer than 128 bits at a time from LDS"
    if loads > MOST_LOADS_FOR_A_PRODUCT:
        yield f"has {loads:.2f} LDS loads for each product"
    if cover < step:
        yield f"waits for a load after {cover} of a step's {step} products"
    if epilogue >= MOST_EPILOGUE:
        yield f"has an epilogue of {epilogue} instructions"


def is_matrix_kernel(kernel: Kernel) -> bool:
    return bool(re.match(r"(patch|product|attention)_kernel<(?!float)", kernel.name))


def faults(kernel: Kernel, target_name: str) -> Iterator[str]:
    target = TARGETS[target_name]
    if scratch := kernel.facts["private_segment_fixed_size"]:
        yield f"spills {scratch} bytes"
    if not is_matrix_kernel(kernel):
        return
    loop = main_loop(kernel.code, target.product)
    blocks = resident_blocks(kernel, target)
    print(
        f"{kernel.name}: {kernel.facts['vgpr_count']} registers, "
        f"{kernel.facts['group_segment_fixed_size']} bytes of LDS, {blocks} blocks, "
        f"{count(loop, target.product)} products in a loop of {len(loop)}"
    )
    if blocks < target.blocks:
        yield f"fits {blocks} blocks at once, not {target.blocks}"
    if not loop:
        yield f"has no {target.product} in a loop"
    elif target_name == "gfx1151" and kernel.name.startswith("patch"):
        yield from patch_faults(kernel, loop)


def main(target: str, compiler: str, *files: str) -> int:
    broken = []
    seen = set()
    for file in map(Path, files):
        objects = list(code_objects(file, target))
        if not objects:
            broken.append(f"{file.name} has no code for {target}")
        for kernel in (each for code in objects for each in kernels_in(code, compiler)):
            seen.add(kernel.name.split("_kernel")[0])
            broken += [f"{kernel.name} {fault}" for fault in faults(kernel, target)]
    broken += [f"there is no {name} kernel" for name in {"patch", "product", "attention"} - seen]
    for line in broken:
        print("Broken:", line)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
