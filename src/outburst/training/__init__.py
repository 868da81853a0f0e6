"""Fitting heads on the cache."""
