"""Our node for ComfyUI, and ComfyUI's nodes as variants."""
