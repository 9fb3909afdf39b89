# A test of the method on this machine: `twin` should come out the same, and the others slower.
name: Calibration
workload: calibration
device: cpu
variants:
  - stencil
  - {name: twin, use: stencil}
  - {name: 2% more work, use: stencil, options: {extra_percent: 2}}
  - {name: 10% more work, use: stencil, options: {extra_percent: 10}}
defaults: {time_budget: 10s}
