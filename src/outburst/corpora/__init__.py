"""From a corpus as its owner has it to checked tables."""
