"""The examples of docs/extending.md, taken from that page."""

import re
import sys

import numpy as np
import pytest
from projects import ROOT, change, copy_project, metrics, predictions, run_stages

import outburst

[MINE] = re.findall(r"```python\n(# mine.py.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)


def test_a_users_own_extractor_and_head_train_and_need_trust(
    trained, clips_corpus, tmp_path, capsys
):
    project = copy_project(trained, tmp_path / "project")
    (project / "mine.py").write_text(MINE)
    own = {"clips.features.bands": {"kind": "mine:Bands"}, "clips.head.network": "mine:MeanPool"}
    change(project, own | {"clips.features.speech.use": False})
    run_stages(project, "index", "extract-clips", "train-clips", "evaluate-clips")
    assert metrics(project)["kind"]["accuracy"] > 0.4

    sys.modules.pop("mine")
    with pytest.raises(outburst.OutburstError, match=r"mine:Bands, mine:MeanPool.*--trust-plugins"):
        outburst.load(project / "models/clips")
    assert "mine" not in sys.modules
    row = predictions(project).iloc[0]
    model = outburst.load(project / "models/clips", trust_plugins=True)
    found = model.predict(clips_corpus.parent / row.file).arousal_pred[0]
    assert found == pytest.approx(row.arousal_pred, abs=1e-3)

    (project / "mine.py").write_text(f"{MINE}\n# edited\n")
    capsys.readouterr()
    run_stages(project, "extract-clips")
    assert re.search(r"bands: \d+ to compute, 0 cached", capsys.readouterr().err)


def test_fine_tuning_trains_the_top_layers_from_the_cache(trained, clips_corpus, tmp_path):
    project = copy_project(trained, tmp_path / "project")
    tuning = {"clips.head.fine_tune": 1, "clips.features.speech.stride": 1, "train.epochs": 2}
    change(project, tuning)
    run_stages(project, "index", "extract-clips", "train-clips", "evaluate-clips")
    model = outburst.load(project / "models/clips")
    tuned, pretrained = (m.tuned.layers[0].fc1.weight for m in (model.model, model.spec.build()))
    assert 0 < (tuned - pretrained).abs().max() < 0.1
    table = predictions(project)
    found = model.predict([clips_corpus.parent / file for file in table.file])
    np.testing.assert_allclose(found.arousal_pred, table.arousal_pred, atol=1e-3)
