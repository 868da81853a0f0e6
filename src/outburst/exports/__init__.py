"""Tables and timelines in other tools' formats. Nothing here knows of models or torch."""
