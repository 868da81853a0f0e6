"""Light models on cached features. A head knows nothing of files or training."""
