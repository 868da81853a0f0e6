"""Bringing a project that an earlier Outburst made up to date, and mending one after a kill."""

import difflib
import json
import re
from typing import Any

from ruamel.yaml import YAMLError

from outburst.base.errors import OutburstError
from outburst.base.files import write_whole
from outburst.base.tasks import TASKS
from outburst.base.workspace import PARAMS, Project
from outburst.project.templates import COPIED, TEMPLATE, load_yaml, templates_for, yaml_text
from outburst.store.cache import Store

FORMAT = 2
"""Kept in dvc.yaml, as the `meta` of the stage `index`. A project without one has format 1."""

_AS_IT_WAS = {
    "clips.audio.trim": ("level", "voice finds a clip's ends in noise"),
    "clips.augment.degraded": (0, "1 holds the score in noise and over the telephone"),
    "clips.head.rejoin": (False, "true lets the network learn from the validation speakers too"),
    "bursts.head.feature_dropout": (0.0, "0.6 overfits less"),
    "clips.head.merge": (1, "4 trains in half the time"),
    "bursts.features.speech.pieces": ("fixed", "pauses makes bursts independent of a cut"),
    "bursts.head.with_linear": (False, "true adds the delta rule on a predicted contour"),
}
"""Settings whose default would change what an earlier project computes, and what that gains."""


def check_format(project: Project) -> None:
    if _format(_load(project, "dvc.yaml")) < FORMAT:
        raise OutburstError("An earlier Outburst made this project. Run `outburst upgrade` in it.")


def upgrade(project: Project) -> str:
    """Add what the project lacks, and say what changed. Its own settings and stages stay."""
    params, pipeline = _load(project, PARAMS), _load(project, "dvc.yaml")
    new_params, new_pipeline = templates_for([task for task in TASKS if task in params])
    added = _add_settings(params, new_params)
    if _format(pipeline) < FORMAT:
        _add_stages(pipeline["stages"], new_pipeline["stages"])
    texts = {PARAMS: _lists_apart(yaml_text(params)), "dvc.yaml": yaml_text(pipeline)}
    ignored = _read(project, ".gitignore").splitlines()
    wanted = (TEMPLATE / COPIED[".gitignore"]).read_text("utf-8").splitlines()
    texts[".gitignore"] = "\n".join([*ignored, *(x for x in wanted if x not in ignored), ""])
    lines: list[str] = []
    for name, text in texts.items():
        before = _read(project, name).splitlines()
        if changes := [*difflib.unified_diff(before, text.splitlines(), name, name, lineterm="")]:
            write_whole(project.folder / name, text.encode())
            lines += changes
    if not lines:
        return "The project is up to date."
    lines += ["", "Upgraded. Run `dvc repro`, which encodes nothing again, and commit."]
    if gains := [f"  {name}: {_AS_IT_WAS[name][1]}" for name in added if name in _AS_IT_WAS]:
        lines += ["These keep the project as it was. New projects differ:", *gains]
    return "\n".join(lines)


def repair(project: Project) -> str:
    """Remove the files that DVC rewrites in place, where a kill has left them unreadable."""
    Store(project.store).adopt(project.data())
    removed = []
    for name, parse in (("dvc.lock", load_yaml), (".dvc/tmp/rwlock", json.loads)):
        if (path := project.folder / name).exists() and not _is_whole(path.read_text(), parse):
            path.unlink()
            removed.append(name)
    if not removed:
        return "Nothing needs repair."
    return (
        f"Removed the damaged {' and '.join(removed)}. Run `dvc repro`: nothing is encoded again."
    )


def _is_whole(text: str, parse: Any) -> bool:
    try:
        content = parse(text)
    except YAMLError, ValueError:
        return False
    if parse is json.loads:
        return True
    stages = content.get("stages") if isinstance(content, dict) else None
    return bool(stages and text.endswith("\n") and all(s and "cmd" in s for s in stages.values()))


def _read(project: Project, name: str) -> str:
    path = project.folder / name
    return path.read_text("utf-8") if path.exists() else ""


def _load(project: Project, name: str) -> Any:
    # DVC writes an emptied list that a comment follows on a line of its own.
    text = re.sub(
        r"(?m)^( *\w+:)( *#.*)?\n((?: *(?:#.*)?\n)*) *\[\]$", _mended, _read(project, name)
    )
    try:
        content = load_yaml(text)
    except YAMLError as error:
        raise OutburstError(f"{name} is not valid YAML. Correct it:\n{error}") from None
    if not isinstance(content, dict):
        raise OutburstError(f"{project.folder} has no {name}. Go to a project.")
    return content


def _mended(fit: re.Match[str]) -> str:
    return f"{fit[1]} []{fit[2] or ''}\n{fit[3]}".removesuffix("\n")


def _format(pipeline: Any) -> int:
    version = (pipeline.get("stages", {}).get("index", {}).get("meta") or {}).get("outburst", 1)
    if version > FORMAT:
        raise OutburstError(
            f"dvc.yaml has project format {version}, and this Outburst reads up to {FORMAT}. "
            "Upgrade Outburst."
        )
    return version


def _add_settings(own: Any, template: Any, prefix: str = "") -> list[str]:
    added = []
    for place, (key, value) in enumerate(template.items()):
        name = prefix + key
        if isinstance(value, dict) and isinstance(own.get(key), dict):
            added += _add_settings(own[key], value, f"{name}.")
        elif key not in own and (".features." not in name or name in _AS_IT_WAS):
            own.insert(min(place, len(own)), key, _AS_IT_WAS.get(name, [value])[0])
            added.append(name)
    return added


def _add_stages(own: Any, template: Any) -> None:
    for name, stage in template.items():
        if name not in own:
            own[name] = stage
            continue
        theirs, ours = own[name].get("do", own[name]), stage.get("do", stage)
        for entry in [e for e in theirs.get("deps", ()) if str(e).startswith("data/stamps/")]:
            theirs["deps"].remove(entry)
        for key in ("deps", "params", "outs"):
            listed = [next(iter(e)) if isinstance(e, dict) else e for e in theirs.get(key, ())]
            for entry in ours.get(key, ()):
                if isinstance(entry, str) and entry not in listed:
                    theirs.setdefault(key, []).append(entry)
    own["index"].setdefault("meta", {})["outburst"] = FORMAT


def _lists_apart(text: str) -> str:
    r"""Comments move from after a list to before it, where emptying the list cannot garble them.

    >>> print(_lists_apart("by: [a]  # why\n\nseed: 0\n"), end="")
    # why
    by: [a]
    seed: 0
    """
    form = r"(?m)^( *)(\w+: *\[.*?\]|\w+:(?:\n *- [^#\n]*?)+) *(#.*)?\n((?: *(?:#.*)?\n)*)(?! *- )"

    def moved(fit: re.Match[str]) -> str:
        comments = filter(None, map(str.strip, [fit[3] or "", *fit[4].splitlines()]))
        return "".join(f"{fit[1]}{line}\n" for line in [*comments, fit[2]])

    return re.sub(form, moved, text)
