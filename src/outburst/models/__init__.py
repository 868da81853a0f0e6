"""A trained model on disk, and the models that ship."""
