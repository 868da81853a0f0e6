"""Descriptions, the corpora that are recognised, other tools' layouts, and several corpora."""

import json

import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import Clips, assert_same, noise, read, refusal, save

DESCRIPTION = """\
path: labels.csv
audio: audio
join: people.csv
columns: {file: Item, arousal: "r{rater}_A", emotion: Code}
map:
  emotion: {W: angry, F: happy, L: null}
scale: {arousal: [1, 5]}
"""


@pytest.fixture
def described(clips):
    table = {"Item": [f"{n:02}" for n in range(12)], "Who": np.repeat([*"abcd"], 3)}
    table |= {"Code": [*"WFL"] * 4, "r1_A": [1, 5, 3] * 4, "r2_A": [2, 5, 3] * 4}
    save(pd.DataFrame(table), clips.folder / "labels.csv")
    people = pd.DataFrame({"who": [*"abcd"], "speaker": [*"pqrs"], "sex": [*"ffmm"]})
    save(people, clips.folder / "people.csv")
    (clips.folder / "corpus.yaml").write_text(DESCRIPTION)
    return clips.folder / "corpus.yaml"


def test_a_description_joins_renames_maps_and_scales(described):
    corpus = read(described)
    assert corpus.labels.to_dict("list") == {
        "emotion": ["angry", "happy"] * 4,
        "arousal": [-0.75, 1] * 4,
    }
    assert corpus.items.speaker.tolist() == [*"ppqqrrss"]
    assert corpus.further.sex.tolist() == [*"ffffmmmm"]


def test_a_template_pads_a_number_as_the_files_do(described):
    clean, labels = read(described), described.with_name("labels.csv")
    pd.read_csv(labels).to_csv(labels, index=False)  # as a spreadsheet drops the zeros
    described.write_text(DESCRIPTION.replace("file: Item", 'file: "{Item:2}"'))
    assert read(described).items.path.tolist() == clean.items.path.tolist()


def test_a_description_and_its_side_table_read_the_same_however_they_are_saved(described):
    clean, people = read(described), described.with_name("people.csv")
    for copy in layouts.messy_copies(people).values():
        text = DESCRIPTION.replace("path", "Path").replace("people.csv", copy.name)
        described.write_text(text, encoding="utf-8-sig", newline="\r\n")
        assert_same(read(described), clean)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[1, 5]", "[1, 4]", "outside its scale"),
        ("Code}", "Kode}", "'Kode', which labels.csv lacks"),
        ("audio: audio", "sound: audio", "no setting 'sound'"),
        ("join:", "\tjoin:", "not valid YAML"),
    ],
)
def test_a_faulty_description_names_its_fault(described, old, new, cause):
    described.write_text(DESCRIPTION.replace(old, new))
    assert cause in refusal(described)


def test_the_description_that_is_suggested_works(clips):
    table = clips.table.assign(file=[f"{n:02}" for n in range(12)]).rename(columns={"file": "Item"})
    report = refusal(save(table, clips.folder / "labels.csv"))
    lines = report.partition("and name that:\n")[2].splitlines()
    (clips.folder / "corpus.yaml").write_text("\n".join(map(str.strip, lines)))
    assert len(read(clips.folder / "corpus.yaml").items) == 12


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_manifest_may_be_json_lines_or_parquet(clips, suffix):
    table, path = clips.table.astype({"joy": float}), clips.folder / f"a{suffix}"
    table.to_parquet(path) if suffix == ".parquet" else table.to_json(
        path, orient="records", lines=True
    )
    assert_same(read(path), read(clips.manifest()))


def write_all(folder, names):
    for number, name in enumerate(names):
        layouts.write_audio(folder / f"{name}.wav", noise(number))
    return folder


