"""Finds the GPU that PyTorch means among decodebench's devices."""

from __future__ import annotations

from typing import Any

import torch

from decodebench.embedding.device import Device, device_at, open_device
from decodebench.embedding.thread import plugin_thread
from decodebench.plugin import Unsupported

GPU_KINDS = ("hip", "vulkan")


def pci_address(device: torch.device) -> str:
    """Identifies a card. Its number would not do: CUDA_VISIBLE_DEVICES changes it, and Vulkan has its own order."""
    card: Any = torch.cuda.get_device_properties(device) if device.type == "cuda" else None
    if not hasattr(card, "pci_bus_id"):
        raise Unsupported(f"PyTorch does not say which card {device} is; name the device, as in 'vulkan:0'")
    return "{0.pci_domain_id:04x}:{0.pci_bus_id:02x}:{0.pci_device_id:02x}".format(card)


def device_for(stock: torch.device, wanted: str | None) -> Device:
    """Opens the device on which the stock decoder computes, unless `wanted` names another."""
    if stock.type == "cpu" or wanted not in (None, "auto", *GPU_KINDS):
        return plugin_thread.run(lambda: open_device(wanted or "cpu"))
    address = pci_address(stock)
    kinds = (wanted,) if wanted in GPU_KINDS else GPU_KINDS
    return plugin_thread.run(lambda: device_at(address, kinds, stock.index or 0))
