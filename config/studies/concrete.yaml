format: 1
title: Compressive strength of concrete

data:
  file: data/concrete/concrete.csv
  credit: >-
    © I-Cheng Yeh, Cement and Concrete Research 28(12), 1797-1808 (1998);
    UCI Machine Learning Repository, dataset 165.

target: {column: compressive_strength, label: Compressive strength, aliases: [Strength, fc], unit: MPa}

# Many mixes stand in the table twice, once rounded to whole kilograms: hence the tolerance.
inputs:
  - {column: cement, label: Cement, unit: kg/m³, role: cement, tolerance: 1}
  - {column: blast_furnace_slag, label: Slag, aliases: [GGBS, GGBFS], unit: kg/m³, role: slag, tolerance: 1}
  - {column: fly_ash, label: Fly ash, aliases: [PFA], unit: kg/m³, role: fly_ash, tolerance: 1}
  - {column: water, label: Water, unit: kg/m³, role: water, tolerance: 1}
  - {column: superplasticizer, label: Superplasticiser, aliases: [SP, HRWR], unit: kg/m³, role: superplasticizer, tolerance: 1}
  - {column: coarse_aggregate, label: Coarse aggregate, aliases: [Gravel, Stone], unit: kg/m³, role: coarse_aggregate, tolerance: 1}
  - {column: fine_aggregate, label: Fine aggregate, aliases: [Sand], unit: kg/m³, role: fine_aggregate, tolerance: 1}
  - {column: age, label: Age, unit: days, role: age}

published: concrete