@pytest.mark.parametrize(
    ("name", "form", "speakers", "codes"),
    [
        ("EmoDB", "wav/{s}a01{e}a", ["03", "08", "16"], "WT"),
        ("RAVDESS", "Actor_{s}/03-01-{e}-01-01-01-{s}", ["01", "02", "24"], ["05", "04"]),
        ("CREMA-D", "AudioWAV/{s}_DFA_{e}_XX", ["1001", "1002", "1091"], ["ANG", "SAD"]),
        ("SAVEE", "AudioData/{s}/{e}01", ["DC", "JE", "KL"], ["a", "sa"]),
        ("ESD", "{s}/{e}/{s}_000351", ["0001", "0002", "0020"], ["Angry", "Sad"]),
        ("nEMO", "samples/{s}_{e}_1", ["EB0", "IS0", "KD0"], ["anger", "sadness"]),
    ],
)
def test_a_published_corpus_is_known_by_its_names(tmp_path, name, form, speakers, codes):
    corpus = read(write_all(tmp_path, [form.format(s=s, e=e) for s in speakers for e in codes]))
    assert (corpus.summary.layout, sorted(set(corpus.items.speaker))) == (name, speakers)
    assert corpus.summary.targets[0].classes == ("anger", "sadness")


def test_tess_has_too_few_speakers_to_be_split_alone(tmp_path):
    write_all(tmp_path, [f"{s}_{e}/{s}_back_{e}" for s in ("OAF", "YAF") for e in ("angry", "ps")])
    assert "speaker oaf, speaker yaf" in refusal(tmp_path)


def test_iemocap_is_left_out_by_session(tmp_path):
    for n in range(1, 4):
        turns = {f"Ses0{n}F_impro01_{s}000": e for s, e in (("F", "ang"), ("M", "exc"))}
        for number, turn in enumerate(turns):
            layouts.write_audio(
                tmp_path / f"Session{n}/sentences/wav/x/{turn}.wav", noise(2 * n + number)
            )
        (file := tmp_path / f"Session{n}/dialog/EmoEvaluation/Ses0{n}F.txt").parent.mkdir(
            parents=True
        )
        file.write_text(
            "".join(
                f"[6.2 - 8.2]\t{t}\t{e}\t[2.5, 2.5, 2.5]\nC-E2:\tNeutral;\n"
                for t, e in turns.items()
            )
        )
    corpus = read(tmp_path)
    assert (corpus.summary.speakers, corpus.items.group.nunique()) == (6, 3)
    assert corpus.summary.targets[0].classes == ("anger", "excitement")


def test_msp_podcast_has_its_own_split_and_four_targets(tmp_path):
    names = [f"MSP-PODCAST_0001_{n:04}" for n in range(8)]
    write_all(tmp_path / "Audios", names)
    table = {"FileName": [f"{name}.wav" for name in names], "EmoClass": [*"ASASASXS"]}
    table |= dict.fromkeys(["EmoAct", "EmoVal", "EmoDom"], np.linspace(1, 7, 8))
    table |= {
        "SpkrID": [*"11223344"],
        "Split_Set": ["Train"] * 4 + ["Development"] * 2 + ["Test1"] * 2,
    }
    save(pd.DataFrame(table), tmp_path / "Labels/labels_consensus.csv")
    corpus = read(tmp_path)
    assert list(corpus.labels) == ["emotion", "arousal", "valence", "dominance"]
    assert corpus.splits.final.tolist() == ["train"] * 4 + ["val"] * 2 + ["test"] * 2


def test_meld_shares_its_speakers_which_stops_unless_it_is_allowed(tmp_path):
    folders = {
        "train": "train_splits",
        "dev": "dev_splits_complete",
        "test": "output_repeated_splits_test",
    }
    for number, (split, folder) in enumerate(folders.items()):
        table = {
            "Speaker": "Ross",
            "Emotion": ["joy", "anger"],
            "Dialogue_ID": 0,
            "Utterance_ID": [0, 1],
        }
        save(
            pd.DataFrame(table | {"StartTime": "00:16:16,059", "EndTime": "00:16:21,731"}),
            tmp_path / f"{split}_sent_emo.csv",
        )
        for n in range(2):
            layouts.write_audio(tmp_path / folder / f"dia0_utt{n}.mp4", noise(2 * number + n, 0.5))
    assert "--allow-leaks" in refusal(tmp_path)
    assert "on both sides" in read(tmp_path, allow_leaks=True).summary.marks[0]


