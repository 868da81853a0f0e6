"""Emotion in the voice."""
