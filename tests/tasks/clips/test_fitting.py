from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.linear_model import Ridge

from outburst.base.errors import OutburstError
from outburst.corpora.splits.folds import Strata
from outburst.store.reader import Arrays
from outburst.store.shard import write_shard
from outburst.tasks.clips.fitting import ClipsData, ClipsFit
from outburst.tasks.clips.runs import fit_in_memory
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.windows import Windows
from outburst.training import ridge
from outburst.training.adam import Adam
from outburst.training.fit import fit
from outburst.training.settings import Train

CPU = torch.device("cpu")
ROLES = np.array(["train"] * 129 + ["dev"] * 40 + ["test"] * 40)  # 129 would leave a batch of one
TEST = ROLES == "test"


def make_data(folder, spoil=lambda features, item, copy: features, long=0, kind="copies"):
    """Clips with one augmented copy each: a rating from 1 to 7, and one of three classes."""
    random = np.random.default_rng(0)
    hidden = random.uniform(-1, 1, (len(ROLES), 2))
    arrays, rows = {}, []
    for item, copy in np.ndindex(len(ROLES), 2):
        frames = random.normal(0, 0.3, (3 + item % 5, 1, 8)) + np.repeat(hidden[item], 4)
        arrays[f"{item}-{copy}"] = spoil(frames.astype(np.float32), item, copy)
        own = (item, f"{kind}-1" * copy, 0, len(frames), f"{item}-{copy}")
        rows += [own] * (1 if item or copy else 1 + long)
    write_shard(folder, {}, arrays)
    table = pd.DataFrame(rows, columns=["recording", "copy", "start", "stop", "window"])
    windows = Windows(pd.DataFrame({"recording": range(len(ROLES))}), table, {"x": Arrays(folder)})
    truth = np.stack([4 + 3 * hidden[:, 0], np.digitize(hidden[:, 1], [-0.3, 0.3])], axis=1)
    groups, strata = np.arange(len(ROLES)) // 10, Strata.of(pd.DataFrame(truth))
    return ClipsData(windows, torch.tensor(truth).float(), [1, 3], groups, 0 * groups, strata, {})


def train(data, head=(), **settings):
    head = ClipsHead(width=16, towers=(16, 16), dropout=0.1, **dict(head))
    return ClipsFit(data, ROLES, head, Train(**{"epochs": 8, "lr": 0.01, **settings}), CPU)


@pytest.mark.parametrize(
    "head", [{}, {"bounded": True, "with_linear": False}, {"network": "linear"}]
)
def test_ratings_come_in_the_users_units_and_classes_as_probabilities(tmp_path, head):
    data = make_data(tmp_path)
    data.truth[:169:3, 0] = data.truth[1:169:4, 1] = torch.nan
    outputs, truth = train(data, head).predict(TEST)["model"], data.truth[TEST].numpy()
    assert np.abs(outputs[:, 0] - truth[:, 0]).mean() < 0.5
    assert outputs[:, 0].min() < 2 and outputs[:, 0].max() > 6
    np.testing.assert_allclose(outputs[:, 1:].sum(axis=1), 1, atol=1e-5)
    right = outputs[:, 1:].argmax(axis=1) == truth[:, 1]
    assert right.mean() > 0.7
    assert outputs[:, 1:].max(axis=1).mean() == pytest.approx(right.mean(), abs=0.15)


def test_test_clips_and_their_labels_have_no_say_in_the_model(tmp_path):
    plain = train(make_data(tmp_path / "a"), epochs=2).model.state_dict()
    data = make_data(tmp_path / "b", lambda frames, item, copy: frames * (50 if TEST[item] else 1))
    data.truth[TEST] = 0
    torch.testing.assert_close(train(data, epochs=2).model.state_dict(), plain, rtol=0, atol=0)


def test_augmented_copies_reach_training_and_never_validation(tmp_path):
    def history(name, role):
        def spoil(frames, item, copy):
            return -frames if copy and ROLES[item] == role else frames

        return train(make_data(tmp_path / name, spoil), epochs=2).history

    assert history("a", "dev") == history("b", None) != history("c", "train")


def test_a_clip_of_many_windows_counts_once(tmp_path):
    short, long = (train(make_data(tmp_path / str(n), long=n), epochs=2) for n in (0, 400))
    torch.testing.assert_close(
        long.model.linear.weight, short.model.linear.weight, atol=1e-4, rtol=0
    )
    epoch = long.windows.shuffled(np.arange(129), 16, np.random.default_rng(0))
    assert sorted(long.windows.item[np.hstack([*epoch])]) == [*range(129)]


@pytest.mark.parametrize(
    "switch", [{"attention": False}, {"temporal": False}, {"smoothing": 0}, {"standardise": False}]
)
def test_each_switch_of_the_head_changes_its_outputs(tmp_path, switch):
    data = make_data(tmp_path)
    on, off = (train(data, head, epochs=1).predict(TEST)["network"] for head in ({}, switch))
    assert np.abs(on - off).max() > 1e-4


def test_a_small_corpus_weighs_as_much_as_a_large_one(tmp_path):
    data, small = make_data(tmp_path), np.arange(len(ROLES)) % 10 == 0
    data = replace(data, corpora=small)
    data.truth[small, 0] = 8 - data.truth[small, 0]

    def agreement(balance):
        fitted = train(data, {"network": "linear"}, balance_corpora=balance)
        return fitted.model.linear.weight[0, :4].sum() / fitted.model.linear.weight[0].norm()

    assert agreement(False) > 1.2 > agreement(True)  # the two corpora's opposite rules cancel


