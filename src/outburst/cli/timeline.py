"""Following long recordings."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from outburst.cli.options import Channel, Device, Trust

app = Typer()


@app.command()
def timeline(
    file: Annotated[Path, Argument(help="A recording of any length.")],
    model: Annotated[
        list[Path] | None, Option(help="A clips or a bursts model; give it twice for both.")
    ] = None,
    out: Annotated[
        list[Path] | None,
        Option("--out", "-o", help=".html, .csv, .TextGrid, .eaf or .txt (Audacity); repeatable."),
    ] = None,
    segments: Annotated[Path | None, Option(help="Your own TextGrid, ELAN or RTTM file.")] = None,
    tier: Annotated[list[str] | None, Option(help="A tier of --segments; repeatable.")] = None,
    channel: Channel = None,
    device: Device = "auto",
    trust_plugins: Trust = False,
) -> None:
    """Find what a long recording's sounds express, and when the feeling changes fast."""
    import outburst
    from outburst.reporting.summary import plain_text

    folders: list[Path | None] = [*model] if model else [None]
    models = [outburst.load(each, device=device, trust_plugins=trust_plugins) for each in folders]
    table = outburst.timeline(
        file, models, segments=segments, tiers=tier or (), channel=channel, out=out or ()
    )
    if not out:
        print(plain_text(table[["tier", "start", "end", "label"]]))
