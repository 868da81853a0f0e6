"""Comparing runs."""

from typing import Annotated

from typer import Argument, Option, Typer

from outburst.cli.options import Out

app = Typer()


@app.command()
def compare(
    a: Annotated[str, Argument(help="A DVC experiment, a git revision or `workspace`.")],
    b: Annotated[str, Argument(help="Another.")] = "workspace",
    validation: Annotated[bool, Option("--validation", help="Leave the test set unseen.")] = False,
    out: Out = None,
) -> None:
    """Say whether B really beats A: the paired difference with its 95% interval."""
    from outburst.exports.tables import write_table
    from outburst.project import history
    from outburst.reporting.summary import plain_text

    table = history.compare(a, b, validation=validation)
    if out:
        write_table(table, out)
    print(plain_text(table))
