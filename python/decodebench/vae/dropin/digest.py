"""Digests tensors on their own device, at about the speed at which memory can be read.

A tensor's bytes are laid out in rows of 64-bit words, and each row and each column is summed. The sums are of integers,
so no change is lost to rounding. To go unseen, changes would have to cancel in every row and column that they touch.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy
import torch

# The number of words in a row. It is prime, so that no regular pattern in a filter lines up with the columns.
ROW = 509
# On a CPU, this many rows are summed at a time, so that the second sum finds them in the cache.
ROWS_AT_A_TIME = 128
MIN_BYTES_FOR_THREADS = 16 << 20


def _bytes_in_memory(tensor: torch.Tensor) -> torch.Tensor:
    if not tensor.is_contiguous():
        tensor = tensor.permute(sorted(range(tensor.ndim), key=lambda axis: -tensor.stride(axis))).contiguous()
    return tensor.detach().view(-1).view(torch.uint8)


def _sums_on_cpu(data: Any) -> bytes:
    whole = len(data) - len(data) % (8 * ROW)
    if whole == 0:
        return bytes(data)
    words = data[:whole].view("int64").reshape(-1, ROW)
    rows, columns = [], numpy.zeros(ROW, "int64")
    for start in range(0, len(words), ROWS_AT_A_TIME):
        block = words[start : start + ROWS_AT_A_TIME]
        rows.append(block.sum(1))
        columns += block.sum(0)
    return b"".join([*rows, columns, data[whole:]])


def _sums_on_gpu(data: torch.Tensor) -> torch.Tensor:
    """Gives the bytes that `_sums_on_cpu` would, so that moving a model is no change."""
    whole = len(data) - len(data) % (8 * ROW)
    if whole == 0:
        return data
    aligned = data if data.storage_offset() % 8 == 0 else data.clone()
    words = aligned[:whole].view(torch.int64).view(-1, ROW)
    return torch.cat([words.sum(1).view(torch.uint8), words.sum(0).view(torch.uint8), data[whole:]])


def digest(tensors: Collection[torch.Tensor]) -> bytes:
    """Reads every value, since a tensor's version does not count the changes that are made through `.data`."""
    result = hashlib.sha256(repr([tensor.stride() for tensor in tensors]).encode())
    by_device: dict[torch.device, list[torch.Tensor]] = {}
    for tensor in tensors:
        if tensor.numel() > 0:
            by_device.setdefault(tensor.device, []).append(_bytes_in_memory(tensor))
    for device, buffers in by_device.items():
        if device.type != "cpu":
            result.update(torch.cat([_sums_on_gpu(data) for data in buffers]).cpu().numpy())
            continue
        # NumPy sums integers twice as fast as PyTorch does, but on one thread.
        # `Tensor.numpy` would forbid resizing the storage for good, and offloading does that.
        arrays = [numpy.from_dlpack(data) for data in buffers]
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            each: Any = pool.map if sum(map(len, arrays)) >= MIN_BYTES_FOR_THREADS else map
            for sums in each(_sums_on_cpu, arrays):
                result.update(sums)
    return result.digest()
