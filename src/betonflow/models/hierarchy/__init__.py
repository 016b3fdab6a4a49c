"""The hierarchical forecast: the blend's mean, with effects for date, batch and specimen.

docs/blend.md has the equations. Effects are additive on the link scale (link.py), which is the
logarithm for a strength. Start with model.py, which makes a forecast from these parts:

- known_mixes.py recognises a batch of a known mix, and allows for its weights and fresh properties.
- level.py tracks the plant's level in time, with a Kalman filter that allows for jumps.
- scatter.py holds the variances of batches and tests.
- profiles.py asks the blend for a case's means and covariances at several ages.
- early.py conditions those on the batch's early results.

mixed_model.py estimates the first three from a register, and reduces it to a mean for each mix and
age. updating.py conditions the blend on such means, or on a new laboratory's tests.
estimator.py is the scikit-learn regressor that fits it all, and rolling.py validates it in time.
"""
