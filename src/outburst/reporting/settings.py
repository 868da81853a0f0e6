"""Settings of the scores and the report."""

from pydantic import Field

from outburst.base.settings import Settings


class Report(Settings):
    audio: bool = False
    by: tuple[str, ...] = ()
    team: str = Field("TEAM", pattern=r"^[\w-]{1,60}$")
    submission: int = Field(1, ge=1)
