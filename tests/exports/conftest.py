import pandas as pd
import pytest


@pytest.fixture
def timeline():
    """Makes a timeline's table from rows of (tier, start, end, label)."""

    def make(*rows, **details):
        table = pd.DataFrame(rows, columns=["tier", "start", "end", "label"])
        channel = pd.array([None] * len(table), "Int64")
        return table.assign(**{"voice": table["tier"], "channel": channel, **details})

    return make


@pytest.fixture
def odd_texts():
    return [
        "=1+1",
        "\"a\" and 'b'",
        "$(echo x) {{ 1 }}",
        "</script><script>alert(1)</script>",
        "<!-- <img src=x onerror=alert(1)> &amp;",
        "two\nlines",
        "a\ttab",
        "Zoë 笑 😀",
    ]
