import pytest
import torch

from outburst.heads.dropout import Dropout


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_dropout_drops_its_share_evenly_and_keeps_the_mean(layout):
    torch.manual_seed(0)
    ones = torch.ones(4001, 8, 1, 3).contiguous(memory_format=layout)
    dropped = Dropout(0.6)(ones)
    assert (dropped == 0).float().mean(dim=0).flatten().tolist() == pytest.approx(
        [0.6] * 24, abs=0.03
    )
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert Dropout(0.6).eval()(ones) is ones
