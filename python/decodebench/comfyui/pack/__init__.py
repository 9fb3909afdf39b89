"""decodebench's node pack. The node comes from the installed package, so pip keeps it up to date."""

from decodebench.comfyui.node import FastVaeDecode

NODE_CLASS_MAPPINGS = {"DecodebenchVAEDecode": FastVaeDecode}
NODE_DISPLAY_NAME_MAPPINGS = {"DecodebenchVAEDecode": "VAE Decode (decodebench)"}
