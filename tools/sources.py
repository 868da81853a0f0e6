"""The audio that may train what ships. docs/model-card.md gives each licence."""

import re
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from huggingface_hub import hf_hub_download

from outburst.audio.decode import Part, read_parts, resample
from outburst.corpora.demo.voice import write_wav
from outburst.corpora.layouts.download import fetch_corpus, get_emogator

REPOSITORIES = {
    "emodb": ("sylaschacko/voice-emotion-analysis", "4b0f64c947b84beb43c8b1a7e7a6597a04902f02"),
    "esc": ("karolpiczak/ESC-10", "553c8f1743b9dba6b282e1323c3ca8fa76923448"),
}
SENTENCES = {
    "en/en_US/john/medium/en_US-john-medium": 330,
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium": 330,
    "en/en_GB/cori/high/en_GB-cori-high": 60,
}
REPLIES = "yes no okay right well so sure thanks really maybe good what exactly sorry".split()


def fetch_all(folder: Path) -> None:
    get_emogator(folder / "emogator")
    for name, (repository, commit) in REPOSITORIES.items():
        if not (folder / name).exists():
            fetch_corpus(name, folder / name, f"https://github.com/{repository}.git", commit)
    if not (folder / "talk").exists():
        _synthesise(folder / "talk.partial")
        (folder / "talk.partial").rename(folder / "talk")


def read(path: Path) -> np.ndarray:
    return dict(read_parts(path, [Part()]))[0]


def emogator(folder: Path, *, tested: bool) -> list[Path]:
    """The test speakers train and choose nothing."""
    files = sorted(folder.glob("emogator/data/mp3/*.mp3"))
    return [file for file in files if (int(file.name[:6]) % 8 == 5) == tested]


def everyday_sounds(folder: Path, *, tested: bool) -> list[Path]:
    """ESC-10 without its voices. Its fifth fold is for testing."""
    files = sorted(folder.glob("esc/0*/*.ogg"))
    files = [file for file in files if not re.search("cry|sneeze", file.parent.name)]
    return [file for file in files if file.name.startswith("5-") == tested]


def _synthesise(folder: Path) -> None:
    """Phrases of random words, by each synthetic voice."""
    from piper_tts import PiperVoice, SynthesisConfig

    random = np.random.default_rng(0)
    words = re.findall(r"\b[a-z]{1,11}\b", " ".join(topics.values()))
    for name, count in SENTENCES.items():
        hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json")
        voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx"))
        for number in range(count):
            start = random.integers(len(words))
            phrase = [random.choice(REPLIES), *words[start : start + random.integers(10)]]
            text = " ".join(phrase[number % 2 :] or phrase) + random.choice([".", "?", "!", ","])
            manner = SynthesisConfig(
                length_scale=random.uniform(0.75, 1.4), noise_scale=random.uniform(0.5, 1)
            )
            [said, *_] = voice.synthesize(text, manner)
            samples = resample(said.audio_float_array[None], said.sample_rate)
            write_wav(folder / f"{name.split('/')[2]}_{number}.wav", 0.7 * samples)
