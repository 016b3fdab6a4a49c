"""The held-out errors by model, input, source and row, and the learning curve.

tables.py computes them from the validation fits, figures.py plots them, and findings.py says
whether more tests would help. Start with tables.py.
"""
