"""Following long recordings."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from outburst.base.errors import OutburstError
from outburst.cli.options import Channel, Device, Models, Trust, load_models

app = Typer()


@app.command()
def timeline(
    files: Annotated[
        list[str], Argument(help="Recordings or folders of them; - is a stream on standard input.")
    ],
    model: Models = None,
    out: Annotated[
        list[Path] | None,
        Option(
            "--out",
            "-o",
            help=".html, .csv, .TextGrid, .eaf or .txt (Audacity); repeatable. "
            "{name} stands for each recording's stem.",
        ),
    ] = None,
    summary: Annotated[Path | None, Option(help="A table with a row a file and voice.")] = None,
    curves: Annotated[Path | None, Option(help="A table of the ratings over time.")] = None,
    segments: Annotated[
        Path | None, Option(help="Your TextGrid, ELAN, Audacity, RTTM or WhisperX file.")
    ] = None,
    tier: Annotated[list[str] | None, Option(help="A tier of --segments; repeatable.")] = None,
    force: Annotated[bool, Option("--force", help="Replace annotations made by hand.")] = False,
    rate: Annotated[int | None, Option(help="The stream is bare 16-bit mono at this rate.")] = None,
    channel: Channel = None,
    device: Device = "auto",
    trust_plugins: Trust = False,
) -> None:
    """Find what a recording's sounds express, and when the feeling changes fast."""
    import outburst
    from outburst.base.progress import say
    from outburst.reporting.summary import plain_text

    if "-" in files and (len(files) > 1 or out or summary or curves or segments):
        raise OutburstError("A stream is followed alone, and its lines go to standard output.")
    models = load_models(model, device, trust_plugins)
    if files == ["-"]:
        for row in outburst.stream(sys.stdin.buffer, models, rate=rate, channel=channel):
            short = {k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()}
            print(json.dumps(short, ensure_ascii=False), flush=True)
        return
    errors = []

    def failed(error: OutburstError) -> None:
        errors.append(error)
        say(f"Error: {error}")

    table = outburst.timeline(
        files if len(files) > 1 else files[0],
        models,
        segments=segments,
        tiers=tier or (),
        channel=channel,
        out=out or (),
        summary=summary,
        curves=curves,
        force=force,
        on_error=failed,
    )
    if not (out or summary or curves) and (len(table) or not errors):
        print(plain_text(table.filter(["file", "tier", "start", "end", "label"])))
    raise Exit(bool(errors))
