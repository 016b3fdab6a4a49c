"""Saved models: making them, storing them in a file, and predicting with them.

Start with model.py, whose `SavedModel` is the public interface. It is built on forecaster.py, which
holds the fitted parts, and card.py, which describes the model.

answers.py computes the columns that `predict` adds, with warnings from cautions.py and the checks
for impossible mixes in refusals.py. early.py updates a forecast with early-age results, and
selection.py corrects it for a mix that a search chose. score.py and adapt.py use a laboratory's own
tests (measured.py).

export.py and estimators.py turn a fitted estimator into a saved model, and format/ reads and writes
its file.
"""
