"""SHAP and ICE."""
