"""decodebench's decode node for ComfyUI, and the means to race ComfyUI's own nodes as variants."""
