"""What became of a record, and what should have."""

from dataclasses import dataclass, field


@dataclass
class Refused:
    reason: str


@dataclass
class Expected:
    """A right conversion gives one of `records`. With none, it refuses the record."""

    records: list = field(default_factory=list)
    # Why the record must be refused, or, if there are `records`, why it may be.
    refusal: str | None = None
    # How the format's own reading alters a value, which the gate must not let through.
    loss: str | None = None


@dataclass
class Reading:
    """What an oracle says of a writer's schema, a reader's and some records."""

    needs_mapping: bool
    expected: list[Expected]


def exactly(outcome):
    if isinstance(outcome, Refused):
        return Expected(refusal=outcome.reason)
    return Expected([outcome])
