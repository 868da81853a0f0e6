"""Scoring a trained model on another labelled corpus."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from outburst.bundle import fingerprints
from outburst.corpora.channels import MIX
from outburst.corpora.corpus import FINAL, Corpus, Target, split_outputs
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Source, corpus_folder
from outburst.corpora.survey import parts_of
from outburst.errors import OutburstError, listing
from outburst.evaluation.results import Results, check_columns
from outburst.inference.bursts import BurstsPredictor
from outburst.inference.clips import ClipsPredictor
from outburst.inference.loading import AnyPredictor
from outburst.inference.sounds import Sound
from outburst.labels.fitted import BurstLabels, combine_raters, cut_at
from outburst.progress import say


def evaluate(
    model: AnyPredictor,
    corpus: str | os.PathLike[str],
    *,
    targets: Sequence[str] = (),
    split: str | None = None,
    by: Sequence[str] = (),
    channel: str | None = None,
) -> pd.DataFrame:
    """The scores of `model` on a manifest or corpus folder, laid out as in `scores.csv`.

    `targets` picks some of the model's, and `split` one part of the corpus. Audio that the model
    learnt from is left out.
    """
    known = {target.name.casefold(): target for target in model.recipe.targets}
    if unknown := [name for name in targets if name.casefold() not in known]:
        names = listing(target.name for target in known.values())
        raise OutburstError(f"The model has no target {listing(unknown)}. It has {names}.")
    chosen = [t for key, t in known.items() if not targets or key in map(str.casefold, targets)]
    source = Source(
        path=os.fspath(corpus),
        targets=tuple(target.name for target in chosen),
        classes=tuple(target.name for target in chosen if target.classes),
        channel=channel,
    )
    task = model.recipe.task
    read = read_corpus(task, source, None, root=Path(), memo=None)
    check_columns([read], by)
    items = _unseen(model, read, split)
    rows, folder = read.items.loc[items], corpus_folder(source, task, Path())
    places = zip(rows.file, rows.path, parts_of(rows), strict=True)
    sounds = [Sound(file, folder / path, part, MIX) for file, path, part in places]
    if isinstance(model, ClipsPredictor):
        read = _in_the_models_terms(read, chosen)
        outputs = _clip_outputs(model, sounds, items, chosen)
    else:
        outputs = _burst_outputs(model, read, sounds, items)
    results = Results(task, read, outputs.assign(seed=0, fit=FINAL, split="test"))
    if not results.splits:
        raise OutburstError(f"The chosen part of {corpus} has no labels to score against.")
    return results.scores(by)


def _unseen(model: AnyPredictor, corpus: Corpus, split: str | None) -> np.ndarray:
    roles = corpus.splits[FINAL]
    if split and split not in set(roles):
        raise OutburstError(f"The corpus has no split {split!r}, only {listing(roles.unique())}.")
    chosen = (roles == split).to_numpy() if split else np.ones(len(roles), bool)
    learnt, speakers = np.isin(fingerprints(corpus), model.seen), corpus.items.speaker
    seen = chosen & (learnt | speakers.isin(set(speakers[learnt]) - {""}).to_numpy())
    if seen.sum() == chosen.sum():
        raise OutburstError("The model learnt from all of this audio, or from its speakers.")
    if seen.any():
        names = listing(corpus.items.file[seen], most=3)
        say(f"Left out, because the model learnt from them or from their speakers: {names}.")
    return np.flatnonzero(chosen & ~seen)


def _in_the_models_terms(corpus: Corpus, targets: list[Target]) -> Corpus:
    labels = corpus.labels.copy()
    for target in targets:
        column = labels[target.name]
        if target.classes:
            spellings = {name.casefold(): name for name in target.classes}
            labels[target.name] = column.str.casefold().map(spellings)
        unknown = labels[target.name].isna() if target.classes else column.dtype != float
        if strays := sorted(set(column[column.notna() & unknown])):
            raise OutburstError(
                f"{target.name} holds {listing(strays)}, but the model knows only "
                f"{listing(target.classes, most=50) or 'numbers'}. Rename or remove those rows."
            )
    summary = corpus.summary.model_copy(update={"targets": targets})
    return replace(corpus, labels=labels, summary=summary)


def _clip_outputs(
    model: ClipsPredictor, sounds: list[Sound], items: np.ndarray, chosen: list[Target]
) -> pd.DataFrame:
    def stop(error: Exception) -> NoReturn:
        raise error

    scored, targets = list(model.score(model.read(sounds, stop))), model.recipe.targets
    tables = []
    for name, field in (("model", "outputs"), ("linear", "linear")):
        outputs = split_outputs(np.vstack([getattr(chunk, field) for chunk in scored]), targets)
        kept = np.hstack([own for t, own in zip(targets, outputs, strict=True) if t in chosen])
        tables.append(pd.DataFrame({"item": items, "model": name, "outputs": list(kept)}))
    return pd.concat(tables, ignore_index=True)


def _burst_outputs(
    model: BurstsPredictor, corpus: Corpus, sounds: list[Sound], items: np.ndarray
) -> pd.DataFrame:
    rule = model.recipe.rule
    traces = combine_raters(corpus, rule, model.recipe.combine)
    # Rating scales differ, so the threshold is found again for the same coverage.
    cuts = {
        name: cut_at(name, each, model.recipe.cuts[name].delay_frames, rule.coverage)
        for name, each in traces.items()
    }
    labels = BurstLabels(traces, {FINAL: cuts})
    tables = []
    for item, sound in zip(items.tolist(), sounds, strict=True):
        frames = model.frames(sound, sound.part.channel)
        frames = pd.concat([frames[frames.attribute == name] for name in traces])
        tables.append(frames.assign(item=item, model="model", **labels.columns(FINAL, item)))
    return pd.concat(tables, ignore_index=True)
