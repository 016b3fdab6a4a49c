"""The regression models, and the catalogue through which the workflow finds them.

Start with catalog.py, which lists every model and tuner. Each entry names a function in
builders.py, and reaches a job as a `ModelSpec` (spec.py). The models themselves are in:

- blend/: the recommended model, a strength law with a Gaussian process and CatBoost.
- hierarchy/: its estimator, and its forecast with effects for dates, batches and specimens.
- law/: that strength law, which is also a model by itself.
- lssvm/ and baselines.py: the models of the compressive-strength paper.
- trees/: the tuned tree ensembles of the bond paper.
- own/: the models and formulas that a study file defines.

They share a scikit-learn base class (base.py), imputation and scaling (encoding.py), and rounding
that makes fits reproducible (rounding.py). kernel.py, oblivious.py and portable.py hold fitted
models as plain arrays, for saving. This file imports nothing, so that jobs start quickly.
"""
