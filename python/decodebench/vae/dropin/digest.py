"""Digests tensors on their own device, at about the speed at which memory can be read."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

import torch

# The number of 64-bit words in a row. It is prime, so that no regular pattern in a filter lines up with the columns.
ROW = 509
# So many rows are summed at a time, so that the second sum finds them in the cache.
ROWS_AT_A_TIME = 1024


def _sums(tensor: torch.Tensor) -> list[torch.Tensor]:
    """Lays the tensor's bytes out in rows. Returns the sum of each row and of each column, and the bytes left over.

    The sums are of integers, so no change is lost to rounding. To go unseen, changes would have to cancel exactly in
    every row and in every column that they touch.
    """
    in_memory_order = tensor.detach().permute(sorted(range(tensor.ndim), key=lambda axis: -tensor.stride(axis)))
    data = in_memory_order.contiguous().view(-1).view(torch.uint8)
    whole = len(data) - len(data) % (8 * ROW)
    if whole == 0:
        return [data]
    aligned = data if data.storage_offset() % 8 == 0 else data.clone()
    words = aligned[:whole].view(torch.int64).view(-1, ROW)
    sums = [rows.sum(axis).view(torch.uint8) for rows in words.split(ROWS_AT_A_TIME) for axis in (1, 0)]
    return [*sums, data[whole:]]


def digest(tensors: Iterable[torch.Tensor]) -> bytes:
    """Reads every value, since a tensor's version does not count the changes that are made through `.data`."""
    parts: dict[torch.device, list[torch.Tensor]] = {}
    result = hashlib.sha256()
    for tensor in tensors:
        result.update(repr(tensor.stride()).encode())
        if tensor.numel() > 0:
            parts.setdefault(tensor.device, []).extend(_sums(tensor))
    for on_one_device in parts.values():
        result.update(torch.cat(on_one_device).cpu().numpy().tobytes())
    return result.digest()
