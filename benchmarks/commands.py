"""The commands as users call them, start-up included."""

import os

import numpy as np
import pandas as pd
import soundfile
import torch
import transformers
from projects import change, metrics

import outburst
from benchmarks.bench import Row, command, read, timed
from outburst.audio import RATE
from outburst.corpora.tables.paths import audio_files

WHISPER = "openai/whisper-base"


def plain_whisper(bench, files):
    encoder = transformers.WhisperModel.from_pretrained(WHISPER).encoder.eval()
    processor = transformers.WhisperFeatureExtractor.from_pretrained(WHISPER)

    @torch.inference_mode()
    def encode(file):
        mel = processor(read(file), sampling_rate=RATE, return_tensors="pt").input_features
        return encoder(mel).last_hidden_state.mean(dim=1)

    return bench.plain_loop(encode, list(files))[0]


def new_rate(bench):
    folder, init, repro = bench.trained
    yield Row(f"`outburst init`, {len(bench.clips)} clips", init)
    yield Row("the first `dvc repro`, one split", repro)
    ours = command("dvc", "exp", "run", "-n", "rate", "-S", "train.lr=1e-3", cwd=folder)[0]
    epochs = len(pd.read_csv(folder / "reports/clips/curves.csv"))
    theirs = epochs * plain_whisper(bench, bench.clips.file[bench.clips.split == "train"])
    against = f"a plain Whisper loop in each of {epochs} epochs"
    accuracy = metrics(folder)["emotion"]["accuracy"]
    yield Row("`dvc exp run -S train.lr=1e-3`", ours, against, theirs, f"accuracy {accuracy:.3f}")
    yield Row("`outburst compare`", command("outburst", "compare", "HEAD", "rate", cwd=folder)[0])


def predict(bench):
    files = [bench.speech / file for file in audio_files(bench.speech, "")]
    ours = command("outburst", "predict", bench.speech, "--out", bench.work / "out.csv")[0]
    rows = len(pd.read_csv(bench.work / "out.csv"))
    theirs = plain_whisper(bench, files)
    yield Row(
        f"`outburst predict`, {len(files)} utterances", ours, "plain loop", theirs, f"{rows} rows"
    )
    yield Row("`outburst predict`, one file", command("outburst", "predict", files[0])[0])
    many = bench.manifest(bench.clips[:1000], "thousand")
    yield Row("`outburst predict`, 1,000 clips", command("outburst", "predict", many)[0])
    model = outburst.load()
    model.predict(files[0])
    yield Row("Python: `predict` on one more file", timed(lambda: model.predict(files[1]))[0])


def everyday(bench):
    folder = bench.trained[0]
    yield Row("`outburst check`, unseen MP3", command("outburst", "check", bench.emogator)[0])
    command("dvc", "repro", cwd=folder)
    yield Row("`dvc repro`, nothing to do", command("dvc", "repro", cwd=folder)[0])
    yield Row("the report", command("dvc", "repro", "-sf", "report", cwd=folder)[0])
    soundfile.write(new := bench.work / "new.wav", read(bench.clips.file[0])[::-1], RATE)
    bench.manifest(pd.concat([bench.clips, bench.clips[:1].assign(file=new)]), "trained")
    added = command("dvc", "repro", "extract-clips", cwd=folder)[0]
    yield Row("one added clip, up to its features", added)


def timeline(bench):
    outs = [f"--out={bench.work}/timeline.{s}" for s in ("csv", "TextGrid", "eaf", "txt", "html")]
    for minutes in (6, 60):
        soundfile.write(path := bench.work / "long.wav", bench.long_sound(60 * minutes), RATE)
        seconds, memory, _ = command("outburst", "timeline", path, *outs)
        yield Row(
            f"`outburst timeline`, {minutes} min, five formats", seconds, note=f"{memory:.0f} MB"
        )


def scale(bench):
    """Each clip is linked under many names, so all but the encoding grows as on a real corpus."""
    for total in (15_000, 60_000):
        table = bench.clips.iloc[np.arange(total) % len(bench.clips)].copy()
        (folder := bench.work / "links").mkdir(exist_ok=True)
        links = [folder / f"{number}.wav" for number in range(total)]
        for file, link in zip(table.file, links, strict=True):
            link.unlink(missing_ok=True)
            os.link(file, link)
        project, init = bench.project("scale", table.assign(file=links))
        (project / ".outburst/store").symlink_to(bench.trained[0] / ".outburst/store")
        change(project, {"train.epochs": 2})
        seconds, memory, _ = command("dvc", "repro", cwd=project)
        note = f"{memory:.0f} MB; `init` {init:.0f} s"
        yield Row(f"`dvc repro`, {total:,} cached clips, 2 epochs", seconds, note=note)
