"""The workload's three blended tilings in PyTorch, written independently of the plugins' schedule.

The rivals tile with it, and the tests' known answers are made with it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

Decode = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Tiling:
    scheme: str
    tile: int  # in latent cells, or 0 for untiled
    overlap: int  # in latent cells
    scale: int  # the pixels along one side of a latent cell

    @staticmethod
    def effective(scheme: str, tile: int, overlap: int, scale: int, longest_side: int) -> Tiling:
        """Returns the tiling that is really used: none for `exact`, or if one tile holds the whole picture.

        For `comfyui`, the overlap is capped as ComfyUI caps it.
        """
        comfyui = scheme == "comfyui"
        if scheme == "exact" or longest_side <= (tile // 2 if comfyui else tile):
            tile = 0
        return Tiling(scheme, tile, min(overlap, tile // 4) if comfyui else overlap, scale)

    def decode(self, decode: Decode, latent: Tensor) -> Tensor:
        tile = self.tile
        if tile == 0:
            return decode(latent)
        if self.scheme == "diffusers":
            return self._cross_faded(decode, latent)
        shapes = [(tile, tile)] + ([(2 * tile, tile // 2), (tile // 2, 2 * tile)] if self.scheme == "comfyui" else [])
        return torch.stack([self._feathered(decode, latent, *shape) for shape in shapes]).mean(0)

    def _feather(self, length: int, device: torch.device) -> Tensor:
        """Returns a tile's weights along one axis, which rise and fall linearly over the overlap."""
        ramp = self.overlap * self.scale
        if not 0 < ramp < length:
            return torch.ones(length, device=device)
        rising = (torch.arange(1, length + 1, device=device) / ramp).clamp(max=1)
        return rising * rising.flip(0)

    def _feathered(self, decode: Decode, latent: Tensor, height: int, width: int) -> Tensor:
        """Decodes one grid of tiles, and gives each pixel the weighted mean of the tiles that cover it."""

        def starts(length: int, side: int) -> range:
            return range(0, 1 if length <= side else length - self.overlap, side - self.overlap)

        weight_sums = torch.zeros([side * self.scale for side in latent.shape[2:]], device=latent.device)
        total = None
        for y in starts(latent.shape[2], height):
            for x in starts(latent.shape[3], width):
                piece = decode(latent[:, :, y : y + height, x : x + width])
                total = weight_sums.new_zeros(*piece.shape[:2], *weight_sums.shape) if total is None else total
                rows, columns = piece.shape[2:]
                mask = torch.outer(self._feather(rows, latent.device), self._feather(columns, latent.device))
                top, left = y * self.scale, x * self.scale
                total[:, :, top : top + rows, left : left + columns] += piece * mask
                weight_sums[top : top + rows, left : left + columns] += mask
        return total / weight_sums

    def _cross_faded(self, decode: Decode, latent: Tensor) -> Tensor:
        """Tiles as diffusers does: each tile fades in from the tile above it, and then from the one to its left."""

        def fade_in(neighbour: Tensor, piece: Tensor, axis: int) -> None:
            seam = min(self.overlap * self.scale, piece.shape[axis])
            ramp = torch.arange(seam, device=piece.device).reshape(-1, *[1] * (3 - axis)) / max(seam, 1)
            edge = piece.narrow(axis, 0, seam)
            edge.copy_(torch.lerp(neighbour.narrow(axis, neighbour.shape[axis] - seam, seam), edge, ramp))

        step = self.tile - self.overlap
        above: list[Tensor] = []
        strips = []
        for y in range(0, latent.shape[2], step):
            row: list[Tensor] = []
            for x in range(0, latent.shape[3], step):
                # Copy the tile, because a CUDA graph writes every tile to the same buffer.
                piece = decode(latent[:, :, y : y + self.tile, x : x + self.tile]).to(torch.float32, copy=True)
                if above:
                    fade_in(above[len(row)], piece, 2)
                if row:
                    fade_in(row[-1], piece, 3)
                row.append(piece)
            strips.append(torch.cat([piece[:, :, : step * self.scale, : step * self.scale] for piece in row], 3))
            above = row
        return torch.cat(strips, 2)
