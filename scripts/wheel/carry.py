"""Copies into an installed prefix the toolchain's libraries that it loads, with their licences and a font.

auditwheel would leave out GLib, X11 and the C++ runtime, which it takes to be on every Linux. A server may
lack the first two, and a system with glibc 2.28 has too old a C++ runtime. Each copy gets a private name,
so that it is never mistaken for a library that the user's process has already loaded.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

GCC_RUNTIME = "libgcc_s.so.1"


def run(*command: str | Path) -> list[str]:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def is_binary(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"\x7fELF"


def private_name(library: str) -> str:
    return library.replace(".so", "-decodebench.so", 1)


def libraries_to_carry(binary: Path, toolchain: Path) -> list[str]:
    """Lists the toolchain's libraries that `binary` loads directly. The toolchain's lib folder has no C library."""
    needed = [name for name in run("patchelf", "--print-needed", binary) if (toolchain / "lib" / name).exists()]
    # A process must have only one unwinder, so libgcc stays the system's. Highway is the exception:
    # it unwinds nothing, and needs libgcc's 16-bit conversions, which older systems lack.
    return [name for name in needed if name != GCC_RUNTIME or binary.name.startswith("libhwy")]


def symbols_of(library: Path) -> list[str]:
    rows = [line.split() for line in run("nm", "--dynamic", "--defined-only", "--without-symbol-versions", library)]
    return sorted({name for _, kind, name in rows if kind != "A"})


def rename_symbols(symbols: list[str], binaries: list[Path]) -> None:
    """Prefixes the symbols. A runtime needs more than a private file name, because symbols are bound by name."""
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{name} decodebench_{name}\n" for name in symbols)
        table.flush()
        for binary in binaries:
            run("patchelf", "--rename-dynamic-symbols", table.name, binary)


def rename_versions(runtime: str, binary: Path) -> None:
    """Puts in lower case the symbol versions that `binary` needs from `runtime`, or defines if it is that runtime.

    auditwheel would otherwise take them for versions that the system's runtime must have.
    """
    with binary.open("r+b") as file:
        elf = ELFFile(file)
        # Each record has a version's name, that name's offset in the string table, and its hash's offset in the file.
        records = []
        if (needs := elf.get_section_by_name(".gnu.version_r")) is not None:
            offset = needs["sh_offset"]
            for library, versions in needs.iter_versions():
                position = offset + library["vn_aux"]
                for version in versions if library.name == runtime else ():
                    records.append((version.name, version["vna_name"], position))
                    position += version["vna_next"]
                offset += library["vn_next"]
        if binary.name == runtime:
            definitions = elf.get_section_by_name(".gnu.version_d")
            offset = definitions["sh_offset"]
            for definition, names in definitions.iter_versions():
                name = next(names)
                records.append((name.name, name["vda_name"], offset + 8))
                offset += definition["vd_next"]
        strings = elf.get_section_by_name(".dynstr")["sh_offset"]
        for name, name_offset, hash_offset in records:
            file.seek(strings + name_offset)
            file.write(name.lower().encode())
            file.seek(hash_offset)
            file.write(ELFHashTable.elf_hash(name.lower()).to_bytes(4, sys.byteorder))


def copy_licences(files: list[Path], toolchain: Path, folder: Path) -> None:
    """Gives each package that holds one of `files` a folder, with its licence's name and texts."""
    wanted = {str(file.resolve().relative_to(toolchain)) for file in files}
    for record in toolchain.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if wanted.isdisjoint(package["files"]):
            continue
        package_folder = folder / package["name"]
        package_folder.mkdir(parents=True)
        (package_folder / "ABOUT").write_text(f"{package['name']} {package['version']}, under {package['license']}\n")
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, package_folder, dirs_exist_ok=True)
        for name in package["files"]:
            if name.startswith("share/licenses/"):
                shutil.copy(toolchain / name, package_folder)


def carry(toolchain: Path, cuda: Path, prefix: Path) -> None:
    folder = prefix / "lib/decodebench/libraries"
    folder.mkdir()
    binaries = [file for file in prefix.rglob("*") if file.is_file() and is_binary(file)]
    copies: dict[str, Path] = {}
    for binary in binaries:  # The list grows by each new copy.
        for name in libraries_to_carry(binary, toolchain):
            if name not in copies:
                copies[name] = folder / private_name(name)
                run("strip", "--strip-unneeded", toolchain / "lib" / name, "-o", copies[name])
                run("patchelf", "--set-soname", private_name(name), copies[name])
                binaries.append(copies[name])
            run("patchelf", "--replace-needed", name, private_name(name), binary)
        run("patchelf", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)

    for runtime in {"libstdc++.so.6", GCC_RUNTIME} & copies.keys():
        users = [binary for binary in binaries if private_name(runtime) in run("patchelf", "--print-needed", binary)]
        rename_symbols(symbols_of(copies[runtime]), [copies[runtime], *users])
        for binary in [copies[runtime], *users]:
            rename_versions(private_name(runtime), binary)

    font = toolchain / "fonts/DejaVuSans.ttf"
    fonts = prefix / "share/decodebench/fonts"
    fonts.mkdir()
    for file in (font, Path(__file__).with_name("fonts.conf")):
        shutil.copy(file, fonts)
    originals = [font, *(toolchain / "lib" / name for name in copies)]
    licences = prefix / "share/doc/decodebench/libraries"
    copy_licences(originals, toolchain, licences)
    # NVIDIA's plugins have this linked into them.
    copy_licences(list(cuda.rglob("libcudart_static.a")), cuda, licences)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolchain", type=Path)
    parser.add_argument("cuda", type=Path)
    parser.add_argument("prefix", type=Path)
    arguments = parser.parse_args()
    carry(arguments.toolchain.resolve(), arguments.cuda.resolve(), arguments.prefix)
