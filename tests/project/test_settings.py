import functools
import re
import shutil
import sys

import pytest
from dvc.utils.hydra import apply_overrides
from projects import ROOT, change, make_project, run, run_stages
from ruamel.yaml import YAML

from outburst.base.errors import OutburstError
from outburst.base.tasks import TASKS
from outburst.base.workspace import Project
from outburst.project import stamps
from outburst.project.params import read_params
from outburst.project.templates import TEMPLATE
from outburst.stages import NAMES


@pytest.fixture
def project(tmp_path, clips_corpus):
    return make_project(tmp_path / "project", clips=clips_corpus)


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        (
            "train.learning_rate",
            1,
            "train: there is no setting 'learning_rate'; the valid ones are lr",
        ),
        ("train.lr", -1, "train.lr is -1: Input should be greater than 0"),
        ("split.folds", 1, "split.folds is 1: use 0"),
        ("clips.head.network", "lstm", "sra-ta, linear"),
        ("clips.features.speech.layers", [9], "has layers 0 to 4"),
        ("clips.features.speech.strid", 2, "clips.features.speech: there is no setting 'strid'"),
        ("clips.features.speech.use", False, "at least one of clips.features"),
        ("clips.features.mfcc", {}, "one of speech, image, egemaps"),
        ("clips.head.fine_tune", 1, "stride=1"),
        ("compute.cluster", "cloud", "none, gpus, slurm"),
        ("report.by", ["sex"], "The columns are speaker"),
        ("tables", ["bursts"], "has only clips"),
        ("analyses", ["transfer"], "needs several corpora"),
        ("clips.augment.noise", "nowhere", "holds no audio"),
        ("clips.head.start_from", "speech", "reads other features"),
    ],
)
def test_a_wrong_setting_is_named_by_the_first_stage(project, setting, value, words):
    change(project, {setting: value})
    with pytest.raises(OutburstError, match=re.escape(words)):
        run_stages(project, "index")


def test_a_rate_as_dvc_writes_it_is_a_number(project):
    path = project / "params.yaml"
    path.write_text(re.sub(r" lr: .*", " lr: 1e-05", path.read_text()))
    assert read_params(Project(project)).train.lr == 1e-5


def test_the_checkout_has_the_templates_stages_and_no_link_to_them():
    assert (ROOT / "dvc.yaml").read_text() == (TEMPLATE / "dvc.yaml.in").read_text()
    assert not [file for file in TEMPLATE.iterdir() if file.is_symlink()]


def test_init_refuses_a_faulty_corpus_or_a_used_folder_and_writes_nothing(project, tmp_path):
    (manifest := tmp_path / "bad.csv").write_text("file,joy\nmissing.wav,1\n")
    output = run("outburst", "init", tmp_path / "new", "--clips", manifest, status=1)
    assert "missing.wav" in output and not (tmp_path / "new").exists()
    assert "already has" in run("outburst", "init", project, status=1)


def test_a_path_with_shell_syntax_stays_text(tmp_path, clips_corpus):
    (link := tmp_path / "$(touch ran) ${x} 'a\" #b").symlink_to(clips_corpus.parent)
    run(
        "outburst", "init", tmp_path / "project", "--clips", link / "clips.csv", "--targets", "kind"
    )
    run("dvc", "repro", "index", cwd=tmp_path / "project")
    assert not list(tmp_path.glob("**/ran"))


@pytest.mark.parametrize("stage", ["index", *NAMES, "report"])
def test_a_stage_depends_on_all_the_code_it_imports(stage):
    code = f"import sys, outburst.stages.{stage}; print(*(m.__file__ for n, m in sys.modules.items() if n.startswith('outburst.') or n == 'torch'), sep='\\n')"  # noqa: E501
    imported = set(run(sys.executable, "-W", "ignore", "-c", code).splitlines())
    others = imported - set(map(str, stamps.stage_files(stage, TASKS)))
    assert len(others) <= (stage in ("train", "tables", "analyses")), "only training imports torch"
    stages = YAML().load(ROOT / "dvc.yaml")["stages"].values()
    for each in (each.get("do", each) for each in stages):
        if each["cmd"].split()[3] == stage and stage != "index":
            assert any(name.startswith(f"data/stamps/{stage}") for name in each["deps"])


def names(stage, *tasks):
    files = stamps.stage_files(stage, tasks or TASKS)
    return {file.relative_to(stamps.PACKAGE).as_posix() for file in files}


@pytest.mark.parametrize(("task", "other"), [TASKS, TASKS[::-1]])
def test_an_edit_to_one_task_reruns_nothing_of_the_other(task, other):
    for stage in ("extract", "train", "evaluate", "tables"):
        assert not [name for name in names(stage, task) if name.startswith(f"tasks/{other}")]
    assert f"tasks/{task}/fitting.py" in names("train", task)
    assert "exports/tables.py" not in names("train", task)


def test_an_edit_to_a_head_does_not_rerun_the_encoders():
    assert not [
        name for name in names("extract") if name.startswith(("heads", "training", "labels"))
    ]
    assert {"features/speech_network.py", "features/egemaps.conf"} <= names("extract")
    assert "reporting/report.html" in names("report") - names("train")


def test_dvc_can_fill_and_empty_every_list_without_breaking_params_yaml(tmp_path):
    def lists(section, path=()):
        for name, value in section.items():
            if isinstance(value, dict):
                yield from lists(value, (*path, name))
            elif isinstance(value, list):
                yield (*path, name)

    shutil.copyfile(TEMPLATE / "params.yaml.in", file := tmp_path / "params.yaml")
    expected = Project(tmp_path).params
    paths = list(lists(expected))
    for value in ([1, 2], [], [3], []):
        apply_overrides(file, [f"{'.'.join(path)}={value}" for path in paths])
        for *steps, name in paths:
            functools.reduce(dict.get, steps, expected)[name] = value
        assert Project(tmp_path).params == expected
