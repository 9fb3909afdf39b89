"""The parts of `decodebench.race`: arguments become a workload's inputs, and results become its outputs."""