def test_the_seed_decides_the_result(tmp_path):
    data = make_data(tmp_path)
    first, again, other = (train(data, epochs=2, seed=seed).history for seed in (1, 1, 2))
    assert first == again != other


def test_a_batch_with_one_value_of_a_target_trains_on(tmp_path):
    data = make_data(tmp_path)
    truth = data.truth.clone()
    truth[2:, 0] = 1
    assert np.isfinite(train(replace(data, truth=truth), epochs=2).predict(TEST)["model"]).all()


def test_a_nan_loss_stops_the_run():
    line = torch.nn.Linear(1, 1)
    with pytest.raises(OutburstError, match=r"NaN.*train\.lr"):
        fit(line, Train(), losses=lambda: [line.bias.sum() * torch.nan], validate=lambda: (1, 1))


def test_the_rate_halves_on_a_plateau_and_the_best_epoch_is_kept():
    line, seen = torch.nn.Linear(1, 1), []

    def validate():
        seen.append(line.bias.item())
        return (1.0 if len(seen) == 2 else 2.0), 0.0

    history = fit(
        line, Train(lr=0.1, patience=5), losses=lambda: [line.bias.sum()], validate=validate
    )
    assert [epoch.lr for epoch in history] == [0.1] * 4 + [0.05] * 2 + [0.025]
    assert line.bias.item() == seen[1]


@pytest.mark.parametrize("rows", [30, 200])
def test_ridge_equals_scikit_learns_with_the_best_penalty(rows):
    torch.manual_seed(0)
    features, fold = torch.randn(rows, 50), torch.arange(rows) % 4
    truth = features[:, :3].sum(dim=1, keepdim=True) + 2 * torch.randn(rows, 1)
    found = ridge.fit_ridge(features.__getitem__, torch.arange(rows), truth, fold, [1])

    def held_out(penalty):
        guess = np.zeros(rows)
        for out in (fold == number for number in range(4)):
            model = Ridge(50 * penalty, fit_intercept=False).fit(features[~out], truth[~out, 0])
            guess[out] = model.predict(features[out])
        return guess

    best = min(map(held_out, ridge.PENALTIES), key=lambda g: ((g - truth[:, 0].numpy()) ** 2).sum())
    np.testing.assert_allclose(found.held_out[:, 0], best, atol=1e-3)


def test_one_training_speaker_still_gives_a_sound_linear_model(tmp_path):
    data = replace(make_data(tmp_path), groups=np.zeros(len(ROLES)))
    outputs = train(data, {"network": "linear"}).predict(TEST)["model"]
    assert np.abs(outputs[:, 0] - data.truth[TEST, 0].numpy()).mean() < 0.5


def test_a_target_unrated_in_validation_is_no_perfect_score(tmp_path):
    data = make_data(tmp_path)
    data.truth[ROLES == "dev", 0] = torch.nan
    assert train(data, epochs=1, lr=1e-9).history[0].val_score < 0.55


def test_running_out_of_memory_halves_the_batch(tmp_path, monkeypatch):
    data, batch = make_data(tmp_path), Windows.batch

    def small_only(windows, rows, device):
        if len(rows) > 16:
            raise torch.OutOfMemoryError
        return batch(windows, rows, device)

    monkeypatch.setattr(Windows, "batch", small_only)
    assert fit_in_memory(data, ROLES, ClipsHead(), Train(epochs=1), CPU).head.batch == 16


def test_adam_equals_torchs_and_skips_what_has_no_gradient():
    ours, theirs = ([torch.nn.Parameter(torch.ones(3)) for _ in range(2)] for _ in range(2))
    adam, reference = Adam(ours, 0.3), torch.optim.AdamW(theirs, lr=0.1, weight_decay=0.3)
    for step in range(6):
        for parameters in (ours, theirs):
            sum((p * torch.arange(3)).sin().sum() for p in parameters[: 1 + step % 2]).backward()
        adam.step(0.1)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours, theirs)


def test_a_gate_keeps_the_clean_score_that_degraded_copies_would_cost(tmp_path):
    def spoil(frames, item, copy):
        # In a copy, and in every other test clip, the rating's columns are swamped.
        if copy or (TEST[item] and item % 2):
            frames[..., :4] += np.random.default_rng(item).normal(0, 3)
            frames[..., 7] += 9
        return frames

    data, errors = make_data(tmp_path, spoil, kind="degraded"), {}
    for gate in (False, True):
        outputs = train(data, {"network": "linear", "gate": gate}).predict(TEST)["model"]
        misses = np.abs(outputs[:, 0] - data.truth[TEST, 0].numpy())
        errors[gate] = misses[1::2].mean(), misses[::2].mean()
    assert errors[True][0] < 0.5 * errors[False][0]
    assert errors[True][1] == pytest.approx(errors[False][1], rel=0.1)


def test_speakers_that_rejoin_change_the_model_and_not_their_own_predictions(tmp_path):
    plain, rejoined = (train(make_data(tmp_path / str(r)), {"rejoin": r}) for r in (False, True))
    for items, same in ((ROLES == "dev", True), (TEST, False)):
        outputs = (each.predict(items)["network"] for each in (plain, rejoined))
        assert np.array_equal(*outputs) == same


def test_frames_that_are_merged_beforehand_give_the_network_the_same_input(tmp_path):
    data, rows = make_data(tmp_path), np.arange(0, 40, 3)
    model = train(data, {"merge": 2}, epochs=1).model
    read, held = (
        model.prepare(each.batch(rows, CPU))["x"]
        for each in (data.windows, data.windows.for_network(2))
    )
    assert torch.equal(read.mask, held.mask)
    torch.testing.assert_close(read.values, held.values)
