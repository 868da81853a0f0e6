"""Checking a draft against its audio and against itself."""
