"""The stages of `dvc.yaml`. Each only wires: it reads settings, calls the package, writes outs."""

NAMES = (
    *("preprocess", "extract", "labels", "train", "evaluate"),
    *("tables", "extract_analyses", "analyses"),
)
"""Those that run for one task. `index` and `report` run for all."""
