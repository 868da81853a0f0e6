"""Which role each item has in each fit."""
