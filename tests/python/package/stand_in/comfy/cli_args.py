from types import SimpleNamespace

args = SimpleNamespace(cpu=False)
