"""A checked corpus in words, as `outburst check` prints it."""

import pandas as pd

from outburst.base.errors import listing
from outburst.corpora.corpus import FINAL, TEST_SET, Corpus, Target

_MOST_NAMES = 50


def describe(corpus: Corpus) -> str:
    summary, items = corpus.summary, corpus.items
    clips = bool(len(corpus.labels.columns))
    unit = "clips" if clips else "recordings"
    speakers = f"{summary.speakers:,} speakers" if summary.speakers else "no named speakers"
    protocol = summary.protocol
    if corpus.scored_fits == [FINAL]:
        sets = corpus.further.get(TEST_SET, corpus.splits[FINAL])
        protocol += f" ({_counts(sets.mask(sets == '', corpus.splits[FINAL]))})"
    lines = [
        f"Layout: {summary.layout}{' (synthetic)' * summary.synthetic}",
        f"{len(items):,} {unit}, {_length(summary.hours)}, {speakers}",
        f"Length: {items.seconds.min():.2f} to {items.seconds.max():.2f} s, "
        f"median {items.seconds.median():.2f} s",
        f"Protocol: {protocol}",
    ]
    lines += [f"Scores will be marked: {mark}" for mark in summary.marks]
    values = _label_values if clips else _trace_values
    sizes = items.groupby("corpus").speaker.agg(["size", "nunique"]) if summary.corpora else None
    reasons: dict[str, list[str]] = {}
    for name, reason in summary.left_out.items():
        reasons.setdefault(reason, []).append(name)
    duplicates = [" = ".join(names) for names in summary.duplicates]
    sections = {
        "Corpora": [
            f"{name}: {size:,} {unit}, {speakers:,} speakers"
            for name, size, speakers in (() if sizes is None else sizes.itertuples())
        ],
        "Targets": [f"{target.name}: {values(corpus, target)}" for target in summary.targets],
        f"Left out ({len(summary.left_out):,})": [
            f"{reason}: {listing(names, most=_MOST_NAMES)}" for reason, names in reasons.items()
        ],
        f"Identical audio, kept on one side of every split ({len(duplicates):,})": (
            [listing(duplicates, most=_MOST_NAMES)] if duplicates else []
        ),
        "Notes": summary.notes,
    }
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)] if entries else []
    return "\n".join(lines)


def _length(hours: float) -> str:
    if hours >= 1:
        return f"{hours:.2f} hours"
    return f"{hours * 60:.1f} minutes" if hours * 60 >= 1 else f"{hours * 3600:.1f} seconds"


def describe_briefly(corpus: Corpus) -> str:
    summary = corpus.summary
    left_out = [f"{name} ({reason})" for name, reason in summary.left_out.items()]
    lines = [f"{len(corpus.items):,} {'synthetic ' * summary.synthetic}items, {summary.protocol}"]
    lines += [f"Left out: {listing(left_out)}"] if left_out else []
    return "\n  ".join(lines + summary.notes + summary.marks)


def _label_values(corpus: Corpus, target: Target) -> str:
    values = corpus.labels[target.name]
    text = f"{len(target.classes)} classes: {_counts(values)}" if target.classes else _range(values)
    unrated = values.isna().sum()
    return text + (f"; {unrated:,} unrated" if unrated else "")


def _trace_values(corpus: Corpus, target: Target) -> str:
    ratings = corpus.ratings[corpus.ratings.target == target.name]
    raters = ratings.groupby("item").rater.nunique()
    each = "one trace" if raters.max() == 1 else f"up to {raters.max()} raters"
    return f"{_range(ratings.value)}; {len(raters):,} recordings, {each} each"


def _range(values: pd.Series) -> str:
    return (
        f"{values.min():.3g} to {values.max():.3g}, mean {values.mean():.3g}, SD {values.std():.3g}"
    )


def _counts(values: pd.Series) -> str:
    counts = values.value_counts().sort_index()
    return listing((f"{name} {count:,}" for name, count in counts.items()), most=_MOST_NAMES)
