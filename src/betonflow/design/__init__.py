"""Mix design: finding the mix of least CO₂ or cost that meets a required strength.

Start with proposals.py, whose `design_mix` runs the steps and builds the table. request.py checks
the user's request and turns it into a `Problem` (problem.py), with the materials' properties
(ingredients.py) and any limits on their amounts (limits.py). search.py searches among weighted
means of tested mixes, and choosing.py selects what to propose: the best mixes, the best at each of
several strengths, or trial mixes. remarks.py words what is said with them.
"""
