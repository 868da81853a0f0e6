"""Scoring files."""

from typing import Annotated

from typer import Argument, Exit, Typer

from outburst.base.errors import OutburstError
from outburst.cli.options import Channel, Device, Model, Out, Trust, check_out

app = Typer()


@app.command()
def predict(
    files: Annotated[list[str], Argument(help="Audio files, folders or manifests.")],
    model: Model = None,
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
    from outburst.inference.loading import load
    from outburst.models.predictor import UNFAMILIAR

    predictor = load(model, device=device, trust_plugins=trust_plugins)
    errors: list[OutburstError] = []
    table = predictor.predict(files, channel=channel, on_error=errors.append)
    if out:
        write_table(table, out)
    else:
        print(plain_text(predictor.for_reading(table)))
        if (table.note == UNFAMILIAR).any():
            say("Predictions for unfamiliar sounds are unreliable. --out FILE writes them too.")
    for error in errors:
        say(f"Error: {error}")
    raise Exit(bool(errors))
