"""Facts about concrete mixes that the other packages share.

Start with roles.py, which lists the roles that an input can have (cement, water, age and so on).
proportions.py computes totals, the water/binder ratio and the volume from those roles. materials.py
has indicative densities, CO₂ factors and prices.
"""
