"""From ratings to the labels that heads learn."""
