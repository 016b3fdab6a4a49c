"""Saved models: making them, storing them in a file, and predicting with them.

Start with model.py, whose `SavedModel` is the public interface. It is built on forecaster.py, which
holds the fitted parts, and card.py, which describes the model.

answers.py computes the columns that `predict` adds. It uses case_labels.py for a case's mix code
and date, early_results.py, specified.py and reach.py for the questions asked, cautions.py for
warnings, and refusals.py for impossible mixes. selection.py is the forecast of a mix that a search
chose.

score.py (with shift.py) and adapt.py use a laboratory's own tests, which own_tests.py reads and
kept_tests.py recognises.

export.py and estimators.py turn a fitted estimator into a saved model, direct.py trains one without
the workflow, and format/ reads and writes its file.
"""
