"""From a corpus as its publisher laid it out to a draft."""
