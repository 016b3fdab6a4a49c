"""The mixes of least CO₂ for each strength, and a back-test of the design rule on real mixes.

tables.py designs the mixes, with `betonflow.design`, and runs the back-test. figures.py plots CO₂
against strength, and findings.py describes the results. Start with tables.py.
"""
