format: 1
title: Synthetic bond data, for trying the workflow

# BS = 16 MPa × the five factors below × exp(N(0, 0.06²)). Nothing here was measured.
# Planted: surface treatment dominates and substrate strength comes second; strength grows
# with age up to 28 days and not after; moisture matters little, and curing not at all.
data:
  credit: Synthetic data, generated from the formula in the study file.
  synthetic: true
  formula:
    rows: 133
    seed: 1
    scale: 16
    noise: 0.06
    factors:
      - {column: NSC-CS, points: {32: 0.6, 57: 1.4}, between: true}
      - {column: UHPC-AGE, points: {2: 0.65, 7: 0.85, 14: 0.95, 28: 1, 56: 1, 90: 1, 180: 1}}
      - {column: UHPC-CP, points: {1: 1, 2: 1}}
      - {column: NSC-ST, points: {1: 0.4, 2: 0.8, 3: 0.7, 4: 1.6, 5: 1.2, 6: 1.5}}
      - {column: NSC-MC, points: {1: 1.04, 2: 0.96, 3: 1}}

target: {column: BS, label: Bond strength, unit: MPa}

inputs:
  - {column: NSC-CS, label: Substrate strength, unit: MPa}
  - {column: UHPC-AGE, label: UHPC age, unit: days, role: age}
  - column: UHPC-CP
    aliases: [NSC-CP]
    label: Curing
    levels: {1: natural, 2: steam}
  # The paper lists these six treatments but never gives their codes: we assume the listed order.
  - column: NSC-ST
    label: Surface treatment
    levels: {1: smooth, 2: wire brushed, 3: drilled holes, 4: sandblasted, 5: rough, 6: grooved}
  - column: NSC-MC
    aliases: [NSC-MO]
    label: Surface moisture
    levels: {1: saturated surface dry, 2: air dry, 3: saturated surface wet}

save: [blend, catboost_ng]
