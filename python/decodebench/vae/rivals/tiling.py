"""The workload's three blended tilings, in PyTorch. Tiles and overlaps are in latent cells."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

Decode = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Tiling:
    scheme: str
    tile: int  # 0 for untiled
    overlap: int
    scale: int

    @staticmethod
    def effective(scheme: str, tile: int, overlap: int, scale: int, longest_side: int) -> Tiling:
        """Untiled if exact or if one tile holds the picture, and with the overlap capped as ComfyUI caps it."""
        comfyui = scheme == "comfyui"
        if scheme == "exact" or longest_side <= (tile // 2 if comfyui else tile):
            tile = 0
        return Tiling(scheme, tile, min(overlap, tile // 4) if comfyui else overlap, scale)

    def decode(self, decode: Decode, latent: Tensor) -> Tensor:
        tile = self.tile
        if tile == 0:
            return decode(latent)
        if self.scheme == "diffusers":
            return self._blended(decode, latent)
        shapes = [(tile, tile)] + ([(2 * tile, tile // 2), (tile // 2, 2 * tile)] if self.scheme == "comfyui" else [])
        return torch.stack([self._feathered(decode, latent, *shape) for shape in shapes]).mean(0)

    def _fade(self, length: int, device: torch.device) -> Tensor:
        ramp = self.overlap * self.scale
        if not 0 < ramp < length:
            return torch.ones(length, device=device)
        rising = (torch.arange(1, length + 1, device=device) / ramp).clamp(max=1)
        return rising * rising.flip(0)

    def _feathered(self, decode: Decode, latent: Tensor, height: int, width: int) -> Tensor:
        def starts(length: int, side: int) -> range:
            return range(0, 1 if length <= side else length - self.overlap, side - self.overlap)

        shares = torch.zeros([side * self.scale for side in latent.shape[2:]], device=latent.device)
        total = None
        for y in starts(latent.shape[2], height):
            for x in starts(latent.shape[3], width):
                piece = decode(latent[:, :, y : y + height, x : x + width])
                total = shares.new_zeros(*piece.shape[:2], *shares.shape) if total is None else total
                rows, columns = piece.shape[2:]
                mask = torch.outer(self._fade(rows, latent.device), self._fade(columns, latent.device))
                top, left = y * self.scale, x * self.scale
                total[:, :, top : top + rows, left : left + columns] += piece * mask
                shares[top : top + rows, left : left + columns] += mask
        return total / shares

    def _blended(self, decode: Decode, latent: Tensor) -> Tensor:
        def mix(neighbour: Tensor, piece: Tensor, axis: int) -> None:
            seam = min(self.overlap * self.scale, piece.shape[axis])
            own = torch.arange(seam, device=piece.device).reshape(-1, *[1] * (3 - axis)) / max(seam, 1)
            edge = piece.narrow(axis, 0, seam)
            edge.copy_(torch.lerp(neighbour.narrow(axis, neighbour.shape[axis] - seam, seam), edge, own))

        step = self.tile - self.overlap
        above: list[Tensor] = []
        strips = []
        for y in range(0, latent.shape[2], step):
            row: list[Tensor] = []
            for x in range(0, latent.shape[3], step):
                # A copy, since a CUDA graph writes each tile to the same place.
                piece = decode(latent[:, :, y : y + self.tile, x : x + self.tile]).to(torch.float32, copy=True)
                if above:
                    mix(above[len(row)], piece, 2)
                if row:
                    mix(row[-1], piece, 3)
                row.append(piece)
            strips.append(torch.cat([piece[:, :, : step * self.scale, : step * self.scale] for piece in row], 3))
            above = row
        return torch.cat(strips, 2)
