"""Submission files: no challenge takes any for bursts."""


def write_submissions(*_: object) -> None:
    pass
