format: 1
title: Synthetic tests, as release 0.1 drafted them
data: {file: synthetic_tests.csv, synthetic: true}
target: {column: 7 d, unit: MPa}
inputs:
  - {column: Cement, role: cement, tolerance: 1.0}
  - {column: Slag, role: slag}
  - {column: Water, role: water, blank: impute}
  - {column: Curing, levels: {1: air, 2: wet}, measured: true}
left_out:
  28 d: 'gives the target away: it is another result of the same test'
