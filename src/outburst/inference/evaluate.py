"""Scoring a trained model on another labelled corpus."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.base.progress import say
from outburst.corpora.checks.survey import parts_of
from outburst.corpora.corpus import FINAL, Corpus
from outburst.corpora.description import each_source
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Source, corpus_folder
from outburst.corpora.tables.channels import MIX
from outburst.evaluation.results import Results, check_columns
from outburst.listening.sounds import Sound
from outburst.models.predictor import Predictor


def evaluate(
    model: Predictor,
    corpus: str | os.PathLike[str],
    *,
    targets: Sequence[str] = (),
    split: str | None = None,
    by: Sequence[str] = (),
    channel: str | None = None,
    pattern: str | None = None,
    other_speakers: bool = False,
) -> pd.DataFrame:
    """The scores of `model` on a manifest, folder or description, laid out as in `scores.csv`.

    `targets` picks some of the model's, and `split` one part of the corpus. Audio that the model
    learnt from is left out. Its speakers' names stop the run, unless they are `other_speakers`.
    """
    known = {target.name.casefold(): target for target in model.spec.targets}
    if unknown := [name for name in targets if name.casefold() not in known]:
        names = listing(target.name for target in known.values())
        raise OutburstError(f"The model has no target {listing(unknown)}. It has {names}.")
    chosen = [t for key, t in known.items() if not targets or key in map(str.casefold, targets)]
    source = Source(
        path=os.fspath(corpus),
        targets=tuple(target.name for target in chosen),
        classes=tuple(target.name for target in chosen if target.classes),
        channel=channel,
        pattern=pattern,
        combine=model.spec.combine,
    )
    task = model.spec.task
    read = read_corpus(task, source, None, root=Path(), memo=None)
    check_columns([read], by)
    items = _unseen(model, read, split, other_speakers=other_speakers)
    [source] = each_source(source, Path()).values()
    rows, folder = read.items.loc[items], corpus_folder(source, task, Path())
    places = zip(rows.file, rows.path, parts_of(rows), strict=True)
    sounds = [Sound(file, folder / path, part, MIX) for file, path, part in places]
    read, outputs = model.against(read, items, sounds, chosen)
    results = Results(task, read, outputs.assign(seed=0, fit=FINAL, split="test"))
    if not results.splits:
        raise OutburstError(f"The chosen part of {corpus} has no labels to score against.")
    return results.scores(by)


def _unseen(
    model: Predictor, corpus: Corpus, split: str | None, *, other_speakers: bool
) -> np.ndarray:
    roles = corpus.splits[FINAL]
    if split and split not in set(roles):
        raise OutburstError(f"The corpus has no split {split!r}, only {listing(roles.unique())}.")
    chosen = (roles == split).to_numpy() if split else np.ones(len(roles), bool)
    learnt, speakers = model.stored.seen.clips_of(corpus), corpus.items.speaker
    seen = chosen & (learnt | speakers.isin(set(speakers[learnt]) - {""}).to_numpy())
    if seen.sum() == chosen.sum():
        raise OutburstError("The model learnt from all of this audio, or from its speakers.")
    if (
        not other_speakers
        and (named := chosen & ~seen & model.stored.seen.speakers_of(corpus)).any()
    ):
        raise OutburstError(
            f"The model learnt from speakers named {listing(speakers[named].unique())}, so their "
            "scores would flatter it. Leave them out or, if these are other people, pass "
            "--other-speakers (other_speakers=True)."
        )
    if seen.any():
        names = listing(corpus.items.file[seen], most=3)
        say(f"Left out, because the model learnt from them or from their speakers: {names}.")
    return np.flatnonzero(chosen & ~seen)
