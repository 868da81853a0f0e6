"""One folder for each question. Tasks never import each other."""
