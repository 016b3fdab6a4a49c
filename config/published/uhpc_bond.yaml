title: >-
  Explainable Ensemble Machine Learning Models for Bond Strength Prediction at
  Ultra-High-Performance-to-Normal-Strength-Concrete Interfaces
rows: 133
hybrid_train_fraction: 0.8

statistics:
  name: Table 1
  table: dataset
  key: variable
  columns: [mean, median, sd, min, max, range]
  # Covers printed digits, and an SD with either n or n − 1.
  tolerance: 0.1
  rows:
    NSC-CS: [47.16, 45, 5.16, 31.9, 57.4, 25.5]
    UHPC-AGE: [22.8, 28, 25.43, 2, 180, 178]
    UHPC-CP: [1.56, 2, 0.49, 1, 2, 1]
    NSC-ST: [4.74, 6, 2.07, 1, 6, 5]
    NSC-MC: [1.72, 2, 0.55, 1, 3, 2]
    BS: [16.03, 14.69, 9.04, 1.19, 41.2, 40.01]

results:
  - name: Table 2, ETR-GO
    table: hyperparameters
    key: parameter
    where: {model: extra_trees_go}
    columns: [value]
    note: &flat Many settings score alike, so chosen values are not judged.
    rows: {min_samples_split: [3], max_depth: [8], n_estimators: [85]}
    errata: &split
      - row: min_samples_split
        column: value
        note: The paper calls it max_samples_split and starts it at 1, which is not valid.
      - {row: max_depth, column: value, note: The paper's text has the number of features tuned instead.}

  - name: Table 2, ETR-NG
    table: hyperparameters
    key: parameter
    where: {model: extra_trees_ng}
    columns: [value]
    note: *flat
    rows: {min_samples_split: [2], max_depth: [7], n_estimators: [66]}
    errata: *split

  - name: Table 2, CATB-GO
    table: hyperparameters
    key: parameter
    where: {model: catboost_go}
    columns: [value]
    note: *flat
    rows: {learning_rate: [0.17], depth: [3], n_estimators: [97]}

  - name: Table 2, CATB-NG
    table: hyperparameters
    key: parameter
    where: {model: catboost_ng}
    columns: [value]
    note: *flat
    rows: {learning_rate: [0.11], depth: [6], n_estimators: [89]}

  - name: Table 3, training
    table: hybrids
    key: model
    where: {part: train}
    columns: [r2, rmse, mae, wi, rsr]
    note: One fit, so there is no spread.
    rows:
      extra_trees_go: [0.964, 1.613, 1.238, 0.991, 0.187]
      extra_trees_ng: [0.985, 1.043, 0.774, 0.996, 0.121]
      catboost_go: [0.996, 0.538, 0.402, 0.999, 0.06]
      catboost_ng: [0.999, 0.2183, 0.164, 0.999, 0.025]

  - name: Table 3, test
    table: hybrids
    key: model
    where: {part: test}
    columns: [r2, rmse, mae, wi, rsr]
    spread: {table: hybrid_folds}
    note: The spread is over five folds of the training rows.
    rows:
      extra_trees_go: [0.813, 5.203, 4.282, 0.940, 0.431]
      extra_trees_ng: [0.870, 4.330, 3.457, 0.960, 0.359]
      catboost_go: [0.908, 3.654, 3.034, 0.972, 0.303]
      catboost_ng: [0.934, 3.081, 2.186, 0.981, 0.255]
    errata:
      - row: catboost_ng
        column: rsr
        note: The SDs that this table implies do not fit an 80/20 split of the data in Table 1.
      - {row: catboost_ng, column: wi, note: "Eq. 14 is misprinted; ours is Willmott's index."}

  - name: Figure 6, training
    table: hybrids
    key: model
    where: {part: train}
    columns: [rec_auc]
    note: &cap The paper's largest tolerance is unknown, so its areas are not comparable.
    rows:
      extra_trees_go: [0.5089]
      extra_trees_ng: [0.6828]
      catboost_go: [0.8322]
      catboost_ng: [0.9270]

  - name: Figure 6, test
    table: hybrids
    key: model
    where: {part: test}
    columns: [rec_auc]
    note: *cap
    rows:
      extra_trees_go: [0.4859]
      extra_trees_ng: [0.5748]
      catboost_go: [0.610]
      catboost_ng: [0.7520]

  - name: Figure 7, test
    table: hybrids
    key: model
    where: {part: test}
    columns: [r2, rmse, mae]
    spread: {table: hybrid_folds}
    note: The spread is over five folds of the training rows.
    rows:
      extra_trees: [0.695, 6.602, 4.621]
      catboost: [0.764, 5.828, 4.079]
    errata:
      - {row: catboost, column: r2, note: "The text also says 0.533 and 0.902; 0.764 fits the RMSE."}

  - name: Figure 7
    table: cost
    key: model
    columns: [seconds]
    note: Other hardware and other code, so times are not comparable.
    rows:
      extra_trees: [23]
      catboost: [37]
      extra_trees_go: [138]
      extra_trees_ng: [154]
      catboost_ng: [338]

  - name: Figure 8
    table: shap_importance
    key: feature
    where: {model: catboost_ng}
    columns: [mean_abs_shap]
    note: One fit is explained, so there is no spread.
    rows: {NSC-ST: [3.32], NSC-CS: [2.76], UHPC-AGE: [0.89], NSC-MC: [0.61], UHPC-CP: [0.20]}

earlier_studies:
  - {study: Farouk and Jinsong, method: "SVM, random search", r2: 0.792, rmse: 3.465}
  - {study: Sapkota et al., method: "CatBoost, Bayesian", r2: 0.8274, rmse: 3.1375}
  - study: The bond paper
    method: CatBoost, NG
    r2: 0.934
    rmse: 3.081
    note: >-
      Its Table 4 prints 2.186, which is the MAE. With 3.081 the gains over the two earlier studies
      are 11.1% and 1.8%.
