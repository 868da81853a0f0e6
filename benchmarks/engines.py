"""The encoder against other engines that run its own graph, on the same batches and cores."""

import sys
from itertools import chain
from queue import SimpleQueue

import numpy as np
from projects import BIN

from benchmarks.bench import Row, in_turn, ours, read, timed
from outburst.audio import RATE
from outburst.audio.clips import FULL_SCALE, ClipAudio, prepare
from outburst.base.parallel import CORES, map_ahead
from outburst.features.batches import BATCH_SECONDS, length_sorted_batches, padded
from outburst.features.graphs import graph_encoder, traced
from outburst.features.speech import Speech


def openvino_encoder(bench, speech, precision):
    target = bench.work / "openvino"
    ours(BIN / "uv", "pip", "install", "-p", BIN / "python", "--no-deps", "-t", target, "openvino")
    sys.path.append(str(target))
    import openvino

    network, example = speech.network(), padded([np.ones(RATE), np.ones(RATE // 2)], np.float32)
    inputs = dict(zip(("sounds", "lengths"), example, strict=True))
    graph, core = traced(network, [network], inputs, ["features", "frames"]), openvino.Core()
    options = {"NUM_STREAMS": CORES, "INFERENCE_PRECISION_HINT": precision}
    model = core.compile_model(core.read_model(graph), "CPU", options)
    requests = SimpleQueue()
    for _ in range(CORES):
        requests.put(model.create_infer_request())

    def encode_batch(sounds):
        request = requests.get()
        features, frames = request.infer(padded(sounds, np.float32)).values()
        requests.put(request)
        return [own[:count] for own, count in zip(features, frames, strict=True)]

    def encode(sounds):
        batches = [*length_sorted_batches([*map(len, sounds)], BATCH_SECONDS["cpu"] * RATE)]
        results = map_ahead(encode_batch, ([sounds[n] for n in batch] for batch in batches))
        found = dict(zip(chain(*batches), chain(*results), strict=True))
        return [found[n] for n in range(len(sounds))]

    return encode


def cosine(a, b):
    a, b = (np.asarray(each, float).ravel() for each in (a, b))
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def engines(bench):
    clips = (prepare(read(file), ClipAudio()) for file in bench.clips.file[::8])
    sounds, speech = [clip / np.float32(FULL_SCALE) for clip in clips], Speech().pinned()
    encoders = {
        "ours": speech.at("auto").load("cpu"),
        "itself in float32": speech.load("cpu"),
        "ONNX Runtime, float32": graph_encoder(speech),
        "OpenVINO, float32": openvino_encoder(bench, speech, "f32"),
        "OpenVINO, bfloat16": openvino_encoder(bench, speech, "bf16"),
    }
    exact = encoders["itself in float32"](sounds)
    least = {
        name: min(map(cosine, each(sounds), exact, strict=True)) for name, each in encoders.items()
    }
    own, *others = in_turn(lambda encode: timed(lambda: encode(sounds)), encoders.values())
    for name, theirs in zip(list(encoders)[1:], others, strict=True):
        check = f"least cosine with float32 {least['ours']:.4f} against {least[name]:.4f}"
        yield Row(f"Whisper-base's four layers, {len(sounds)} clips", own, name, theirs, check)
