format: 1
title: Slant-shear bond strength of UHPC on normal-strength concrete

data:
  file: data/uhpc_bond/uhpc_bond.csv
  credit: >-
    Farouk and Jinsong (2022), Arabian Journal for Science and Engineering.
    The codes of the surface treatments are assumed to follow the order in which the paper lists them.
  if_missing: >-
    Copy data/uhpc_bond/template.csv to that path and fill it with the 133 tests of Farouk and Jinsong
    (2022), Arabian Journal for Science and Engineering, in the columns NSC-CS, UHPC-AGE, UHPC-CP,
    NSC-ST, NSC-MC and BS. data/uhpc_bond/README.md gives the units and codes.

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
published: uhpc_bond
