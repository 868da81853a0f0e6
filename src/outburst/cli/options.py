"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from outburst.base.errors import OutburstError

if TYPE_CHECKING:
    from outburst.corpora.source import Sources
    from outburst.models.predictor import Predictor

Targets = Annotated[str, Option(help="The columns or attributes to learn, as a,b.")]
Classes = Annotated[str, Option(help="Targets that are classes although they look numeric.")]
Channel = Annotated[str | None, Option(help="left, right, a letter (A is the first) or mix.")]
Pattern = Annotated[str | None, Option(help="Columns from each path, as '{emotion}/{speaker}_{}'.")]
NoSpeakers = Annotated[
    bool, Option("--no-speakers", help="Split a corpus that names none, and mark its scores.")
]
AllowLeaks = Annotated[
    bool, Option("--allow-leaks", help="Keep a given split that shares speakers, and mark it.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Trust = Annotated[bool, Option("--trust-plugins", help="Let the model import the code it names.")]
Model = Annotated[
    Path | None, Option(help="A model's folder, speech or vocal-bursts (the default).")
]
Models = Annotated[
    list[Path] | None,
    Option(help="A model's folder, speech or vocal-bursts; repeatable. By default, all that ship."),
]
Out = Annotated[Path | None, Option("--out", "-o", help="A .csv, .tsv or .json file.")]


def sources(paths: Sequence[Path], **settings: str | None) -> Sources:
    from pydantic import ValidationError

    from outburst.corpora.source import Sources

    try:
        path = str(paths[0]) if len(paths) == 1 else list(map(str, paths))
        return Sources.model_validate({"path": path, **settings})
    except ValidationError as error:
        fault = error.errors()[0]
        raise OutburstError(f"--{fault['loc'][0]}: {fault['msg']}.") from None


def load_models(folders: list[Path] | None, device: str, trust_plugins: bool) -> list[Predictor]:
    from outburst.inference.loading import load, load_shipped

    models = [load(each, device=device, trust_plugins=trust_plugins) for each in folders or ()]
    return models or [load_shipped(device)]


def check_out(out: Path | None, inputs: list[str]) -> None:
    from outburst.exports.tables import check_table_path

    if out:
        check_table_path(out)
        if out.resolve() in {Path(name).resolve() for name in inputs}:
            raise OutburstError(f"{out} is an input, and would be lost. Name another --out.")
