"""Small learnable corpora in every layout. A writer returns the path for --clips or --bursts."""

import csv
import io
import unicodedata
from itertools import product

import av
import numpy as np
import openpyxl
import pandas as pd

from outburst.audio import RATE
from outburst.corpora.demo import demo
from outburst.corpora.demo.voice import Voice

HUME_EMOTIONS = (
    "Awe Excitement Amusement Awkwardness Fear Horror Distress Triumph Sadness Surprise".split()
)
HUME_COUNTRIES = ["China", "United States", "South Africa", "Venezuela"]
ATTRIBUTES = ["arousal", "valence"]
SECONDS = 20

_CODECS = {
    ".wav": "pcm_s16le",
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".ogg": "libopus",
    ".opus": "libopus",
    ".webm": "libopus",
    ".m4a": "aac",
    ".mp4": "aac",
}


def write_audio(path, samples, rate=RATE):
    """Encode `samples`, (samples,) or (channels, samples), in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = np.atleast_2d(samples).astype(np.float32)
    codec = _CODECS[path.suffix.lower()]
    layout = {1: "mono", 2: "stereo"}.get(len(samples), f"{len(samples)}c")
    frame = av.AudioFrame.from_ndarray(samples.T.reshape(1, -1).copy(), "flt", layout)
    frame.sample_rate, frame.pts = rate, 0
    with av.open(str(path), "w") as media:
        track = media.add_stream(codec, rate=48_000 if codec == "libopus" else rate, layout=layout)
        media.mux(track.encode(frame) + track.encode(None))
    return path


def voice(kind, seconds, seed=0, arousal=0):
    """A generated vocal burst, or with the kind `talk` a stream of syllables."""
    random = np.random.default_rng(seed)
    if kind == "talk":
        sound = demo.monologue(Voice.draw(random), seconds, random)[0]
    else:
        sound = demo.vocalise(Voice.draw(random), kind, arousal, 0, seconds, random)
    return (0.5 * sound / np.abs(sound).max()).astype(np.float32)


def write_hume(folder, audio="wav"):
    """Hume-VB with all four tasks: 28 clips to train on, 12 to validate and 8 with no labels."""
    clips = _clips()
    for number, sound in enumerate(clips.sound):
        write_audio(folder / f"audio/{audio}/{number:05}.{audio}", sound)
    split = pd.Series(["Train"] * 28 + ["Val"] * 12 + ["Test"] * 8)
    ids = pd.DataFrame({"File_ID": [f"[{number:05}]" for number in clips.index], "Split": split})

    def emotions(turn):
        angles = turn + np.linspace(0, 2 * np.pi, len(HUME_EMOTIONS), endpoint=False)
        strength = np.exp(clips[ATTRIBUTES].to_numpy() @ [np.cos(angles), np.sin(angles)])
        return pd.DataFrame(strength / strength.max(axis=1, keepdims=True), columns=HUME_EMOTIONS)

    cultures = [emotions(0.1 * n).add_prefix(f"{name}_") for n, name in enumerate(HUME_COUNTRIES)]
    tasks = {
        "high": emotions(0),
        "two": (clips[["valence", "arousal"]].rename(columns=str.title) + 1) / 2,
        "culture": pd.concat(cultures, axis=1),
        "type": clips.kind.replace("sigh", "other").str.title().to_frame("Voc_Type"),
    }
    for task, labels in tasks.items():
        _save(ids.join(labels[split != "Test"].round(4)), folder / f"labels/{task}_info.csv")
    countries = [HUME_COUNTRIES[speaker % 4] for speaker in clips.speaker]
    _save(ids.assign(Country=countries), folder / "labels/data_info.csv")
    return folder


def write_emogator(folder):
    """Speakers 1 to 6, each with two clips of Amusement, Disgust, Fear and Relief."""
    categories = {"laugh": 2, "groan": 10, "gasp": 15, "sigh": 22}
    for clip in _clips().itertuples():
        name = f"{clip.speaker:06}-{categories[clip.kind]:02}-{clip.take}.mp3"
        write_audio(folder / "data/mp3" / name, clip.sound)
    return folder


def write_class_folders(folder):
    for clip in _clips().itertuples():
        write_audio(folder / clip.kind / f"{clip.Index:02}.wav", clip.sound)
    return folder


def write_raw_ratings(folder):
    """Three raters' `arousal` and `valence` from 1 to 7, a row for each clip and rater."""
    random, rows = np.random.default_rng(1), []
    for clip in _clips().itertuples():
        file = f"audio/{clip.Index:02}.wav"
        write_audio(folder / file, clip.sound)
        for rater in ("ann", "bo", "cy"):
            rated = 4 + 3 * np.array([clip.arousal, clip.valence]) + random.normal(0, 0.4, 2)
            rows.append((file, f"s{clip.speaker}", rater, *rated.round().clip(1, 7).astype(int)))
    columns = ["file", "speaker", "rater", *ATTRIBUTES]
    return _save(pd.DataFrame(rows, columns=columns), folder / "ratings.csv")


