"""How accurate the models are on mixes and sources that they were not trained on.

tables.py computes scores, interval coverage and paired differences under each validation protocol.
plausibility.py checks that the predictions behave like concrete, and updating.py measures the gain
from a laboratory's own tests. figures.py plots the results, and findings.py describes them.

Start with tables.py.
"""
