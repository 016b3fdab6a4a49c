format: 2
title: Synthetic tests, with a column for each age
data: {file: synthetic_tests.csv, synthetic: true}
target: {column: 28 d, unit: MPa, ages: {7 d: 7, 28 d: 28}, possible: [0, 110]}
inputs:
  - {column: Cement, role: cement}
  - {column: Slag, role: slag}
  - {column: Water, role: water}
  - {column: Curing, levels: {1: air, 2: wet, 3: (blank)}}
  - {column: Age, unit: days, role: age, default: 28}
