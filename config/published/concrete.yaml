title: >-
  Research on Concrete Compressive Strength Prediction Based on DE-Optimized LSSVM and Multi-Level
  Heterogeneous Ensemble Residual Fusion
rows: 1030
train_fraction: 0.9

statistics:
  name: Table 1
  table: dataset
  key: variable
  columns: [min, max, mean, sd, skewness]
  # Our copy of the table has its inputs rounded to 0.1.
  tolerance: 0.055
  rows:
    cement: [102.00, 540.00, 281.17, 104.51, 0.51]
    blast_furnace_slag: [0.00, 359.40, 73.90, 86.28, 0.80]
    fly_ash: [0.00, 200.10, 54.19, 64.00, 0.54]
    water: [121.75, 247.00, 181.57, 21.36, 0.07]
    superplasticizer: [0.00, 32.20, 6.20, 5.97, 0.91]
    coarse_aggregate: [801.00, 1145.00, 972.92, 77.75, -0.04]
    fine_aggregate: [594.00, 992.60, 773.58, 80.18, -0.25]
    age: [1.00, 365.00, 45.66, 63.17, 3.27]
    compressive_strength: [2.33, 82.60, 35.82, 16.17, 0.42]
  errata:
    - {row: compressive_strength, column: sd, corrected: 16.71, note: A misprint for 16.71.}

results:
  - name: Table 3
    table: split_sweep
    key: train_fraction
    columns: [train_r2, r2, rmse, mae, rpd]
    spread: {table: ablation_seeds, where: {model: fusion}, by_row: false}
    note: The spread is that of the seeds at the main split.
    rows:
      0.75: [0.9964, 0.9282, 4.3482, 2.8731, 3.7345]
      0.8: [0.9962, 0.9362, 4.1286, 2.6129, 3.9607]
      0.85: [0.9956, 0.9434, 3.9476, 2.5642, 4.2236]
      0.9: [0.9958, 0.9625, 3.2891, 2.1580, 5.2240]
    errata:
      - row: 0.9
        column: rmse
        note: The paper gives this run three RMSEs (3.29, 3.75, 3.79), and chose the split on test scores.

  - name: Table 4
    table: ablation
    key: model
    columns: [r2, rmse, mae, rpd]
    spread: {table: ablation_seeds}
    rows:
      de_lssvm: [0.9183, 4.8523, 3.5569, 3.5328]
      lssvm_forest: [0.9399, 4.1626, 2.8467, 4.1481]
      lssvm_forest_bagging: [0.9372, 4.2549, 2.8398, 4.0535]
      lssvm_three_learners: [0.9500, 3.7948, 2.2666, 4.5002]
      fusion: [0.9512, 3.7498, 2.1819, 4.5626]
    errata:
      - {row: fusion, column: r2, note: The paper chose this architecture on test scores.}
      - {row: fusion, column: rpd, note: "RPD follows Eq. 20, SD(y)/SD(residual), and not the prose."}

  - name: Table 5
    table: seeds
    key: seed
    columns: [r2, rmse, mae]
    spread: {table: seeds, by_row: false}
    note: A seed draws other rows here than in MATLAB.
    rows:
      99: [0.9514, 3.7450, 2.6003]
      666: [0.9442, 3.7849, 2.5743]
      2025: [0.9503, 3.7859, 2.3929]
      2028: [0.9518, 3.4214, 2.3983]
      2030: [0.9492, 3.9643, 2.7036]
      8888: [0.9471, 4.0221, 2.7413]
    errata:
      - {row: 2028, column: r2, note: "This is the paper's best seed; its text says 8888."}

  - name: Table 5
    table: seeds_summary
    key: statistic
    columns: [r2, rmse, mae]
    spread: {table: seeds, by_row: false, of: mean}
    note: The spread is the standard error of our mean.
    rows:
      mean: [0.9490, 3.7873, 2.4998]
    errata:
      - {row: mean, column: rmse, note: The abstract swaps this with the MAE.}
      - {row: mean, column: mae, corrected: 2.5685, note: The paper's six MAEs average 2.5685.}

  - name: Table 5
    table: seeds_summary
    key: statistic
    columns: [r2, rmse, mae]
    spread: {table: seeds, by_row: false, of: sd}
    note: Judged by the ratio of the two SDs.
    rows:
      sd: [0.0029, 0.2108, 0.3000]
    errata:
      - {row: sd, column: mae, corrected: 0.1476, note: The paper's six MAEs have an SD of 0.1476.}

  - name: Table 6
    table: baselines
    key: model
    columns: [r2, rmse, mae]
    spread: {table: baseline_seeds}
    rows:
      de_lssvm: [0.9181, 4.8590, 3.5830]
      mlp: [0.8324, 6.9507, 4.8498]
      random_forest: [0.8705, 6.1110, 4.4591]
      svr: [0.8602, 6.3474, 4.4525]
      linear: [0.5873, 10.9080, 8.1877]
      tree: [0.7675, 8.1877, 5.3680]
      fusion: [0.9512, 3.7498, 2.1819]

  - name: Table 7
    table: shap_importance
    key: feature
    where: {model: fusion}
    columns: [mean_abs_shap, mean_shap]
    note: One fit is explained, so there is no spread.
    rows:
      cement: [7.37513, -0.038]
      age: [7.24585, 2.164]
      blast_furnace_slag: [6.26928, -0.557]
      water: [4.12195, -0.238]
      fly_ash: [3.94865, -0.371]
      superplasticizer: [2.25767, 0.908]
      fine_aggregate: [1.86108, -0.105]
      coarse_aggregate: [1.82645, 0.028]
