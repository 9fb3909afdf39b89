"""The plugin behind `decodebench.race`. It makes arguments a workload's inputs, and results its outputs."""
