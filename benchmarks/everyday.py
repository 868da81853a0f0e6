"""The other commands, on small and large inputs."""

import os
import shutil

import numpy as np
import pandas as pd
import soundfile
from projects import change

import outburst
from benchmarks.bench import RELEASE, Row, ours, read, timed
from benchmarks.release import extracted
from outburst.audio import RATE


def row(work, *words, cwd=None):
    run = ours(*words, cwd=cwd)
    return Row(work, run.seconds, note=f"{run.megabytes:.0f} MB")


def on_the_cache(bench, name, table):
    folder, init = bench.project(name, table)
    change(folder, {"compute.store": str(extracted(bench, ours) / ".outburst/store")})
    return folder, init


def project(bench):
    folder, init = on_the_cache(bench, "everyday", bench.split_clips)
    yield Row(f"`outburst init`, {len(bench.clips):,} clips", init)
    yield row("`dvc repro` on a shared store, one split", "dvc", "repro", cwd=folder)
    ours("git", "add", ".", cwd=folder)
    ours("git", "commit", "-m", "Run", cwd=folder)
    yield row("`dvc repro` with nothing to do", "dvc", "repro", cwd=folder)
    yield row("`outburst compare`", "outburst", "compare", "HEAD", cwd=folder)
    yield row("The report", "dvc", "repro", "-sf", "report", cwd=folder)
    change(folder, {"clips.features.speech.layers": [2]})
    yield row("`layers: [2]` from the cache", "dvc", "repro", "extract-clips", cwd=folder)
    ours("git", "checkout", "params.yaml", cwd=folder)
    soundfile.write(new := bench.work / "new.wav", read(bench.clips.file[0])[::-1], RATE)
    table = bench.split_clips
    bench.manifest(pd.concat([table, table[:1].assign(file=new)]), "everyday")
    yield row("One added clip, up to its features", "dvc", "repro", "extract-clips", cwd=folder)

    shutil.rmtree(old := bench.work / "upgraded", ignore_errors=True)
    shutil.copytree(extracted(bench, bench.sides[1]), old)
    yield row(f"`outburst upgrade` from {RELEASE}", "outburst", "upgrade", cwd=old)
    yield row("Its next `dvc repro`, up to the features", "dvc", "repro", "extract-clips", cwd=old)


def corpora(bench):
    speakers = np.array_split(sorted(set(bench.clips.speaker)), 3)
    thirds = [bench.clips[bench.clips.speaker.isin(some)] for some in speakers]
    paths = [bench.manifest(third, f"third{number}") for number, third in enumerate(thirds)]
    yield row("`outburst check`, three corpora", "outburst", "check", *paths)
    start, _ = on_the_cache(bench, "start", thirds[0])
    change(start, {"clips.corpus.path": [*map(str, paths[:2])], "split.by": "corpus"})
    yield row("`dvc repro`, each of two corpora left out", "dvc", "repro", cwd=start)
    model = start / "models/clips"
    yield row(
        "`outburst evaluate` on the third", "outburst", "evaluate", paths[2], "--model", model
    )
    small, _ = on_the_cache(bench, "small", thirds[2][:450])
    change(small, {"clips.head.start_from": str(model)})
    yield row("`dvc repro` with `start_from`, 450 clips, 5 folds", "dvc", "repro", cwd=small)


def recordings(bench):
    folder = bench.work / "talks"
    files = [bench.recording(folder / f"{n}.wav", 60, first=60 * n) for n in range(40)]
    outs = ["-o", bench.work / "pages/{name}.html", "--summary", bench.work / "summary.csv"]
    yield row("One recording of a minute to a page", "outburst", "timeline", files[0], *outs)
    yield row("40 of them to pages and a summary", "outburst", "timeline", folder, *outs)
    for minutes in (2, 20):
        path = bench.recording(bench.work / "stream.wav", 60 * minutes)
        yield row(f"A stream of {minutes} minutes", "sh", "-c", 'outburst timeline - < "$0"', path)
    yield row("`outburst export`", "outburst", "export", "-o", bench.work / "model.onnx")
    model = outburst.load()
    model.predict(bench.clips.file[0])
    yield Row("Python: one more file", timed(lambda: model.predict(bench.clips.file[1])))


def scale(bench):
    """Each clip is linked under many names, so all but the encoding grows as on a real corpus."""
    total = 60_000
    table = bench.split_clips.iloc[np.arange(total) % len(bench.clips)]
    shutil.rmtree(folder := bench.work / "links", ignore_errors=True)
    folder.mkdir()
    links = [folder / f"{number}.wav" for number in range(total)]
    for file, link in zip(table.file, links, strict=True):
        os.link(file, link)
    project, init = on_the_cache(bench, "scale", table.assign(file=links))
    change(project, {"train.epochs": 2})
    yield Row(f"`outburst init`, {total:,} clips", init)
    yield row(f"`dvc repro`, {total:,} cached clips, 2 epochs", "dvc", "repro", cwd=project)
