"""Commands that run a trained model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from outburst.cli.options import Channel, Device, Out, Trust
from outburst.errors import OutburstError

if TYPE_CHECKING:
    import pandas as pd

    from outburst.inference.loading import AnyPredictor

app = Typer()

Model = Annotated[Path | None, Option(help="A model's folder. The default is the EmoGator model.")]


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
    from outburst.exports.tables import write_table
    from outburst.progress import say
    from outburst.reporting.summary import plain_text

    _check_out(out, files)
    from outburst.inference.loading import load
    from outburst.inference.predictor import UNFAMILIAR

    predictor = load(model, device=device, trust_plugins=trust_plugins)
    errors: list[OutburstError] = []
    table = predictor.predict(files, channel=channel, on_error=errors.append)
    if out:
        write_table(table, out)
    else:
        print(plain_text(_for_reading(predictor, table)))
        if (table.note == UNFAMILIAR).any():
            say("Predictions for unfamiliar sounds are unreliable. --out FILE writes them too.")
    for error in errors:
        say(f"Error: {error}")
    raise Exit(bool(errors))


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


@app.command()
def evaluate(
    corpus: Annotated[Path, Argument(help="A labelled manifest or corpus folder.")],
    model: Model = None,
    targets: Annotated[str, Option(help="Some of the model's targets, as a,b.")] = "",
    split: Annotated[str | None, Option(help="Only train, val or test.")] = None,
    by: Annotated[list[str] | None, Option(help="Also score by this column; repeatable.")] = None,
    out: Out = None,
    channel: Channel = None,
    device: Device = "auto",
    trust_plugins: Trust = False,
) -> None:
    """Score a trained model on another labelled corpus."""
    import outburst
    from outburst.exports.tables import write_table
    from outburst.reporting.summary import headline_table, plain_text, subset_table

    _check_out(out, [str(corpus)])
    scores = outburst.evaluate(
        outburst.load(model, device=device, trust_plugins=trust_plugins),
        corpus,
        targets=[name.strip() for name in targets.split(",") if name.strip()],
        split=split,
        by=by or (),
        channel=channel,
    )
    if out:
        write_table(scores, out)
    print(plain_text(headline_table(scores, None)))
    if (scores.subset != "").any():
        print(f"\n{plain_text(subset_table(scores))}")


def _check_out(out: Path | None, inputs: list[str]) -> None:
    from outburst.exports.tables import check_table_path

    if out:
        check_table_path(out)
        if out.resolve() in {Path(name).resolve() for name in inputs}:
            raise OutburstError(f"{out} is an input, and would be lost. Name another --out.")


def _for_reading(predictor: AnyPredictor, table: pd.DataFrame) -> pd.DataFrame:
    import pandas as pd

    from outburst.inference.bursts import burst_segments
    from outburst.inference.clips import ClipsPredictor
    from outburst.inference.predictor import UNFAMILIAR

    names = [name for name in ("file", "channel", "start", "end") if name in table]
    if isinstance(predictor, ClipsPredictor):
        notes = table.note.replace(UNFAMILIAR, "unfamiliar: unlike the model's training data")
        return table[names].assign(prediction=notes.where(notes != "", predictor.in_words(table)))
    parts = []
    for _, own in table.groupby(names, sort=False, dropna=False):
        found = burst_segments(own)
        found = found if len(found) else pd.DataFrame({"note": [own.note.iloc[0] or "no bursts"]})
        first = own.iloc[0]
        part = [f"{name} {first[name]}" for name in names[1:] if pd.notna(first[name])]
        parts.append(pd.DataFrame({"file": ", ".join([first.file, *part]), **found}))
    return pd.concat(parts)
