"""The `outburst` command. Each command imports what it needs, so that the others start at once."""

import ctypes
import errno
import gc
import os
import platform
import sys
from typing import Annotated

import typer

from outburst.base.errors import OutburstError
from outburst.cli import compare, corpus, evaluate, predict, project, timeline

app = typer.Typer(
    help="Emotion in the voice: what a sound expresses, and when the feeling changes fast.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (predict, timeline, evaluate, project, compare, corpus):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("outburst"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="The version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if "OMP_WAIT_POLICY" not in os.environ:
        # By default a waiting thread spins so long that a fit takes three times as long when
        # another program shares its cores.
        os.environ.setdefault("GOMP_SPINCOUNT", "1500")
    reuse_freed_memory()
    # Importing torch makes a million objects that stay, and searching them for cycles over and
    # over takes seconds.
    gc.set_threshold(200_000)
    try:
        app()
    except OutburstError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Make room and run again: finished work is kept." if full else "Check the path."
        sys.exit(f"Error: {error}. {remedy}")


def reuse_freed_memory() -> None:
    # glibc hands each large tensor's pages back to the system, and the next batch faults them
    # in again, which can take longer than the arithmetic.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 256 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
