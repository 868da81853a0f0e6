"""Commands about a project."""

import importlib
import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from outburst.cli.options import Channel, Classes, Out, Targets, source
from outburst.errors import OutburstError
from outburst.interrupts import stopping_at_once

app = Typer()


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where the project goes.")],
    clips: Annotated[Path | None, Option(help="A manifest or folder of labelled clips.")] = None,
    targets: Targets = "",
    bursts: Annotated[
        Path | None, Option(help="A manifest of rated recordings, or RECOLA.")
    ] = None,
    recipe: Literal["fast", "paper"] = "fast",
    classes: Classes = "",
    channel: Channel = None,
) -> None:
    """Make a git and DVC project. With no corpus, it runs a synthetic demo."""
    from outburst import scaffold
    from outburst.corpora.source import Source
    from outburst.project import Task

    if not (clips or bursts) and (targets or classes or channel):
        raise OutburstError("--targets, --classes and --channel need --clips or --bursts.")
    corpora: dict[Task, Source] = {}
    if clips:
        corpora["clips"] = source(clips, targets, classes, channel)
    if bursts:
        corpora["bursts"] = source(bursts, "" if clips else targets, "", channel)
    scaffold.init(folder, corpora, recipe=recipe)
    print(f"Ready: cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
def compare(
    a: Annotated[str, Argument(help="A DVC experiment, a git revision or `workspace`.")],
    b: Annotated[str, Argument(help="Another.")] = "workspace",
    validation: Annotated[bool, Option("--validation", help="Leave the test set unseen.")] = False,
    out: Out = None,
) -> None:
    """Say whether B really beats A: the paired difference with its 95% interval."""
    from outburst import history
    from outburst.exports.tables import write_table
    from outburst.reporting.summary import plain_text

    table = history.compare(a, b, validation=validation)
    if out:
        write_table(table, out)
    print(plain_text(table))


@app.command()
def store(
    free: Annotated[bool, Option("--free", help="Delete what the workspace does not use.")] = False,
) -> None:
    """Show the space that the feature store takes, or free it."""
    from outburst.project import Project
    from outburst.store.cache import Store

    project = Project()
    _ = project.params  # only a project has a store
    kept = Store(project.store)
    total, spare = kept.size(), kept.free(project.data(), dry=not free)
    print(f"{project.store}: {total / 1e6:,.1f} MB")
    if free:
        print(f"Removed {spare / 1e6:,.1f} MB. DVC's cache shares these bytes until `dvc gc`.")
    else:
        print(f"{spare / 1e6:,.1f} MB are not used by the workspace: --free removes them.")


@app.command(hidden=True)
def stage(name: str, task: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage of dvc.yaml."""
    with stopping_at_once():
        from outburst.project import Project

        importlib.import_module(f"outburst.stages.{name}").run(Project(), *filter(None, [task]))
