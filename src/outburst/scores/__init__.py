"""Scores and their intervals. Each is a formula of sums, so resampling speakers is one product."""