def test_an_audformat_database_joins_its_tables(clips):
    (clips.folder / "db.yaml").write_text(
        "schemes: {emotion: {labels: [0, 1]}}\n"
        "splits: {a: {type: train}, b: {type: test}}\ntables:\n"
        "  files: {columns: {speaker: {}}}\n"
        "  one: {split_id: a, columns: {emotion: {scheme_id: emotion}}}\n"
        "  two: {split_id: b, columns: {emotion: {scheme_id: emotion}}}\n"
    )
    save(clips.table[["file", "speaker"]], clips.folder / "db.files.csv")
    labels = clips.table[["file"]].assign(emotion=[0, 1] * 6)
    save(labels[:8], clips.folder / "db.one.csv")
    labels[8:].set_index("file").to_parquet(clips.folder / "db.two.parquet")
    corpus = read(clips.folder)
    assert corpus.summary.targets[0].classes == ("0", "1")
    assert (corpus.summary.speakers, (corpus.splits.final == "test").sum()) == (6, 4)


def test_a_hugging_face_audio_folder_has_a_table_in_each_split(tmp_path):
    for split, numbers in (("train", range(8)), ("test", range(8, 10))):
        for n in numbers:
            layouts.write_audio(tmp_path / split / f"{n}.wav", noise(n))
        rows = [(f"{n}.wav", n // 2, "ab"[n % 2]) for n in numbers]
        save(
            pd.DataFrame(rows, columns=["file_name", "speaker", "label"]),
            tmp_path / split / "metadata.csv",
        )
    corpus = read(tmp_path)
    assert corpus.items.file[corpus.splits.final == "test"].tolist() == ["test/8.wav", "test/9.wav"]


def test_emoboxs_folds_are_kept_and_checked_for_leaks(tmp_path):
    names = [f"downloads/emodb/wav/{s}a01{e}a" for s in ("03", "08", "09", "10") for e in "WT"]
    write_all(tmp_path, names)

    def write(tested):
        for fold in (1, 2):
            (folder := tmp_path / f"data/emodb/fold_{fold}").mkdir(parents=True, exist_ok=True)
            for split in ("train", "test"):
                own = [
                    n for at, n in enumerate(names) if (tested(at) == fold - 1) == (split == "test")
                ]
                lines = [json.dumps({"wav": f"{n}.wav", "emo": n[-2], "channel": 1}) for n in own]
                (folder / f"emodb_{split}_fold_{fold}.jsonl").write_text("\n".join(lines))
        return tmp_path / "data/emodb"

    assert read(write(lambda at: at // 4)).summary.protocol == "the corpus's own 2 folds"
    assert "Speaker '03' is in fold" in refusal(write(lambda at: at % 2))


@pytest.fixture
def two(tmp_path):
    first, second = Clips(tmp_path / "north"), Clips(tmp_path / "south")
    for row in range(1, 12):  # the first clip of each is the same sound
        layouts.write_audio(second.audio(row), noise(100 + row))
    return first, second


def test_corpora_have_their_own_speakers_and_masked_targets(two):
    corpus = read([two[0].manifest(), two[1].manifest(awe=range(12))], targets="joy,awe")
    assert (corpus.summary.corpora, corpus.summary.speakers) == (["north", "south"], 12)
    assert corpus.labels.awe.isna().tolist() == [True] * 12 + [False] * 12
    assert corpus.splits.loc[0].equals(corpus.splits.loc[12])


def test_leaving_a_corpus_out_never_trains_on_its_audio(two):
    splits = read([each.manifest() for each in two], by="corpus").splits
    assert splits.fold1.tolist()[:14] == ["test"] * 12 + ["unused"] * 2


def test_scales_that_plainly_differ_stop_until_they_are_stated(two):
    manifests = [
        two[0].manifest(joy=np.linspace(-1, 1, 12)),
        two[1].manifest(joy=np.linspace(1, 7, 12)),
    ]
    assert "different scales" in refusal(manifests)
    (described := manifests[1].with_name("south.yaml")).write_text(
        "path: clips.csv\nscale: {joy: [1, 7]}"
    )
    joy = read([manifests[0], described]).labels.joy.to_numpy()
    np.testing.assert_allclose(joy[:12], joy[12:], atol=1e-9)


def test_corpora_must_share_two_classes(two):
    manifests = [two[0].manifest(joy=[*"ab"] * 6), two[1].manifest(joy=[*"bc"] * 6)]
    assert "fewer than two classes" in refusal(manifests)
