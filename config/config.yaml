# Every key is described in README.md beside this file.
studies: [concrete, uhpc_bond]
preset: standard

presets:
  # A first look.
  quick:
    train_fractions: [0.8, 0.9]
    seeds: [99, 2025]
    kernel_tuning_rows: 500
    tree_tuning_rows: 2000
    swarm: {population: 6, iterations: 5}
    folds: 3
    repeats_when_few: 1
    validation_swarm: {population: 4, iterations: 2}
    blend_effort: quick
    shap: {rows: 20, background: 16}
    shap_blend: {rows: 20, background: 16}

  # The papers' budgets, which are the defaults of every key, with seeds enough to rank the searches.
  standard:
    optimiser_seeds: 30

  # For a cluster.
  thorough:
    seeds: [99, 666, 2025, 2028, 2030, 8888, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
            13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24]
    optimiser_seeds: 30
    folds: 10
    repeats: 3
    validation_swarm: {population: 20, iterations: 100}
    validation_models: [de_lssvm, lssvm_forest, lssvm_forest_bagging, lssvm_three_learners, fusion,
                        mlp, random_forest, svr, linear, tree, extra_trees, catboost,
                        extra_trees_go, extra_trees_ng, catboost_go, catboost_ng,
                        extra_trees_random, catboost_random, abrams, blend]
    shap: {rows: 1000, background: 100}
    shap_blend: {rows: 1000, background: 100}