def write_segments(folder):
    """Six conversations with a speaker on each channel. The targets are arousal and valence."""
    rows = []
    for session, turns in _clips(speakers=12, takes=1).groupby(lambda row: row // 8 + 1):
        file, samples = f"audio/session{session}.wav", np.zeros((2, len(turns) * RATE))
        for start, clip in enumerate(turns.sort_values(["kind", "speaker"]).itertuples()):
            side, end = start % 2, start + len(clip.sound) / RATE
            samples[side, start * RATE :][: len(clip.sound)] = clip.sound
            who = (("left", "right")[side], f"s{clip.speaker}", f"session{session}")
            rows.append((file, start, end, *who, clip.arousal, clip.valence))
        write_audio(folder / file, samples)
    columns = ["file", "start", "end", "channel", "speaker", "session", *ATTRIBUTES]
    return _save(pd.DataFrame(rows, columns=columns), folder / "segments.csv")


def write_recola(folder, release="original"):
    """Nine rated recordings with six raters. The AVEC releases add `test_1`, which is unrated."""
    audio, individual, gold = {
        "original": ("RECOLA-Audio-recordings", "RECOLA-Annotation/emotional_behaviour", None),
        "avec2016": ("recordings_audio", "ratings_individual", "ratings_gold_standard"),
        "avec2018": ("recordings_audio", "labels/individual", "labels/gs_1"),
    }[release]
    names = [f"P{number}" for number in range(16, 25)]
    if gold:
        names = [*(f"train_{n}" for n in range(1, 6)), *(f"dev_{n}" for n in range(1, 5)), "test_1"]
    raters = ["FM1 ", "FM2 ", "FM3 ", "FF1 ", "FF2 ", "FF3"]
    for name, traces in _recordings(folder / audio, names, len(raters)):
        for attribute in ATTRIBUTES if name != "test_1" else ():
            table = pd.concat([trace[attribute] for trace in traces], axis=1, keys=raters)
            table = table.set_axis(traces[0].time)
            _save(table.reset_index(), folder / individual / attribute / f"{name}.csv", sep=";")
            if gold:
                head = [f"@relation {attribute}", "", "@attribute Instance_name string"]
                head += ["@attribute frameTime numeric", "@attribute GoldStandard numeric", ""]
                data = [f"{name},{time},{value:.4f}" for time, value in table.mean(axis=1).items()]
                text = "\r\n".join([*head, "@data", "", *data, ""])
                _write(folder / gold / attribute / f"{name}.arff", text)
    return folder


def write_traces(folder, tool="plain"):
    """Six recordings in three sessions, with two raters.

    Plain and DARMA files rate arousal and valence. CARMA and PAGAN files rate arousal, and do
    not say so: without `--targets arousal` it is called `rating`.
    """
    names, rows, log = [f"talk{number}" for number in range(1, 7)], [], []
    for number, (name, traces) in enumerate(_recordings(folder / "audio", names, 2)):
        for rater, trace in enumerate(traces, 1):
            path = folder / f"ratings/{name}_r{rater}.csv"
            if tool == "plain":
                _save(trace, path)
            elif tool == "pagan":
                log.append(_pagan_log(name, f"r{rater}", trace))
            else:
                _write(path, {"carma": _carma, "darma": _darma}[tool](name, trace))
        pattern = "ratings/project.csv" if log else f"ratings/{name}_*.csv"
        rows.append((f"audio/{name}.wav", f"s{number + 1}", f"day{number // 2 + 1}", pattern))
    if log:
        _save(pd.concat(log), folder / "ratings/project.csv")
    columns = ["file", "speaker", "session", "ratings"]
    return _save(pd.DataFrame(rows, columns=columns), folder / "bursts.csv")


def messy_copies(manifest):
    """`manifest` as people save it, by name. The copies lie beside it, and name the same audio.

    `windows-paths`, `decomposed-accents` and `everything` spell the `file` column differently.
    """
    clean = pd.read_csv(manifest, dtype=str, keep_default_na=False)
    paths = [column for column in ("file", "ratings") if column in clean]

    def respell(table, change):
        return table.assign(**{column: table[column].map(change) for column in paths})

    def backslashes(table):
        return respell(table, lambda path: path.replace("/", "\\"))

    def commas(table):
        return table.replace(r"^(-?\d+)\.(\d+)$", r"\1,\2", regex=True)

    def rows(table):
        return [list(table), *table.to_numpy().tolist()]

    def loud(table):
        return table.rename(columns=lambda column: f" {column.upper()}  ")

    shuffled = clean.sample(frac=1, random_state=0)
    blank = [""] * len(clean.columns)
    title = [["Études de la voix, 2nd export", *blank[1:]], blank]
    gaps = [row for pair in product(rows(clean), [blank]) for row in pair]
    worst = [*title, *rows(loud(commas(backslashes(shuffled)))), blank]
    decomposed = respell(clean, lambda path: unicodedata.normalize("NFD", path))
    texts = {
        "semicolons": _text(rows(commas(clean)), delimiter=";"),
        "quoted-decimal-commas": _text(rows(commas(clean)), quoting=csv.QUOTE_ALL),
        "byte-order-mark": "\ufeff" + _text(rows(clean)),
        "crlf": _text(rows(clean), lineterminator="\r\n"),
        "header-case-and-spaces": _text(rows(loud(clean))),
        "title": _text([*title, *rows(clean)]),
        "empty-rows": _text([[], *gaps, [], []]),
        "windows-paths": _text(rows(backslashes(clean))),
        "decomposed-accents": _text(rows(decomposed)),
        "shuffled": _text(rows(shuffled)),
        "tsv": _text(rows(clean), delimiter="\t"),
        "everything": "\ufeff" + _text(worst, delimiter=";", lineterminator="\r\n"),
    }

    def beside(name, suffix):
        return manifest.with_name(f"{manifest.stem} {name} é.{suffix}")

    copies = {
        name: _write(beside(name, "tsv" if name == "tsv" else "csv"), text)
        for name, text in texts.items()
    }
    book = openpyxl.Workbook()
    for row in rows(clean):
        book.active.append([_typed(cell) for cell in row])
    copies["xlsx"] = beside("xlsx", "xlsx")
    book.save(copies["xlsx"])
    return copies


def _clips(speakers=6, takes=2):
    random, rows = np.random.default_rng(0), []
    for speaker in range(1, speakers + 1):
        voice = Voice.draw(random)
        for take, kind in product(range(1, takes + 1), demo.KINDS):
            truth = random.uniform(-0.9, 0.9, 2).round(3)
            sound = demo.vocalise(voice, kind, *truth, random.integers(50, 90) / 100, random)
            rows.append((speaker, take, kind, *truth, sound))
    return pd.DataFrame(rows, columns=["speaker", "take", "kind", *ATTRIBUTES, "sound"])


def _recordings(folder, names, raters):
    """Write each recording, and give its name and its raters' traces."""
    random = np.random.default_rng(0)
    for name in names:
        samples, truth = demo.monologue(Voice.draw(random), SECONDS, random)
        write_audio(folder / f"{name}.wav", samples)
        yield name, [demo.rate(truth, random) for _ in range(raters)]


def _bins(trace):
    """Means from -100 to 100 over quarter seconds, stamped at their ends."""
    ends = np.ceil(trace.time.clip(lower=0.01) * 4) / 4
    return (100 * trace[ATTRIBUTES].groupby(ends).mean()).round(2)


def _carma(name, trace):
    head = {
        "Time of Rating": "04-Mar-2024 10:15:00",
        "Multimedia File": f"{name}.mp4",
        "Lower Label": "Calm",
        "Upper Label": "Excited",
        "Minimum Value": -100,
        "Maximum Value": 100,
        "Number of Steps": 9,
        "Second": "Rating",
        "%%%%%%": "%%%%%%",
    }
    return _text([*head.items(), *_bins(trace).arousal.items()])


def _darma(name, trace):
    head = [
        ["Time of Rating", "04-Mar-2024 10:15:00", "", ""],
        ["Multimedia File", f"{name}.mp4", "", ""],
        ["Magnitude", 100, "", ""],
        ["Second", *ATTRIBUTES, "Button"],
        ["%%%%%%"] * 4,
    ]
    return _text([*head, *_bins(trace).assign(button=0).itertuples()])


def _pagan_log(name, rater, trace):
    value = (50 * trace.arousal).round().astype(int)
    milliseconds = (1000 * trace.time).round().astype(int)
    log = {
        "OriginalName": f"{name}.mp4",
        "DatabaseName": f"db-{name}",
        "Participant": rater,
        "SessionID": f"sitting-{rater}",
        "Timestamp": 1_709_547_300_000 + milliseconds,
        "VideoTime": milliseconds,
        "Value": value,
    }
    return pd.DataFrame(log)[value.diff() != 0]


def _typed(cell):
    """A number where a spreadsheet would hold one; an id such as 007 stays text."""
    for kind in (int, float):
        try:
            if str(kind(cell)) == cell and np.isfinite(kind(cell)):
                return kind(cell)
        except ValueError:
            continue
    return cell or None


def _text(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def _save(table, path, **options):
    return _write(path, table.to_csv(index=False, lineterminator="\n", **options))
