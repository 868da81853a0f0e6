import http.server
import json
import shutil
import sys
import threading

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from projects import WHISPER, run

from outburst.audio import RATE
from outburst.base.errors import OutburstError
from outburst.corpora.demo import demo
from outburst.corpora.demo.voice import Voice
from outburst.features import hardware, products
from outburst.features.batches import length_sorted_batches
from outburst.features.compute import BatchedEncoder
from outburst.features.egemaps import Egemaps
from outburst.features.graphs import graph_encoder
from outburst.features.image import MelImage
from outburst.features.speech import Speech

WAV2VEC2 = "facebook/wav2vec2-base-960h"
SMALL = ["hubert", "hubert-as-large", "hubert-batch-norm", "wavlm"]
RANDOM = np.random.default_rng(0)
SOUNDS = [
    demo.vocalise(Voice.draw(RANDOM), "groan", 0, 0, seconds, RANDOM).astype(np.float32)
    for seconds in (1.0, 0.31, 0.77, 0.31)
]


def assert_close(found, expected):
    expected = np.asarray(expected, float)
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=2e-3 * expected.std())


@pytest.fixture(
    scope="module",
    params=[WHISPER, WAV2VEC2, *SMALL, "dino", "smile"],
)
def encode(request, small_encoders):
    name = request.param
    speech = Speech(model=small_encoders.get(name, name), layers=(0, 2))
    return {"dino": MelImage(), "smile": Egemaps()}.get(name, speech).pinned().load("cpu")


def test_features_are_the_same_alone_or_in_any_batch(encode):
    for sound, together in zip(SOUNDS, encode(SOUNDS), strict=True):
        assert_close(together, encode([sound])[0])


def test_two_extractions_agree_exactly(encode):
    assert np.array_equal(encode(SOUNDS[:1])[0], encode(SOUNDS[:1])[0])


def test_the_shortest_sounds_give_finite_features(encode):
    for features in encode([SOUNDS[0][4000 : 4000 + length] for length in (1, 160, 399)]):
        assert features.ndim == 3 and features.size and np.isfinite(features).all()


@pytest.mark.parametrize("name", [WAV2VEC2, *SMALL])
def test_features_equal_those_of_transformers(name, small_encoders):
    speech = Speech(model=small_encoders.get(name, name), layers=(1, -1), stride=1).pinned()
    sound = (SOUNDS[0] - SOUNDS[0].mean()) / SOUNDS[0].std()
    model = transformers.AutoModel.from_pretrained(speech.folder()).eval()
    with torch.no_grad():
        output = model(torch.tensor(sound)[None], output_hidden_states=True)
    [features] = speech.load("cpu")(SOUNDS[:1])
    assert_close(features[:, 0], output.hidden_states[1][0].numpy())
    assert_close(features[:, 1], output.last_hidden_state[0].numpy())


def test_whisper_on_30_seconds_equals_that_of_transformers():
    speech = Speech(model=WHISPER, layers=(-1,), stride=1).pinned()
    sound = np.pad(SOUNDS[0], (RATE, 28 * RATE))
    mel = transformers.WhisperFeatureExtractor()(sound, sampling_rate=RATE, return_tensors="pt")
    with torch.no_grad():
        model = transformers.WhisperModel.from_pretrained(speech.folder())
        expected = model.encoder(mel.input_features).last_hidden_state[0]
    assert_close(speech.load("cpu")([sound])[0][:, 0], expected.numpy())


def test_a_model_in_parts_counts_only_with_all_of_them(tmp_path, small_encoders):
    model = transformers.AutoModel.from_pretrained(small_encoders["hubert"])
    model.save_pretrained(tmp_path, max_shard_size="50KB")
    speech = Speech(model=str(tmp_path), layers=(1,))
    weights = speech.pinned().weights
    (tmp_path / "model.fp32-00001-of-00002.safetensors").write_text("a variant")
    assert speech.pinned().weights == weights
    next(tmp_path.glob("model-00002-*")).unlink()
    with pytest.raises(OutburstError, match="all of"):
        speech.pinned()


def test_a_vision_transformer_with_other_patches_works_or_is_named(tmp_path):
    def load(name):
        shape = {"depth": 1, "embed_dim": 24, "num_heads": 2}
        model = timm.create_model(name, **shape)
        (folder := tmp_path / name).mkdir()
        config = {"architecture": name, "model_args": shape, "pretrained_cfg": model.pretrained_cfg}
        (folder / "config.json").write_text(json.dumps(config))
        safetensors.torch.save_model(model, folder / "model.safetensors")
        return MelImage(model=str(folder)).pinned().load("cpu")

    assert load("vit_small_patch14_dinov2")(SOUNDS)[0].shape == (1, 1, 96)
    with pytest.raises(OutburstError, match="one size only"):
        load("vit_relpos_small_patch16_224")


