"""The bursts task's settings name no file but its corpus and encoders."""


def needs(*_: object) -> dict[str, list[str]]:
    return {}
