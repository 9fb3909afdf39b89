"""Reads tensors from a safetensors file, or from the shards that an index lists."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import torch

DTYPES = {
    "F64": "float64", "F32": "float32", "F16": "float16", "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3fn", "F8_E5M2": "float8_e5m2", "I64": "int64", "I32": "int32",
}  # fmt: skip


class TensorFiles:
    def __init__(self, path: Path) -> None:
        holders = json.loads(path.read_bytes())["weight_map"] if path.suffix == ".json" else {}
        self.metadata: dict[str, str] = {}
        self._entries: dict[str, tuple[Path, int, dict[str, Any]]] = {}
        for part in sorted(set(holders.values())) or [path.name]:
            with open(path.parent / part, "rb") as file:
                header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
                self.metadata.update(header.pop("__metadata__", None) or {})
                for name, entry in header.items():
                    if not holders or holders.get(name) == part:
                        self._entries[name] = path.parent / part, file.tell(), entry

    def names(self) -> list[str]:
        return list(self._entries)

    def read(self, name: str) -> torch.Tensor:
        """In fp32."""
        path, start, entry = self._entries[name]
        begin, end = entry["data_offsets"]
        with open(path, "rb") as file:
            file.seek(start + begin)
            values = torch.frombuffer(bytearray(file.read(end - begin)), dtype=getattr(torch, DTYPES[entry["dtype"]]))
        # A copy, so that it has PyTorch's own alignment.
        return values.reshape(entry["shape"]).to(torch.float32, copy=True)
