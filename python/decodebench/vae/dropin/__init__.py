"""What `accelerate` and the ComfyUI node share: the choice, for each decode, between our decoder and the stock one."""
