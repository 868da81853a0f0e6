"""The headers that people use for the columns that have a meaning of their own."""

import re

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.tables.cells import numbers
from outburst.corpora.tables.table import Table

FILE_HEADERS = ("file", "filename", "file_name", "file name", "path", "filepath", "file_path")
OTHER_FILE_HEADERS = (
    *("audio", "wav", "audio_path", "audio_file", "audio_filepath", "wav_path", "wav_file"),
    "file path",
)
SPLITS = r"(train|test|val|valid|dev|devel|eval)(ing|ation|opment|uation)?(?:[ _-]?(\d+|[a-z]))?"

_ID = "(id|ids|no|nr|num|number|name|code|index|idx)?"
_TIME = "(time)?(s|sec|secs|seconds|ms|msec|milliseconds)?"
SPEAKER_WORDS = "speaker|spk|spkr|actor|talker|subject|subj|participant|person"
_MEANINGS = {
    "speaker": f"({SPEAKER_WORDS}){_ID}|(client|voice)id",
    "session": f"(session|sess|dyad|conversation){_ID}|(dialog|dialogue)id",
    "split": "(data|dataset)?(split|partition)(set|name|type)?|traintest(split)?",
    "fold": f"(cv|k|test)?fold{_ID}",
    "start": f"(seg|segment|time|t)?(start|begin|onset){_TIME}|[tx]min",
    "end": f"(seg|segment|time|t)?(end|stop|finish){_TIME}|[tx]max",
    "rater": f"(rater|annotator){_ID}",
}


def meaning_of(header: str) -> str | None:
    """
    >>> [meaning_of(text) for text in ("Spkr_ID", "Begin Time (ms)", "speaker_sex")]
    ['speaker', 'start', None]
    """
    letters = re.sub(r"[\W_]", "", header.lower())
    return next((name for name, form in _MEANINGS.items() if re.fullmatch(form, letters)), None)


def with_usual_names(table: Table, findings: Findings) -> Table:
    """The table with each column that plainly means speaker, split and so on under that name."""
    meanings = {column: meaning_of(column) for column in table.headers}
    for column in ("set", "subset", "usage", "dataset", "part"):
        if column in table and table.cells[column].str.lower().str.fullmatch(SPLITS).all():
            meanings[column] = "split"
    if "offset" in table:  # beside an onset it is the end; beside a duration, the start
        meanings["offset"] = "end" if "start" in meanings.values() else "start"
    for name in _MEANINGS:
        found = [column for column, meaning in meanings.items() if meaning == name]
        if found and name not in table:
            table = _renamed(table, _only(table, found, name), name, findings)
    if "start" in table and "end" not in table and "duration" in table:
        start, length = (numbers(table, n, findings, clock=True) for n in ("start", "duration"))
        ends = start + length
        table = table.with_column("end", ends.round(9).astype("str").fillna("")).without("duration")
    return table


def with_file_column(table: Table) -> Table:
    if "file" in table:
        return table
    usual, others = ([c for c in each if c in table] for each in (FILE_HEADERS, OTHER_FILE_HEADERS))
    if len(found := usual or others) > 1:
        raise OutburstError(
            f"{table.name} has the columns {listing(found)}. Rename the audio's to `file`."
        )
    return table.with_column("file", table.cells[found[0]], table.headers[found[0]]).without(*found)


def _only(table: Table, columns: list[str], name: str) -> str:
    # An id and a name that part the rows alike say the same.
    if name in ("start", "end") or len({tuple(table.cells[c].factorize()[0]) for c in columns}) > 1:
        if len(columns) > 1:
            spelt = [table.headers[column] for column in columns]
            raise OutburstError(
                f"{table.name} has the columns {listing(spelt)}, and each may mean {name}. "
                f"Rename the right one to `{name}`, or set `columns: {{{name}: {spelt[0]}}}`."
            )
    return columns[0]


def _renamed(table: Table, column: str, name: str, findings: Findings) -> Table:
    text = table.cells[column]
    if name in ("start", "end") and re.search(r"(ms|msec|milliseconds)\W*$", column):
        text = (numbers(table, column, findings) / 1000).astype("str").fillna("")
    return table.with_column(name, text, table.headers[column]).without(column)
