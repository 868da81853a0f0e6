"""Comparing runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer()


@app.command()
def compare(
    runs: Annotated[
        list[str],
        Argument(help="DVC experiments, git revisions or `workspace`, which follows a lone one."),
    ],
    validation: Annotated[bool, Option("--validation", help="Leave the test set unseen.")] = False,
    out: Annotated[
        Path | None, Option("--out", "-o", help="A .csv, .tsv, .json, .md or .tex file.")
    ] = None,
) -> None:
    """Say whether runs really beat the first: paired differences with their 95% intervals."""
    from outburst.project import history
    from outburst.reporting.summary import plain_text
    from outburst.reporting.typeset import write_for_paper

    table = history.compare(runs[0], *(runs[1:] or ["workspace"]), validation=validation)
    if out:
        write_for_paper(table, out)
    print(plain_text(table))
    if len(runs) > 2:
        print(f"\nThe intervals of each score's {len(runs) - 1} differences hold together at 95%.")
