"""Turning a model's predictions into calibrated probability distributions.

Start with distribution.py, whose `Forecast` gives the intervals, quantiles and probabilities of
each case. calibration.py learns the width and shape of that distribution from held-out errors.
"""
