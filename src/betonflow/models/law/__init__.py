"""The strength law: a model by itself, and the mean under the blend."""