def test_samples_above_one_do_not_wrap_around_in_opensmile():
    loud = 3 * SOUNDS[0] / np.abs(SOUNDS[0]).max()
    found, expected = Egemaps().load("cpu")([loud, loud.clip(-1, 0.99997)])
    assert_close(found, expected)


@given(st.lists(st.integers(1, 50), max_size=40), st.integers(1, 200), st.booleans())
def test_batches_hold_each_sound_once_and_keep_their_budget(lengths, budget, equal):
    batches = list(length_sorted_batches(lengths, budget, equal=equal))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[index] for index in batch]
        assert len(batch) == 1 or max(sizes) * len(batch) <= budget
        assert not equal or len(set(sizes)) == 1


class Echo(torch.nn.Module):
    def __init__(self, room=100, gain=1.0):
        super().__init__()
        self.room, self.gain = room, gain

    def forward(self, sounds, lengths):
        if len(sounds) > self.room:
            raise torch.OutOfMemoryError
        return self.gain * sounds[..., None, None], lengths


def test_running_out_of_memory_shrinks_the_batch_and_goes_on():
    sounds = [np.full(100, number, np.float32) for number in range(11)]
    assert [found.mean() for found in BatchedEncoder(Echo(room=2), "cpu")(sounds)] == [*range(11)]


def test_features_too_large_for_float16_are_kept_in_float32():
    [features] = BatchedEncoder(Echo(gain=1e6), "cpu")([np.ones(4, np.float32)])
    assert (features == 1e6).all()


def test_a_batch_that_overflows_in_half_precision_is_encoded_again_in_full():
    class Overflowing(Echo):
        def forward(self, sounds, lengths):
            self.gain = np.inf if self.gain == 1 else 2
            return super().forward(sounds, lengths)

    assert (BatchedEncoder(Overflowing(), "cpu")([np.ones(4, np.float32)])[0] == 2).all()


def cosine(a, b):
    a, b = (each.astype(float).ravel() for each in (a, b))
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_the_fastest_precision_stays_close_to_float32_in_any_batch(device):
    speech = Speech(model=WHISPER, layers=(1, 4)).pinned()
    exact, fast = speech.load("cpu"), speech.at("auto").load(device)
    for sound, expected, together in zip(SOUNDS, exact(SOUNDS), fast(SOUNDS), strict=True):
        assert min(cosine(together, expected), cosine(together, fast([sound])[0])) > 0.998


def test_the_traced_encoder_and_the_public_operators_give_the_same_features(monkeypatch):
    speech = Speech(model=WHISPER, layers=(1, 4)).pinned()
    expected = speech.load("cpu")(SOUNDS)
    monkeypatch.setattr(products, "_OPERATORS", ("_gone_in_this_release",))
    for encode in (graph_encoder(speech), speech.load("cpu")):
        for found, own in zip(encode(SOUNDS), expected, strict=True):
            assert_close(found, own)


def test_a_checkpoint_that_asks_for_eager_attention_lets_no_padding_in(tmp_path, small_encoders):
    folder = shutil.copytree(small_encoders["hubert"], tmp_path / "eager")
    config = json.loads((folder / "config.json").read_text())
    asked = {"attn_implementation": "eager", "hidden_act": "relu"}  # so that its own layers run
    (folder / "config.json").write_text(json.dumps(config | asked))
    encode = Speech(model=str(folder), layers=(2,)).load("cpu")
    assert_close(encode(SOUNDS)[1], encode(SOUNDS[1:2])[0])


def test_auto_passes_over_a_gpu_that_torch_cannot_run_and_says_so(monkeypatch, capsys):
    if torch.cuda.is_available():
        pytest.skip("this GPU runs")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert hardware.choose_device.__wrapped__("auto").type == "cpu"
    assert "Device: cpu, as torch" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("code", "remedy"), [("GatedRepo", "accept its terms"), ("RepoNotFound", "spelling")]
)
def test_a_gated_or_mistyped_model_says_what_to_do(code, remedy):
    class Hub(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("X-Error-Code", code)
            self.end_headers()

    script = "from outburst.features.speech import Speech\ntry: Speech(model='a/b').pinned()\n"
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = f"http://127.0.0.1:{server.server_port}"
        said = run(
            sys.executable, "-c", f"{script}except Exception as e: print(e)", HF_ENDPOINT=hub
        )
        server.shutdown()
    assert remedy in said
