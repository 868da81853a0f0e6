import numpy as np
import pytest
import torch
from plain_heads import self_relation

from outburst.heads.batch import collate
from outburst.heads.inputs import Input
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.sra_ta import SelfRelationAttention, SraTa, TemporalAwareness, Towers

MASK = torch.arange(9) < torch.tensor([[9], [4], [1]])


def test_attention_follows_the_papers_equations():
    attention, frames = SelfRelationAttention(6), torch.randn(3, 9, 6)
    expected = [
        self_relation(attention, clip[mask]) for clip, mask in zip(frames, MASK, strict=True)
    ]
    torch.testing.assert_close(attention(frames, MASK), torch.stack(expected))


def test_temporal_awareness_equals_a_bidirectional_gru_on_each_clip():
    temporal, frames = TemporalAwareness(6, 4), torch.randn(3, 9, 6)
    plain = torch.nn.GRU(6, 4, bidirectional=True)
    reverse = {f"{name}_reverse": value for name, value in temporal.backward.state_dict().items()}
    plain.load_state_dict(temporal.onward.state_dict() | reverse)
    expected = [plain(clip[mask])[0].mean(dim=0) for clip, mask in zip(frames, MASK, strict=True)]
    torch.testing.assert_close(temporal(frames, MASK), torch.stack(expected))


def test_the_network_trains_under_autocast():
    network = SraTa({"speech": Input(layers=2, width=8, sequence=True)}, [3], ClipsHead())
    clips = [np.random.default_rng(n).random((n, 2, 8), np.float32) for n in (3, 20, 9)]
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network({"speech": collate(clips, "cpu")})
    outputs.float().square().sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_each_target_has_a_tower_of_its_own():
    towers = Towers(6, [8, 8, 4, 4], [1, 3, 1], dropout=0).eval()
    outputs = towers(torch.randn(5, 6))
    outputs[:, 1:4].sum().backward()
    assert outputs.shape == (5, 5)
    for weight in towers.weights:
        assert weight.grad.flatten(1).any(dim=1).tolist() == [False, True, False]


@pytest.mark.parametrize("attention", [True, False])
@pytest.mark.parametrize("temporal", [True, False])
def test_a_clip_scores_the_same_in_any_batch(attention, temporal):
    inputs = {"speech": Input(layers=2, width=8, sequence=True)}
    network = SraTa(inputs, [1, 3], ClipsHead(attention=attention, temporal=temporal)).eval()
    clips = [np.random.default_rng(n).random((n, 2, 8), np.float32) for n in (3, 20)]
    alone, together = (network({"speech": collate(c, "cpu")}) for c in (clips[:1], clips))
    torch.testing.assert_close(alone[0], together[0])
