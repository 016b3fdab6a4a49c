"""The compressive-strength paper's LSSVM, its tuning and its residual fusion."""
