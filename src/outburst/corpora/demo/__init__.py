"""The generated demo corpora."""
