"""Scoring a model on a labelled corpus."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from outburst.cli.options import Channel, Device, Model, Out, Pattern, Trust, check_out

app = Typer()


@app.command()
def evaluate(
    corpus: Annotated[Path, Argument(help="A labelled manifest, folder or description.")],
    model: Model = None,
    targets: Annotated[str, Option(help="Some of the model's targets, as a,b.")] = "",
    split: Annotated[str | None, Option(help="Only train, val or test.")] = None,
    by: Annotated[list[str] | None, Option(help="Also score by this column; repeatable.")] = None,
    out: Out = None,
    channel: Channel = None,
    pattern: Pattern = None,
    other_speakers: Annotated[
        bool, Option("--other-speakers", help="Names that the model knows are other people here.")
    ] = False,
    device: Device = "auto",
    trust_plugins: Trust = False,
) -> None:
    """Score a trained model on another labelled corpus."""
    import outburst
    from outburst.exports.tables import write_table
    from outburst.reporting.summary import scores_text

    check_out(out, [str(corpus)])
    scores = outburst.evaluate(
        outburst.load(model, device=device, trust_plugins=trust_plugins),
        corpus,
        targets=[name.strip() for name in targets.split(",") if name.strip()],
        split=split,
        by=by or (),
        channel=channel,
        pattern=pattern,
        other_speakers=other_speakers,
    )
    if out:
        write_table(scores, out)
    print(scores_text(scores, everything=True))
