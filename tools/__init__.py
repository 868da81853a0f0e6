"""Rebuilding the models that ship: `make model`."""
