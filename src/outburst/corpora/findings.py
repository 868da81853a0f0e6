"""What reading a corpus turns up. Problems are gathered, so that one report names them all."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from outburst.base.errors import OutburstError

SHOWN_OF_A_KIND = 10


@dataclass
class Findings:
    problems: dict[str, dict[str, None]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    advice: str = ""
    """What the report of problems ends with."""

    def take(self, other: Findings, corpus: str) -> None:
        """Add what was found in one of several corpora, under its name."""
        if other is self:
            return
        for kind, messages in other.problems.items():
            self.each(kind, (f"{corpus}: {message}" for message in messages))
        self.notes += [f"{corpus}: {note}" for note in other.notes]
        self.left_out |= {f"{corpus}: {name}": why for name, why in other.left_out.items()}
        self.advice += other.advice

    def problem(self, kind: str, message: str) -> None:
        self.problems.setdefault(kind, {})[message] = None

    def each(self, kind: str, messages: Iterable[str]) -> None:
        for message in messages:
            self.problem(kind, message)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def stop_at_problems(self) -> None:
        count = sum(map(len, self.problems.values()))
        if not count:
            return
        lines = [f"The corpus has {count} problem{'s' * (count > 1)}."]
        for kind, messages in self.problems.items():
            lines += ["", f"{kind}:", *(f"  {text}" for text in list(messages)[:SHOWN_OF_A_KIND])]
            if len(messages) > SHOWN_OF_A_KIND:
                lines.append(f"  ... and {len(messages) - SHOWN_OF_A_KIND} more of this kind.")
        if self.left_out:
            lines += ["", "Left out, which does not stop the run:"]
            left_out = sorted(self.left_out.items(), key=lambda entry: entry[1] != "silent")
            lines += [f"  {name}: {reason}" for name, reason in left_out[:SHOWN_OF_A_KIND]]
            if len(left_out) > SHOWN_OF_A_KIND:
                lines.append(f"  ... and {len(left_out) - SHOWN_OF_A_KIND} more.")
        if self.notes:
            lines += ["", "Notes:", *(f"  {note}" for note in self.notes[:SHOWN_OF_A_KIND])]
        raise OutburstError("\n".join(lines) + self.advice)
