"""SHAP and ICE values."""
