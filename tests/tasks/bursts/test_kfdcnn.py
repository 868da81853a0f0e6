import numpy as np
import pytest
import torch
from plain_heads import windowed_logits

from outburst.scores.delta_rule import BurstRule, Contour
from outburst.tasks.bursts import model as bursts_model
from outburst.tasks.bursts.model import BurstsModel
from outburst.tasks.bursts.plain_contour import PlainContour
from outburst.tasks.bursts.settings import BurstsHead


@pytest.mark.parametrize("network", ["ffn", "cnn", "dcnn", "kfdcnn"])
def test_the_dense_network_equals_the_windowed_one(network):
    torch.manual_seed(0)
    model = BurstsModel({"egemaps": 88}, 1, BurstsHead(network=network), BurstRule()).eval()
    frames = torch.randn(260, 88)
    dense = model.follow({"egemaps": [frames.numpy()]})[:, 0, 0]
    taps = model.shape.spacing * torch.arange(-model.shape.reach, model.shape.reach + 1)
    windows = frames[(torch.arange(260)[:, None] + taps).clamp(0, 259)].transpose(1, 2)
    with torch.no_grad():
        windowed = windowed_logits(model.networks[0], windows).softmax(dim=1)[:, 1]
    assert windowed.std() > 1e-4
    np.testing.assert_allclose(dense, windowed, atol=1e-6)


def test_a_recording_has_no_seams_however_it_arrives(monkeypatch):
    model = BurstsModel({"speech": 200}, 2, BurstsHead(with_linear=True), BurstRule()).eval()
    frames = np.random.default_rng(0).normal(size=(1003, 200)).astype(np.float32)
    whole = model.follow({"speech": [frames]})
    monkeypatch.setattr(bursts_model, "STRETCH", 97)
    np.testing.assert_allclose(
        model.follow({"speech": np.array_split(frames, 7)}), whole, atol=1e-5
    )


def test_the_plain_contour_follows_the_rule_that_makes_the_labels():
    walk = np.random.default_rng(0).normal(size=300).cumsum()
    found = PlainContour(1, 1, BurstRule()).steepness(torch.tensor(walk).float(), 1)
    np.testing.assert_allclose(
        found, Contour.of(walk[:, None], BurstRule(), "mean").steepness, atol=1e-5
    )
