"""The commands as users call them, start-up included, against the last release's."""

import shutil
import subprocess
import sys
from functools import cache, partial
from itertools import count

import pandas as pd
import transformers
from projects import change, metrics

from benchmarks.bench import RELEASE, Row, in_turn, ours

HUBERT_LARGE = {
    **{"hidden_size": 1024, "num_hidden_layers": 24, "intermediate_size": 4096},
    **{"num_attention_heads": 16, "feat_extract_norm": "layer", "do_stable_layer_norm": True},
}


def against(work, seconds, note=""):
    return Row(work, seconds[0], RELEASE, seconds[1], note)


def shards(bench, name, clips, settings):
    folders = {side: bench.project("shards", clips, side)[0] for side in bench.sides}
    for side, folder in folders.items():
        change(folder, {f"clips.features.speech.{key}": value for key, value in settings.items()})
        if side is ours:
            change(folder, {"clips.audio.trim": "level"})  # the release has no detector
        side("outburst", "stage", "index", cwd=folder)

    def seconds(side):
        for made in (".outburst/store", "data/clips/audio", "data/clips/features"):
            shutil.rmtree(folders[side] / made, ignore_errors=True)
        stage = partial(side, "outburst", "stage", cwd=folders[side])
        return stage("preprocess").seconds + stage("extract", "clips").seconds

    return against(f"{name}, {len(clips):,} files to shards", in_turn(seconds, bench.sides))


def whisper_shards(bench):
    yield shards(bench, "Whisper-base", bench.clips, {})


def wave_shards(bench):
    """HuBERT-large's shape with random weights costs the same as the real ones."""
    settings = {"model": "facebook/wav2vec2-base-960h", "layers": [-1]}
    yield shards(bench, "wav2vec2-base", bench.clips[::9], settings)
    folder = bench.work / "hubert-large"
    transformers.HubertModel(transformers.HubertConfig(**HUBERT_LARGE)).save_pretrained(folder)
    yield shards(
        bench, "HuBERT-large's shape", bench.clips[::20], settings | {"model": str(folder)}
    )
    shutil.rmtree(folder)


@cache
def extracted(bench, side):
    folder, _ = bench.project("folds", bench.clips, side)
    side("dvc", "repro", "extract-clips", cwd=folder)
    side("git", "commit", "-am", "Extract", cwd=folder)
    return folder


def new_rate(bench):
    names = count()

    def seconds(side):
        words = ("dvc", "exp", "run", "-n", f"rate{next(names)}", "-S", "train.lr=1e-3")
        return side(*words, cwd=extracted(bench, side)).seconds

    found = in_turn(seconds, bench.sides)
    scores = [metrics(extracted(bench, side))["emotion"]["accuracy"] for side in bench.sides]
    work = f"`dvc exp run -S train.lr=1e-3`, {len(bench.clips):,} clips, 5 folds"
    yield against(work, found, "accuracy {:.3f} against {:.3f}".format(*scores))


def shared_cores(bench):
    folders = {side: bench.project("shared", bench.split_clips, side)[0] for side in bench.sides}
    for side, folder in folders.items():
        (folder / ".outburst/store").symlink_to(extracted(bench, side) / ".outburst/store")
        change(folder, {"train.epochs": 5})
        side("dvc", "repro", "extract-clips", cwd=folder)

    def seconds(side):
        return side("outburst", "stage", "train", "clips", cwd=folders[side]).seconds

    yield against("One fit of 5 epochs", in_turn(seconds, bench.sides))
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            found = in_turn(seconds, bench.sides)
        finally:
            other.kill()
    yield against("The same beside a program that takes a core", found)


def predict(bench):
    many, out = bench.manifest(bench.clips[:1000], "thousand"), bench.work / "out.csv"
    for side in bench.sides:
        side("outburst", "predict", bench.clips.file[1])
    for name, given in (("one file", bench.clips.file[0]), ("1,000 files", many)):

        def seconds(side, given=given):
            return side("outburst", "predict", given, "--out", out).seconds

        yield against(f"`outburst predict`, {name}", in_turn(seconds, bench.sides))


def timeline(bench):
    path, notes = bench.recording(bench.work / "hour.wav", 3600), {}
    outs = [bench.work / f"hour.{suffix}" for suffix in ("csv", "TextGrid", "eaf", "txt", "html")]

    def seconds(side):
        for out in outs:
            out.unlink(missing_ok=True)
        run = side("outburst", "timeline", path, *(f"--out={out}" for out in outs))
        notes[side] = f"{run.megabytes:.0f} MB and {len(pd.read_csv(outs[0]))} rows"
        return run.seconds

    found = in_turn(seconds, bench.sides)
    yield against(
        "`outburst timeline`, an hour, 5 formats", found, " against ".join(notes.values())
    )
