"""Extraction against plain loops, and against the cores' own arithmetic rate."""

import os
import shutil

import numpy as np
import opensmile
import torch
import torchaudio
import transformers
from projects import change, run_stages
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.bench import Row, command, read, timed
from outburst.audio import RATE
from outburst.audio.augment import shift_and_warp
from outburst.audio.clips import FULL_SCALE, ClipAudio, prepare
from outburst.features.compute import freeze
from outburst.features.egemaps import Egemaps
from outburst.features.frames import FRAME, stream_frames
from outburst.features.speech import Speech
from outburst.features.speech_network import SpeechNetwork

WAV2VEC2 = "facebook/wav2vec2-base-960h"


def prepared(bench, count):
    files = bench.clips.file[:: max(1, len(bench.clips) // count)]
    return [prepare(read(file), ClipAudio()).astype(np.float32) / FULL_SCALE for file in files]


def cosine(a, b):
    a, b = (np.asarray(each, float).ravel() for each in (a, b))
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def wav2vec2(bench):
    sounds = prepared(bench, 200)
    model = transformers.Wav2Vec2Model.from_pretrained(WAV2VEC2).eval()
    processor = transformers.Wav2Vec2FeatureExtractor.from_pretrained(WAV2VEC2)

    @torch.inference_mode()
    def plain(sound, seconds=3.5):
        sound = np.pad(sound, (max(0, round(seconds * RATE) - len(sound)), 0))
        values = processor(sound, sampling_rate=RATE, return_tensors="pt").input_values
        return model(values, output_hidden_states=True).hidden_states

    theirs, _ = bench.plain_loop(plain, sounds)
    mean = np.mean([len(sound) for sound in sounds]) / RATE
    for layer in (12, 6):
        encode = Speech(model=WAV2VEC2, layers=(layer,), stride=1).load("cpu")
        encode(sounds[:2])
        ours, features = timed(lambda encode=encode: encode(sounds))
        same = cosine(features[0], plain(sounds[0], 0)[layer])
        work = f"wav2vec2-base layer {layer}, {len(sounds)} clips of {mean:.2f} s"
        yield Row(work, ours, "plain loop, padded", theirs, f"cosine {same:.5f}, unpadded")


def arithmetic(bench):
    square, plain = torch.randn(2048, 2048), torch.nn.Linear(2048, 2048).requires_grad_(False)
    freeze(packed := torch.nn.Linear(2048, 2048), torch.device("cpu"))
    best = min(timed(lambda f=f: f(square))[0] for f in (plain, packed) for _ in range(8))
    peak = 2 * 2048**3 / best
    for speech, count in (
        (Speech(), len(bench.clips)),
        (Speech(model=WAV2VEC2, layers=(12,)), 450),
    ):
        clips = bench.clips[:count].drop(columns="split")
        folder, _ = bench.project("arithmetic", clips)
        change(folder, {"clips.features.speech": speech.model_dump(mode="json")})
        command("outburst", "stage", "index", cwd=folder)
        network, some = SpeechNetwork(speech.pinned()), clips.file[::10]
        with FlopCounterMode(display=False) as counter, torch.no_grad():
            for sound in (
                prepare(read(file), ClipAudio()) for file in some[:: 1 + len(some) // 40]
            ):
                network(torch.tensor(sound)[None] / FULL_SCALE, [len(sound)])
        work = counter.get_total_flops() * len(clips) / len(some[:: 1 + len(some) // 40])
        ours, _ = timed(lambda folder=folder: run_stages(folder, "preprocess", "extract"))
        shutil.rmtree(folder)
        name = f"{speech.model}, {len(clips)} files to shards"
        yield Row(name, ours, "matrix product", work / peak, f"peak {peak / 1e9:.0f} GFLOP/s")


def egemaps_frames(bench):
    sound = bench.long_sound(360).clip(-1, 0.9999)
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)
    centres = range(25 * FRAME, len(sound) - RATE, FRAME)
    cores = os.sched_getaffinity(0)

    def ours():
        return np.concatenate([*stream_frames([sound], Egemaps(), Egemaps().load_frames("cpu"))])

    def plain(centre):
        return centre // FRAME, smile(sound[None, centre - RATE // 4 : centre + RATE // 4], RATE)

    os.sched_setaffinity(0, {min(cores)})
    (theirs, windows), (one, frames) = bench.plain_loop(plain, centres), timed(ours)
    os.sched_setaffinity(0, cores)
    loudness = np.array([(frames[n, 0, 10], values.ravel()[10]) for n, values in windows])
    check = f"mean loudness, r = {np.corrcoef(loudness.T)[0, 1]:.3f}"
    yield Row("eGeMAPS frames of 6 min, one core", one, "a call a window", theirs, check)
    yield Row(f"the same on {len(cores)} cores", timed(ours)[0], "one core", one)


def pitch_shift(bench):
    random = np.random.default_rng(0)
    jobs = [(sound, int(random.integers(-300, 301))) for sound in prepared(bench, 8)]

    def plain(sound, cents):
        return torchaudio.functional.pitch_shift(torch.tensor(sound), RATE, cents, 1200).numpy()

    theirs, expected = timed(lambda: [plain(*job) for job in jobs])
    ours, found = timed(lambda: [shift_and_warp(s, cents=cents, tempo=1) for s, cents in jobs])

    def spectrum(sound):
        return torchaudio.transforms.Spectrogram(512)(torch.tensor(sound)).mean(dim=1).sqrt()

    same = np.mean([cosine(*map(spectrum, pair)) for pair in zip(found, expected, strict=True)])
    yield Row(
        f"{len(jobs)} pitch shifts", ours, "torchaudio", theirs, f"spectra: cosine {same:.3f}"
    )


def hubert_large(bench):
    """Its shape with random weights, which costs the same as the real ones."""
    shape = {"hidden_size": 1024, "num_hidden_layers": 24, "intermediate_size": 4096}
    shape |= {"num_attention_heads": 16, "feat_extract_norm": "layer", "do_stable_layer_norm": True}
    folder = bench.work / "hubert-large"
    transformers.HubertModel(transformers.HubertConfig(**shape)).save_pretrained(folder)
    encode = Speech(model=str(folder), layers=(-1,), stride=1).load("cpu")
    shutil.rmtree(folder)
    sounds = np.split(bench.long_sound(56), 16)
    yield Row("HuBERT-large, random weights, 16 clips of 3.5 s", timed(lambda: encode(sounds))[0])
