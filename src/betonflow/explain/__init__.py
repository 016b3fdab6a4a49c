"""Explaining the predictions of any fitted model.

shap_values.py divides each prediction among the inputs. ice.py shows how predictions change as one
input, or a pair of inputs, is varied. Neither depends on the other.
"""
