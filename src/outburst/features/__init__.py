"""From samples to features. An extractor knows nothing of labels or storage."""
