"""Scoring files, here or elsewhere."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from outburst.base.errors import OutburstError
from outburst.cli.options import Channel, Device, Model, Models, Out, Trust, check_out, load_models

app = Typer()


@app.command()
def predict(
    files: Annotated[list[str], Argument(help="Audio files, folders or manifests.")],
    model: Models = None,
    out: Out = None,
    channel: Channel = None,
    device: Device = "auto",
    trust_plugins: Trust = False,
) -> None:
    """Score audio. The exit status is 1 if a file could not be used; the rest are still scored."""
    from outburst.base.progress import say
    from outburst.exports.tables import write_table
    from outburst.reporting.summary import plain_text

    check_out(out, files)
    from outburst.inference.predict import predict
    from outburst.models.predictor import UNFAMILIAR

    models = load_models(model, device, trust_plugins)
    errors: list[OutburstError] = []
    if out:
        write_table(predict(files, models, channel=channel, on_error=errors.append), out)
    for each in [] if out else models:
        table = each.predict(files, channel=channel, on_error=errors.append)
        print(plain_text(each.for_reading(table)))
        if (table.note == UNFAMILIAR).any():
            say("Predictions for unfamiliar sounds are unreliable. --out FILE writes them too.")
    for error in dict.fromkeys(map(str, errors)):
        say(f"Error: {error}")
    raise Exit(bool(errors))


@app.command()
def export(
    out: Annotated[Path, Option("--out", "-o", help="An .onnx file.")],
    model: Model = None,
    trust_plugins: Trust = False,
) -> None:
    """Write a model as one ONNX file, from 16 kHz samples to answers."""
    import outburst

    outburst.export(outburst.load(model, device="cpu", trust_plugins=trust_plugins), out)
