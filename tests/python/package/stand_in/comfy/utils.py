from safetensors.torch import load_file


class ProgressBar:
    def __init__(self, total):
        self.total, self.seen = total, []
        ProgressBar.last = self

    def update_absolute(self, value):
        self.seen.append(value)


def load_torch_file(file, return_metadata):
    return (load_file(file), None) if return_metadata else load_file(file)
