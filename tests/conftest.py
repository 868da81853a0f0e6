import huggingface_hub.constants
import pytest
import torch
import transformers
from hypothesis import settings
from projects import make_project, run_stages, with_split

from outburst.corpora.demo import demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Graphs and receipts stay out of the user's cache. Downloaded encoders stay in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", huggingface_hub.constants.HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def clips_corpus(tmp_path_factory):
    """Synthetic clips with a fixed split. Tests must not change it."""
    manifest = demo.write_clips(tmp_path_factory.mktemp("clips"), speakers=8, clips_each=16)
    return with_split(manifest, test=["s07", "s08"])


@pytest.fixture(scope="session")
def bursts_corpus(tmp_path_factory):
    manifest = demo.write_bursts(tmp_path_factory.mktemp("bursts"), recordings=7, seconds=40)
    return with_split(manifest, test=["s06", "s07"])


@pytest.fixture(scope="session")
def trained(tmp_path_factory, clips_corpus, bursts_corpus):
    """A project with both tasks run. Tests that change it take a copy."""
    folder = tmp_path_factory.mktemp("trained") / "project"
    settings = {"train.epochs": 12, "clips.audio.seconds": 1.2}  # some clips are longer
    make_project(folder, settings, clips=clips_corpus, bursts=bursts_corpus)
    return run_stages(folder)


@pytest.fixture(scope="session")
def small_encoders(tmp_path_factory):
    """Folders of small encoders with random weights, by name."""
    small = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    small |= {"intermediate_size": 64, "conv_dim": [16] * 7, "layerdrop": 0.5}
    large = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
    torch.manual_seed(0)
    models = {
        "hubert": transformers.HubertModel(transformers.HubertConfig(**small)),
        "hubert-as-large": transformers.HubertModel(transformers.HubertConfig(**small, **large)),
        "hubert-batch-norm": transformers.HubertModel(
            transformers.HubertConfig(**small, conv_pos_batch_norm=True)
        ),
        "wavlm": transformers.WavLMModel(transformers.WavLMConfig(**small)),
    }
    models["hubert-batch-norm"].encoder.pos_conv_embed.batch_norm.bias.data += 1
    folders = {name: tmp_path_factory.mktemp(name) for name in models}
    for name, model in models.items():
        model.save_pretrained(folders[name])
    return {name: str(folder) for name, folder in folders.items()}
