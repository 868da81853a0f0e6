"""What users hand to a model: sounds, and the voices and segments of a long recording."""
