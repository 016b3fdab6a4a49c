"""The saved model file, and prediction from it."""
