"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from outburst.base.errors import OutburstError

if TYPE_CHECKING:
    from outburst.corpora.source import Source

Targets = Annotated[str, Option(help="The columns or attributes to learn, as a,b.")]
Classes = Annotated[str, Option(help="Targets that are classes although they look numeric.")]
Channel = Annotated[str | None, Option(help="left, right, a letter (A is the first) or mix.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Trust = Annotated[bool, Option("--trust-plugins", help="Let the model import the code it names.")]
Model = Annotated[Path | None, Option(help="A model's folder. The default is the EmoGator model.")]
Out = Annotated[Path | None, Option("--out", "-o", help="A .csv, .tsv or .json file.")]


def source(path: Path, targets: str, classes: str, channel: str | None) -> Source:
    from pydantic import ValidationError

    from outburst.corpora.source import Source

    try:
        given = {"path": str(path), "targets": targets, "classes": classes, "channel": channel}
        return Source.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise OutburstError(f"--{fault['loc'][0]}: {fault['msg']}.") from None


def check_out(out: Path | None, inputs: list[str]) -> None:
    from outburst.exports.tables import check_table_path

    if out:
        check_table_path(out)
        if out.resolve() in {Path(name).resolve() for name in inputs}:
            raise OutburstError(f"{out} is an input, and would be lost. Name another --out.")
