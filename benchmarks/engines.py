"""The encoder against other engines that run its own graph, on the same batches and cores."""

import sys
from queue import SimpleQueue

import numpy as np
import torch
from projects import BIN
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.bench import Row, in_turn, ours, read, timed
from outburst.audio import RATE
from outburst.audio.clips import FULL_SCALE, ClipAudio, prepare
from outburst.base.parallel import CORES
from outburst.features.batches import padded
from outburst.features.graphs import encoder_graph, graph_encoder, in_batches
from outburst.features.products import Product, freeze
from outburst.features.speech import Speech


def openvino_encoder(bench, speech, precision):
    target = bench.work / "openvino"
    ours(BIN / "uv", "pip", "install", "-p", BIN / "python", "--no-deps", "-t", target, "openvino")
    sys.path.append(str(target))
    import openvino

    core, example = openvino.Core(), padded([np.ones(RATE)], np.float32)
    options = {"NUM_STREAMS": CORES, "INFERENCE_PRECISION_HINT": precision}
    model = core.compile_model(core.read_model(encoder_graph(speech)), "CPU", options)
    requests = SimpleQueue()
    for _ in range(CORES):
        request = model.create_infer_request()
        request.infer(example)  # a first call from two threads at once can deadlock
        requests.put(request)

    def run(inputs):
        request = requests.get()
        outputs = request.infer(inputs).values()
        requests.put(request)
        return outputs

    return in_batches(run)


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
    work = f"Whisper-base's four layers, {len(sounds)} clips"
    own, *others = in_turn(lambda encode: timed(lambda: encode(sounds)), encoders.values())
    for name, theirs in zip(list(encoders)[1:], others, strict=True):
        check = f"least cosine with float32 {least['ours']:.4f} against {least[name]:.4f}"
        yield Row(work, own, name, theirs, check)
    rate = product_rate()
    check = f"{rate / 1e9:.0f} GFLOP/s"
    yield Row(work, own, "a float32 product of its size", operations(speech, sounds) / rate, check)


def product_rate():
    freeze(layer := Product(torch.randn(2048, 2048)), torch.device("cpu"))
    square = torch.randn(2048, 2048)
    return 2 * 2048**3 / min(timed(lambda: layer(square)) for _ in range(8))


def operations(speech, sounds):
    """Counted on every tenth sound, and scaled to all."""
    network, some = speech.network(), sounds[::10]
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        for sound in some:
            network(*map(torch.from_numpy, padded([sound], np.float32)))
    return counter.get_total_flops() * sum(map(len, sounds)) / sum(map(len, some))
