"""The stages of `dvc.yaml`. Each only wires: it reads settings, calls the package, writes outs."""

NAMES = ("index", "preprocess", "extract", "labels", "train", "evaluate", "report", "tables")
